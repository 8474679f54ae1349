//! A server's life: it starts, answers and tends its node, and stops.

use std::mem::ManuallyDrop;
use std::net::TcpListener;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::gate::{Gate, Host};
use super::{listener, router};
use crate::team::Node;
use crate::team::chore::Chore;
use crate::team::log::{self, Level};
use crate::team::node::Upkeep;

const TIDYING: Duration = Duration::from_secs(60);
const UPKEEP: Duration = Duration::from_secs(1);

pub struct Settings {
    /// The names that clients reach it by, beside `localhost`.
    pub hosts: Vec<Host>,
    /// Requests a second for each key.
    pub rate: NonZeroU32,
    /// Requests a second with no good key, for each address.
    pub keyless_rate: NonZeroU32,
    /// How long a client may keep the server waiting.
    pub timeout: Duration,
    pub connections: usize,
    /// For the log, at the start.
    pub warnings: Vec<String>,
}

/// Runs until a signal comes. `on_ready` is given the server's URL.
pub fn serve(
    node: Node,
    listener: TcpListener,
    settings: &Settings,
    on_ready: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    log::catch_panics();
    // Never dropped: PostgreSQL's client cannot be inside a runtime, and would wait for its server.
    let node = ManuallyDrop::new(Arc::new(node));
    let gate = Arc::new(Gate::new(Arc::clone(&node), settings));
    let url = format!("http://{}", listener.local_addr()?);
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;

    let (mut upkeep, tidied) = (Upkeep::new(Arc::clone(&node)), Arc::clone(&gate));
    let upkeep = Chore::start("upkeep", UPKEEP, move || upkeep.run());
    let tidying = Chore::start("audit", TIDYING, move || tidied.tidy().map(|()| false));
    let outcome = runtime.block_on(listener::run(listener, router(&gate), settings, || {
        log::write(
            Level::Info,
            "started",
            json!({"url": url, "version": env!("CARGO_PKG_VERSION")}),
        );
        for warning in &settings.warnings {
            log::write(Level::Warn, "notice", json!({"detail": warning}));
        }
        on_ready(&url)
    }));
    runtime.shutdown_background();
    drop((upkeep, tidying));
    if outcome.is_ok() {
        // The purge leaves a SQLite ledger whole in its one file.
        let closed = gate.tidy().and_then(|()| node.ledger.purge());
        closed.unwrap_or_else(|error| log::failure("stopping", &error));
        log::write(Level::Info, "stopped", json!({}));
    }
    log::flush();
    outcome
}
