//! Consults a language model: which turns it has not seen, what it is asked, and which of its
//! claims become facts. The caller makes the call, between [`Store::unsent`] and
//! [`Store::keep_answer`].

mod answer;
mod keep;
mod quote;
mod request;
mod support;
#[cfg(test)]
mod tests;
mod unsent;
mod words;

pub use answer::Answer;
pub use keep::{Dropped, Kept};
pub use request::Request;
pub use unsent::Unsent;
