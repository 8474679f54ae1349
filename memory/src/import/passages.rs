//! Cuts a parcel's messages into redacted texts of a size that search can point at.

use super::Message;
use crate::Role;
use crate::redact::{REDACTED, redact, secret_spans};
use crate::text::{one_line, pieces, visible};

/// As much as a turn of an agent's session keeps.
const MESSAGE_BYTES: usize = 8 << 10;
/// Short enough that a hit points at one thought, and that its vector covers most of it.
const PASSAGE_BYTES: usize = 1000;
/// For all the headings over a passage. A longer one is text.
const HEADING_BYTES: usize = 200;

struct Heading<'a> {
    message: &'a Message,
    text: String,
    /// A passage has it.
    is_told: bool,
}

/// Each message with its texts. Those of a document begin with the headings that they stand under.
pub(super) fn cut<'a>(messages: &[&'a Message]) -> Vec<(&'a Message, Vec<String>)> {
    let (mut all, mut open) = (Vec::new(), Vec::<Heading>::new());
    for (&message, text) in messages.iter().zip(redacted(messages)) {
        if message.heading.is_some() && text.len() <= HEADING_BYTES {
            let higher = open.iter().take_while(|it| it.message.heading < message.heading).count();
            close(&mut open, higher, &mut all);
            open.push(Heading { message, text: one_line(&text), is_told: false });
            continue;
        }
        let is_spoken = matches!(message.role, Role::Prompt | Role::Reply);
        let max_bytes = if is_spoken { MESSAGE_BYTES } else { PASSAGE_BYTES };
        let texts = pieces(&text, max_bytes).map(|piece| match trail(&mut open) {
            Some(trail) => format!("{trail}\n{piece}"),
            None => piece.into(),
        });
        all.push((message, texts.collect()));
    }
    close(&mut open, 0, &mut all);
    all
}

/// A heading with no text under it is a passage itself.
fn close<'a>(open: &mut Vec<Heading<'a>>, kept: usize, all: &mut Vec<(&'a Message, Vec<String>)>) {
    while open.len() > kept {
        if let Some(&Heading { message, is_told: false, .. }) = open.last() {
            all.push((message, trail(open).into_iter().collect()));
        }
        open.pop();
    }
}

/// The innermost headings that fit, as in `[Scheduler > Preemption]`.
fn trail(open: &mut [Heading]) -> Option<String> {
    let (mut texts, mut bytes) = (Vec::new(), 0);
    for heading in open.iter_mut().rev() {
        bytes += heading.text.len();
        if bytes > HEADING_BYTES {
            break;
        }
        heading.is_told = true;
        texts.insert(0, heading.text.as_str());
    }
    (!texts.is_empty()).then(|| format!("[{}]", texts.join(" > ")))
}

fn redacted(messages: &[&Message]) -> Vec<String> {
    let is_one_text =
        |a: &&Message, b: &&Message| (a.role, b.role) == (Role::Passage, Role::Passage);
    let runs = messages.chunk_by(is_one_text).flat_map(|run| match run {
        [message] => vec![visible(&message.text).into_owned()],
        parts => without_shared_secrets(parts),
    });
    runs.map(|text| redact(&text).into_owned()).collect()
}

/// The parts of a document are read as one, since a key can run over the end of a page.
fn without_shared_secrets(parts: &[&Message]) -> Vec<String> {
    let (mut whole, mut ends) = (String::new(), Vec::new());
    for part in parts {
        whole.extend([&visible(&part.text), "\n"]);
        ends.push(whole.len());
    }
    let (mut secrets, mut done, mut secret_end) = (secret_spans(&whole).peekable(), 0, 0);
    let texts = ends.into_iter().map(|end| {
        let mut text = String::from(if secret_end > done { REDACTED } else { "" });
        done = secret_end.clamp(done, end);
        while let Some(secret) = secrets.next_if(|secret| secret.start < end) {
            if secret.start >= done {
                text.extend([&whole[done..secret.start], REDACTED]);
            }
            secret_end = secret_end.max(secret.end);
            done = secret_end.clamp(done, end);
        }
        text + &whole[std::mem::replace(&mut done, end)..end]
    });
    texts.collect()
}
