//! Finds the facts that share the most telling words with a statement.

use std::collections::{BinaryHeap, HashMap};

use anyhow::Result;

use super::Fact;
use crate::Store;
use crate::search::any_of;

const MAX_NEIGHBOURS: usize = 30;
/// A word in so many facts points at none of them.
const COMMON_FACTS: usize = 100;
/// FTS5 takes microseconds to rank a row, and ranks every row that has one of the words.
const MAX_RANKED_ROWS: usize = 500;
/// Of a word that more facts have, the newest count.
const MAX_ROWS_OF_A_WORD: usize = 1000;
const MAY_BE_A_NEIGHBOUR: &str = "status NOT IN ('quarantined', 'filed')";

impl Store {
    /// Best first. `spaces` is a condition for SQL.
    pub(super) fn sharing(&self, words: &[String], spaces: &str) -> Result<Vec<Fact>> {
        let Some(query) = any_of(words) else { return Ok(Vec::new()) };
        if self.is_in_many(&query, MAX_RANKED_ROWS)? {
            return self.sharing_among_many(&query, spaces);
        }
        let sql = format!(
            "SELECT seq FROM fact_words CROSS JOIN versions ON seq = fact_words.rowid
             WHERE fact_words MATCH ? AND {spaces} AND {MAY_BE_A_NEIGHBOUR}
             ORDER BY bm25(fact_words), seq DESC LIMIT ?"
        );
        let seqs = self.index.rows(&sql, (query, MAX_NEIGHBOURS as i64), |row| row.get(0))?;
        seqs.into_iter().filter_map(|seq| self.fact_at(seq).transpose()).collect()
    }

    pub(super) fn rare_among(&self, words: Vec<String>) -> Result<Vec<String>> {
        let mut rare = Vec::new();
        for word in words {
            let Some(query) = any_of(&[&word]) else { continue };
            rare.extend((!self.is_in_many(&query, COMMON_FACTS)?).then_some(word));
        }
        Ok(rare)
    }

    fn is_in_many(&self, query: &str, many: usize) -> Result<bool> {
        let sql =
            "SELECT count(*) FROM (SELECT 1 FROM fact_words WHERE fact_words MATCH ? LIMIT ?)";
        Ok(self.index.count(sql, (query, many as i64))? == many)
    }

    /// Adds up the rarity of each shared word, at a cost that the store's size does not raise.
    fn sharing_among_many(&self, query: &str, spaces: &str) -> Result<Vec<Fact>> {
        let sql =
            "SELECT rowid FROM fact_words WHERE fact_words MATCH ? ORDER BY rowid DESC LIMIT ?";
        let (mut scores, last) = (HashMap::<i64, f32>::new(), self.index.events_followed()?.0);
        // Phrases are in lower case, so this parts only them.
        for phrase in query.split(" OR ") {
            let rows: Vec<i64> =
                self.index.rows(sql, (phrase, MAX_ROWS_OF_A_WORD as i64), |row| row.get(0))?;
            // A list that was cut short is taken to go on as it began.
            let unread = rows.get(MAX_ROWS_OF_A_WORD - 1).map_or(0, |oldest| oldest - 1);
            let rarity = (1.0 + (last - unread) as f32 / rows.len() as f32).ln();
            rows.into_iter().for_each(|seq| *scores.entry(seq).or_default() += rarity);
        }
        let mut ranked: BinaryHeap<_> =
            // The bits of positive numbers are in the numbers' order.
            scores.into_iter().map(|(seq, score)| (score.to_bits(), seq)).collect();
        let condition = format!("seq = ? AND {spaces} AND {MAY_BE_A_NEIGHBOUR}");
        let mut facts = Vec::new();
        while let Some((_, seq)) = ranked.pop().filter(|_| facts.len() < MAX_NEIGHBOURS) {
            facts.extend(self.select(&condition, [seq])?);
        }
        Ok(facts)
    }
}
