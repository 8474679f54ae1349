//! Small tools for text that several parts of the memory share.

mod clean;
mod error;
mod list;
mod words;

pub(crate) use clean::{cap, ends_in_fence, one_line, visible};
pub(crate) use error::{error_words, telling_words};
pub(crate) use list::List;
pub(crate) use words::{essence, gist, is_cjk, is_stop_word, searchable, sentences, terms};
