//! Ports for servers that are stopped and started again.

use std::net::TcpListener;
use std::process;
use std::sync::atomic::{AtomicU32, Ordering};

/// A free one, below those that the system hands out, so that no other test gets it while it is
/// not in use. Each process starts at a place of its own.
pub fn reserved_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || (process::id() % 100 * 200 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 20_000;
    let mut ports = std::iter::repeat_with(|| 10_000 + next() as u16);
    ports.find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}
