//! A chat may arrive as its vendor's export and as a copy of its page, which has no ids, no markup
//! and no true times. In either order, the vendor's turns stay, with those that only the copy has.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;

use super::Parcel;
use crate::capture::NewTurn;
use crate::{Role, Store};

/// It ends the id of a copy's turn, which is thereby longer than others, also after a restore.
pub(super) const MARK: &str = "c";
const ID_LENGTH: usize = 12;
/// So many letters in a row are seldom the same by chance.
const RUN: usize = 12;

impl Store {
    /// Drops the stored copies of `turns`, and counts them. Of a copy, returns only what is new.
    pub(super) fn merge_copies<'a>(
        &self,
        parcel: &Parcel,
        row: i64,
        turns: &'a [NewTurn],
    ) -> Result<(Vec<&'a NewTurn>, usize)> {
        let sql = "SELECT seq, id, role, text FROM turns WHERE session = ? AND length(id) > ? ORDER BY seq";
        let shortest = if parcel.is_copy { 0 } else { ID_LENGTH as i64 };
        let stored: Vec<(i64, String, Role, String)> =
            self.memory.rows(sql, (row, shortest), |row| row.try_into())?;
        let mut turns: Vec<_> = turns.iter().collect();
        let mut dropped = 0;
        if stored.is_empty() {
            return Ok((turns, dropped));
        }
        let sql = "SELECT id FROM turns WHERE session = ?";
        let known: HashSet<String> =
            self.memory.rows(sql, [row], |row| row.get(0))?.into_iter().collect();
        let offered: HashSet<_> = turns.iter().map(|turn| &turn.id).collect();
        let others = stored.iter().filter(|(_, id, ..)| !offered.contains(id));
        turns.retain(|turn| !known.contains(&turn.id));
        if parcel.is_copy {
            let mut pool = Pool::of(others.map(|(.., role, text)| (*role, text)));
            turns.retain(|turn| !pool.take(turn.role, &turn.text));
        } else {
            let mut pool = Pool::of(turns.iter().map(|turn| (turn.role, &turn.text)));
            for (seq, ..) in others.filter(|(.., role, text)| pool.take(*role, text)) {
                dropped += self.drop_turns("seq = ?", *seq)?;
            }
        }
        Ok((turns, dropped))
    }
}

/// The runs of letters in one side's turns. The two sides may cut a message in different places.
struct Pool(HashMap<u64, u32>);

impl Pool {
    fn of<'a>(turns: impl Iterator<Item = (Role, &'a String)>) -> Self {
        let mut counts = HashMap::new();
        for run in turns.flat_map(|(role, text)| runs(role, text)) {
            *counts.entry(run).or_default() += 1;
        }
        Self(counts)
    }

    /// Whether most of `text` is here. That is then used up, so what was said twice stays twice.
    fn take(&mut self, role: Role, text: &str) -> bool {
        let mut found = runs(role, text);
        let all = found.len();
        found.retain(|run| self.0.get(run).is_some_and(|&count| count > 0));
        let is_here = 5 * found.len() > 3 * all;
        for run in found.iter().filter(|_| is_here) {
            self.0.entry(*run).and_modify(|count| *count = count.saturating_sub(1));
        }
        is_here
    }
}

/// Of what a page shows: no fences, numbers of lists or targets of links.
fn runs(role: Role, text: &str) -> Vec<u64> {
    let lines = text.lines().map(str::trim_start).filter(|line| !line.starts_with("```"));
    let lines = lines.map(|line| {
        line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ").unwrap_or(line)
    });
    let shown = lines.flat_map(|line| {
        let mut parts = line.split("](");
        let first = parts.next();
        first.into_iter().chain(parts.map(|part| part.split_once(')').map_or(part, |it| it.1)))
    });
    let letters: Vec<_> = shown.flat_map(str::chars).filter(|c| c.is_alphanumeric()).collect();
    let hash = |run: &[char]| {
        let mut hasher = DefaultHasher::new();
        (role, run).hash(&mut hasher);
        hasher.finish()
    };
    if letters.len() < RUN {
        vec![hash(&letters)]
    } else {
        letters.windows(RUN).map(hash).collect()
    }
}
