//! Small tools for text that several parts of the memory share.

mod clean;
mod error;
mod list;
mod pieces;
mod words;

pub(crate) use clean::{cap, clip, ends_in_fence, one_line, visible};
pub use error::failure_of;
pub(crate) use error::{Paste, error_words};
pub(crate) use list::List;
pub(crate) use pieces::pieces;
pub(crate) use words::{
    essence, gist, is_cjk, is_stop_word, near_essences, searchable, sentences, terms,
};
