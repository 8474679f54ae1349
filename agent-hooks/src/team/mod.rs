//! This machine's side of a team: its memberships, the calls to their servers, and sync.

#![allow(dead_code, unused_imports)]

mod attempt;
mod client;
mod membership;
mod server;

pub use attempt::Attempt;
pub use client::{Client, Error};
pub use membership::Membership;
pub use server::{Key, Server};
