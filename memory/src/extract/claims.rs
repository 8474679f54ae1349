//! Gathers clauses into claims: each one thing said, with what qualifies it and its reason.

use std::ops::Range;

use super::evidence::{FIRM, acts_on_pronoun, total};
use super::lexicon::class::*;
use super::relation::{
    Relation, asks_for_repair, describes_project, is_anaphoric, relation, shares_we, subject_of,
};
use super::shape::Shape;
use super::syntax::Form;
use super::tokens::classes;
use super::turn::Reading;

/// A clause under this weight is never the start of a fact, so nothing is attached to it.
pub const FAINT: i32 = 0;

/// What a choice gains by coming with its reason.
const ARGUED: i32 = 15;

#[derive(Debug)]
pub struct Claim<'a> {
    /// The clause that it is judged by.
    pub head: &'a Reading<'a>,
    /// The last clause that was attached, or the head.
    pub last: &'a Reading<'a>,
    /// The other clauses that are part of its text.
    pub rest: Vec<&'a Reading<'a>>,
    pub text: Range<usize>,
    pub borrowed: Option<Borrowed>,
    pub why: Option<Range<usize>>,
    pub weight: i32,
    /// Every class in its text.
    pub classes: Class,
    /// Whether the next clause asks for it to be put right.
    pub is_complaint: bool,
    /// Whether it ends one thing and names another: "Heroku is gone, we're on Render".
    pub is_succession: bool,
}

/// The subject of an earlier clause, which takes the place of a pronoun or of a missing "we".
#[derive(Clone, Debug)]
pub struct Borrowed {
    pub subject: Range<usize>,
    pub place: Range<usize>,
}

pub fn gather<'a>(readings: &'a [Reading<'a>]) -> Vec<Claim<'a>> {
    let mut claims: Vec<Claim> = Vec::new();
    for reading in readings {
        let mut claim = Claim::of(reading);
        let Some(last) = claims.last_mut() else {
            claims.push(claim);
            continue;
        };
        match relation(last, reading) {
            Relation::Reason => last.add_reason(reading),
            Relation::Continuation => last.continue_with(reading),
            Relation::Conclusion => {
                *last =
                    Claim { why: Some(last.text.clone()), weight: claim.weight + ARGUED, ..claim };
            }
            Relation::Successor if is_anaphoric(reading) => {
                last.continue_with(reading);
                (last.weight, last.is_succession) = (last.weight.max(FIRM), true);
            }
            Relation::Successor => {
                claim.rest.push(last.head);
                claim.text.start = last.text.start;
                claim.classes |= last.classes;
                *last =
                    Claim { weight: claim.weight.max(last.weight), is_succession: true, ..claim };
            }
            Relation::Separate => {
                last.close_before(reading);
                claim.borrow_subject(last);
                claims.push(claim);
            }
        }
    }
    claims
}

impl<'a> Claim<'a> {
    fn of(head: &'a Reading<'a>) -> Self {
        let (tokens, mut text, mut why) = (head.clause.tokens, head.clause.span(), None);
        // "Since the API is slow, we cache it" gives its reason first.
        if let Form::Statement { start: start @ 2.., .. }
        | Form::Imperative { start: start @ 2.., .. } = head.clause.form
            && tokens[0].is(REASON | SINCE)
            && tokens[0].word != "as"
            && !classes(&tokens[start..]).has(ANAPHOR)
        {
            let last = if tokens[start - 1].is(COMMA) { start - 2 } else { start - 1 };
            why = Some(tokens[1].span.start..tokens[last].span.end).filter(|why| !why.is_empty());
            text.start = tokens[start].span.start;
        }
        if let [.., before, last] = tokens
            && let Some(opening) =
                ["(because ", "(since "].into_iter().find(|opening| last.word.starts_with(opening))
            && last.is(BRACKETED)
            && why.is_none()
        {
            (text.end, why) =
                (before.span.end, Some(last.span.start + opening.len()..last.span.end - 1));
        }
        if why.as_ref().is_none_or(|why| why.start > text.start) {
            text.start = head.retraction.unwrap_or(text.start);
        }
        Self {
            head,
            last: head,
            rest: Vec::new(),
            text,
            borrowed: None,
            why,
            weight: head.weight,
            classes: classes(tokens),
            is_complaint: false,
            is_succession: false,
        }
    }

    fn add_reason(&mut self, reason: &'a Reading<'a>) {
        let (clause, span) = (&reason.clause, reason.clause.span());
        let is_choice = matches!(self.head.shape, Shape::Decision | Shape::Practice);
        let is_passing =
            clause.has(PASSING | HEDGE) || reason.shape == Shape::Report && clause.has(I);
        self.weight +=
            total(&[(is_choice && self.why.is_none() && clause.joint.has(REASON | SINCE), ARGUED)]);
        self.weight += total(&[(is_passing && self.weight < FIRM, -20)]);
        self.why = Some(self.why.as_ref().map_or(span.start, |why| why.start)..span.end);
        self.last = reason;
    }

    fn continue_with(&mut self, next: &'a Reading<'a>) {
        let (clause, joint) = (&next.clause, next.clause.joint);
        // A consequence ("or the build hangs", "so you have to restart it") is how a gotcha is
        // told.
        let warns = joint.has(OR) && clause.has(TROUBLE | TRAP)
            || joint.has(SO) && matches!(next.shape, Shape::Requirement | Shape::Prohibition);
        let weight = self.weight + total(&[(warns, 15)]);
        // "It saves, but the list isn't updated" is a bug report, and "use X, then pull" a task.
        let complains =
            joint.has(BUT) && clause.form.is_whole() && clause.has(NEGATION | TROUBLE | PASSING);
        let drifts = matches!(next.shape, Shape::Report | Shape::Wish | Shape::Hypothesis)
            && !clause.has(CHANGED);
        let is_step =
            joint.has(THEN) && next.shape == Shape::Order && self.head.shape == Shape::Method;
        let own = if is_anaphoric(next) { FAINT + 15 } else { next.weight };
        self.weight = match () {
            () if (complains || drifts) && weight < FIRM || is_step => weight - 20,
            () if next.shape == Shape::Rule => weight.max(own),
            () => own.clamp(weight, weight + 15),
        };
        self.text.end = clause.span().end;
        self.classes |= classes(clause.tokens);
        self.rest.push(next);
        self.last = next;
    }

    /// Takes note of the unrelated clause that follows it.
    fn close_before(&mut self, next: &Reading) {
        self.is_complaint = asks_for_repair(next);
        // "Don't edit, just explain" limits the step that it comes with.
        let narrows =
            next.shape == Shape::Order && matches!(&*next.clause.tokens[0].word, "just" | "only");
        self.weight += total(&[(self.head.shape == Shape::Prohibition && narrows, -20)]);
    }

    /// Whether it opens with "it" or "that", which nothing in the turn explains.
    pub fn dangles(&self) -> bool {
        let points = is_anaphoric(self.head)
            || self.head.clause.tokens[0].is(POINTER)
                && self.text.start == self.head.clause.span().start;
        points && self.borrowed.is_none() && !describes_project(self.head)
    }

    /// Whether it gives a new value for something unnamed: "scratch that, it's 5173 now".
    pub fn corrects_unnamed(&self) -> bool {
        self.head.retraction.is_some()
            && is_anaphoric(self.head)
            && self.classes.has(LITERAL | TOOL | BRANCHING)
    }

    /// Whether it would make sense with no conversation around it.
    pub fn stands_alone(&self) -> bool {
        let Reading { clause, shape, .. } = self.head;
        self.borrowed.is_some() || !self.dangles() && !acts_on_pronoun(clause, *shape)
    }

    /// Gives "It only accepts ..." or "... and deploy on Fridays" the subject of the claim before.
    fn borrow_subject(&mut self, previous: &Claim) {
        let Some(subject) = subject_of(previous.head).filter(|_| previous.weight >= FAINT) else {
            return;
        };
        let own = subject[0].span.start..subject[subject.len() - 1].span.end;
        if shares_we(previous, self.head) {
            self.borrowed =
                Some(Borrowed { subject: own, place: self.text.start..self.text.start });
            self.weight = self.weight.max(previous.weight - 5);
            return;
        }
        let is_object = self.head.shape == Shape::Method;
        let Some(pronoun) =
            self.head.clause.tokens.get(usize::from(is_object)).filter(|token| token.is(ANAPHOR))
        else {
            return;
        };
        let Some(word) =
            ["they", "them", "it"].into_iter().find(|word| pronoun.word.starts_with(word))
        else {
            return;
        };
        if !subject[0].is(PERSON | THERE) && !previous.dangles() && pronoun.word != "its" {
            let subject = previous
                .borrowed
                .as_ref()
                .filter(|_| is_anaphoric(previous.head))
                .map_or(own, |earlier| earlier.subject.clone());
            self.borrowed = Some(Borrowed {
                subject,
                place: pronoun.span.start..pronoun.span.start + word.len(),
            });
            self.weight = (self.weight + if is_object { 70 } else { 10 }).min(previous.weight);
        }
    }

    /// Whether a plain statement after it is likely to be its reason.
    pub fn invites_reason(&self) -> bool {
        use Shape::*;
        matches!(
            self.head.shape,
            Rule | Decision | Practice | Personal | Prohibition | Method | Requirement
        ) || self.classes.has(TRAP | NORM)
    }
}
