//! Weighs a label, its link and the shape of its value: the weaker two are, the surer the third
//! must be.

use super::Label;
use crate::redact::scan::{after_word, is_one_of, skip_blanks};
use crate::redact::shape::{Shape, is_uuid, parts};
use crate::redact::value::Value;
use crate::redact::words::{ENDINGS, GRAMMAR, PREDICATES};

/// How surely what follows a label is its value, from the least to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Link {
    /// Merely next to it: "password reset".
    Adjacent,
    /// Its value, or a description, a type or a variable: "password is …", `password: …`.
    Stated,
    /// Its value, unless the flag is only being talked about: `--password …`.
    Flag,
    /// Its value: `PASSWORD=…`, `password: "…"`.
    Literal,
}

pub(super) fn is_secret(label: Label, link: Link, value: &Value) -> bool {
    match label {
        Label::Password | Label::Passphrase => is_password(link, value),
        Label::Pass => value.shape >= Shape::Mixed && is_password(link, value),
        Label::Pin => {
            link >= Link::Stated
                && value.shape == Shape::Number
                && (4..=8).contains(&value.text.len())
        }
        Label::Token => is_token(link, value),
        Label::Key | Label::Login | Label::Parameter => {
            value.shape == Shape::Random
                && value.text.len() >= 20
                && !is_uuid(value.text)
                && !is_compound(value.text)
        }
    }
}

fn is_password(link: Link, value: &Value) -> bool {
    let text = value.text;
    match value.shape {
        Shape::Harmless => false,
        Shape::Random => true,
        Shape::Mixed => {
            link >= Link::Stated
                || text.len() >= 6 && !text.starts_with(['(', '#'])
                || text.len() >= 8
        }
        Shape::Number => text.len() >= if link >= Link::Stated { 4 } else { 6 },
        Shape::Phrase => link >= Link::Stated && value.is_quoted && !is_message(text),
        _ if link == Link::Adjacent => false,
        _ if link == Link::Literal => true,
        _ if is_description(text) => false,
        _ if value.is_quoted || link == Link::Flag => true,
        Shape::Word => ends_clause(value.rest),
        Shape::Name => {
            text.split('-').count() >= 3
                && !parts(text).any(|part| is_one_of(part, GRAMMAR) || part.ends_with("ed"))
        }
    }
}

fn is_token(link: Link, value: &Value) -> bool {
    let text = value.text;
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    match value.shape {
        Shape::Random => true,
        // A design token's colour.
        Shape::Mixed if text.starts_with('#') && text.len() <= "#rrggbbaa".len() => false,
        Shape::Mixed if link >= Link::Flag => text.len() >= 6,
        Shape::Mixed => {
            has_digit
                && !text.contains(['-', '_', '.', '/', ':'])
                && text.len() >= if link == Link::Stated { 7 } else { 12 }
        }
        Shape::Number => link >= Link::Stated && text.len() >= 12,
        Shape::Word | Shape::Name => {
            link == Link::Literal && text.len() >= 10 && !is_description(text)
        }
        Shape::Harmless | Shape::Phrase => false,
    }
}

/// A key of a cache or a bucket, such as `user:42:…` or `uploads/….png`.
fn is_compound(text: &str) -> bool {
    !text.starts_with("base64:") && text.contains([':', '{', '('])
        || text.contains('/') && text.contains(['.', '-'])
}

fn is_description(word: &str) -> bool {
    let word = word.trim_matches(['!', '*', '_', '(']);
    is_one_of(word, GRAMMAR)
        || is_one_of(word, PREDICATES)
        || ENDINGS.iter().any(|ending| word.to_ascii_lowercase().ends_with(ending))
}

/// A form's text, such as "Must be 8 characters", rather than a phrase that someone chose.
fn is_message(phrase: &str) -> bool {
    const SIGNS: &[&str] =
        &["password", "passphrase", "must", "required", "invalid", "enter", "too", "not", "least"];
    parts(phrase).any(|word| is_one_of(word, SIGNS))
}

/// A plain word is a password only if the sentence is complete with it.
fn ends_clause(rest: &str) -> bool {
    let rest = skip_blanks(rest);
    !rest.starts_with(|c: char| c.is_alphanumeric() || "?=`\"'$<".contains(c))
        || after_word(rest, &["and", "for", "on", "but", "if", "so", "btw", "now"]).is_some()
}
