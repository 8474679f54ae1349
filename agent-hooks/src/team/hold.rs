//! Sending stops when the project is no longer the one that the person joined with.

use std::fmt;

use crosslore_memory::Project;

use super::{Membership, Server};
use crate::place;

#[derive(Debug)]
pub enum Hold {
    /// Another memory has become part of this one, and nobody has seen what that would share.
    Merged(Server),
    /// As when a clone is the start of another project.
    NewRemote(Server),
}

impl Membership {
    pub fn hold(&self, project: &Project) -> Option<Hold> {
        if project.memories() > self.memories {
            return Some(Hold::Merged(self.server.clone()));
        }
        // Not the current folder, which may be a linked one with a remote of its own.
        let place = self.folder.is_dir().then(|| place::of(&self.folder))?;
        let is_new = place.origin != self.origin && self.is_mismatched(&place);
        is_new.then(|| Hold::NewRemote(self.server.clone()))
    }
}

impl fmt::Display for Hold {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (cause, server, flag) = match self {
            Self::Merged(server) => ("this project's memory has merged with another", server, ""),
            Self::NewRemote(server) => {
                ("the git remote has changed, and is not the team's", server, " --fork")
            }
        };
        write!(
            f,
            "nothing is sent, because {cause}. Run `crosslore join {server}{flag}` to see what \
             would be shared and go on, or else `crosslore leave`"
        )
    }
}

impl std::error::Error for Hold {}
