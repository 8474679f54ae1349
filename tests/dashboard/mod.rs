//! The dashboard: in a real browser, and over plain HTTP.

mod browser;
mod changes;
mod guards;
mod pages;
mod scene;
mod team;
