//! The files of a model.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

pub const CONFIG: &str = "config.json";
pub const MODULES: &str = "modules.json";
pub const POOLING: &str = "1_Pooling/config.json";
pub const PROMPTS: &str = "config_sentence_transformers.json";
pub const SENTENCES: &str = "sentence_bert_config.json";
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub const VOCABULARY: &str = "vocab.txt";
/// Slow to parse, so it is read only if there is no [`VOCABULARY`].
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";

const MAX_TEXT_BYTES: u64 = 64 << 20;

/// The folder's name, `@`, and a hash of the sizes and times of `names`, whose last must exist.
pub fn id(folder: &Path, names: &[&str]) -> Option<String> {
    let stamp = |name: &&str| {
        let file = fs::metadata(folder.join(name)).ok()?;
        let modified = file.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        Some(format!("{name} {} {}\n", file.len(), modified.as_nanos()))
    };
    let (weights, others) = names.split_last()?;
    let stamps = stamp(weights)? + &others.iter().filter_map(stamp).collect::<String>();
    Some(format!("{}@{}", name(folder), short_hash(stamps.as_bytes())))
}

pub fn name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into()
}

pub fn short_hash(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `None` if there is no such file.
pub fn text(folder: &Path, name: &str) -> Result<Option<String>> {
    let path = folder.join(name);
    let read = || {
        let file = File::open(&path)?;
        let size = file.metadata()?.len();
        ensure!(size <= MAX_TEXT_BYTES, "it is over {} MiB", MAX_TEXT_BYTES >> 20);
        let mut text = String::with_capacity(size as usize);
        file.take(size).read_to_string(&mut text)?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(text)
    };
    path.is_file().then(read).transpose().with_context(|| format!("could not read {name}"))
}

pub fn json<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<Option<T>> {
    let parsed = text(folder, name)?.map(|text| serde_json::from_str(&text));
    parsed.transpose().with_context(|| format!("could not read {name}"))
}
