//! Room for so many connections. When it is full, the client that has kept the server waiting for
//! longest makes way, so slow ones cannot shut the others out.

use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

use crate::team::lock;

pub struct Seats {
    free: Arc<Semaphore>,
    taken: Vec<Weak<Seat>>,
}

pub struct Seat {
    /// None while the server works on a request.
    waiting_since: Mutex<Option<Instant>>,
    lost: Notify,
    _permit: OwnedSemaphorePermit,
}

impl Seats {
    pub fn new(count: usize) -> Self {
        Self { free: Semaphore::new(count).into(), taken: Vec::new() }
    }

    /// None if the server is working for every client that it has.
    pub async fn take(&mut self) -> Option<Arc<Seat>> {
        if self.free.available_permits() == 0 {
            let seats = self.taken.iter().filter_map(Weak::upgrade);
            let waiting = seats.filter_map(|seat| Some((seat.waiting_since()?, seat)));
            waiting.min_by_key(|(since, _)| *since)?.1.lost.notify_one();
        }
        let _permit = Arc::clone(&self.free).acquire_owned().await.ok()?;
        if self.taken.len() == self.taken.capacity() {
            self.taken.retain(|seat| seat.strong_count() > 0);
        }
        let waiting_since = Some(Instant::now()).into();
        let seat = Arc::new(Seat { waiting_since, lost: Notify::new(), _permit });
        self.taken.push(Arc::downgrade(&seat));
        Some(seat)
    }
}

impl Seat {
    /// The seat is safe while `work` runs.
    pub async fn keep_during<T>(&self, work: impl Future<Output = T>) -> T {
        *lock(&self.waiting_since) = None;
        let outcome = work.await;
        *lock(&self.waiting_since) = Some(Instant::now());
        outcome
    }

    pub(super) async fn lost(&self) {
        self.lost.notified().await;
    }

    fn waiting_since(&self) -> Option<Instant> {
        *lock(&self.waiting_since)
    }
}
