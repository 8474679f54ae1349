//! The encoder with real models, and their download from a mock hub.

mod download;
mod hub;
mod models;
mod states;
