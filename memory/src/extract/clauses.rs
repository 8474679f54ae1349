//! Cuts a sentence into clauses and sets their lead-ins aside.
//!
//! A sentence is first cut at every comma and conjunction. A piece that cannot stand alone is then
//! put back, so lists, conditions and contrasts stay with their clause.

use std::ops::Range;

use super::lexicon::class::*;
use super::syntax::{Form, WINDOW, is_noun_phrase, parse};
use super::tokens::{Token, class_at, classes};

/// Lead-ins that say how the words after them are meant.
pub const FRAME: Class = REMEMBER.with(REMIND).with(ASIDE).with(STANDING);

#[derive(Clone, Debug)]
pub struct Clause<'a> {
    pub tokens: &'a [Token],
    pub form: Form,
    /// The punctuation and conjunctions before it; `STOP` at the start of a sentence.
    pub joint: Class,
    /// Classes of its lead-in, and of any heading above it.
    pub lead: Class,
}

impl Clause<'_> {
    pub fn span(&self) -> Range<usize> {
        let edge = |token: Option<&Token>| token.map_or(0..0, |token| token.span.clone());
        edge(self.tokens.first()).start..edge(self.tokens.last()).end
    }

    pub fn has(&self, class: Class) -> bool {
        self.tokens.iter().any(|token| token.is(class))
    }
}

pub struct Sentence<'a> {
    pub clauses: Vec<Clause<'a>>,
    /// A lead-in with nothing after it: "Remember this.", "Some ground rules:".
    pub heading: Class,
}

struct Piece {
    joint: Class,
    lead: Class,
    body: Range<usize>,
    form: Form,
}

/// Reads one sentence, given with its closing punctuation.
pub fn split(tokens: &[Token]) -> Sentence<'_> {
    let mut pieces: Vec<Piece> = Vec::new();
    let (mut joint, mut lead) = (STOP, Class::NONE);
    let mut at = 0;
    while at < tokens.len() {
        let start = at
            + tokens[at..].iter().take_while(|token| token.is(PUNCTUATION | CONJUNCTION)).count();
        let end = (start + 1..tokens.len())
            .find(|&at| starts_piece(tokens, at))
            .unwrap_or(tokens.len())
            .max(start);
        joint |= classes(&tokens[at..start]).only(CONJUNCTION | COMMA | COLON | BREAK);
        let (length, opening) = lead_in(&tokens[start..end], joint, class_at(tokens, end));
        lead |= opening;
        // A reason that comes first is an opener: "Since the API is slow, we cache".
        let is_fronted = pieces.is_empty() && start > at && tokens[start - 1].is(SINCE | REASON);
        let body = if is_fronted { start - 1..end } else { start + length..end };
        if !body.is_empty() {
            let is_label = class_at(tokens, end).has(COLON)
                && body.len() < 5
                && is_noun_phrase(&tokens[body.clone()]);
            // "... and are updated with" goes on about the same subject; it only looks like a
            // question.
            let goes_on = joint.has(AND | BUT)
                && !joint.has(STOP)
                && tokens[body.start].is(BE | AUXILIARY | CAN)
                && !tokens[body.start].is(PERSON | ANAPHOR | POINTER | THERE | DONT)
                && !class_at(tokens, body.start + 1).has(PERSON | ANAPHOR | POINTER | THERE);
            let form = if is_label || goes_on {
                Form::Fragment
            } else {
                form_of(&tokens[body.clone()], lead)
            };
            // "Keep in mind the roadmap" names something and says nothing about it.
            if body.start > start
                && tokens[body.start - 1].is(REMEMBER)
                && tokens[body.start].is(DETERMINER | PREPOSITION)
                && !tokens[body.start].is(NEGATION)
                && !form.is_whole()
            {
                lead = lead.without(REMEMBER);
            }
            add(
                &mut pieces,
                tokens,
                Piece { joint: if is_fronted { STOP } else { joint }, lead, body, form },
            );
            (joint, lead) = (Class::NONE, Class::NONE);
        } else if !joint.has(PUNCTUATION)
            && !class_at(tokens, end).has(COLON | BREAK)
            && (!lead.has(REMEMBER) || !class_at(tokens, end).has(COMMA))
        {
            // "... for future reference and commit it" closes the piece before it.
            close(&mut pieces, joint, std::mem::take(&mut lead));
        }
        at = end;
    }
    let is_asked = class_at(tokens, tokens.len().saturating_sub(1)).has(QUERY);
    close(&mut pieces, joint, lead);
    if let Some(last) = pieces.last_mut() {
        if last.form == Form::Opener && tokens[last.body.start].is(REASON) && last.body.len() > 1 {
            last.body.start += 1;
            (last.joint, last.form) = (last.joint | REASON, parse(&tokens[last.body.clone()]));
        }
        if is_asked && !last.lead.has(REQUEST) {
            last.form = Form::Question;
        }
    }
    // "The tests run with make, don't they?"
    if let [.., statement, tag] = &mut pieces[..]
        && is_asked
        && tag.body.len() < 4
        && tokens[tag.body.start].is(HELPER)
        && tokens[tag.body.start].is(NEGATION)
    {
        statement.form = Form::Question;
    }
    let heading = if pieces.is_empty() && !is_asked { lead } else { Class::NONE };
    let mut carried = Class::NONE;
    let clauses = pieces.into_iter().map(|piece| {
        let (tokens, closing) = without_tail(&tokens[piece.body]);
        let lead =
            piece.lead | closing | if piece.joint.has(SO | THEN) { Class::NONE } else { carried };
        carried = if lead.has(REMEMBER) { lead | ASIDE } else { lead }
            .only(ASIDE | STANDING | GLOBAL | LIKING);
        let form = if closing == Class::NONE || piece.form == Form::Question {
            piece.form
        } else {
            form_of(tokens, piece.lead)
        };
        Clause { tokens, form, joint: piece.joint, lead }
    });
    Sentence { clauses: clauses.collect(), heading }
}

/// What follows "can you" or "remember to" is an order, however it parses alone.
fn form_of(tokens: &[Token], lead: Class) -> Form {
    match parse(tokens) {
        form @ Form::Imperative { .. } => form,
        _ if lead.has(REQUEST | REMIND) && !lead.has(REMEMBER) => {
            Form::Imperative { start: 0, verb: 0 }
        }
        form => form,
    }
}

/// Applies a lead-in that came after its clause. "We use uv, remember that" asks for the clause to
/// be kept; "add a page for future reference" does not.
fn close(pieces: &mut [Piece], joint: Class, lead: Class) {
    if let Some(last) = pieces
        .last_mut()
        .filter(|last| joint.has(PUNCTUATION) || matches!(last.form, Form::Statement { .. }))
    {
        last.lead |= lead.without(REQUEST);
    }
}

fn starts_piece(tokens: &[Token], at: usize) -> bool {
    let (previous, token, next) = (&tokens[at - 1], &tokens[at], class_at(tokens, at + 1));
    let opens_clause = next.has(PERSON | ANAPHOR | THERE | DETERMINER | UNIVERSAL);
    let is_new_start = token.is(REQUEST | REMEMBER | ASIDE)
        || token.word == "please" && next.has(VERB)
        || token.word == "also" && opens_clause;
    match &*token.word {
        "as" | "given" => {
            !previous.is(ADVERB)
                && (next.has(WE | ANAPHOR | THERE)
                    || next.has(DETERMINER) && tokens[at + 1].word == "the")
        }
        _ if token.is(CONJUNCTION)
            && (next == Class::NONE && at + 1 == tokens.len() || next.has(STOP)) =>
        {
            false
        }
        "cause" => !previous.is(DETERMINER | HELPER | TO | PLURAL),
        _ => {
            token.is(PUNCTUATION | CONJUNCTION)
                || is_new_start
                    && !previous.is(PERSON | HELPER | TO | NEGATION | DETERMINER | REQUEST | FILLER)
                    && !(token.word == "lets" && opens_clause)
        }
    }
}

/// Starts a clause with the piece, or puts the piece back on the clause before it.
fn add(pieces: &mut Vec<Piece>, tokens: &[Token], piece: Piece) {
    let Some(last) = pieces.last_mut() else { return pieces.push(piece) };
    let body = &tokens[piece.body.clone()];
    let is_bare = |joint: Class| !joint.has(PUNCTUATION);
    let is_item = |piece: &Piece| {
        piece.form == Form::Fragment
            && piece.body.len() > 2
            && tokens[piece.body.clone()].iter().take(6).any(|token| token.is(PREPOSITION))
            && tokens[piece.body.start].word != "not"
    };
    let belongs = match (last.form, piece.form) {
        _ if piece.lead.has(FRAME | REQUEST)
            && (last.form != Form::Opener || !piece.lead.has(REMIND | STANDING)) =>
        {
            false
        }
        (Form::Opener, _) => !last.joint.has(REASON) || !piece.form.is_whole(),
        _ if piece.joint.has(REASON) => false,
        (Form::Fragment, Form::Fragment) => {
            !(piece.joint.has(COMMA) && is_item(last) && is_item(&piece))
        }
        (Form::Fragment, _) => {
            is_bare(piece.joint) && piece.joint.has(AND | OR) && !last.joint.has(REASON)
                || piece.joint.has(COLON) && last.body.len() < 5
        }
        (_, Form::Opener) => {
            !piece.joint.has(BREAK | AND) || is_bare(piece.joint) && !body[0].is(CONDITION | TO)
        }
        (_, Form::Fragment) => {
            let is_note =
                body.len() > 1 && body[0].word != "not" && classes(body).has(TOOL | PROCESS);
            !(piece.joint.has(BREAK) && is_note)
        }
        (_, Form::Imperative { .. }) => body.len() == 1 && !piece.joint.has(THEN),
        _ => false,
    };
    if !belongs {
        return pieces.push(piece);
    }
    last.body.end = piece.body.end;
    last.lead |= piece.lead;
    if !last.form.is_whole() && piece.body.start - last.body.start < WINDOW {
        last.form = parse(&tokens[last.body.clone()]);
    }
}

/// The length and classes of the words that open a piece without being part of what it says.
fn lead_in(tokens: &[Token], joint: Class, after: Class) -> (usize, Class) {
    let is_first = joint.has(STOP);
    if is_heading(tokens, after) {
        let class = classes(tokens);
        let is_telling =
            tokens.iter().any(|token| token.is(HEADING) && !token.word.starts_with("thing"));
        let frame = match () {
            () if class.has(REMEMBER) && !after.has(CONJUNCTION) => REMEMBER,
            () if is_telling => ASIDE,
            () => Class::NONE,
        };
        return (tokens.len(), frame | class.only(LIKING | TRAP | GLOBAL | STANDING | NORM));
    }
    let (mut length, mut lead) = announcement(tokens).unwrap_or_default();
    while let Some(token) = tokens.get(length) {
        let next = class_at(tokens, length + 1);
        let is_last = length + 1 == tokens.len();
        let is_filler = token.is(FILLER)
            && match &*token.word {
                // Cutting the "no" from "no default exports" would reverse the rule.
                "no" => is_last || next.has(PERSON | DETERMINER | DONT | ALWAYS | REQUEST),
                "first" | "second" | "third" | "next" | "good" | "right" | "nice" | "great"
                | "well" | "wait" | "claude" | "codex" => {
                    is_last && is_first || next.has(PERSON | REQUEST)
                }
                "again" | "now" => is_first || !is_last,
                _ => true,
            };
        let is_complementiser = token.word == "that"
            && !is_last
            && (lead.has(REMEMBER | ASIDE) || joint.has(AND) && !is_first)
            && (next.has(NOUN | TOOL | PERSON | ANAPHOR | THERE)
                || lead.has(REMEMBER)
                || !next.has(HELPER | THIRD | ADVERB | PAST));
        let is_frame = token.is(FRAME | REQUEST)
            && !token.is(GLOBAL)
            && !(token.is(REMEMBER)
                && (next.has(WH)
                    || tokens.get(length + 1).is_some_and(|next| next.word == "when")));
        let is_note = token.word == "note"
            && (next.has(PERSON | OURS) || next.has(DETERMINER) && classes(tokens).has(HELPER))
            || token.word == "just" && next.has(FRAME);
        if lead.has(REMEMBER) && token.is(TO) && next.has(VERB | ALWAYS | ADVERB) {
            return (length + 1, lead.without(REMEMBER) | REMIND);
        }
        // Agents take "@file" as an attachment and "/name" as a command.
        let is_mention = token.word.starts_with('@') && !next.has(HELPER | THIRD) && !is_last;
        if length == 0
            && token.word.starts_with('/')
            && token.word.rfind('/') == Some(0)
            && !next.has(HELPER | THIRD)
        {
            return (1, REQUEST);
        }
        if !(is_mention || is_filler || is_complementiser || is_frame || is_note) {
            break;
        }
        lead |=
            token.class.only(FRAME | REQUEST | TRAP) | if is_note { ASIDE } else { Class::NONE };
        length += 1;
    }
    (length, lead)
}

/// The length and classes of an opening such as "add to CLAUDE.md that" or "one gotcha is that".
fn announcement(tokens: &[Token]) -> Option<(usize, Class)> {
    const SAYING: [&str; 5] = ["say", "says", "saying", "states", "specifies"];
    let opens = |at: &usize| {
        let is_that = |at: usize| tokens.get(at).is_some_and(|token| token.word == "that");
        let says = |at: usize| tokens.get(at).is_some_and(|token| SAYING.contains(&&*token.word));
        is_that(*at) && !says(at + 1) || says(*at) && !is_that(at + 1)
    };
    let that = (0..tokens.len().min(12)).find(opens)?;
    let verb = tokens[..that].iter().find(|token| !token.is(FILLER | REQUEST))?;
    let opening = classes(&tokens[..that]);
    let records = matches!(
        &*verb.word,
        "add"
            | "create"
            | "update"
            | "write"
            | "put"
            | "save"
            | "record"
            | "store"
            | "note"
            | "make"
    );
    let is_link = |token: &&Token| token.is(TO | RELATIVE) || SAYING.contains(&&*token.word);
    let place = tokens[..that].iter().rfind(|token| !is_link(token))?;
    let is_stated = matches!(parse(&tokens[that + 1..]), Form::Statement { .. });
    let frame = match () {
        () if !is_stated && !class_at(tokens, that + 1).has(ALWAYS | DONT) => return None,
        () if records && place.is(MEMO) => REMEMBER,
        () if opening.has(REMEMBER) && tokens[that - 1].is(BE) => REMEMBER,
        () if opening.has(HEADING | ASIDE)
            && tokens[that - 1].is(BE)
            && !opening.has(TROUBLE | OPINION) =>
        {
            ASIDE
        }
        () => return None,
    };
    Some((that + 1, frame | opening.only(TRAP | NORM | LIKING)))
}

/// Whether a piece only announces facts: "A few ground rules:", "Remember these two things."
fn is_heading(tokens: &[Token], after: Class) -> bool {
    let all = classes(tokens);
    let Some(first) = tokens.iter().find(|token| !token.is(FILLER | REQUEST)) else { return false };
    if tokens.len() > 10
        || all.has(LITERAL.without(PATH) | TOOL | WH) && !all.has(HEADING)
        || all.has(COMMAND | QUOTED | SCRUBBED)
    {
        return false;
    }
    if first.is(REMEMBER) {
        let is_empty = |token: &Token| {
            token.is(REMEMBER
                | POINTER
                | HEADING
                | FILLER
                | REQUEST
                | PREPOSITION
                | DETERMINER
                | ADVERB
                | ANAPHOR
                | ME)
                || matches!(
                    &*token.word,
                    "two" | "three" | "few" | "couple" | "later" | "future" | "time" | "sessions"
                )
        };
        return tokens.iter().all(is_empty);
    }
    let is_task = first.is(VERB) && !first.is(HEADING) && class_at(tokens, 1).has(DETERMINER)
        || first.is(TASK) && !first.is(NOUN | HEADING);
    let names_facts = tokens.iter().any(|token| {
        token.is(HEADING) && (token.is(NOUN) || after.has(COLON) || all.has(SHOULD | TO))
    });
    let is_bare = !parse(tokens).is_whole()
        || tokens.len() == 1
        || first.word.starts_with("here")
        || first.is(HEADING) && class_at(tokens, 1).has(PREPOSITION | YOU);
    let is_label = after.has(COLON)
        && all.has(PROCESS | CRAFT)
        && !all.has(PLURAL | OURS)
        && is_noun_phrase(tokens)
        || tokens.len() > 2 && tokens[0].is(OURS) && all.has(PROCESS) && !all.has(PLURAL);
    names_facts
        && !is_task
        && !is_label
        && !all.has(TROUBLE | NEGATION | DONT | REPAIR)
        && (first.is(HEADING) || !all.has(SAY))
        && (after.has(COLON) || is_bare && !after.has(CONJUNCTION) && tokens.len() < 9)
}

/// A clause without a closing "btw" or "thanks", and the classes of what was cut.
fn without_tail(tokens: &[Token]) -> (&[Token], Class) {
    let is_tail = |token: &&Token| {
        token.is(ASIDE | PUNCTUATION)
            || matches!(
                &*token.word,
                "please" | "pls" | "plz" | "thanks" | "thx" | "lol" | "though" | "tho"
            )
    };
    let length = (tokens.len() - tokens.iter().rev().take_while(is_tail).count()).max(1);
    (
        &tokens[..length],
        classes(&tokens[length..]).only(ASIDE)
            | if length < tokens.len() { FILLER } else { Class::NONE },
    )
}
