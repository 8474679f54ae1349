//! Finds the passages that are nearest in meaning to a query.

use std::cell::{Cell, OnceCell};
use std::collections::BinaryHeap;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};
use crosslore_encoder::Side;

use super::Current;
use super::vector::{Vector, distance};
use crate::index::Index;
use crate::{Corpus, Store};

/// What a query means. A passage is as near to it as to the nearest of its parts.
pub(crate) struct Meaning<'a> {
    index: &'a Index,
    encoder: i64,
    /// The encoder works on a thread of its own while the query's words are looked up.
    encoding: Cell<Option<JoinHandle<Result<Vec<Vector>>>>>,
    parts: OnceCell<Vec<Vector>>,
}

impl Store {
    /// Nothing without an encoder that can read `parts`, or before it has embedded anything here.
    pub(crate) fn meaning(&self, parts: &[&str], max_tokens: usize) -> Result<Option<Meaning<'_>>> {
        let Some(encoder) = &self.encoder else { return Ok(None) };
        let can_read = |current: &Current| parts.iter().all(|part| current.can_read(part));
        let Some(current) = self.current_encoder(encoder.id())?.filter(can_read) else {
            return Ok(None);
        };
        let (encoder, Current { id, centre, .. }) = (Arc::clone(encoder), current);
        let parts: Vec<_> = parts.iter().map(|&part| part.to_owned()).collect();
        let encoding = thread::Builder::new().spawn(move || {
            let parts: Vec<_> = parts.iter().map(String::as_str).collect();
            let points = encoder.encode(&parts, Side::Query, max_tokens / parts.len())?;
            Ok(points.iter().map(|point| Vector::new(point, &centre)).collect())
        })?;
        Ok(Some(Meaning {
            index: &self.index,
            encoder: id,
            encoding: Some(encoding).into(),
            parts: OnceCell::new(),
        }))
    }
}

impl Meaning<'_> {
    /// The places in `seqs`, which is sorted, of the `count` passages with the nearest sketches.
    pub fn nearest(&self, corpus: Corpus, seqs: &[i64], count: usize) -> Result<Vec<usize>> {
        let sketches: Vec<_> = self.parts()?.iter().map(Vector::sketch).collect();
        let (mut nearest, mut place) = (BinaryHeap::new(), 0);
        self.index.each_shelved(corpus.sketches(), |seq, other| {
            while seqs.get(place).is_some_and(|&earlier| earlier < seq) {
                place += 1;
            }
            if seqs.get(place) == Some(&seq) {
                let found = (sketches.iter().map(|sketch| distance(sketch, other)).min(), place);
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
        let vector = self.index.value(sql, (corpus, seq, self.encoder))?.map(Vector);
        let parts = self.parts()?;
        Ok(vector
            .and_then(|vector| parts.iter().map(|part| part.similarity(&vector)).reduce(f32::max)))
    }

    fn parts(&self) -> Result<&[Vector]> {
        let encoded = self
            .encoding
            .take()
            .map(|encoding| encoding.join().map_err(|_| anyhow!("the encoder met a bug"))?);
        let encoded = encoded.transpose()?;
        Ok(self.parts.get_or_init(|| encoded.unwrap_or_default()))
    }
}
