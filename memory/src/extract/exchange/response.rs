//! Reads the opening of a prompt that says nothing by itself: "yes", "never do that again".

use crate::extract::lexicon::class::*;
use crate::extract::tokens::{Token, class_at, classes, tokenize};

/// Only this many bytes of a prompt are read.
const OPENING: usize = 200;

const ASSENT: &str = "yes yeah yep yup ya y sure ok okay agreed absolutely definitely ahead";
const CONFIRMATION: &str = "correct exactly true";
const KEEPING: &str = "save note record";
/// Words that a response may hold beside those that give it a stance.
const EMPTY: &str = "do doing does go keep stop make it a the way like rule habit default and good \
                     sounds idea is right again ever time for later next down to memory you should";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stance {
    Yes,
    /// "That's correct."
    Right,
    Always,
    Never,
    Remember,
}

pub struct Response<'a> {
    pub stance: Stance,
    pub words: &'a str,
}

impl<'a> Response<'a> {
    pub fn opening(prompt: &'a str) -> Option<Self> {
        Self::among(prompt, &first_words(prompt))
    }

    /// `tokens` are the [`first_words`] of `prompt`.
    pub fn among(prompt: &'a str, tokens: &[Token]) -> Option<Self> {
        let pieces = tokens.split_inclusive(|token| token.is(PUNCTUATION));
        let length = pieces.take_while(|piece| piece.iter().all(is_empty)).map(<[_]>::len).sum();
        let (words, rest) = tokens.split_at(length);
        let last = words.last()?;
        let is_qualified = class_at(rest, 0).has(BUT | CONDITION | CONTRAST)
            || class_at(rest, 0).has(PREPOSITION) && !last.is(STOP)
            || rest.iter().take(4).any(|token| token.is(PASSING | HEDGE) || token.word == "once");
        let stance = stance(words)?;
        // "Remember this: ..." points ahead.
        let has_more = !prompt[last.span.end..].trim().is_empty();
        let points_ahead = has_more
            && stance != Stance::Yes
            && (last.is(COLON)
                || stance == Stance::Remember && (!last.is(STOP) || says(words, "this")));
        (!is_qualified && !points_ahead && !classes(words).has(QUERY))
            .then(|| Self { stance, words: &prompt[words[0].span.start..last.span.end] })
    }
}

pub fn first_words(prompt: &str) -> Vec<Token> {
    let end = (0..=OPENING).rfind(|&at| prompt.is_char_boundary(at)).unwrap_or_default();
    tokenize(prompt, 0..prompt[..end].find('\n').unwrap_or(end))
}

fn stance(words: &[Token]) -> Option<Stance> {
    let all = classes(words);
    let recurs = all.has(ALWAYS | STANDING | HABIT) || says(words, "rule habit default");
    let forbids = all.has(DONT) || says(words, "never stop");
    match () {
        // "Never mind" is a filler, and "don't do that" is about this once.
        () if forbids && all.has(REMEMBER) => None,
        () if forbids => (recurs || says(words, "again")).then_some(Stance::Never),
        () if says(words, "no nope nah") => None,
        () if recurs => Some(Stance::Always),
        () if all.has(REMEMBER) || says(words, KEEPING) && says(words, "memory later down") => {
            Some(Stance::Remember)
        }
        () if says(words, CONFIRMATION) || says(words, "that's thats") && says(words, "right") => {
            Some(Stance::Right)
        }
        () => (says(words, ASSENT) || says(words, "do sounds")).then_some(Stance::Yes),
    }
}

fn is_empty(token: &Token) -> bool {
    token.is(PUNCTUATION | FILLER | REMEMBER | STANDING | ALWAYS | HABIT | DONT)
        || token.is(POINTER) && !token.word.contains(' ')
        || [ASSENT, CONFIRMATION, KEEPING, EMPTY].iter().any(|list| is_among(token, list))
}

fn says(words: &[Token], list: &str) -> bool {
    words.iter().any(|token| is_among(token, list))
}

fn is_among(token: &Token, list: &str) -> bool {
    list.split(' ').any(|word| word == token.word)
}
