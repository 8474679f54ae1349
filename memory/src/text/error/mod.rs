//! Error messages: the one line of an output that is kept, and how it is known again.

mod line;
mod words;

pub use line::error_line;
pub(crate) use words::{Paste, error_words};
