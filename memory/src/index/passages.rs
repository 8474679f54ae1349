//! Passages: the texts that search can find, and the life of their vectors.

use anyhow::Result;

use super::Index;
use crate::id::short_hash;
use crate::vocabulary::vocabulary;

vocabulary! {
    /// What is searched.
    pub Corpus as "corpus" {
        Facts = "facts",
        Turns = "turns",
    }
}

impl Corpus {
    /// Its full-text table.
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Facts => "fact_words",
            Self::Turns => "turn_words",
        }
    }

    /// The shelf of its vectors' sketches.
    pub(crate) fn sketches(self) -> &'static str {
        self.as_str()
    }
}

impl Index {
    /// Does nothing if it is there.
    pub(super) fn add_passage(&self, corpus: Corpus, seq: i64, text: &str) -> Result<()> {
        let row = (corpus, seq, short_hash(text.as_bytes()) as i64);
        self.run("INSERT OR IGNORE INTO passages VALUES (?, ?, ?, 0)", row).map(drop)
    }

    /// A vector gives its text away, so it goes too.
    pub(super) fn remove_passage(&self, corpus: Corpus, seq: i64) -> Result<()> {
        let sql = "DELETE FROM passages WHERE corpus = ? AND seq = ? RETURNING hash, is_embedded";
        let removed: Vec<(i64, bool)> = self.rows(sql, (corpus, seq), |row| row.try_into())?;
        for (hash, is_embedded) in removed {
            let sql = "DELETE FROM vectors
                       WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM passages WHERE hash = ?1)";
            self.run(sql, [hash])?;
            if is_embedded {
                self.unshelve(corpus.sketches(), seq)?;
            }
        }
        Ok(())
    }

    /// Removes rows of `corpus` from its full-text table, in a way that is quick for many but
    /// leaves their words in the file until [`Self::sweep_words`]. Call it inside a transaction.
    pub(super) fn in_bulk(
        &self,
        corpus: Corpus,
        remove: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let table = corpus.words();
        let secure = format!("INSERT INTO {table} ({table}, rank) VALUES ('secure-delete', ?)");
        self.run(&secure, [0])?;
        remove()?;
        self.run(&secure, [1])?;
        self.set_progress(table, 0, "unswept")
    }

    pub(super) fn is_unswept(&self, corpus: Corpus) -> Result<bool> {
        Ok(self.count("SELECT 1 FROM progress WHERE source = ?", [corpus.words()])? > 0)
    }

    pub(super) fn sweep_words(&self, corpus: Corpus) -> Result<()> {
        let table = corpus.words();
        self.script(&format!("INSERT INTO {table} ({table}) VALUES ('optimize')"))?;
        self.run("DELETE FROM progress WHERE source = ?", [table]).map(drop)
    }

    /// With their passages and vectors.
    pub(super) fn clear_words(&self, corpus: Corpus) -> Result<()> {
        self.in_bulk(corpus, || self.script(&format!("DELETE FROM {}", corpus.words())))?;
        self.sweep_words(corpus)?;
        self.run("DELETE FROM passages WHERE corpus = ?", [corpus])?;
        self.run("DELETE FROM vectors WHERE hash NOT IN (SELECT hash FROM passages)", ())?;
        self.clear_shelf(corpus.sketches())
    }
}
