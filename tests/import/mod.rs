//! Imports of what other products hold.

mod chats;
mod documents;
mod export;
mod own;
mod pam;
mod stores;
mod undo;
mod zips;
