//! Reads the transcripts of coding agents, from a cursor, as [`Record`](crosslore_memory::Record)s.
//!
//! [`discover`] finds sessions and [`Transcript::read`] reads one. Each agent has a module and a
//! row in the table of `reader`. This crate reads no environment, prints nothing and changes no
//! transcript.

mod claude;
mod codex;
mod discover;
mod json;
mod jsonl;
mod key;
mod opencode;
mod reader;
mod text;
mod transcript;

pub use discover::{Discovery, Found, discover};
pub use transcript::{Batch, Transcript};
