//! Group commit. Whoever finds no batch under way runs all the jobs that wait, so one flush to disk
//! serves them all, and a lone job waits for nobody.

use std::sync::mpsc::{self, Sender, TryRecvError};
use std::sync::{Condvar, Mutex, PoisonError};

use anyhow::{Result, anyhow};

use crate::problem::Problem;
use crate::team::lock;

pub struct Convoy<Job, Done> {
    state: Mutex<State<Job, Done>>,
    arrived: Condvar,
}

struct State<Job, Done> {
    waiting: Vec<(Job, Sender<Result<Done, Problem>>)>,
    is_under_way: bool,
}

impl<Job, Done> Default for Convoy<Job, Done> {
    fn default() -> Self {
        let state = State { waiting: Vec::new(), is_under_way: false };
        Self { state: state.into(), arrived: Condvar::new() }
    }
}

impl<Job, Done> Convoy<Job, Done> {
    /// `run` answers each job in order, or fails them all. Only one rider's is called.
    pub fn ride(&self, job: Job, run: impl FnOnce(Vec<Job>) -> Result<Vec<Done>>) -> Result<Done> {
        let lost = || anyhow!("another request of the same batch panicked");
        let (sender, answer) = mpsc::channel();
        let mut state = lock(&self.state);
        state.waiting.push((job, sender));
        while state.is_under_way {
            state = self.arrived.wait(state).unwrap_or_else(PoisonError::into_inner);
            match answer.try_recv() {
                Ok(done) => return Ok(done?),
                Err(TryRecvError::Disconnected) => return Err(lost()),
                Err(TryRecvError::Empty) => {}
            }
        }
        state.is_under_way = true;
        // Declared before the senders, so that it is dropped after them.
        let _arrival = Arrival(self);
        let (jobs, senders): (Vec<_>, Vec<_>) =
            std::mem::take(&mut state.waiting).into_iter().unzip();
        drop(state);
        match run(jobs).map_err(Problem::from) {
            Ok(all) => senders.iter().zip(all).for_each(|(it, done)| drop(it.send(Ok(done)))),
            Err(problem) => senders.iter().for_each(|it| drop(it.send(Err(problem.clone())))),
        }
        Ok(answer.try_recv().map_err(|_| lost())??)
    }
}

/// Lets the next batch go, also after a panic.
struct Arrival<'a, Job, Done>(&'a Convoy<Job, Done>);

impl<Job, Done> Drop for Arrival<'_, Job, Done> {
    fn drop(&mut self) {
        lock(&self.0.state).is_under_way = false;
        self.0.arrived.notify_all();
    }
}
