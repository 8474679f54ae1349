//! Reads the transcripts of coding agents, from a cursor, as [`Record`](crosslore_memory::Record)s.
//!
//! [`discover`] finds sessions and [`Transcript::read`] reads one; [`Transcript::exhibits`] gives
//! what its model saw. Each agent has a module and a row in the table of `reader`. This crate reads
//! no environment, prints nothing and changes no transcript.
//!
//! [`survey`] also finds other products' exports, which `import` reads.

mod claude;
mod codex;
mod compactions;
mod copilot;
mod cursor;
mod discover;
mod edited;
mod entries;
mod exhibits;
mod file;
mod gemini;
mod import;
mod json;
mod jsonl;
mod key;
mod mentions;
mod opencode;
mod private;
mod prompt;
mod reader;
mod sqlite;
mod survey;
mod text;
mod todos;
mod transcript;

pub use compactions::Compactions;
pub use discover::{Discovery, Found, discover};
pub use edited::edited_by;
pub use exhibits::Exhibits;
pub use import::{
    Entry, Export, Notebook, PamWriter, Program, Sink, is_own_export, parts_of, read_pdf,
};
pub use prompt::typed_in;
pub use survey::{Survey, survey};
pub use transcript::{Batch, Transcript};
