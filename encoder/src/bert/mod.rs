//! The built-in engine: a BERT model in a folder, laid out as on the Hugging Face hub.

mod network;
mod settings;
#[cfg(test)]
mod tests;
mod tokenizer;
mod vocabulary;
mod weights;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use fearless_simd::Level;

use crate::files;
use crate::{Encoder, Side, unit};
use network::Network;
use settings::Settings;
use tokenizer::Tokenizer;
use weights::Weights;

/// Texts are run together up to about this size, which bounds the memory that a batch takes.
const BATCH_TOKENS: usize = 512;

pub struct Bert {
    id: String,
    settings: Settings,
    tokenizer: Tokenizer,
    weights: Weights,
    level: Level,
}

impl Bert {
    /// What is read of a model's files. It need not have all of them. The weights come last.
    pub const FILES: [&str; 9] = [
        files::CONFIG,
        files::MODULES,
        files::POOLING,
        files::PROMPTS,
        files::SENTENCES,
        files::TOKENIZER_CONFIG,
        files::VOCABULARY,
        files::TOKENIZER,
        files::WEIGHTS,
    ];

    /// Maps the weights, and reads none of them yet.
    pub fn open(folder: &Path) -> Result<Self> {
        let id = Self::id_of(folder);
        let settings = Settings::read(folder)?;
        let tokenizer = Tokenizer::read(folder, &settings)?;
        let weights = Weights::map(&folder.join(files::WEIGHTS), network::tensors(&settings.shape))
            .with_context(|| format!("could not load {}", files::WEIGHTS))?;
        let id = id.context("the model changed while it was opened")?;
        Ok(Self { id, settings, tokenizer, weights, level: Level::new() })
    }

    /// The id that the model in `folder` would have, if it has weights: the folder's name, `@`, and
    /// a hash of its files' sizes and times.
    pub fn id_of(folder: &Path) -> Option<String> {
        files::id(folder, &Self::FILES)
    }

    /// Refuses a model that cannot be run, from all of its files but the weights.
    pub fn check_support(folder: &Path) -> Result<()> {
        Tokenizer::read(folder, &Settings::read(folder)?).map(drop)
    }

    /// Applies a fine-tuning, in safetensors. `X.lora_b` times `X.lora_a` is added to the linear
    /// layer `X`, and `T.delta` to the tensor `T`. Tensors under `head.` are the caller's.
    pub fn with_adapter(mut self, adapter: &[u8]) -> Result<Self> {
        self.weights.adapt(adapter).context("the adapter does not fit the model")?;
        self.id = format!("{}+{}", self.id, files::short_hash(adapter));
        Ok(self)
    }

    /// The pooled output for each text, with no prefix and not scaled to length 1. `max_tokens`
    /// counts the two that mark the start and the end.
    pub fn pooled(&self, texts: &[&str], max_tokens: usize) -> Result<Vec<Vec<f32>>> {
        self.run("", texts, max_tokens)
    }

    fn run(&self, prefix: &str, texts: &[&str], max_tokens: usize) -> Result<Vec<Vec<f32>>> {
        let max_tokens = max_tokens.min(self.settings.max_tokens);
        let network =
            Network { shape: &self.settings.shape, weights: &self.weights, level: self.level };
        let (mut vectors, mut batch, mut size) = (Vec::new(), Vec::new(), 0);
        for (index, text) in texts.iter().enumerate() {
            let tokens = self.tokenizer.tokens(prefix, text, max_tokens);
            size += tokens.len();
            batch.push(tokens);
            if size >= BATCH_TOKENS || index + 1 == texts.len() {
                vectors.extend(network.run(&batch, self.settings.pooling));
                (batch, size) = (Vec::new(), 0);
            }
        }
        let is_sound = |vector: &Vec<f32>| vector.iter().map(|it| it * it).sum::<f32>().is_normal();
        ensure!(
            vectors.iter().all(is_sound),
            "the model's weights are damaged: it gives no vector"
        );
        Ok(vectors)
    }
}

impl Encoder for Bert {
    fn id(&self) -> &str {
        &self.id
    }

    fn encode(&self, texts: &[&str], side: Side, max_tokens: usize) -> Result<Vec<Vec<f32>>> {
        let prefix = self.settings.prefixes.of(side);
        Ok(self.run(prefix, texts, max_tokens)?.into_iter().map(unit).collect())
    }
}
