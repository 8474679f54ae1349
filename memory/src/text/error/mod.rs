//! Error messages: the one line of an output that is kept, and how it is known again.

mod line;
mod verdict;
mod words;

pub(crate) use line::error_line;
pub use verdict::failure_of;
pub(crate) use words::{Paste, error_words};
