//! Makes keys, tokens and ids, and the hashes that they are kept by.

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

pub fn sha256_hex(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Hex digits, two for each byte.
pub fn random(bytes: usize) -> Result<String> {
    let mut bytes = vec![0; bytes];
    getrandom::fill(&mut bytes).ok().context("the system gave no random numbers")?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}
