//! What speaks for a passage, before the passage itself is read.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::Corpus;
use crate::vectors::Meaning;

/// How many passages words and sketches each put forward, beyond those that are wanted.
pub(super) const SHORTLIST: usize = 200;
/// The usual similarity of a passage that has every word of the query.
const SIMILARITY_OF_ALL_WORDS: f32 = 0.6;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Evidence {
    pub seq: i64,
    /// The share of the query that the passage has, each phrase weighed by its rarity.
    pub coverage: f32,
    /// Nothing if it or the query has no vector.
    pub similarity: Option<f32>,
}

impl Evidence {
    /// The similarity, or what the words let one expect of it.
    pub fn likely_similarity(&self) -> f32 {
        self.similarity.unwrap_or(SIMILARITY_OF_ALL_WORDS * self.coverage.min(1.0))
    }

    /// It has a word of the query, or is at least this similar.
    pub fn is_a_match(&self, floor: f32) -> bool {
        self.coverage > 0.0 || self.similarity.is_some_and(|similarity| similarity >= floor)
    }
}

/// The passages that are worth a closer look, each with its place in `seqs`: the `count` with the
/// highest `word_scores`, the `count` nearest in meaning, and those at the places in `also`.
pub(super) fn shortlist(
    (corpus, seqs): (Corpus, &[i64]),
    (coverage, word_scores): (&[f32], impl Fn(usize) -> f32),
    meaning: Option<&Meaning>,
    also: impl Iterator<Item = usize>,
    count: usize,
) -> Result<Vec<(usize, Evidence)>> {
    let matches = (0..seqs.len()).filter(|&place| coverage[place] > 0.0);
    let mut best: Vec<_> = matches.map(|place| (word_scores(place), place)).collect();
    if best.len() > count {
        best.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        best.truncate(count);
    }
    let mut places: BTreeSet<_> = best.into_iter().map(|(_, place)| place).chain(also).collect();
    if let Some(meaning) = meaning {
        places.extend(meaning.nearest(corpus, seqs, count)?);
    }
    let weigh = |place: usize| {
        let similarity =
            meaning.map(|meaning| meaning.similarity(corpus, seqs[place])).transpose()?;
        Ok((
            place,
            Evidence {
                seq: seqs[place],
                coverage: coverage[place],
                similarity: similarity.flatten(),
            },
        ))
    };
    places.into_iter().map(weigh).collect()
}
