//! Finds the passages that are nearest in meaning to a query.

use std::collections::BinaryHeap;

use anyhow::Result;
use crosslore_encoder::Side;

use super::vector::{Vector, distance};
use crate::index::Index;
use crate::{Corpus, Store};

/// What a query means.
pub(crate) struct Meaning<'a> {
    index: &'a Index,
    encoder: i64,
    vector: Vector,
}

impl Store {
    /// Nothing without an encoder, or before it has embedded anything here.
    pub(crate) fn meaning(&self, text: &str, max_tokens: usize) -> Result<Option<Meaning<'_>>> {
        let Some(encoder) = &self.encoder else { return Ok(None) };
        let Some(current) = self.current_encoder(encoder.id())? else { return Ok(None) };
        Ok(encoder.encode(&[text], Side::Query, max_tokens)?.pop().map(|point| Meaning {
            index: &self.index,
            encoder: current.id,
            vector: Vector::new(&point, &current.centre),
        }))
    }
}

impl Meaning<'_> {
    /// The places in `seqs`, which is sorted, of the `count` passages with the nearest sketches.
    pub fn nearest(&self, corpus: Corpus, seqs: &[i64], count: usize) -> Result<Vec<usize>> {
        let (sketch, mut nearest, mut place) = (self.vector.sketch(), BinaryHeap::new(), 0);
        self.index.each_shelved(corpus.sketches(), |seq, other| {
            while seqs.get(place).is_some_and(|&earlier| earlier < seq) {
                place += 1;
            }
            if seqs.get(place) == Some(&seq) {
                let found = (distance(&sketch, other), place);
                if nearest.len() < count {
                    nearest.push(found);
                } else if let Some(mut farthest) = nearest.peek_mut().filter(|far| found.0 <= far.0)
                {
                    *farthest = found;
                }
            }
        })?;
        Ok(nearest.into_iter().map(|(_, place)| place).collect())
    }

    /// Nothing for a passage that has no vector yet.
    pub fn similarity(&self, corpus: Corpus, seq: i64) -> Result<Option<f32>> {
        let sql = "SELECT vector FROM passages JOIN vectors USING (hash)
                   WHERE corpus = ? AND seq = ? AND encoder = ?";
        let vector = self.index.value(sql, (corpus, seq, self.encoder))?;
        Ok(vector.map(|vector| self.vector.similarity(&Vector(vector))))
    }
}
