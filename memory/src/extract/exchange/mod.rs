//! Facts that lie across an exchange: the agent says the words, and the person adopts them.
//!
//! Such words are active only if the person asked to keep them or made them a standing rule.
//! Whenever it is unclear what "that" stands for, nothing is kept.

mod reply;
mod response;

use self::reply::{Offer, Reply};
use self::response::{Response, Stance};
use super::lexicon::class::*;
use super::tokens::{class_at, classes, tokenize};
use super::{Draft, LONGEST_FACT, Reception, extract, labels};
use crate::Status;

/// "Remember that" after more facts than this points at none in particular.
const MOST_REMEMBERED: usize = 3;
/// An answer of so few words may be an option that the agent wrote.
const LONGEST_OPTION: usize = 5;

/// Whether `prompt` opens with words such as "yes, always do that".
pub fn points_back(prompt: &str) -> bool {
    Response::opening(prompt).is_some()
}

/// What `prompt` adopts from the `reply` before it. Each quote is from the prompt.
pub fn adopted(prompt: &str, reply: &str) -> Vec<Draft> {
    let Some(Response { stance, words }) = Response::opening(prompt) else { return Vec::new() };
    let Some(reply) = Reply::read(reply) else { return Vec::new() };
    let rule = |text: String| vec![draft(text, Status::Active, words)];
    let stated = |text: &str, status: Status| {
        let drafts = extract(text, Reception::Acknowledged);
        let status = if drafts.len() == 1 { status } else { Status::Candidate };
        let is_clear = drafts.len() <= MOST_REMEMBERED;
        let drafts = drafts.into_iter().filter(|_| is_clear);
        drafts.map(|draft| Draft { status, quote: words.into(), ..draft }).collect()
    };
    match (stance, reply.offer()) {
        (Stance::Never, Some(Offer::ToRemember(_))) => Vec::new(),
        (_, Some(Offer::ToRemember(fact))) => rule(fact),
        (Stance::Yes | Stance::Remember, Some(Offer::Standing(action))) => rule(action),
        (Stance::Always, Some(Offer::Standing(action))) => rule(action),
        (Stance::Always, Some(Offer::Once(action))) => rule(format!("Always {action}")),
        (Stance::Never, Some(Offer::Once(action))) if !words.contains("again") => {
            rule(format!("Never {action}"))
        }
        (Stance::Always, None) if !reply.asks() => {
            reply.deed().map_or_else(Vec::new, |deed| rule(format!("Always {deed}")))
        }
        (Stance::Never, _) => {
            reply.deed().map_or_else(Vec::new, |deed| rule(format!("Never {deed}")))
        }
        (Stance::Remember, _) => stated(&reply.statements(), Status::Active),
        (Stance::Right, _) => stated(&reply.statements(), Status::Candidate),
        _ => Vec::new(),
    }
}

/// The facts in an answer to the agent's question tool. Each quote is from the answer.
pub fn answered(question: &str, answer: &str) -> Vec<Draft> {
    let is_option = answer.split_whitespace().count() <= LONGEST_OPTION;
    let mut drafts = adopted(answer, &format!("{question}?"));
    let mut own = extract(answer, Reception::WorkedOn);
    if is_option {
        own.iter_mut().for_each(|draft| draft.status = Status::Candidate);
    }
    if is_option && !points_back(answer) {
        drafts.extend(choice(question, answer));
    }
    if drafts.is_empty() || !is_option {
        drafts.append(&mut own);
    }
    drafts
}

/// "Which test runner does this project use: Vitest".
fn choice(question: &str, answer: &str) -> Option<Draft> {
    let (asked, given) = (tokenize(question, 0..question.len()), tokenize(answer, 0..answer.len()));
    let (about, all) = (classes(&asked), classes(&asked) | classes(&given));
    let is_standing = about.has(STANDING | ALWAYS);
    let names_tool = classes(&given).has(TOOL | COMMAND) && about.has(USE | LIKING);
    let is_lasting = is_standing || names_tool || about.has(OURS) && about.has(USE | PROCESS);
    let stands_alone = !all.has(POINTER | ANAPHOR | PASSING | HEDGE | SCRUBBED | STOP | QUERY)
        && class_at(&asked, 0).has(WH)
        && question.len() + answer.len() <= LONGEST_FACT;
    let status = if is_standing { Status::Active } else { Status::Candidate };
    let text = format!("{question}: {}", answer.trim_end_matches(" (Recommended)"));
    (is_lasting && stands_alone).then(|| draft(super::tidy(&text), status, answer))
}

fn draft(text: String, status: Status, quote: &str) -> Draft {
    let (kind, scope) = labels::classify(&text);
    Draft { text, why: None, kind, scope, status, quote: quote.into() }
}
