//! Turns raw records into what may be stored: visible, redacted, capped, and with facts drafted.

use std::ops::Range;
use std::path::Path;

use jiff::Timestamp;

use super::earlier::Earlier;
use crate::extract::{Draft, Reception, adopted, answered, corrected, extract, points_back};
use crate::history::Role;
use crate::id::record_id;
use crate::text::{cap, visible};
use crate::{Act, Record, Trust, redact};

const MAX_PROMPT_BYTES: usize = 16 << 10;
const MAX_REPLY_BYTES: usize = 8 << 10;
const MAX_COMMAND_BYTES: usize = 1 << 10;
const MAX_ERROR_BYTES: usize = 300;
/// A longer reply means that the agent was asked for something, not just told.
const MAX_ACKNOWLEDGEMENT_CHARS: usize = 400;
const NOTEBOOKS: [&str; 7] = [
    "claude.md",
    "claude.local.md",
    "agents.md",
    "agents.override.md",
    "gemini.md",
    "copilot-instructions.md",
    ".cursorrules",
];

#[derive(Clone)]
pub(crate) struct NewTurn {
    pub id: String,
    pub role: Role,
    pub at: Timestamp,
    pub text: String,
    pub error: Option<String>,
    pub page: Option<u32>,
    pub sightings: Vec<Sighting>,
    /// Of a prompt.
    pub reception: Option<Reception>,
}

/// A draft, and the bytes of its turn that say it.
#[derive(Clone)]
pub(crate) struct Sighting {
    pub draft: Draft,
    pub range: Range<usize>,
    pub trust: Trust,
}

/// What a prompt that points back may point at: the records before it, and what came before those.
type Context<'a> = (&'a [&'a Record], &'a Earlier);

pub(super) fn prepare(
    agent: &str,
    records: &[&Record],
    earlier: &Earlier,
    final_reply: Option<&str>,
    now: Timestamp,
) -> Vec<NewTurn> {
    let turns = records.iter().enumerate().filter_map(|(index, record)| {
        let (role, text, error) = match &record.act {
            Act::Prompt(text) => (Role::Prompt, storable_prompt(text), None),
            // Redacted as one, since "What is the password?" is all that gives its answer away.
            Act::Answer { question, answer } => {
                let question = question.trim_end_matches(['?', ' ']);
                (Role::Answer, storable(&format!("{question}: {answer}"), MAX_PROMPT_BYTES), None)
            }
            Act::Reply(text) => (Role::Reply, storable(text, MAX_REPLY_BYTES), None),
            Act::Command { line, error } => {
                let error = error.as_ref().map(|error| storable(error, MAX_ERROR_BYTES));
                (Role::Command, storable(line, MAX_COMMAND_BYTES), error)
            }
            Act::Edit(_) | Act::Todos { .. } | Act::ToolCall => return None,
        };
        let reception =
            (role == Role::Prompt).then(|| reception(&records[index + 1..], final_reply));
        let sightings = match (role, reception) {
            (_, Some(reception)) => {
                let context = points_back(&text).then_some((&records[..index], earlier));
                let mut found = statements(&text, reception, context);
                found.extend(context.into_iter().flat_map(|context| adoptions(&text, context)));
                found
            }
            (Role::Answer, _) => answers(&text, &record.act),
            _ => Vec::new(),
        };
        // A date in the future would outrank and outlast everything said until then.
        let at = record.at.min(now);
        let id = record_id(agent, &record.key);
        Some(NewTurn { id, role, at, text, error, page: None, sightings, reception })
    });
    turns.filter(|turn| !turn.text.is_empty()).collect()
}

/// What capture would draft from `prompt`.
pub fn drafts_in(prompt: &str, reception: Reception) -> Vec<Draft> {
    extract(&storable_prompt(prompt), reception)
}

pub(crate) fn storable_prompt(prompt: &str) -> String {
    storable(prompt, MAX_PROMPT_BYTES)
}

/// Half a secret may no longer look like one, so redaction sees far more than is kept. The first
/// cap only bounds the work.
pub(super) fn storable(text: &str, max_bytes: usize) -> String {
    cap(redact(&visible(&cap(text, 128 << 10))).trim(), max_bytes)
}

/// What a prompt says in the person's own words.
pub(super) fn statements(
    prompt: &str,
    reception: Reception,
    context: Option<Context>,
) -> Vec<Sighting> {
    let mut own = extract(prompt, reception);
    if let Some(correction) = context.and_then(|context| correction(prompt, context)) {
        own.retain(|draft| draft.quote != correction.quote);
        own.push(correction);
    }
    sightings(prompt, own, Trust::Stated)
}

/// What "scratch that, it's ..." says of the prompt before it.
fn correction(prompt: &str, (before, earlier): Context) -> Option<Draft> {
    let previous = before.iter().rev().find_map(|record| match &record.act {
        Act::Prompt(text) => Some(storable_prompt(text)),
        _ => None,
    });
    corrected(prompt, previous.as_ref().or(earlier.prompt.as_ref())?)
}

/// What a prompt adopts from the reply just before it. After a tool call, "that" is the call.
fn adoptions(prompt: &str, (before, earlier): Context) -> Vec<Sighting> {
    let reply = match before.last().map(|record| &record.act) {
        Some(Act::Reply(reply)) => Some(storable(reply, MAX_REPLY_BYTES)),
        Some(_) => None,
        None => earlier.reply.clone(),
    };
    let Some((mut drafts, trust)) = reply.and_then(|reply| adopted(prompt, &reply)) else {
        return Vec::new();
    };
    drafts.retain(|draft| !earlier.is_echo(&draft.text));
    sightings(prompt, drafts, trust)
}

/// `turn` is the stored "question: answer". If a secret was cut from it, it yields nothing.
fn answers(turn: &str, act: &Act) -> Vec<Sighting> {
    let Act::Answer { answer, .. } = act else { return Vec::new() };
    let answer = answer.trim();
    let question = turn.strip_suffix(answer).and_then(|rest| rest.strip_suffix(": "));
    sightings(
        turn,
        question.map_or_else(Vec::new, |question| answered(question, answer)),
        Trust::Stated,
    )
}

pub(crate) fn sightings(prompt: &str, drafts: Vec<Draft>, trust: Trust) -> Vec<Sighting> {
    let range_of = |draft: &Draft| {
        prompt.find(&draft.quote).map_or(0..0, |start| start..start + draft.quote.len())
    };
    let ranges: Vec<_> = drafts.iter().map(range_of).collect();
    let sightings = drafts.into_iter().zip(ranges.clone()).map(|(mut draft, range)| {
        // A quote that held a neighbour would keep that neighbour's words after it is forgotten.
        if ranges.iter().filter(|other| other.start < range.end && range.start < other.end).count()
            > 1
        {
            draft.quote = draft.text.clone();
        }
        Sighting { draft, range, trust }
    });
    sightings.collect()
}

/// What the agent did between a prompt and the next one.
pub(super) fn reception(later: &[&Record], final_reply: Option<&str>) -> Reception {
    let (mut reply_chars, mut used_tool, mut took_note) = (0, false, false);
    let mut unwritten_reply = final_reply;
    for record in later {
        match &record.act {
            Act::Prompt(_) => {
                unwritten_reply = None;
                break;
            }
            Act::Reply(text) => reply_chars += text.chars().count(),
            Act::Todos { .. } | Act::ToolCall => used_tool = true,
            Act::Edit(path) if is_notebook(path) => took_note = true,
            _ => return Reception::WorkedOn,
        }
    }
    match reply_chars.max(unwritten_reply.map_or(0, |reply| reply.chars().count())) {
        _ if took_note => Reception::Acknowledged,
        _ if used_tool => Reception::WorkedOn,
        0 => Reception::Unknown,
        1..=MAX_ACKNOWLEDGEMENT_CHARS => Reception::Acknowledged,
        _ => Reception::WorkedOn,
    }
}

/// Whether an agent keeps its own rules or memories in this file.
fn is_notebook(path: &Path) -> bool {
    let path = path.to_string_lossy().to_lowercase();
    let mut names = path.rsplit(['/', '\\']);
    let (file, folder) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    NOTEBOOKS.contains(&file)
        || matches!(folder, "memory" | "memories" | "rules")
            && (file.ends_with(".md") || file.ends_with(".mdc"))
}
