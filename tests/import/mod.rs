//! Imports of what other products hold.

mod own;
mod stores;
mod chats;
mod documents;
mod export;
mod pam;
mod undo;
mod zips;
