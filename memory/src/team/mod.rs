//! Teams: what a machine and a server exchange, and what each side makes of it.

mod chain;
pub mod wire;
