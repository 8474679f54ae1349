//! A warning that is found before an edit, and can only be told after it.

use std::fs;
use std::io::Write;

use crosslore_memory::{Session, private_file};

use super::{State, file_name};

const FOLDER: &str = "held";

impl State {
    /// Adds to what is held, since edits may run side by side.
    pub fn hold(&self, session: Session, warning: &str) {
        let line = format!("{warning}\n");
        self.write(&name(session), |path| {
            private_file().append(true).open(path)?.write_all(line.as_bytes())
        });
    }

    /// A killed session leaves its warning behind, and that may quote what is being forgotten.
    pub fn drop_held(&self) {
        self.paths(FOLDER).for_each(|folder| drop(fs::remove_dir_all(folder)));
    }

    /// What is held, for the one caller that removes it.
    pub fn release(&self, session: Session) -> String {
        let take = |path| fs::read_to_string(&path).ok().filter(|_| fs::remove_file(&path).is_ok());
        self.paths(&name(session)).filter_map(take).collect()
    }
}

fn name(session: Session) -> String {
    format!("{FOLDER}/{}", file_name(&format!("{}\n{}", session.agent, session.id)))
}
