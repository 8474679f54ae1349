//! Short ids for facts and turns, and the hashes behind the log.

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

/// Crockford's base 32, which has no look-alike letters.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

/// Random, because an id made from the text would outlive its erasure.
pub(crate) fn new_fact_id() -> Result<String> {
    Ok(spell(random()?, 10))
}

/// The same for every copy of a record.
pub(crate) fn record_id(agent: &str, key: &str) -> String {
    spell(short_hash(format!("{agent}\n{key}").as_bytes()), 12)
}

/// Whether `text` could be the id of a fact, a record or an event, and so holds no free text.
pub(crate) fn is_id(text: &str) -> bool {
    (8..=64).contains(&text.len()) && text.bytes().all(|byte| ALPHABET.contains(&byte))
}

/// 128 random bits, which keep an erased body from being guessed from its hash.
pub(crate) fn new_salt() -> Result<String> {
    Ok(format!("{:016x}{:016x}", random()?, random()?))
}

pub(crate) fn sha256_hex(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.map(|digit| char::from(ALPHABET[usize::from(digit)])).collect()
}

pub(crate) fn short_hash(bytes: &[u8]) -> u64 {
    Sha256::digest(bytes).iter().take(8).fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}

/// The bounds of all ids that begin with what a person typed, brackets and capitals forgiven.
pub(crate) fn prefix_range(typed: &str) -> (String, String) {
    let prefix = typed.trim().trim_matches(['[', ']', '#']).to_lowercase();
    let end = if prefix.is_empty() { String::new() } else { format!("{prefix}~") };
    (prefix, end)
}

fn random() -> Result<u64> {
    getrandom::u64().ok().context("the system gave no random numbers")
}

fn spell(bits: u64, length: usize) -> String {
    (0..length).map(|place| char::from(ALPHABET[(bits >> (5 * place)) as usize & 31])).collect()
}
