//! How a model is meant to be used, in the files of the sentence-transformers library.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use crate::Side;
use crate::files::{self, POOLING, PROMPTS};

#[derive(Clone, Copy)]
pub enum Pooling {
    Mean,
    /// The first token's.
    Cls,
}

impl Pooling {
    /// The file has a switch for each mode, or names the mode. Without it, the mean is usual.
    pub fn read(folder: &Path) -> Result<Self> {
        let config: Value = files::json(folder, POOLING)?.unwrap_or_default();
        ensure!(config["include_prompt"] != false, "pooling without the prefix is not supported");
        let switches = config.as_object().into_iter().flatten().filter(|(_, on)| **on == true);
        let modes: Vec<_> = match &config["pooling_mode"] {
            Value::String(mode) => vec![mode.as_str()],
            Value::Array(modes) => modes.iter().filter_map(Value::as_str).collect(),
            _ => switches.filter_map(|(key, _)| key.strip_prefix("pooling_mode_")).collect(),
        };
        match modes[..] {
            [] | ["mean" | "mean_tokens"] => Ok(Self::Mean),
            ["cls" | "cls_token"] => Ok(Self::Cls),
            _ => bail!("it pools by {}, and only mean and CLS are supported", modes.join(" and ")),
        }
    }
}

pub struct Prefixes {
    query: String,
    document: String,
}

impl Prefixes {
    /// The e5 models need a prefix that their files do not give, so they are known by `name`. On
    /// project facts `query: ` on both sides found 85% of paraphrases, and `passage: ` 33%.
    pub fn read(folder: &Path, name: &str) -> Result<Self> {
        let config: Value = files::json(folder, PROMPTS)?.unwrap_or_default();
        let prompt = |keys: &[&str]| {
            let keys = keys.iter().copied().chain(config["default_prompt_name"].as_str());
            keys.filter_map(|key| config["prompts"][key].as_str()).find(|it| !it.is_empty())
        };
        let mut words = name.split(|letter: char| !letter.is_alphanumeric());
        let [query, document] = match [prompt(&["query"]), prompt(&["document", "passage"])] {
            [None, None] if words.any(|word| word.eq_ignore_ascii_case("e5")) => ["query: "; 2],
            prompts => prompts.map(Option::unwrap_or_default),
        };
        Ok(Self { query: query.into(), document: document.into() })
    }

    pub fn of(&self, side: Side) -> &str {
        match side {
            Side::Query => &self.query,
            Side::Document => &self.document,
        }
    }
}
