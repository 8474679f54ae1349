//! Finds the passages that hold each phrase of a query, and weighs the phrases as BM25 does.
//!
//! FTS5 only lists rows. Its own ranking counts other projects' words, cannot see a turn's
//! neighbours, and takes several times as long.

use anyhow::Result;

use super::query::Phrases;
use crate::{Corpus, Store};

/// Rows read for all phrases together. Of a phrase that is in more, the newest count.
const MAX_ROWS: usize = 80_000;
/// Rows read for punctuation, which has no index.
const MAX_SCANNED_ROWS: u32 = 20_000;
/// Passages that are imagined beside the real ones, so that a word is rare in a small store too.
const IMAGINED: f32 = 20.0;

/// The passages that hold one phrase.
pub(super) struct Holders {
    /// In the list of passages that was searched.
    pub places: Vec<usize>,
    /// The phrase's part of the query, by how rare it is. The parts add up to 1.
    pub share: f32,
    /// 1 for a phrase that only one passage holds, and near 0 for one that all do.
    pub rarity: f32,
    /// It is written as code is: a path, a flag or an identifier.
    pub is_name: bool,
}

impl Store {
    /// The phrases of `text`. One that none of `corpora` holds, such as a path with another folder,
    /// gives way to its words.
    pub(super) fn phrases(&self, text: &str, corpora: &[Corpus]) -> Result<Phrases> {
        Phrases::new(text).loosened(|phrase| {
            corpora.iter().try_fold(false, |is_held, &corpus| {
                Ok(is_held || !self.rows_holding(corpus, phrase, 1)?.is_empty())
            })
        })
    }

    /// For each of `phrases`, who holds it among `seqs`, which is sorted.
    pub(super) fn holders(
        &self,
        corpus: Corpus,
        phrases: &Phrases,
        seqs: &[i64],
    ) -> Result<Vec<Holders>> {
        let idf = |holders: usize| {
            let holders = holders.max(1) as f32;
            (1.0 + (seqs.len() as f32 + IMAGINED - holders + 0.5) / (holders + 0.5)).ln()
        };
        let (mut all, mut budget) = (Vec::new(), MAX_ROWS);
        for (done, phrase) in phrases.0.iter().enumerate() {
            let most = budget / (phrases.0.len() - done);
            let rows = self.rows_holding(corpus, &phrase.words, most)?;
            budget -= rows.len();
            let places = places_of(&rows, seqs);
            // A list that was cut short is taken to go on as it began.
            let reached = rows.last().filter(|_| rows.len() == most);
            let read =
                seqs.len() - reached.map_or(0, |last| seqs.partition_point(|seq| seq < last));
            let rarity = idf(places.len() * seqs.len() / read.max(1)) / idf(1);
            all.push(Holders { places, share: rarity, rarity, is_name: phrase.is_name });
        }
        let whole: f32 = all.iter().map(|holders| holders.rarity).sum();
        all.iter_mut().for_each(|holders| holders.share /= whole);
        Ok(all)
    }

    /// Newest first.
    fn rows_holding(&self, corpus: Corpus, phrase: &str, most: usize) -> Result<Vec<i64>> {
        let table = corpus.words();
        let (rows, needle) = if phrase.contains(char::is_alphanumeric) {
            (format!("{table} WHERE {table} MATCH ?"), format!("\"{phrase}\""))
        } else {
            let newest = format!("SELECT rowid, words FROM {table} ORDER BY rowid DESC");
            (format!("({newest} LIMIT {MAX_SCANNED_ROWS}) WHERE instr(words, ?)"), phrase.into())
        };
        let sql = format!("SELECT rowid FROM {rows} ORDER BY rowid DESC LIMIT ?");
        self.index.rows(&sql, (needle, most as i64), |row| row.get(0))
    }
}

/// Where those of `rows` that are in `seqs` stand in it. `rows` falls and `seqs` rises.
fn places_of(rows: &[i64], seqs: &[i64]) -> Vec<usize> {
    let mut end = seqs.len();
    let place = |&row: &i64| {
        // Each step back lowers `seq` by at least one, which bounds where the row can be.
        let gap = usize::try_from(seqs[..end].last()? - row).ok()?;
        let start = (end - 1).saturating_sub(gap);
        end = start + seqs[start..end].partition_point(|&seq| seq < row);
        (seqs.get(end) == Some(&row)).then_some(end)
    };
    rows.iter().filter_map(place).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn places_are_those_of_a_plain_search(
            rows in prop::collection::btree_set(0..60_i64, 0..40),
            seqs in prop::collection::btree_set(0..60_i64, 0..40),
        ) {
            let list = |set: BTreeSet<i64>| set.into_iter().collect::<Vec<_>>();
            let (mut rows, seqs) = (list(rows), list(seqs));
            rows.reverse();
            let expected: Vec<_> = rows.iter().filter_map(|row| seqs.binary_search(row).ok()).collect();
            prop_assert_eq!(places_of(&rows, &seqs), expected);
        }
    }
}
