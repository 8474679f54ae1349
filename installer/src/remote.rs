//! A team server's MCP endpoint, and the care that its key needs in an agent's file.

use std::fmt;
use std::path::Path;

use crate::machine::Machine;
use crate::wiring::Problem;
use crate::{disk, git};

/// What an agent can be wired to in place of the executable.
#[derive(Clone, PartialEq, Eq)]
pub struct Remote {
    /// It ends in `/mcp`.
    pub url: String,
    pub key: String,
}

impl fmt::Debug for Remote {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Remote").field("url", &self.url).finish_non_exhaustive()
    }
}

/// Why `file` is no place for a key, if a commit could take it along.
pub(crate) fn risk_of_commit(file: &Path, machine: &Machine) -> Option<Problem> {
    let file = disk::real_path(file);
    git::may_commit(&file, machine).then(|| Problem {
        what: format!("{} is in a git repository, where a key must not go", file.display()),
        fix: "have git ignore that file, or install without --remote".into(),
    })
}
