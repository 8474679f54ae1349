//! Teams: what a machine and a server exchange, and what each side makes of it.

pub mod admin;
mod case;
mod chain;
mod channel;
mod crossing;
mod erasures;
mod exchanged;
mod inbox;
mod local_paths;
pub mod messages;
mod mirror;
mod offer;
mod outbox;
mod plan;
mod walk;
pub mod wire;

pub use crate::facts::Use;
pub use channel::{Channel, Terms};
pub use exchanged::Refusal;
pub use mirror::Mirror;
pub use offer::{Checked, Effect};
pub use outbox::Backlog;
pub use walk::Walk;
