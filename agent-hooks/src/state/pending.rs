//! Sessions that may have unread turns: one small file each, written before the store is touched.

use std::fs;
use std::io::Write;
use std::path::Path;

use crosslore_memory::{Place, private_file};
use crosslore_sources::Transcript;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{State, file_name};

const FOLDER: &str = "pending";
/// Idle sessions that are still watched, for a reply that is written after the stop hook. The next
/// prompt puts a session back, so a small number loses nothing and keeps the start hook quick.
const MAX_IDLE: usize = 8;
const LONGEST_TURN: SignedDuration = SignedDuration::from_hours(24);
const LONGEST_FAILURE: SignedDuration = SignedDuration::from_hours(90 * 24);

#[derive(Serialize, Deserialize)]
pub struct Pending {
    pub transcript: Transcript,
    /// As it was, since a worktree may be gone by the time that its session is read.
    pub place: Place,
    pub is_busy: bool,
    at: Timestamp,
    /// Once it is read to the end, it need not be watched.
    #[serde(skip)]
    pub is_over: bool,
}

impl Pending {
    pub fn is_hopeless(&self) -> bool {
        Timestamp::now().duration_since(self.at) > LONGEST_FAILURE
    }
}

impl State {
    /// `is_busy` says that the agent is in the middle of a turn.
    pub fn mark_pending(&self, transcript: &Transcript, place: &Place, is_busy: bool) {
        let pending = Pending {
            transcript: transcript.clone(),
            place: place.clone(),
            is_busy,
            at: Timestamp::now(),
            is_over: false,
        };
        let Ok(mut json) = serde_json::to_vec(&pending) else { return };
        // One write over the old text is never seen half done, and costs no flush as a rename can.
        json.resize(json.len().next_multiple_of(1024), b' ');
        self.write(&name(transcript), |path| private_file().open(path)?.write_all(&json));
    }

    pub fn clear_pending(&self, transcript: &Transcript) {
        self.paths(&name(transcript)).for_each(|path| drop(fs::remove_file(path)));
    }

    /// Oldest first.
    pub fn pending(&self) -> Vec<Pending> {
        let files =
            self.paths(FOLDER).filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        let mut sessions: Vec<_> = files.filter_map(|file| read(&file.path())).collect();
        sessions.sort_by_key(|session| session.at);
        let (now, mut idle) = (Timestamp::now(), 0);
        for session in sessions.iter_mut().rev() {
            idle += usize::from(!session.is_busy);
            session.is_over = now.duration_since(session.at).abs() > LONGEST_TURN
                || (!session.is_busy && idle > MAX_IDLE);
        }
        sessions
    }
}

fn name(transcript: &Transcript) -> String {
    format!("{FOLDER}/{}", file_name(&format!("{}\n{}", transcript.agent, transcript.session)))
}

/// The tail of an older, longer text may follow the value.
fn read(path: &Path) -> Option<Pending> {
    serde_json::Deserializer::from_slice(&fs::read(path).ok()?).into_iter().next()?.ok()
}
