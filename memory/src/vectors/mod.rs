//! Vectors: gives each passage one, and finds the passages nearest to a query.
//!
//! Vectors are measured from a centre: the mean of the sentences in `ordinary.txt`, which are about
//! nothing in particular. That takes out what all talk about code has in common, and brings the
//! similarities of different encoders to about one scale, so that one floor serves them.

mod nearest;
mod vector;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use crosslore_encoder::{Encoder, Side};

pub(crate) use nearest::Meaning;
use vector::Vector;

use crate::{Corpus, Store};

const ORDINARY: &str = include_str!("ordinary.txt");
/// The rest of a longer passage is found by its words alone.
const MAX_TOKENS: usize = 128;
const ALL: &str = "FROM passages WHERE corpus = ?";
const UNEMBEDDED: &str =
    "FROM passages INDEXED BY unembedded_passages WHERE corpus = ? AND NOT is_embedded";

/// The encoder that the index's sketches come from.
struct Current {
    id: i64,
    centre: Vec<f32>,
}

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

    /// By hash, from the cache or else from the encoder.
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
        let texts: Vec<_> = new.values().map(String::as_str).collect();
        let points = encoder.encode(&texts, Side::Document, MAX_TOKENS)?;
        vectors.extend(
            new.into_keys().zip(points.iter().map(|point| Vector::new(point, &current.centre))),
        );
        Ok(vectors)
    }

    fn passage(&self, corpus: Corpus, seq: i64) -> Result<String> {
        let text = match corpus {
            Corpus::Facts => self.select("seq = ?", [seq])?.pop().map(|fact| fact.sentence()),
            Corpus::Turns => self.turn_at(seq)?.map(|turn| turn.with_error()),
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
            if self.index.run(sql, (corpus, seq, hash))? > 0 {
                let row = (hash, current.id, &vectors[hash].0);
                self.index.run("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", row)?;
                sketches.push((*seq, vectors[hash].sketch()));
            }
        }
        self.index.shelve(corpus.sketches(), sketches)?;
        transaction.commit()
    }

    fn current_encoder(&self, name: &str) -> Result<Option<Current>> {
        self.index.row(
            "SELECT id, centre FROM encoders WHERE name = ? AND is_current",
            [name],
            |row| {
                let centre = row.get_ref(1)?.as_bytes()?.as_chunks().0;
                Ok(Current {
                    id: row.get(0)?,
                    centre: centre.iter().map(|x| f32::from_le_bytes(*x)).collect(),
                })
            },
        )
    }

    /// Another encoder's vectors stay in the cache, so that going back to it is quick.
    fn make_current(&self, encoder: &dyn Encoder) -> Result<Current> {
        let name = encoder.id();
        if let Some(current) = self.current_encoder(name)? {
            return Ok(current);
        }
        let centre: Vec<_> = centre(encoder)?.into_iter().flat_map(f32::to_le_bytes).collect();
        let transaction = self.index.begin()?;
        if self.current_encoder(name)?.is_none() {
            let sql = "INSERT OR IGNORE INTO encoders (name, centre, is_current) VALUES (?, ?, 0)";
            self.index.run(sql, (name, centre))?;
            self.index.run("UPDATE encoders SET is_current = name = ?", [name])?;
            self.index.run("UPDATE passages SET is_embedded = 0 WHERE is_embedded", ())?;
            self.index.clear_shelf(Corpus::Facts.sketches())?;
            self.index.clear_shelf(Corpus::Turns.sketches())?;
        }
        let current = self.current_encoder(name)?.context("the index did not keep the encoder")?;
        transaction.commit().map(|()| current)
    }
}

fn centre(encoder: &dyn Encoder) -> Result<Vec<f32>> {
    let points =
        encoder.encode(&ORDINARY.lines().collect::<Vec<_>>(), Side::Document, MAX_TOKENS)?;
    let mean = |at: usize| points.iter().map(|point| point[at]).sum::<f32>() / points.len() as f32;
    Ok((0..points[0].len()).map(mean).collect())
}
