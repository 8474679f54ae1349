//! Finds what "that" can stand for in the agent's reply: an offer, a deed or a statement.

use crate::extract::lexicon::class::*;
use crate::extract::lexicon::plain_verb;
use crate::extract::tokens::{Token, class_at, classes, tokenize};
use crate::extract::{LONGEST_FACT, blocks, clauses, tidy};

const OFFERS: [&str; 10] = [
    "should i",
    "shall i",
    "should we",
    "shall we",
    "do you want me to",
    "want me to",
    "would you like me to",
    "would you prefer that i",
    "is it ok if i",
    "i can",
];

/// Words with which a reply passes on our briefing.
const BRIEFED: [&str; 4] = ["crosslore", "briefing", "earlier session", "previous session"];

pub enum Offer {
    /// "Want me to run the linter?"
    Once(String),
    /// "Should I run the linter before every commit?"
    Standing(String),
    /// "Shall I remember that the linter is ruff?"
    ToRemember(String),
}

pub struct Reply<'a> {
    text: &'a str,
    sentences: Vec<Vec<Token>>,
}

impl<'a> Reply<'a> {
    /// Nothing, if the reply says that it passes on the words of a file, a tool or our briefing.
    pub fn read(text: &'a str) -> Option<Self> {
        let mut sentences = Vec::new();
        for block in blocks::prose(text).blocks {
            let tokens = tokenize(text, block.span);
            sentences.extend(tokens.split_inclusive(|token| token.is(STOP | QUERY)).map(Vec::from));
        }
        let quotes = |token: &Token| {
            token.is(SAY) && token.is(THIRD | PAST | PREPOSITION) && !token.is(PLURAL)
        };
        let lower_case = text.to_lowercase();
        let relays = sentences.iter().flatten().any(quotes)
            || BRIEFED.iter().any(|word| lower_case.contains(word));
        (!relays).then_some(Self { text, sentences })
    }

    pub fn asks(&self) -> bool {
        self.sentences.iter().any(|sentence| is_question(sentence))
    }

    /// The one thing that the reply ends by offering.
    pub fn offer(&self) -> Option<Offer> {
        let (last, earlier) = self.sentences.split_last()?;
        if earlier.iter().any(|sentence| is_question(sentence)) {
            return None;
        }
        let lead = last.iter().take_while(|token| token.is(FILLER | STANDING | COMMA)).count();
        let action = &last[lead + (1..6).find(|&length| is_offer(&last[lead..], length))?..];
        let courtesy = action
            .windows(3)
            .position(|words| words[0].is(IF) && words[1].is(YOU) && words[2].is(WANT | LIKING));
        let action = &action[..courtesy.unwrap_or(action.len())];
        let keeps = class_at(action, 0).has(REMEMBER) || action.first()?.word == "note";
        match action.get(1).map(|token| &*token.word) {
            Some("that" | "to") if keeps => self.alone(&action[2..]).map(Offer::ToRemember),
            _ if keeps => None,
            _ if recurs(last) => self.alone(action).map(Offer::Standing),
            _ => self.alone(action).map(Offer::Once),
        }
    }

    /// The one thing that the agent says it did, as a bare verb and its object.
    pub fn deed(&self) -> Option<String> {
        let clauses = self.sentences.iter().flat_map(|sentence| clauses::split(sentence).clauses);
        let mut deeds = clauses.filter_map(|clause| {
            let words = clause.tokens;
            let verb = words.iter().position(|token| !token.is(I | AUXILIARY | ADVERB))?;
            let is_done =
                words[verb].is(PAST | VERB) && !words[verb].is(BE) && !clause.has(NEGATION);
            (is_done && (words[0].is(I) || words[0].is(PAST))).then(|| &words[verb..])
        });
        let (verb, object) = deeds.next().filter(|_| deeds.next().is_none())?.split_first()?;
        let is_double = object.windows(2).any(|pair| pair[0].is(AND) && pair[1].is(PAST));
        let object = self.alone(object).filter(|_| !is_double)?;
        Some(format!("{} {object}", plain_verb(&verb.word)?))
    }

    /// The sentences that are about neither the agent nor the person.
    pub fn statements(&self) -> String {
        let stated = self.sentences.iter().filter(|words| !classes(words).has(I | ME | QUERY));
        let spans =
            stated.filter_map(|words| Some(words.first()?.span.start..words.last()?.span.end));
        spans.map(|span| &self.text[span]).collect::<Vec<_>>().join("\n")
    }

    /// `words` as the person would say them, if they make sense with nothing around them.
    fn alone(&self, words: &[Token]) -> Option<String> {
        let words = &words[..=words.iter().rposition(|token| !token.is(PUNCTUATION))?];
        let is_unclear = classes(words).has(POINTER | ANAPHOR | OR | SCRUBBED)
            || words.iter().any(|token| token.is(PASSING) || token.is(PERSON) && token.is(HELPER));
        let (mut text, mut at) = (String::new(), words[0].span.start);
        for (index, token) in words.iter().enumerate() {
            let turned = match &*token.word {
                "i" => "you",
                "my" => "your",
                "your" => "my",
                "you" if index > 0 && words[index - 1].is(CONDITION) => "I",
                "you" => "me",
                _ => &self.text[token.span.clone()],
            };
            text.extend([&self.text[at..token.span.start], turned]);
            at = token.span.end;
        }
        (!is_unclear && words.len() > 1 && text.len() <= LONGEST_FACT).then(|| tidy(&text))
    }
}

fn is_question(sentence: &[Token]) -> bool {
    classes(sentence).has(QUERY)
}

fn is_offer(words: &[Token], length: usize) -> bool {
    let opening: Vec<_> = words.iter().take(length).map(|token| &*token.word).collect();
    length < words.len() && OFFERS.contains(&&*opening.join(" "))
}

/// "Before every commit" comes round again, where "rename every file" is one job.
fn recurs(words: &[Token]) -> bool {
    let is_occasion = |pair: &[Token]| {
        pair[1].is(HABIT) && pair[0].is(CONDITION)
            || pair[0].is(HABIT) && (pair[0].is(CONDITION) || pair[1].is(BRANCHING))
    };
    classes(words).has(ALWAYS | STANDING) || words.windows(2).any(is_occasion)
}
