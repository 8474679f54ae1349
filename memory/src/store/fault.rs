//! The ways in which a database can be out of reach, each with what to do about it.

use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// Another process held it for longer than we wait.
    Locked,
    Damaged,
    ReadOnly,
    Full,
    /// The index is being made anew, and the caller had no time to finish it.
    Indexing,
}

impl Fault {
    /// The fault behind `error`, if the store is to blame.
    pub fn of(error: &anyhow::Error) -> Option<Self> {
        error.downcast_ref().map(|FaultAt(fault, _)| *fault)
    }

    pub(crate) fn at(self, path: &Path) -> anyhow::Error {
        FaultAt(self, path.into()).into()
    }
}

#[derive(Debug)]
struct FaultAt(Fault, PathBuf);

impl fmt::Display for FaultAt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let advice = match self.0 {
            Fault::Locked => "is locked by another process; try again when that has finished",
            Fault::Damaged => "is damaged or gone; `crosslore doctor` says how to recover",
            Fault::ReadOnly => {
                "cannot be written; check the permissions of the file and its folder"
            }
            Fault::Full => "is on a full disk; free some space",
            Fault::Indexing => "is being made anew; try again in a moment",
        };
        write!(f, "{} {advice}", self.1.display())
    }
}

impl std::error::Error for FaultAt {}
