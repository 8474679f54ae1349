//! BERT's WordPiece tokenizer. It stops reading once it has enough tokens.

use std::path::Path;

use anyhow::{Context, Result};
use unicode_general_category::{GeneralCategory as Category, get_general_category};
use unicode_normalization::char::decompose_canonical;

use super::settings::Settings;
use super::vocabulary::Vocabulary;
use crate::MAX_CHARS_PER_TOKEN;

/// A longer word is one unknown token.
const MAX_WORD_CHARS: usize = 100;
/// These stand for themselves in a text, as they did when the model was trained.
const MARKS: [&str; 5] = ["[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]"];

pub struct Tokenizer {
    vocabulary: Vocabulary,
    start: u32,
    end: u32,
    unknown: u32,
    lowers_case: bool,
    strips_accents: bool,
    splits_ideographs: bool,
}

impl Tokenizer {
    pub fn read(folder: &Path, settings: &Settings) -> Result<Self> {
        let vocabulary = Vocabulary::read(folder, settings.shape.vocab_size)?;
        let mark =
            |mark| vocabulary.token(mark).with_context(|| format!("its vocabulary has no {mark}"));
        Ok(Self {
            start: mark("[CLS]")?,
            end: mark("[SEP]")?,
            unknown: mark("[UNK]")?,
            vocabulary,
            lowers_case: settings.lowers_case,
            strips_accents: settings.strips_accents,
            splits_ideographs: settings.splits_ideographs,
        })
    }

    /// At most `max_tokens`, but always those that mark the start and the end.
    pub fn tokens(&self, prefix: &str, text: &str, max_tokens: usize) -> Vec<u32> {
        let room = max_tokens.max(2) - 1;
        let (mut tokens, mut word) = (vec![self.start], String::new());
        for mut rest in [prefix, text] {
            for _ in 0..room * MAX_CHARS_PER_TOKEN {
                let Some(letter) = rest.chars().next().filter(|_| tokens.len() < room) else {
                    break;
                };
                if let Some((mark, after)) = self.mark(rest) {
                    self.end_word(&mut word, &mut tokens);
                    tokens.push(mark);
                    rest = after;
                } else {
                    self.normalise(letter, |letter| self.push(letter, &mut word, &mut tokens));
                    rest = &rest[letter.len_utf8()..];
                }
            }
        }
        self.end_word(&mut word, &mut tokens);
        tokens.truncate(room);
        tokens.push(self.end);
        tokens
    }

    /// The mark that `text` starts with, and what follows it.
    fn mark<'a>(&self, text: &'a str) -> Option<(u32, &'a str)> {
        let mark = MARKS.iter().find(|mark| text.starts_with(**mark))?;
        Some((self.vocabulary.token(mark)?, &text[mark.len()..]))
    }

    fn normalise(&self, letter: char, mut emit: impl FnMut(char)) {
        let mut lower = |letter: char| match self.lowers_case {
            true => letter.to_lowercase().for_each(&mut emit),
            false => emit(letter),
        };
        match (letter, get_general_category(letter)) {
            ('\t' | '\n' | '\r', _) => lower(' '),
            (char::REPLACEMENT_CHARACTER, _) => {}
            (_, Category::Control | Category::Format | Category::PrivateUse) => {}
            _ if self.strips_accents => decompose_canonical(letter, |part| {
                if get_general_category(part) != Category::NonspacingMark {
                    lower(part);
                }
            }),
            _ => lower(letter),
        }
    }

    fn push(&self, letter: char, word: &mut String, tokens: &mut Vec<u32>) {
        if letter.is_whitespace() {
            self.end_word(word, tokens);
        } else if is_punctuation(letter) || self.splits_ideographs && is_ideograph(letter) {
            self.end_word(word, tokens);
            word.push(letter);
            self.end_word(word, tokens);
        } else {
            word.push(letter);
        }
    }

    fn end_word(&self, word: &mut String, tokens: &mut Vec<u32>) {
        let before = tokens.len();
        if word.chars().count() > MAX_WORD_CHARS || self.split(word, tokens).is_none() {
            tokens.truncate(before);
            tokens.push(self.unknown);
        }
        word.clear();
    }

    /// Takes the longest known piece again and again. Those after the first start with `##`.
    fn split(&self, word: &mut String, tokens: &mut Vec<u32>) -> Option<()> {
        let mut lead = "";
        while word.len() > lead.len() {
            let mut ends = (lead.len() + 1..=word.len()).rev();
            let (end, token) =
                ends.find_map(|end| Some((end, self.vocabulary.token(word.get(..end)?)?)))?;
            tokens.push(token);
            lead = "##";
            word.replace_range(..end, lead);
        }
        Some(())
    }
}

fn is_punctuation(letter: char) -> bool {
    letter.is_ascii_punctuation() || get_general_category(letter).abbreviation().starts_with('P')
}

/// The blocks of Chinese characters that the `tokenizers` library sets apart.
fn is_ideograph(letter: char) -> bool {
    matches!(
        u32::from(letter),
        0x3400..=0x4DBF
            | 0x4E00..=0x9FFF
            | 0xF900..=0xFAFF
            | 0x20000..=0x2A6DF
            | 0x2A700..=0x2B81F
            | 0x2B920..=0x2CEAF
            | 0x2F800..=0x2FA1F
    )
}
