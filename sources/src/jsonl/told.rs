//! What has been given lately, for logs that write a line again whenever it changes.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::key::digest;

/// Several times what one message holds.
const MAX_TOLD: usize = 128;

#[derive(Default, Serialize, Deserialize)]
pub struct Told(VecDeque<String>);

impl Told {
    /// A hash that is short enough to keep many in a cursor.
    pub fn mark(text: &str) -> String {
        digest(&[text])[..10].to_owned()
    }

    /// It is no longer new afterwards.
    pub fn is_new(&mut self, name: &str) -> bool {
        let mark = Self::mark(name);
        let is_new = !self.0.contains(&mark);
        if is_new {
            self.0.push_back(mark);
            self.0.drain(..self.0.len().saturating_sub(MAX_TOLD));
        }
        is_new
    }
}
