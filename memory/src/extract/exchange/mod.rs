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
use crate::{Status, Trust};

/// "Remember that" after more facts than this points at none in particular.
const MOST_REMEMBERED: usize = 3;
/// An answer of so few words may be an option that the agent wrote.
const LONGEST_OPTION: usize = 5;

/// Whether `prompt` opens with words such as "yes, always do that" or "scratch that".
pub fn points_back(prompt: &str) -> bool {
    let words = response::first_words(prompt);
    classes(&words).has(RETRACT) || Response::among(prompt, &words).is_some()
}

/// What `prompt` adopts from the `reply` before it. Each quote is from the prompt.
///
/// A rule for the agent's conduct is the person's own. What the agent says is so remains its word,
/// which the store checks against the files and tool results that it saw.
pub fn adopted(prompt: &str, reply: &str) -> Option<(Vec<Draft>, Trust)> {
    let Response { stance, words } = Response::opening(prompt)?;
    let reply = Reply::read(reply)?;
    let kept = |text: String, trust| Some((vec![draft(text, Status::Active, words)], trust));
    let rule = |text: String| kept(text, Trust::Stated);
    let statements = |status: Status| {
        let drafts = extract(&reply.statements(), Reception::Acknowledged);
        let status = if drafts.len() == 1 { status } else { Status::Candidate };
        let is_clear = drafts.len() <= MOST_REMEMBERED;
        let drafts = drafts.into_iter().map(|draft| Draft { status, quote: words.into(), ..draft });
        is_clear.then(|| (drafts.collect(), Trust::Agent))
    };
    match (stance, reply.offer()) {
        (Stance::Never, Some(Offer::Once(action))) if !words.contains("again") => {
            rule(format!("Never {action}"))
        }
        (Stance::Never, _) => rule(format!("Never {}", reply.deed()?)),
        (_, Some(Offer::ToRemember(fact))) => kept(fact, Trust::Agent),
        (_, Some(Offer::Standing(action))) => rule(action),
        (Stance::Always, Some(Offer::Once(action))) => rule(format!("Always {action}")),
        (Stance::Always, None) if !reply.asks() => rule(format!("Always {}", reply.deed()?)),
        (Stance::Remember, _) => statements(Status::Active),
        (Stance::Right, _) => statements(Status::Candidate),
        _ => None,
    }
}

/// What "scratch that, it's 5173 now" says of the one fact in the `previous` prompt.
pub fn corrected(prompt: &str, previous: &str) -> Option<Draft> {
    let [fact] = &extract(previous, Reception::Acknowledged)[..] else { return None };
    let together = extract(&format!("{}.\n{prompt}", fact.text), Reception::Acknowledged);
    let names_subject =
        |draft: &Draft| draft.text != draft.quote && prompt.starts_with(&draft.quote);
    together.into_iter().find(names_subject)
}

/// The facts in an answer to the agent's question tool. Each quote is from the answer.
pub fn answered(question: &str, answer: &str) -> Vec<Draft> {
    let is_option = answer.split_whitespace().count() <= LONGEST_OPTION;
    let mut drafts =
        adopted(answer, &format!("{question}?")).map_or_else(Vec::new, |found| found.0);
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
