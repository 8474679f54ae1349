//! Tells whether the person's words are behind a save.
//!
//! To mention a thing is not to assert it: a question, an order, a quotation or a one-off supports
//! nothing, however many words it shares.

use std::ops::Range;

use super::wording::{Literal, Wording, content, is_alike};
use crate::Status;
use crate::extract::{Reception, extract, prose_in};
use crate::relate::{Relation, Statement};
use crate::text::{List, ends_in_fence, sentences, terms};

/// Marks of a sentence that reports, doubts, limits or rejects what it mentions, with bars between.
const DISTANCE: &str = " says | said | claims | according to | wrote | told | telling | tells | suggest| \
    whether | maybe | perhaps | wonder| what if | would |'d be |we'd | used to | last job | old job | \
    previous job | suspicious| nonsense| refuse| disagree| ignore it| ignore that| this once| for now| \
    for a second| for a moment| this time| temporarily| translate| proofread| rephrase";
const ORDERS: List = List(
    "add build bump change check clean create debug delete explain find fix implement install investigate look \
    make open read refactor remove rename rerun run see show start summarise summarize tell test try update write",
);
const STANDING: &[&str] = &["always", "never", "every", "before", "from now on", "remember"];
/// They deny what follows in their clause.
const DENIALS: &str =
    "instead of|rather than|avoid|without| over |stop |dropped|replaced|dislike|hate ";

/// The person's words behind a save.
pub(super) struct Support {
    pub range: Range<usize>,
    /// The extractor also reads them as a statement of fact.
    pub is_firm: bool,
}

/// The fewest sentences of `prompt`, three at most, that say `save`.
pub(super) fn support(save: &Wording, prompt: &str) -> Option<Support> {
    let is_enough = |words: &str| {
        let shared = save.shared_with(&content(words));
        shared >= save.terms.len().clamp(1, 2)
            && save.terms.len() - shared <= (2 * save.terms.len() / 5).min(4)
    };
    if !is_enough(prompt) {
        return None;
    }
    let (sentences, prose) = (sentences(prompt), prose_in(prompt));
    let is_own = |sentence: &Range<usize>| {
        !ends_in_fence(&prompt[..sentence.start])
            && prose.iter().any(|block| block.contains(&sentence.start))
            && is_meant(&prompt[sentence.clone()])
    };
    let runs =
        (1..=3).flat_map(|length| sentences.windows(length)).filter(|run| run.iter().all(is_own));
    runs.map(|run| run[0].start..run[run.len() - 1].end).find_map(|range| {
        let words = &prompt[range.clone()];
        if !is_enough(words) || !agrees(save, words) {
            return None;
        }
        let drafts = extract(words, Reception::Acknowledged);
        if drafts.iter().any(|draft| contradicts(save, &draft.text)) {
            return None;
        }
        let is_firm = drafts.iter().any(|draft| {
            draft.status == Status::Active
                && 2 * save.shared_with(&content(&draft.text)) >= save.terms.len()
        });
        let is_told = || {
            clauses(words).any(|clause| {
                2 * save.shared_with(&content(clause)) >= save.terms.len().min(3)
                    && !is_order(clause)
            })
        };
        (is_firm || is_told()).then_some(Support { range, is_firm })
    })
}

/// Whether `save` is the agent's wording of `fact`, which the extractor found in `sentence`. It can
/// be loose, since the person's wording is the one that is kept.
pub(super) fn rewords(save: &Wording, fact: &str, sentence: &str, prompt: &str) -> bool {
    let theirs = Wording::new(fact);
    let (kept, from_prompt) = (theirs.shared_with(&save.terms), save.shared_with(&content(prompt)));
    kept >= theirs.terms.len().clamp(1, 2)
        && 2 * kept >= theirs.terms.len()
        && 4 * from_prompt >= save.terms.len()
        && is_meant(sentence)
        && agrees(save, prompt)
        && !contradicts(save, fact)
}

fn contradicts(save: &Wording, fact: &str) -> bool {
    let relation = Statement::new(&save.text, None).relation_to(&Statement::new(fact, None));
    matches!(relation, Relation::Replaces { .. } | Relation::Conflicts)
}

/// The quoted and fenced parts of a prompt, which are somebody else's words.
pub(super) fn quotations(prompt: &str) -> Vec<&str> {
    let mut parts: Vec<_> = prompt
        .split(['"', '“', '”'])
        .skip(1)
        .step_by(2)
        .filter(|part| part.split_whitespace().count() > 4)
        .collect();
    parts.extend(prompt.split("```").skip(1).step_by(2));
    let mut done = 0;
    for block in prose_in(prompt).into_iter().chain(std::iter::once(prompt.len()..prompt.len())) {
        parts.extend(prompt.get(done..block.start).filter(|part| !part.trim().is_empty()));
        done = block.end;
    }
    parts
}

/// Whether the person stands behind what `sentence` mentions.
pub(crate) fn is_meant(sentence: &str) -> bool {
    let padded = format!(" {} ", sentence.to_lowercase());
    let is_dictated = padded.contains("remember") || padded.contains(" in mind");
    let is_quoted = sentence
        .split(['"', '“', '”'])
        .skip(1)
        .step_by(2)
        .any(|part| part.split_whitespace().count() > 4);
    !DISTANCE.split('|').any(|mark| padded.contains(mark))
        && !is_quoted
        && (is_dictated || !sentence.ends_with(['?', '？']))
}

fn is_order(clause: &str) -> bool {
    let clause = clause.to_lowercase();
    let verb = clause.split_whitespace().find(|word| {
        !matches!(*word, "please" | "and" | "so" | "now" | "then" | "just" | "can" | "you")
    });
    verb.is_some_and(|verb| ORDERS.has(verb)) && !STANDING.iter().any(|word| clause.contains(word))
}

/// Whether `save` adds no name, path or number to `words`, and denies nothing that they affirm.
fn agrees(save: &Wording, words: &str) -> bool {
    let (lower_case, theirs) = (words.to_lowercase(), terms(words));
    let is_theirs = |(text, literal): &(String, Literal)| match literal {
        Literal::Name => {
            terms(text).first().is_none_or(|name| theirs.iter().any(|term| is_alike(name, term)))
        }
        _ => lower_case.contains(
            text.split('-')
                .find(|part| !part.is_empty())
                .filter(|_| *literal == Literal::Exact)
                .unwrap_or(text),
        ),
    };
    let ([our_yes, our_no], [their_yes, their_no]) = (sides(&save.text), sides(words));
    let has = |terms: &[String], term: &String| terms.iter().any(|other| is_alike(term, other));
    let flips = |ours: &[String], also_ours: &[String], same: &[String], opposite: &[String]| {
        ours.iter().any(|term| has(opposite, term) && !has(same, term) && !has(also_ours, term))
    };
    save.literals.iter().all(is_theirs)
        && !flips(&our_yes, &our_no, &their_yes, &their_no)
        && !flips(&our_no, &our_yes, &their_no, &their_yes)
}

/// The terms that `text` affirms, and those that it denies.
fn sides(text: &str) -> [Vec<String>; 2] {
    let mut sides = [Vec::new(), Vec::new()];
    for clause in clauses(&text.to_lowercase()) {
        let mut offset = 0;
        let negation = clause.split_inclusive(' ').find_map(|word| {
            offset += word.len();
            terms(word).iter().any(|term| term == "not").then_some(offset - word.len())
        });
        let start = DENIALS
            .split('|')
            .filter_map(|denial| clause.find(denial))
            .chain(negation)
            .min()
            .unwrap_or(clause.len());
        // "pip is no longer used" denies its subject too.
        let is_passive = start < clause.len()
            && [" is ", " are "].iter().any(|verb| clause[..start].ends_with(verb));
        let start = if is_passive { 0 } else { start };
        sides[0].extend(content(&clause[..start]));
        sides[1].extend(content(&clause[start..]));
    }
    sides
}

fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split([',', ';', '\n', '(', ')', '—']);
    parts
        .flat_map(|part| part.split(". "))
        .flat_map(|part| part.split(" so "))
        .flat_map(|part| part.split(" because "))
}
