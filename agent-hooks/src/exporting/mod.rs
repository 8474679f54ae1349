//! Writes what is in the store for others to read.

pub mod markdown;
pub mod pam;
