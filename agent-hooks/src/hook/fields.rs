//! A hook's input, before it is known who sent it.

use std::collections::HashMap;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use serde_json::value::RawValue;

const MAX_BYTES: u64 = 64 << 20;

/// Only those that are asked for get parsed.
pub struct Fields(HashMap<String, Box<RawValue>>);

impl Fields {
    pub fn read(input: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        input.take(MAX_BYTES).read_to_end(&mut bytes)?;
        ensure!((bytes.len() as u64) < MAX_BYTES, "a hook's input is over 64 MiB");
        let fields =
            serde_json::from_str(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'));
        fields
            .ok()
            .map(Self)
            .context("a hook's input is not a JSON object; only agents should run `crosslore hook`")
    }

    pub fn json(&self, name: &str) -> Option<&RawValue> {
        self.0.get(name).map(Box::as_ref)
    }

    /// `None` if it is empty or of another type.
    pub fn text(&self, name: &str) -> Option<String> {
        serde_json::from_str::<String>(self.json(name)?.get()).ok().filter(|text| !text.is_empty())
    }
}
