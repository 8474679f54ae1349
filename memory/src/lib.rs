//! The memory itself: the event log, its index, extraction, redaction, search and the briefing.
//!
//! This crate takes paths and the time as arguments. It reads no environment, prints nothing and
//! opens no connection.

mod extract;
mod record;
mod redact;
mod vocabulary;

pub use extract::{Draft, Reception, extract};
pub use record::{Act, Record};
pub use redact::{find_secret, redact};
pub use vocabulary::{Kind, Scope, Status, Trust};
