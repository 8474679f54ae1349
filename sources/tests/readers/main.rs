//! The readers, driven through the public interface on real files.

mod cursors;
mod discovery;
mod exhibits;
mod keys;
mod leniency;
mod opencode;
mod samples;
mod support;
