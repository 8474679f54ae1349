//! The real agents, run against a scripted model. The tests assert on what it received.

mod events;
mod guests;
mod plugins;
mod recall;
pub mod rig;
mod rules;
pub mod scene;
mod sessions;
mod sources;
mod together;
mod tools;
mod trust;
