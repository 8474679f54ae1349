//! Changes to an agent's to-do list, in the words that the agents share.

use crosslore_memory::{Act, Todo};

use crate::json::Json;
use crate::text;

/// Any other status, such as `blocked`, leaves work to do.
const CLOSED: [&str; 6] = ["canceled", "cancelled", "closed", "completed", "deleted", "done"];

/// An empty `text` or `status` stays as it was.
pub fn item(key: &str, text: &str, status: &str) -> Todo {
    let is_open = (!status.is_empty()).then(|| !CLOSED.contains(&&*status.to_lowercase()));
    Todo { key: key.to_owned(), text: text::prose(text), is_open }
}

/// A change to one item.
pub fn change(key: &str, text: &str, status: &str) -> Option<Act> {
    let item = item(key, text, status);
    let changes = !key.is_empty() && (item.text.is_some() || item.is_open.is_some());
    changes.then(|| Act::Todos { items: vec![item], is_whole: false })
}

/// A new list, from the text and the status of each item.
pub fn list<S: AsRef<str>>(items: impl IntoIterator<Item = (S, S)>) -> Act {
    let numbered = |(index, (text, status)): (usize, (S, S))| {
        item(&(index + 1).to_string(), text.as_ref(), status.as_ref())
    };
    Act::Todos { items: items.into_iter().enumerate().map(numbered).collect(), is_whole: true }
}

/// A new list, from objects that have a `status`, and their text in `field`.
pub fn listed(items: Json, field: &str) -> Option<Act> {
    let objects = items.items().map(Json::object);
    items.is_list().then(|| list(objects.map(|item| (item.text(field), item.text("status")))))
}
