//! Plans, applies and undoes edits to the configuration of each agent.
//!
//! An [`Agent`] is data: a list of parts, each an entry in one of its files. Installing edits
//! drafts of those files in memory and returns a [`Plan`]; nothing is written until that is
//! applied. Edits splice the text, so every byte that is not ours stays as it was. Nothing here
//! prints, and the environment comes in through [`Machine`].

mod agent;
mod catalog;
mod disk;
mod draft;
mod git;
mod hook;
mod machine;
mod own_memory;
mod parts;
mod plan;
mod receipt;
mod remote;
mod rules;
mod syntax;
mod target;
#[cfg(test)]
mod tests;
mod trust;
mod wiring;

pub use agent::Agent;
pub use catalog::{agent, agents};
pub use hook::Hook;
pub use machine::Machine;
pub use own_memory::MemoryFolder;
pub use plan::{Change, Plan};
pub use remote::Remote;
pub use rules::{Delivery, Rules};
pub use target::Target;
pub use wiring::{Problem, Wiring};
