//! The team server.
//!
//! The `ledger` is all that is durable. A `node` keeps mirrors of it to search and to brief from,
//! and `http` lets requests in.

mod briefing;
mod chore;
mod http;
mod ledger;
mod log;
mod node;

pub use http::{Host, Settings, serve};
pub use ledger::{Authority, Ledger};
pub use node::Node;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A request that panics must not take its project down with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
