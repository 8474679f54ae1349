//! The readers, driven through the public interface on real files.

mod cursors;
mod discovery;
mod keys;
mod leniency;
mod opencode;
mod samples;
mod support;
