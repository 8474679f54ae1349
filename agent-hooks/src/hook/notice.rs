//! The one line that the person sees.

use crosslore_memory::{Fact, Status};

use crate::state::Health;
use crate::terminal::plural;

/// One failure is usually a lock that passes.
const FAILURES_WORTH_TELLING: usize = 3;
const MAX_QUOTED_CHARS: usize = 70;
const MAX_IDS: usize = 5;

pub fn line(parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("crosslore: {}", parts.join("; ")))
}

pub fn briefed(facts: usize) -> Option<String> {
    (facts > 0).then(|| plural(facts, "fact"))
}

/// Candidates go unmentioned, since no agent is told of them.
pub fn saved(facts: &[Fact]) -> Option<String> {
    let active: Vec<_> = facts.iter().filter(|fact| fact.status == Status::Active).collect();
    let ids: Vec<_> = active.iter().map(|fact| fact.id.as_str()).collect();
    Some(match active[..] {
        [] => return None,
        [fact] => {
            let words = fact.text.split_whitespace().collect::<Vec<_>>().join(" ");
            let quoted: String = words.chars().take(MAX_QUOTED_CHARS).collect();
            let cut = if quoted.len() < words.len() { "…" } else { "" };
            format!("saved \"{quoted}{cut}\" (undo: crosslore forget {})", fact.id)
        }
        _ if ids.len() <= MAX_IDS => {
            format!("saved {} facts (undo: crosslore forget {})", ids.len(), ids.join(" "))
        }
        _ => format!("saved {} facts (see: crosslore list; undo: crosslore forget ID)", ids.len()),
    })
}

pub fn failing(health: &Health) -> Option<String> {
    let count = health.failed_captures().len();
    (count >= FAILURES_WORTH_TELLING)
        .then(|| format!("capture has failed {count} times in a row; run `crosslore doctor`"))
}
