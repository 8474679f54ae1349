//! The encoder that the index's sketches come from, and what was learnt of it by trying it.
//!
//! Vectors are measured from a centre: the mean of the sentences in `ordinary.txt`, which are about
//! nothing in particular. That takes out what all talk about code has in common, and brings the
//! similarities of different encoders to about one scale, so that one floor serves them.

use anyhow::{Context, Result};
use crosslore_encoder::{Encoder, Side};

use super::MAX_TOKENS;
use super::vector::Vector;
use crate::relate::is_foreign;
use crate::text::cap;
use crate::{Corpus, Store};

const ORDINARY: &str = include_str!("ordinary.txt");
/// One sentence in three scripts. An encoder that knows more than English finds them alike.
const TRANSLATIONS: [&str; 3] = [
    "Back up the database every night.",
    "每天晚上备份数据库。",
    "Каждую ночь делайте резервную копию базы данных.",
];
const ALIKE: f32 = 0.4;
/// Enough of a text to tell its language.
const SAMPLE_BYTES: usize = 400;

pub(super) struct Current {
    pub id: i64,
    pub centre: Vec<f32>,
    is_multilingual: bool,
}

impl Current {
    /// To an English encoder, all texts in another language are alike.
    pub fn can_read(&self, text: &str) -> bool {
        self.is_multilingual || !is_foreign(&cap(text, SAMPLE_BYTES))
    }
}

impl Store {
    /// Nothing if the current one has another name.
    pub(super) fn current_encoder(&self, name: &str) -> Result<Option<Current>> {
        let sql = "SELECT id, centre, is_multilingual FROM encoders WHERE name = ? AND is_current";
        self.index.row(sql, [name], |row| {
            let centre = row.get_ref(1)?.as_bytes()?.as_chunks().0;
            let centre = centre.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
            Ok(Current { id: row.get(0)?, centre, is_multilingual: row.get(2)? })
        })
    }

    /// Another encoder's vectors stay in the cache, so that going back to it is quick.
    pub(super) fn make_current(&self, encoder: &dyn Encoder) -> Result<Current> {
        let name = encoder.id();
        if let Some(current) = self.current_encoder(name)? {
            return Ok(current);
        }
        let centre = centre(encoder)?;
        let is_multilingual = is_multilingual(encoder, &centre)?;
        let centre: Vec<_> = centre.into_iter().flat_map(f32::to_le_bytes).collect();
        let transaction = self.index.begin()?;
        if self.current_encoder(name)?.is_none() {
            let sql = "INSERT OR IGNORE INTO encoders VALUES (NULL, ?, ?, ?, 0)";
            self.index.run(sql, (name, centre, is_multilingual))?;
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

fn is_multilingual(encoder: &dyn Encoder, centre: &[f32]) -> Result<bool> {
    let points = encoder.encode(&TRANSLATIONS, Side::Document, MAX_TOKENS)?;
    let vectors: Vec<_> = points.iter().map(|point| Vector::new(point, centre)).collect();
    Ok(vectors[1..].iter().any(|translation| translation.similarity(&vectors[0]) >= ALIKE))
}
