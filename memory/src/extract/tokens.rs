//! Cuts prose into tokens. Code spans, quotations, brackets, paths, URLs, versions, commands and
//! the lexicon's phrases each stay whole, so nothing later can cut through one.

use std::ops::Range;

use super::lexicon::class::*;
use super::lexicon::{self, Key};
use super::literals;

/// How far a closing quote or bracket is looked for, in bytes; this keeps the scan linear.
const REACH: usize = 600;
const LONGEST_PHRASE: usize = 5;
const WIDE_MARKS: &str = "—–。，；：！？";

#[derive(Clone, Debug)]
pub struct Token {
    /// Where it is in the prompt.
    pub span: Range<usize>,
    /// Lower case, with plain apostrophes.
    pub word: String,
    pub class: Class,
}

impl Token {
    pub fn is(&self, class: Class) -> bool {
        self.class.has(class)
    }
}

/// Every class that some token has.
pub fn classes(tokens: &[Token]) -> Class {
    tokens.iter().fold(Class::NONE, |all, token| all | token.class)
}

/// The class of the token at `index`, or none past the end.
pub fn class_at(tokens: &[Token], index: usize) -> Class {
    tokens.get(index).map_or(Class::NONE, |token| token.class)
}

pub fn tokenize(prompt: &str, span: Range<usize>) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut at = span.start;
    while let Some(first) = prompt[at..span.end].chars().next() {
        let rest = &prompt[at..span.end];
        if first.is_whitespace() {
            at += first.len_utf8();
            continue;
        }
        let length = if let Some((length, class)) = enclosed(rest) {
            tokens.push(token(prompt, at..at + length, |_| class));
            length
        } else {
            let length = rest
                .find(|c: char| {
                    c.is_whitespace() || c == '`' || !c.is_ascii() && WIDE_MARKS.contains(c)
                })
                .unwrap_or(rest.len());
            let length = length.max(first.len_utf8());
            push_chunk(&mut tokens, prompt, at..at + length);
            length
        };
        at += length;
    }
    let tokens = join(tokens, literals::command_at);
    join(tokens, |tokens, at| phrase_at(&tokens[at..]))
}

/// Whether a secret or a forgotten fact was cut out of the text.
pub fn is_scrubbed(text: &str) -> bool {
    let mut brackets = text.bytes().enumerate().filter(|&(_, byte)| byte == b'[');
    brackets
        .any(|(at, _)| text[at..].starts_with("[redacted") || text[at..].starts_with("[forgotten"))
}

fn token(prompt: &str, span: Range<usize>, class_of: impl Fn(&str) -> Class) -> Token {
    let mut word = &prompt[span.clone()];
    if word.starts_with('*') || word.ends_with('*') {
        word = word.trim_start_matches("**").trim_end_matches("**");
    }
    let word = if word.is_ascii() {
        word.to_ascii_lowercase()
    } else {
        word.to_lowercase().replace('’', "'")
    };
    let class = if is_scrubbed(&word) { SCRUBBED } else { class_of(&word) };
    Token { span, word, class }
}

/// The length and class of the code span, quotation or bracket that opens `text`.
fn enclosed(text: &str) -> Option<(usize, Class)> {
    let (open, close, class) = match text.chars().next()? {
        '`' if text.starts_with("```") => ("```", "```", CODE),
        '`' => ("`", "`", CODE),
        '"' => ("\"", "\"", QUOTED),
        '“' => ("“", "”", QUOTED),
        '«' => ("«", "»", QUOTED),
        '‘' => ("‘", "’", QUOTED),
        '\'' => ("'", "'", QUOTED),
        '(' => ("(", ")", BRACKETED),
        _ => return None,
    };
    let body = &text[open.len()..];
    let is_apostrophe = |at: usize| {
        close.contains(['\'', '’']) && body[at + close.len()..].starts_with(char::is_alphabetic)
    };
    let reach = (0..=REACH.min(body.len())).rfind(|&at| body.is_char_boundary(at))?;
    let mut marks = body[..reach].match_indices(close.chars().next()?).map(|(at, _)| at);
    let end = marks.find(|&at| body[at..].starts_with(close) && !is_apostrophe(at))?;
    let class = if class == BRACKETED {
        class
    } else {
        class | literals::class_of_span(&body[..end], class)
    };
    Some((open.len() + end + close.len(), class))
}

/// Adds a run of non-blank characters as a word and the punctuation after it.
fn push_chunk(tokens: &mut Vec<Token>, prompt: &str, span: Range<usize>) {
    let chunk = &prompt[span.clone()];
    let stands_apart = prompt[..span.start].ends_with(' ');
    let after_argument = tokens.iter().rev().take(2).any(|token| token.is(SUBCOMMAND | FLAG));
    if chunk.trim_end_matches([',', ';']) == "." && stands_apart && after_argument {
        tokens.push(token(prompt, span.start..span.start + 1, |_| FLAG));
        return push_mark(tokens, prompt, span.start + 1..span.end);
    }
    let mut word = chunk.trim_end_matches(|c: char| {
        !c.is_ascii_alphanumeric() && (".,;:!?…".contains(c) || WIDE_MARKS.contains(c))
    });
    word = word.strip_suffix(":**").unwrap_or(word);
    if word.ends_with('/') && chunk[word.len()..].starts_with("...") {
        word = &chunk[..word.len() + 3];
    }
    let end = span.start + word.len();
    if matches!(word, "-" | "--") {
        tokens.push(token(prompt, span.start..end, |_| BREAK));
    } else if word.contains(|c: char| c.is_alphanumeric() || c.is_ascii()) {
        tokens.push(token(prompt, span.start..end, |lower| class_of_word(word, lower)));
    }
    push_mark(tokens, prompt, end..span.end);
}

fn push_mark(tokens: &mut Vec<Token>, prompt: &str, span: Range<usize>) {
    let marks = &prompt[span.clone()];
    let abbreviates = |last: &Token| {
        ["e.g", "i.e", "eg", "ie", "vs", "approx", "incl", "cf", "n.b"].contains(&&*last.word)
    };
    let class = match () {
        () if marks.contains(['?', '？']) => QUERY,
        () if marks.contains([',', '，']) => COMMA,
        () if marks.contains([':', '：']) => COLON,
        () if marks.contains([';', '；', '—', '–']) => BREAK,
        () if marks.is_empty() || tokens.last().is_some_and(abbreviates) => return,
        () => STOP,
    };
    tokens.push(token(prompt, span, |_| class));
}

fn class_of_word(typed: &str, lower: &str) -> Class {
    let emphasis = ['*', '_', ':'];
    let plain = lower.trim_matches(emphasis);
    let listed = lexicon::listed(plain);
    let form = literals::class_of_word(typed.trim_matches(emphasis));
    match () {
        () if lower == "=" || lower == "==" => BE,
        () if form == Class::NONE => lexicon::classes_of(plain),
        () if listed.has(TOOL | PROCESS | CRAFT | MACHINE | PREPOSITION | REASON | ASIDE | AND)
            && !plain.contains('_') =>
        {
            listed
        }
        () => form | listed.only(CRAFT | MEMO),
    }
}

/// The longest listed phrase that opens `tokens`.
fn phrase_at(tokens: &[Token]) -> Option<(usize, Class)> {
    let mut key = Key::EMPTY.then(&tokens.first()?.word);
    let mut longest = None;
    for (index, token) in tokens.iter().enumerate().take(LONGEST_PHRASE).skip(1) {
        key = key.then("_").then(&token.word);
        if key.classes() != Class::NONE {
            longest = Some((index + 1, key.classes()));
        }
    }
    longest
}

/// Replaces each run of tokens that `run_at` finds with one token.
fn join(
    mut tokens: Vec<Token>,
    run_at: impl Fn(&[Token], usize) -> Option<(usize, Class)>,
) -> Vec<Token> {
    let mut joined = Vec::with_capacity(tokens.len());
    let mut at = 0;
    while at < tokens.len() {
        let (length, class) = run_at(&tokens, at).unwrap_or((1, tokens[at].class));
        let run = &mut tokens[at..at + length];
        let word = match run {
            [alone] => alone.word.clone(),
            _ => run.iter().map(|token| &*token.word).collect::<Vec<_>>().join(" "),
        };
        joined.push(Token { span: run[0].span.start..run[length - 1].span.end, word, class });
        at += length;
    }
    joined
}
