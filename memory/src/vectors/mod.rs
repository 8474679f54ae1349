//! Vectors: gives each passage one, and finds the passages nearest to a query.

mod current;
mod nearest;
mod vector;

use std::collections::BTreeMap;

use anyhow::Result;
use crosslore_encoder::{Encoder, Side};

use current::Current;
pub(crate) use nearest::Meaning;
use vector::Vector;

use crate::{Corpus, Store};

/// The rest of a longer passage is found by its words alone.
const MAX_TOKENS: usize = 128;
const ALL: &str = "FROM passages WHERE corpus = ?";
const UNEMBEDDED: &str =
    "FROM passages INDEXED BY unembedded_passages WHERE corpus = ? AND NOT is_embedded";

impl Store {
    /// How many passages have no vector from the encoder with this id, counted up to `most`.
    /// Turns count once [`Self::index_history`] has read them.
    pub fn unembedded(&self, corpus: Corpus, encoder: &str, most: u32) -> Result<usize> {
        self.read(|| {
            let which = if self.current_encoder(encoder)?.is_some() { UNEMBEDDED } else { ALL };
            self.index
                .count(&format!("SELECT count(*) FROM (SELECT 1 {which} LIMIT ?)"), (corpus, most))
        })
    }

    /// Embeds the newest passages that have no vector, `most` at most, and says how many.
    pub fn embed(&self, corpus: Corpus, most: u32) -> Result<usize> {
        let Some(encoder) = self.encoder.as_deref() else { return Ok(0) };
        self.read(|| {
            let current = self.make_current(encoder)?;
            let sql = format!("SELECT seq, hash {UNEMBEDDED} ORDER BY seq DESC LIMIT ?");
            let passages = self.index.rows(&sql, (corpus, most), |row| row.try_into())?;
            if !passages.is_empty() {
                let vectors = self.vectors_for(corpus, &passages, encoder, &current)?;
                self.keep_vectors(corpus, &passages, &vectors, encoder)?;
            }
            Ok(passages.len())
        })
    }

    /// Embeds what is left, if that is no more than `most`, for a reader that cannot wait for the
    /// worker. It is no fault if the index cannot take them.
    pub(crate) fn embed_the_last_few(&self, corpus: Corpus, most: u32) {
        let Some(encoder) = &self.encoder else { return };
        let left = self.unembedded(corpus, encoder.id(), most + 1);
        if left.is_ok_and(|left| (1..=most as usize).contains(&left)) {
            let _ = self.embed(corpus, most);
        }
    }

    /// By hash, from the cache or else from the encoder. A text that it cannot read gets none.
    fn vectors_for(
        &self,
        corpus: Corpus,
        passages: &[(i64, i64)],
        encoder: &dyn Encoder,
        current: &Current,
    ) -> Result<BTreeMap<i64, Vector>> {
        let (mut vectors, mut new) = (BTreeMap::new(), BTreeMap::new());
        for &(seq, hash) in passages {
            let sql = "SELECT vector FROM vectors WHERE hash = ? AND encoder = ?";
            match self.index.value(sql, (hash, current.id))? {
                Some(vector) => drop(vectors.insert(hash, Vector(vector))),
                None => drop(new.insert(hash, self.passage(corpus, seq)?)),
            }
        }
        new.retain(|_, text| current.can_read(text));
        let texts: Vec<_> = new.values().map(String::as_str).collect();
        let points = encoder.encode(&texts, Side::Document, MAX_TOKENS)?;
        vectors.extend(
            new.into_keys().zip(points.iter().map(|point| Vector::new(point, &current.centre))),
        );
        Ok(vectors)
    }

    fn passage(&self, corpus: Corpus, seq: i64) -> Result<String> {
        let text = match corpus {
            Corpus::Facts => self.fact_at(seq)?.map(|fact| fact.sentence()),
            Corpus::Turns => {
                let turn = self.turn_at(seq)?;
                turn.map(|turn| self.with_title(seq, turn.with_error())).transpose()?
            }
        };
        Ok(text.unwrap_or_default())
    }

    /// Meanwhile a passage may have been forgotten, or another encoder chosen.
    fn keep_vectors(
        &self,
        corpus: Corpus,
        passages: &[(i64, i64)],
        vectors: &BTreeMap<i64, Vector>,
        encoder: &dyn Encoder,
    ) -> Result<()> {
        let transaction = self.index.begin()?;
        let Some(current) = self.current_encoder(encoder.id())? else { return Ok(()) };
        let mut sketches = Vec::new();
        for (seq, hash) in passages {
            let sql =
                "UPDATE passages SET is_embedded = 1 WHERE corpus = ? AND seq = ? AND hash = ?";
            let is_still_there = self.index.run(sql, (corpus, seq, hash))? > 0;
            if let Some(vector) = vectors.get(hash).filter(|_| is_still_there) {
                let row = (hash, current.id, &vector.0);
                self.index.run("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", row)?;
                sketches.push((*seq, vector.sketch()));
            }
        }
        self.index.shelve(corpus.sketches(), sketches)?;
        transaction.commit()
    }
}
