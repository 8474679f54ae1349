//! What the work is for: the person's requests, across the sessions that passed it on.

use anyhow::Result;

use super::{Length, Worker};
use crate::history::{Said, is_resumption};
use crate::{Project, Store};

/// How many sessions in a row may have begun with "continue".
const MAX_RELAYS: usize = 5;

impl Store {
    /// `last`, and before it each session that the next was told to continue.
    pub(super) fn relay(&self, project: &Project, last: Worker) -> Result<Vec<Worker>> {
        let mut relay = vec![last];
        while let Some(later) = relay.last().filter(|_| relay.len() <= MAX_RELAYS) {
            let first = "session = ? AND role = 'prompt' ORDER BY seq LIMIT 1";
            let opening = self.persons_turns(first, [later.row])?;
            if !opening.iter().any(|prompt| is_resumption(&prompt.text)) {
                break;
            }
            let Some(earlier) = self.worker_before(project, later.active_at)? else { break };
            relay.push(earlier);
        }
        Ok(relay)
    }

    /// In order: the first, the one that led to the last change, and the latest.
    pub(super) fn requests(
        &self,
        project: &Project,
        relay: &[Worker],
        length: Length,
    ) -> Result<Vec<String>> {
        let count = if length == Length::Short { 4 } else { 10 };
        // The best first, each with its session's distance from the first.
        let mut requests: Vec<(usize, Said)> = Vec::new();
        let sessions = || relay.iter().rev().enumerate();
        for (place, worker) in sessions() {
            if requests.is_empty() {
                requests.extend(self.first_request(project, worker.row)?.map(|it| (place, it)));
            }
        }
        for (place, worker) in sessions().rev() {
            let worked_at = worker.files.first().map(|file| file.1);
            let worked_at = worked_at.or(worker.failure.as_ref().map(|failure| failure.at));
            let cause = self.request_until(project, worker.row, worked_at.unwrap_or(0))?;
            requests.extend(cause.map(|it| (place, it)));
            let latest = "session = ? AND role IN ('prompt', 'answer') ORDER BY seq DESC LIMIT ?";
            for said in self.persons_turns(latest, (worker.row, count as u32 + 1))? {
                requests.extend(self.as_request(project, said)?.map(|it| (place, it)));
            }
        }
        let mut told = std::collections::HashSet::new();
        requests.retain(|(_, request)| told.insert(request.text.clone()));
        requests.truncate(count);
        requests.sort_by_key(|(place, request)| (*place, request.seq));
        Ok(requests.into_iter().map(|(_, request)| request.text).collect())
    }
}
