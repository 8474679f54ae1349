//! The readers, driven through the public interface on real files.

mod chats;
mod copilot;
mod cursor;
mod cursors;
mod discovery;
mod documents;
mod exhibits;
mod gemini;
mod keys;
mod leniency;
mod opencode;
mod samples;
mod support;
