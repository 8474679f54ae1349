//! Copilot CLI's to-do list, a table that the model changes with SQL of its own.
//!
//! That SQL is never run here. The events tell when the list changed, and the session's database
//! tells what it holds now.

use std::path::Path;

use anyhow::Result;
use crosslore_memory::{Act, Record, Todo};

use crate::{sqlite, todos};

/// The model may fill the table with data of any size.
const QUERY: &str = "SELECT id, substr(title, 1, 4096), status FROM todos ORDER BY rowid LIMIT 500";

/// A list that [`fill_in`] will complete, if `query` may change the table.
pub fn change(query: &str) -> Option<Act> {
    let query = query.to_lowercase();
    let words: Vec<_> = query.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let writes = ["insert", "update", "delete", "replace"].iter().any(|verb| words.contains(verb));
    (writes && words.contains(&"todos")).then(|| Act::Todos { items: Vec::new(), is_whole: true })
}

/// Without a database that can be read, the changes are dropped and the rest of the session stays.
pub fn fill_in(records: &mut Vec<Record>, events: &Path) {
    let mut list = None;
    records.retain_mut(|record| {
        let Act::Todos { items, .. } = &mut record.act else { return true };
        let list = list.get_or_insert_with(|| current(events).ok().flatten());
        list.as_ref().map(|list| items.clone_from(list)).is_some()
    });
}

fn current(events: &Path) -> Result<Option<Vec<Todo>>> {
    let Some(database) = sqlite::open(&events.with_file_name("session.db"), &["todos"])? else {
        return Ok(None);
    };
    let mut statement = database.prepare(QUERY)?;
    let items = statement.query_map([], |row| {
        let text = |column| sqlite::text(row, column);
        Ok(todos::item(&text(0)?, &text(1)?, &text(2)?))
    })?;
    Ok(Some(items.collect::<Result<_, _>>()?))
}
