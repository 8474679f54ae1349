//! Describes a claim to the scorer: its wording, its build, and the turn around it.

use super::{BUCKETS, Feature};
use crate::extract::claims::Claim;
use crate::extract::evidence::{FIRM, Parts};
use crate::extract::lexicon::Key;
use crate::extract::lexicon::class::*;
use crate::extract::syntax::Form;
use crate::extract::tokens::{Token, class_at, classes};

/// What a single sign counts for. The n-grams of a claim share `WORDING` between them.
const SIGN: f32 = 0.3;
const WORDING: f32 = 2.0;

/// A word is known by the first of these that it belongs to.
const ROLES: [Class; 34] = [
    COMMAND, URL, PATH, NUMBER, CODE, QUOTED, BRACKETED, NAME, STANDING, ALWAYS, PASSING, HEDGE,
    DONT, OURS, CHANGED, TRAP, TROUBLE, HABIT, NORM, LIKING, DECIDE, USE, TOOL, BRANCHING, PROCESS,
    MACHINE, MANNER, SCREEN, VAGUE, CRAFT, ARRANGE, TASK, OPINION, WANT,
];
/// What matters about the rest of a turn.
const MOODS: [Class; 12] =
    [TROUBLE, SCREEN, PASSING, MEMO, ALWAYS, SHOULD, HEDGE, REPAIR, WE, PROCESS, TOOL, STANDING];

/// What the turn as a whole says about its claims.
pub struct Setting<'a> {
    claims: &'a [Claim<'a>],
    beside_paste: bool,
    /// Whether the turn wants something from the agent.
    pub asks: bool,
    /// Whether it reports a fault or specifies a feature.
    is_about_task: bool,
    /// How many claims read as facts on their own.
    firm: usize,
    /// How many claims have each of `MOODS`.
    moods: [usize; MOODS.len()],
}

impl<'a> Setting<'a> {
    pub fn of(claims: &'a [Claim<'a>], beside_paste: bool) -> Self {
        let is_fault_or_spec = |claim: &Claim| {
            claim.weight < 0
                && matches!(claim.head.clause.form, Form::Statement { .. })
                && claim.classes.has(TROUBLE | SHOULD | SCREEN)
        };
        Self {
            claims,
            beside_paste,
            asks: claims.iter().any(|claim| claim.head.shape.asks() && claim.weight < FIRM),
            is_about_task: claims.iter().any(is_fault_or_spec),
            firm: claims.iter().filter(|claim| claim.weight >= FIRM).count(),
            moods: MOODS.map(|mood| claims.iter().filter(|claim| claim.classes.has(mood)).count()),
        }
    }

    pub fn features(&self, at: usize, told: bool) -> Vec<Feature> {
        let claim = &self.claims[at];
        let mut list = List { features: Vec::with_capacity(512), told };
        wording(claim, &mut list);
        build(claim, &mut list);
        self.surroundings(at, &mut list);
        list.features
    }

    fn surroundings(&self, at: usize, list: &mut List) {
        let claim = &self.claims[at];
        let shape_at =
            |at| self.claims.get(at).map_or(u64::MAX, |claim: &Claim| claim.head.shape as u64);
        let flags = [self.asks, self.is_about_task, self.beside_paste, claim.is_complaint];
        for flag in present(flags) {
            list.sign(key("turn").with(flag));
            list.sign(key("turn and shape").with(flag).with(claim.head.shape as u64));
        }
        list.sign(key("before").with(shape_at(at.wrapping_sub(1))));
        list.sign(key("after").with(shape_at(at + 1)));
        list.sign(key("claims").with(self.claims.len().ilog2().min(3).into()));
        list.sign(
            key("company").with((self.firm - usize::from(claim.weight >= FIRM)).min(2) as u64),
        );
        let elsewhere = MOODS
            .iter()
            .zip(self.moods)
            .map(|(&mood, count)| count > usize::from(claim.classes.has(mood)));
        present(elsewhere).for_each(|mood| list.sign(key("elsewhere").with(mood)));
    }
}

/// N-grams of the words, and of their roles.
fn wording(claim: &Claim, list: &mut List) {
    let clauses = || [claim.head].into_iter().chain(claim.rest.iter().copied());
    let tokens = || clauses().flat_map(|reading| reading.clause.tokens);
    let marked = |name: fn(&Token) -> u64| {
        [0].into_iter().chain(tokens().map(name)).chain([1]).collect::<Vec<_>>()
    };
    let (words, roles) = (marked(word), marked(role));
    let grams = |name, numbers: &[u64], length| {
        numbers
            .windows(length)
            .map(|gram| gram.iter().fold(key(name), |key, &number| key.with(number)))
            .collect::<Vec<_>>()
    };
    list.share(
        [grams("words", &words, 1), grams("words", &words, 2), grams("words", &words, 3)].concat(),
    );
    list.share([grams("roles", &roles, 2), grams("roles", &roles, 3)].concat());
    list.share(tokens().filter(|token| !token.is(GRAMMAR | LITERAL)).flat_map(pieces).collect());
    list.sign(key("opening").with(words[1]));
    list.sign(key("opening").with(words[1]).with(words[2]));
    list.sign(key("length").with((words.len() * words.len()).ilog2().into()));
}

/// What the rules made of the claim.
fn build(claim: &Claim, list: &mut List) {
    let (head, parts) = (claim.head, Parts::of(&claim.head.clause));
    let shape = head.shape as u64;
    list.sign(key("shape").with(shape));
    list.both(key("bias"), 1.0);
    list.both(key("weight"), claim.weight.clamp(-60, 90) as f32 / 60.0);
    for step in (-2..6).filter(|step| claim.weight >= step * 15) {
        list.sign(key("weight from").with(step as u64));
    }
    present(head.cues.iter().map(|cue| cue.0)).for_each(|cue| list.sign(key("cue").with(cue)));
    let flags =
        [claim.why.is_some(), head.is_embedded, claim.borrowed.is_some(), head.preamble.is_some()];
    present(flags).for_each(|flag| list.sign(key("claim").with(flag)));
    for next in &claim.rest {
        list.sign(key("goes on").with(next.shape as u64));
        list.classes(key("goes on by"), next.clause.joint);
    }
    if claim.why.is_some() {
        list.classes(
            key("reason has"),
            classes(claim.last.clause.tokens).only(PASSING | TROUBLE | PAST | PERSON | POINTER),
        );
    }
    if let Form::Statement { verb, .. } | Form::Imperative { verb, .. } = head.clause.form {
        let tokens = head.clause.tokens;
        let (verb, last) = (&tokens[verb], &tokens[tokens.len() - parts.object.len() - 1]);
        let noun = parts.subject.iter().take_while(|token| !token.is(PREPOSITION | ADVERB)).last();
        let (noun, object) = (
            noun.map_or(0, role),
            parts.object.iter().find(|token| !token.is(GRAMMAR)).map_or(0, role),
        );
        list.push(key("verb is").with(shape).with(word(last)), SIGN * 2.0);
        list.sign(key("subject and verb").with(noun).with(role(verb)));
        list.sign(key("verb and object").with(role(last)).with(object));
        list.sign(key("subject and object").with(noun).with(object));
    }
    list.classes(key("lead"), head.clause.lead);
    list.classes(key("joint"), head.clause.joint);
    list.classes(key("has"), claim.classes);
    list.classes(key("shape has").with(shape), claim.classes);
    list.classes(key("subject"), classes(parts.subject));
    list.classes(key("verb"), parts.verb);
    list.classes(key("object opens"), class_at(parts.object, 0));
}

/// The word itself, or for a literal its kind.
fn word(token: &Token) -> u64 {
    if token.is(LITERAL | QUOTED | BRACKETED | TOOL) {
        return role(token);
    }
    token.word.split('\'').fold(Key::EMPTY, Key::then).number()
}

fn role(token: &Token) -> u64 {
    match ROLES.iter().position(|&role| token.is(role)) {
        Some(role) => 2 + role as u64,
        None if token.is(GRAMMAR | PUNCTUATION) => {
            token.word.split('\'').fold(Key::EMPTY, Key::then).number()
        }
        None => token
            .class
            .only(VERB | THIRD | PAST | ING | PLURAL)
            .members()
            .fold(key("form"), |key, form| key.with(form.into()))
            .number(),
    }
}

/// A word's first five letters, which outlast an ending or a late slip. Text without spaces is cut
/// into pairs of characters.
fn pieces(token: &Token) -> Vec<Key> {
    let letters: Vec<_> = token.word.chars().collect();
    let piece = |letters: &[char]| {
        letters.iter().fold(key("piece"), |key, &letter| key.with(letter.into()))
    };
    if letters.iter().copied().any(crate::text::is_cjk) {
        letters.windows(2).map(piece).collect()
    } else {
        vec![piece(&letters[..letters.len().min(5)])]
    }
}

const fn key(name: &str) -> Key {
    Key::EMPTY.then(name)
}

/// The positions of the flags that are set.
fn present(flags: impl IntoIterator<Item = bool>) -> impl Iterator<Item = u64> {
    (0..).zip(flags).filter_map(|(at, is_set)| is_set.then_some(at))
}

struct List {
    features: Vec<Feature>,
    told: bool,
}

impl List {
    fn push(&mut self, key: Key, value: f32) {
        self.features.push(((key.with(0).number() >> (64 - BUCKETS.ilog2())) as u32, value));
    }

    /// One weight that both readings share, and one for this reading alone.
    fn both(&mut self, key: Key, value: f32) {
        self.push(key, value);
        self.push(key.with(1 + u64::from(self.told)), value);
    }

    fn sign(&mut self, key: Key) {
        self.both(key, SIGN);
    }

    fn classes(&mut self, key: Key, classes: Class) {
        classes.members().for_each(|class| self.both(key.with(class.into()), SIGN / 2.0));
    }

    fn share(&mut self, keys: Vec<Key>) {
        let value = WORDING / (keys.len() as f32).sqrt();
        keys.into_iter().for_each(|key| self.push(key, value));
    }
}
