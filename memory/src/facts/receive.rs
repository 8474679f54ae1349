//! The one way in for events that another store wrote.

use anyhow::{Result, anyhow};

use super::Fact;
use crate::Store;
use crate::log::{self, Action, Event, Foreign};

#[derive(Default)]
pub(crate) struct Received {
    /// How many of the events were not here before.
    pub new: usize,
    pub is_erased: bool,
    /// The versions that an erasure among them took. History may still repeat them.
    pub lost: Vec<Fact>,
    /// Each event that was left out, by the start of its id, with the reason.
    pub refused: Vec<String>,
}

impl Store {
    /// Adds events of one fact to `space`, verbatim and in any order. One that is refused blocks no
    /// other, and none brings an erased body back. Call it inside [`Self::write`].
    pub(crate) fn receive(&self, space: i64, fact: &str, events: &[Foreign]) -> Result<Received> {
        let known = log::entries_of(&self.memory, space, fact)?;
        let checked: Vec<_> = events.iter().map(|event| (event, event.checked(fact))).collect();
        let erases =
            checked.iter().any(|it| it.1.as_ref().is_ok_and(|it| it.action == Action::Erase));
        let mut received =
            Received { is_erased: erases || log::is_erased(&known), ..Received::default() };
        if erases {
            received.lost = self.select("fact = ? AND +space = ?", (fact, space))?;
        }
        for (foreign, header) in checked {
            let is_bare = foreign.body.is_none() && !received.is_erased;
            let refusal = match header {
                Ok(header) if is_bare && header.body_hash.is_some() => {
                    Some(anyhow!("its body is missing"))
                }
                header => header.err(),
            };
            if let Some(refusal) = refusal {
                let id: String = foreign.id.chars().take(8).collect();
                received.refused.push(format!("event {id}: {refusal}"));
            } else if known.iter().all(|entry| entry.id != foreign.id) {
                let body = foreign.body.clone().filter(|_| !received.is_erased);
                let (event, at) = (Event { body, ..foreign.event() }, foreign.received_at);
                log::append(&self.memory, space, &event, &foreign.author, at.min(self.now()))?;
                received.new += 1;
            }
        }
        self.index.follow_events(&self.memory).map(|()| received)
    }
}
