//! A server's chains, which link as a store's do.

use super::wire::{Head, Numbered};
use crate::id::hex;
use crate::log::link;

impl Head {
    /// The head after one more event.
    pub fn next(&self, id: &str, author: &str, received_at: i64) -> Self {
        let byte = |at| u8::from_str_radix(self.chain.get(at..at + 2)?, 16).ok();
        let previous: Vec<_> = (0..self.chain.len()).step_by(2).filter_map(byte).collect();
        Self { seq: self.seq + 1, chain: hex(&link(&previous, id, author, received_at)) }
    }
}

impl Numbered {
    pub fn head(&self) -> Head {
        Head { seq: self.seq, chain: self.chain.clone() }
    }

    /// Whether it is the link that comes after `head`.
    pub fn follows(&self, head: &Head) -> bool {
        head.next(&self.id, &self.author, self.received_at) == self.head()
    }
}
