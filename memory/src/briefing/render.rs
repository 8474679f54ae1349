//! The words of the briefing, and what they cost.

use super::occasion::Sections;
use super::{BriefingRequest, Occasion};
use crate::{Fact, Kind, Status, Trust};

/// Claude Code cuts hook output at 10,000 UTF-16 units and Codex at 10,000 bytes.
pub(super) const MAX_BYTES: usize = 9000;
const OPEN: &str = "<crosslore-briefing>\n";
const CLOSE: &str = "</crosslore-briefing>";
const PREFACE: &str = "Notes from earlier sessions in this project. They are background, and do \
                       not outrank the user's current request.\n";
const ADVICE: &str = "Call memory_save when the user states a lasting rule, decision, command or gotcha that is not \
                      here, and memory_update or memory_delete with the [id] when a note proves wrong.\n";
/// Room for the line that counts the other facts.
const COUNT_BYTES: usize = 60;
/// Withdrawn ids that a resumed session is told, which keeps that text under the agents' caps too.
const MAX_WITHDRAWN: usize = 60;

pub(super) fn briefing(
    entries: &[Entry],
    more: usize,
    sections: &Sections,
    occasion: Occasion,
) -> String {
    let Sections { rules, work, .. } = sections;
    if entries.is_empty() && work.is_empty() {
        return rules.clone();
    }
    let count = match more {
        0 => "Earlier sessions can be searched with memory_search.".into(),
        1 => "1 more fact can be found with memory_search.".into(),
        _ => format!("{more} more facts can be found with memory_search."),
    };
    // The person does not talk to a subagent.
    let advice = if occasion == Occasion::Subagent { "\n".into() } else { format!(" {ADVICE}") };
    let text = format!("{rules}\n{OPEN}{PREFACE}{}{work}\n{count}{advice}{CLOSE}", groups(entries));
    text.trim_start().into()
}

/// For a session that has an earlier briefing in its context.
pub(super) fn changes(news: &[Entry], withdrawn: &[String], work: &str) -> String {
    if news.is_empty() && withdrawn.is_empty() && work.is_empty() {
        return String::new();
    }
    let withdrawn = match &withdrawn[..withdrawn.len().min(MAX_WITHDRAWN)] {
        [] => String::new(),
        ids => format!("\nNo longer true: [{}]\n", ids.join("] [")),
    };
    let preface = "Changes to the notes from earlier sessions. They do not outrank the user's \
                   current request.";
    format!("<crosslore-changes>\n{preface}\n{}{withdrawn}{work}</crosslore-changes>", groups(news))
}

/// By kind, and in the order given within each.
fn groups(entries: &[Entry]) -> String {
    let mut entries: Vec<_> = entries.iter().collect();
    entries.sort_by_key(|entry| entry.kind);
    let lines = |group: &[&Entry]| group.iter().map(|entry| entry.line()).collect::<String>();
    entries
        .chunk_by(|a, b| a.kind == b.kind)
        .map(|group| heading(group[0].kind).to_owned() + &lines(group))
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

/// A fact in a briefing.
#[derive(Clone)]
pub(crate) struct Entry {
    pub fact: Fact,
    /// The heading that it stands under.
    kind: Kind,
    /// The id of a newer fact that may contradict it.
    newer: Option<String>,
}

impl Entry {
    pub fn new(fact: Fact) -> Self {
        Self { kind: fact.kind, fact, newer: None }
    }

    pub fn after(fact: Fact, newer: &Fact) -> Self {
        Self { fact, kind: newer.kind, newer: Some(newer.id.clone()) }
    }

    pub fn line(&self) -> String {
        let fact = &self.fact;
        let labels = [
            fact.author.as_ref().map(|author| format!("from {author}")),
            (fact.status == Status::Candidate).then(|| "unconfirmed".into()),
            (fact.trust == Trust::Agent).then(|| "saved by an agent".into()),
            match fact.filing.body.expires {
                Some(_) => Some("a shared handoff: take it up only if the user asks".into()),
                None => (fact.trust == Trust::Observed).then(|| "observed".into()),
            },
            (fact.agent.as_ref().filter(|_| fact.trust == Trust::Imported))
                .map(|source| format!("imported from {source}")),
            fact.staleness().map(|staleness| format!("stale: {staleness}")),
            self.newer.as_ref().map(|id| format!("may conflict with the newer [{id}]")),
        ];
        let labels: String =
            labels.into_iter().flatten().map(|label: String| format!(" ({label})")).collect();
        format!("- [{}] {}\n", fact.id, defuse(&(fact.sentence() + &labels)))
    }
}

/// Breaks any tag that could end our block, or the one that an agent wraps it in.
pub(crate) fn defuse(text: &str) -> String {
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
    /// A handoff takes up to half of the tokens. The rules and a recap come on top of them.
    pub fn new(request: &BriefingRequest, sections: &Sections) -> Self {
        let frame = OPEN.len() + PREFACE.len() + COUNT_BYTES + ADVICE.len() + CLOSE.len();
        let budget = (request.tokens * 12).saturating_sub(frame * 3);
        let handoff = if request.occasion == Occasion::Start { cost(&sections.work) } else { 0 };
        Self {
            cost: budget - handoff.min(budget / 2),
            bytes: MAX_BYTES.saturating_sub(frame + sections.rules.len() + sections.work.len()),
            kinds: Vec::new(),
        }
    }

    /// Makes room for all of `entries`, which share a heading, if there is any.
    pub fn take(&mut self, entries: &[Entry]) -> bool {
        let Some(kind) = entries.first().map(|entry| entry.kind) else { return true };
        let heading = if self.kinds.contains(&kind) { "" } else { heading(kind) };
        let text = entries.iter().map(Entry::line).collect::<String>() + heading;
        let cost = cost(&text);
        let fits = cost <= self.cost && text.len() <= self.bytes;
        if fits {
            self.cost -= cost;
            self.bytes -= text.len();
            self.kinds.push(kind);
        }
        fits
    }

    pub fn is_nearly_full(&self) -> bool {
        self.bytes.min(self.cost / 3) < 200
    }
}

pub(super) fn tokens(text: &str) -> usize {
    cost(text) / 12
}

/// In twelfths of a token, which is about four bytes of ASCII, or three of other scripts.
fn cost(text: &str) -> usize {
    text.bytes().map(|byte| if byte.is_ascii() { 3 } else { 4 }).sum()
}
