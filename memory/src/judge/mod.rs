//! The judge: the default encoder with a low-rank adapter, as a second opinion on the scorer's.
//!
//! It is too slow for a hook, so capture goes by the extractor alone and `rulings` amends that later.
//! It reads only prompts that the agent worked on, and in them only the claims that no rule decides.
//! The hidden items are for `examples/train`, whose `judge.py` writes `adapter.safetensors`.

mod rulings;

use anyhow::{Context, Result};
use crosslore_encoder::Bert;
use safetensors::SafeTensors;

pub use rulings::Rulings;

use crate::capture::storable_prompt;
use crate::extract::extract_with;
use crate::extract::scorer::{Bars, Model, Sample, samples};
use crate::text::sentences;
use crate::{Draft, Reception, Status};

static ADAPTER: &[u8] = include_bytes!("adapter.safetensors");
/// As in training.
const MAX_TOKENS: usize = 64;
const MAX_CLAIM_WORDS: usize = 30;
/// On each side of a claim.
const CONTEXT_WORDS: usize = 12;

pub struct Judge {
    bert: Bert,
    weights: Vec<f32>,
    bias: f32,
    /// What the scorer's lean counts for, beside the encoder's logit.
    lean_weight: f32,
    bars: Bars,
}

impl Judge {
    /// `bert` must be `sentence-transformers/all-MiniLM-L6-v2`.
    pub fn new(bert: Bert) -> Result<Self> {
        let bars = head("bars")?;
        Ok(Self {
            bert: bert.with_adapter(ADAPTER)?,
            weights: head("weight")?,
            bias: head("bias")?[0],
            lean_weight: head("lean")?[0],
            bars: Bars { active: bars[0], candidate: bars[1] },
        })
    }

    /// What would be kept of `prompt` in the end, if the agent worked on it.
    pub fn drafts_in(&self, prompt: &str) -> Result<Vec<Draft>> {
        self.extract(&storable_prompt(prompt))
    }

    fn extract(&self, prompt: &str) -> Result<Vec<Draft>> {
        let mut claims = samples(prompt, false);
        claims.retain(|claim| claim.is_open);
        let views: Vec<_> = claims.iter().map(|claim| Self::views(prompt, claim)).collect();
        let logits =
            self.logits(&views.iter().flatten().map(String::as_str).collect::<Vec<_>>())?;
        let statuses = claims.iter().zip(logits.as_chunks().0).map(|(claim, &[one, other])| {
            (claim.span.start, self.rate(claim, f32::midpoint(one, other)))
        });
        Ok(extract_with(prompt, Reception::WorkedOn, &statuses.collect()))
    }

    fn rate(&self, claim: &Sample, logit: f32) -> Option<Status> {
        let lean = Model::SHIPPED.lean(&claim.features, false);
        match self.bars.rate(logit + self.lean_weight * lean) {
            Some(_) if !claim.may_be_active => Some(Status::Candidate),
            // The person was told that it was saved, so its id must go on working.
            None if claim.may_be_active && lean >= 1.0 => Some(Status::Candidate),
            status => status,
        }
    }

    /// A claim is read twice: inside its sentence, and ahead of the words around it.
    #[doc(hidden)]
    pub fn views(prompt: &str, claim: &Sample) -> [String; 2] {
        let quote = &claim.quote;
        let mut sentence = quote.clone();
        for other in
            sentences(prompt).iter().filter(|it| it.start < quote.end && quote.start < it.end)
        {
            sentence = sentence.start.min(other.start)..sentence.end.max(other.end);
        }
        let before = |start| last_words(&prompt[start..quote.start], CONTEXT_WORDS);
        let after = |end| first_words(&prompt[quote.end..end], CONTEXT_WORDS);
        let text = first_words(&claim.text, MAX_CLAIM_WORDS);
        [
            [before(sentence.start), &prompt[quote.clone()], after(sentence.end)].concat(),
            format!("{text} [SEP] {} … {}", before(0), after(prompt.len())),
        ]
    }

    /// How much each view reads as a lasting fact.
    #[doc(hidden)]
    pub fn logits(&self, views: &[&str]) -> Result<Vec<f32>> {
        let logit = |vector: Vec<f32>| {
            self.bias + vector.iter().zip(&self.weights).map(|(a, b)| a * b).sum::<f32>()
        };
        Ok(self.bert.pooled(views, MAX_TOKENS)?.into_iter().map(logit).collect())
    }

    /// The SHA-256 of the turns that the adapter learnt from.
    #[doc(hidden)]
    pub fn corpus_checksum() -> Result<&'static [u8]> {
        head_bytes("corpus")
    }
}

fn first_words(text: &str, count: usize) -> &str {
    let words = text.split_inclusive(char::is_whitespace).take(count);
    &text[..words.map(str::len).sum()]
}

fn last_words(text: &str, count: usize) -> &str {
    let words = text.split_inclusive(char::is_whitespace).rev().take(count);
    &text[text.len() - words.map(str::len).sum::<usize>()..]
}

fn head(name: &str) -> Result<Vec<f32>> {
    Ok(head_bytes(name)?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}

fn head_bytes(name: &str) -> Result<&'static [u8]> {
    let tensor =
        SafeTensors::deserialize(ADAPTER).and_then(|it| it.tensor(&format!("head.{name}")));
    Ok(tensor.map_err(anyhow::Error::msg).context("the judge's adapter is damaged")?.data())
}
