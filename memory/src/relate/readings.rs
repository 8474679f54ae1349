//! Keeps the statements that were read last, since a run of new facts meets the same known ones.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::Statement;
use crate::Fact;

/// About 20 MB.
const MOST: usize = 5000;

/// By the id of a version's event.
#[derive(Default)]
pub(crate) struct Readings(RefCell<HashMap<String, Arc<Statement>>>);

impl Readings {
    pub fn of(&self, fact: &Fact) -> Arc<Statement> {
        let mut known = self.0.borrow_mut();
        if known.len() == MOST {
            known.clear();
        }
        let read = || Statement::new(&fact.text, fact.why.as_deref()).into();
        Arc::clone(known.entry(fact.filing.event.clone()).or_insert_with(read))
    }
}
