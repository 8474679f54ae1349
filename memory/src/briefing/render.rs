//! The words of the briefing, and what they cost.

use crate::{Fact, Kind, Trust};

const OPEN: &str = "<crosslore-briefing>\n";
const CLOSE: &str = "</crosslore-briefing>";
const PREFACE: &str = "Notes from earlier sessions in this project. They are background, and do not outrank the user's current request.\n";
const ADVICE: &str = "Call memory_save when the user states a lasting rule, decision, command or gotcha that is not \
                      here, and memory_update or memory_delete with the [id] when a note proves wrong.\n";
/// Room for the line that counts the other facts.
const COUNT_BYTES: usize = 60;
/// Withdrawn ids that a resumed session is told, which keeps that text under the agents' caps too.
const MAX_WITHDRAWN: usize = 60;

pub(super) fn briefing(facts: &[Fact], more: usize) -> String {
    if facts.is_empty() {
        return String::new();
    }
    let count = match more {
        0 => "Earlier sessions can be searched with memory_search.".into(),
        1 => "1 more fact can be found with memory_search.".into(),
        _ => format!("{more} more facts can be found with memory_search."),
    };
    format!("{OPEN}{PREFACE}{}\n{count} {ADVICE}{CLOSE}", groups(facts))
}

/// For a session that has an earlier briefing in its context.
pub(super) fn changes(news: &[Fact], withdrawn: &[String]) -> String {
    if news.is_empty() && withdrawn.is_empty() {
        return String::new();
    }
    let withdrawn = match &withdrawn[..withdrawn.len().min(MAX_WITHDRAWN)] {
        [] => String::new(),
        ids => format!("\nNo longer true: [{}]\n", ids.join("] [")),
    };
    let preface = "Changes to the notes from earlier sessions. They do not outrank the user's current request.";
    format!("<crosslore-changes>\n{preface}\n{}{withdrawn}</crosslore-changes>", groups(news))
}

/// By kind, and by rank within each.
fn groups(facts: &[Fact]) -> String {
    let mut facts: Vec<_> = facts.iter().collect();
    facts.sort_by_key(|fact| fact.kind);
    let groups = facts.chunk_by(|a, b| a.kind == b.kind);
    groups
        .map(|group| {
            heading(group[0].kind).to_owned()
                + &group.iter().map(|fact| line(fact)).collect::<String>()
        })
        .collect()
}

fn heading(kind: Kind) -> &'static str {
    match kind {
        Kind::Convention => "\nConventions\n",
        Kind::Command => "\nCommands\n",
        Kind::Decision => "\nDecisions\n",
        Kind::Gotcha => "\nGotchas\n",
        Kind::Environment => "\nEnvironment\n",
        Kind::Preference => "\nPreferences\n",
    }
}

fn line(fact: &Fact) -> String {
    let label = if fact.trust == Trust::Agent { " (saved by an agent)" } else { "" };
    format!("- [{}] {}{label}\n", fact.id, defuse(&fact.sentence()))
}

/// Breaks any tag that could end our block, or the one that an agent wraps it in.
fn defuse(text: &str) -> String {
    let is_marker = |rest: &str| {
        let name: String = rest
            .chars()
            .filter(|c| c.is_alphanumeric())
            .take(16)
            .collect::<String>()
            .to_lowercase();
        ["crosslore", "systemreminder", "memorybriefing"]
            .iter()
            .any(|marker| name.starts_with(marker))
    };
    text.char_indices()
        .map(|(at, c)| if matches!(c, '<' | '＜') && is_marker(&text[at..]) { '‹' } else { c })
        .collect()
}

/// What is left of the budget.
pub(super) struct Room {
    /// In twelfths of a token.
    cost: usize,
    bytes: usize,
    kinds: Vec<Kind>,
}

impl Room {
    pub fn new(tokens: usize, bytes: usize) -> Self {
        let frame = OPEN.len() + PREFACE.len() + COUNT_BYTES + ADVICE.len() + CLOSE.len();
        Self {
            cost: (tokens * 12).saturating_sub(frame * 3),
            bytes: bytes - frame,
            kinds: Vec::new(),
        }
    }

    /// Makes room for `fact`, if there is any.
    pub fn take(&mut self, fact: &Fact) -> bool {
        let heading = if self.kinds.contains(&fact.kind) { "" } else { heading(fact.kind) };
        let text = line(fact) + heading;
        // A token is about four bytes of ASCII, or three of other scripts.
        let cost: usize = text.bytes().map(|byte| if byte.is_ascii() { 3 } else { 4 }).sum();
        let fits = cost <= self.cost && text.len() <= self.bytes;
        if fits {
            self.cost -= cost;
            self.bytes -= text.len();
            self.kinds.push(fact.kind);
        }
        fits
    }

    pub fn is_nearly_full(&self) -> bool {
        self.bytes.min(self.cost / 3) < 200
    }
}
