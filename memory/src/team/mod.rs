//! Teams: what a machine and a server exchange, and what each side makes of it.

mod chain;
mod channel;
mod mirror;
mod offer;
pub mod wire;

pub use mirror::Mirror;
pub use offer::{Checked, Effect};
