//! The encoder with real models, and their download from a mock hub.

mod download;
#[cfg(feature = "fastembed")]
mod fastembed;
mod hub;
mod models;
mod states;
