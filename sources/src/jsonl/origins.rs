//! Who will have written the results that are still to come. A result of any other call is foreign.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::exhibits::Origin;
use crate::key::digest;

/// Beyond this many the oldest is given up: the calls of a killed agent never end.
const MAX_AWAITED: usize = 256;

/// By a hash of the call's id, since this is stored in the cursor.
#[derive(Default, Serialize, Deserialize)]
pub struct Origins(VecDeque<(String, Origin)>);

impl Origins {
    pub fn expect(&mut self, id: &str, origin: Origin) {
        self.take(id);
        if origin != Origin::Foreign {
            self.0.push_back((digest(&[id]), origin));
            self.0.drain(..self.0.len().saturating_sub(MAX_AWAITED));
        }
    }

    pub fn take(&mut self, id: &str) -> Origin {
        let id = digest(&[id]);
        let index = self.0.iter().position(|(awaited, _)| *awaited == id);
        index.and_then(|index| self.0.remove(index)).map_or(Origin::Foreign, |(_, origin)| origin)
    }

    pub fn awaited(&mut self) -> impl Iterator<Item = &mut Origin> {
        self.0.iter_mut().map(|(_, origin)| origin)
    }
}
