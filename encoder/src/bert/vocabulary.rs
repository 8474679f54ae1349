//! The pieces of words that a model knows. Every process builds this, so no piece is allocated.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hashbrown::{DefaultHashBuilder, HashTable};
use serde_json::Value;

use crate::files::{self, TOKENIZER, VOCABULARY};

pub struct Vocabulary {
    /// A piece on each line, whose number is its token.
    text: String,
    /// Where each line starts, and then where another would.
    starts: Vec<u32>,
    tokens: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Vocabulary {
    pub fn read(folder: &Path, max_size: usize) -> Result<Self> {
        let mut text = match files::text(folder, VOCABULARY)? {
            Some(text) => text,
            None => from_tokenizer(folder)?,
        };
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n");
        }
        text.truncate(text.trim_end_matches('\n').len());
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
        let starts: Vec<_> = [0].into_iter().chain(ends.map(|end| end as u32 + 1)).collect();
        let size = starts.len() - 1;
        ensure!(size <= max_size, "its vocabulary has {size} tokens, and its weights {max_size}");

        let mut vocabulary =
            Self { text, starts, tokens: HashTable::new(), hasher: DefaultHashBuilder::default() };
        let mut tokens = HashTable::with_capacity(size);
        let hash = |&token: &u32| vocabulary.hasher.hash_one(vocabulary.piece(token));
        for token in 0..size as u32 {
            tokens.insert_unique(hash(&token), token, hash);
        }
        vocabulary.tokens = tokens;
        Ok(vocabulary)
    }

    pub fn token(&self, piece: &str) -> Option<u32> {
        let piece = piece.as_bytes();
        self.tokens.find(self.hasher.hash_one(piece), |&token| self.piece(token) == piece).copied()
    }

    fn piece(&self, token: u32) -> &[u8] {
        let token = token as usize;
        &self.text.as_bytes()[self.starts[token] as usize..self.starts[token + 1] as usize - 1]
    }
}

fn from_tokenizer(folder: &Path) -> Result<String> {
    let tokenizer: Value =
        files::json(folder, TOKENIZER)?.with_context(|| format!("it has no {VOCABULARY}"))?;
    let (kind, pieces) = (&tokenizer["model"]["type"], tokenizer["model"]["vocab"].as_object());
    ensure!(kind == "WordPiece", "its tokenizer is {kind}, and only \"WordPiece\" is supported");
    let pieces: HashMap<_, _> =
        pieces.into_iter().flatten().map(|(piece, token)| (token.as_u64(), piece)).collect();
    let lines =
        (0..pieces.len() as u64).map(|token| Some(pieces.get(&Some(token))?.replace('\n', " ")));
    let lines: Option<Vec<_>> = lines.collect();
    Ok(lines.with_context(|| format!("the vocabulary in {TOKENIZER} has gaps"))?.join("\n"))
}
