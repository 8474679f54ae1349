//! The keys by which a record is known again in a resumed, forked or re-read transcript.
//!
//! Stores keep hashes of these keys, so a change to what goes into one makes old turns look new.

use crosslore_memory::Act;
use sha2::{Digest, Sha256};

/// A hash of `parts` that is the same on every machine and in every release.
pub fn digest<P: AsRef<[u8]>>(parts: &[P]) -> String {
    let mut hasher = Sha256::new();
    for part in parts.iter().map(AsRef::as_ref) {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let short = hasher.finalize().iter().take(16).fold(0, |sum, &byte| sum << 8 | u128::from(byte));
    format!("{short:032x}")
}

/// The key of `act` at a `place` that a fork preserves. The act's words count too, because
/// transcripts that other programs write reuse their ids.
pub fn key(place: &str, act: &Act) -> String {
    match act {
        Act::Prompt(text) => digest(&[place, "prompt", text]),
        Act::Answer { question, answer } => digest(&[place, "answer", question, answer]),
        Act::Reply(text) => digest(&[place, "reply", text]),
        Act::Command { line, .. } => digest(&[place, "command", line]),
        Act::Edit(path) => digest(&[place, "edit", &path.to_string_lossy()]),
        _ => digest(&[place]),
    }
}

/// Whether `id` can be trusted to be unique beyond its file.
pub fn is_uuid(id: &str) -> bool {
    id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && id.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}
