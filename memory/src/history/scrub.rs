//! Removes a forgotten fact from history.
//!
//! Scrubbed bytes are overwritten in place, so the ranges of other sightings stay true and no later
//! extractor can read the fact again.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use anyhow::Result;

use super::Role;
use crate::text::{sentences, terms};
use crate::{Fact, Store};

/// A control character, which stored text cannot otherwise hold.
const BLANK: char = '\u{1f}';
const TURNS_PER_READ: u32 = 2000;

/// What a fact leaves in a text that repeats it: its terms, and its reason's.
pub(crate) struct Trace {
    text: HashSet<String>,
    why: HashSet<String>,
}

impl Trace {
    pub fn new(text: &str, why: Option<&str>) -> Self {
        Self {
            text: terms(text).into_iter().collect(),
            why: terms(why.unwrap_or_default()).into_iter().collect(),
        }
    }

    /// Blanks each sentence that has four fifths of the fact, or of a reason that is not too short
    /// to be told from chance. A sentence that says much else loses only those words.
    pub fn scrub_repeats(&self, text: &mut String) {
        for sentence in sentences(text) {
            let said: HashSet<_> = terms(&text[sentence.clone()]).into_iter().collect();
            if !self.parts().any(|part| is_mostly(part, |term| said.contains(term))) {
                continue;
            }
            if said.len() <= 2 * said.iter().filter(|term| self.has(term)).count() + 1 {
                blank(text, sentence);
                continue;
            }
            let mut start = sentence.start;
            for word in text[sentence].to_owned().split_inclusive(' ') {
                if terms(word).iter().any(|term| self.has(term)) {
                    blank(text, start..start + word.trim_end().len());
                }
                start += word.len();
            }
        }
    }

    /// Blanks each sentence that shares a term with the fact, but not with what is left of the
    /// prompt. It is for the reply to that prompt, where a loose echo is likely.
    pub fn scrub_echoes(&self, text: &mut String, prompt: &str) {
        let left = terms(prompt);
        for sentence in sentences(text) {
            if terms(&text[sentence.clone()])
                .iter()
                .any(|term| self.has(term) && !left.contains(term))
            {
                blank(text, sentence);
            }
        }
    }

    fn has(&self, term: &str) -> bool {
        term != "not" && (self.text.contains(term) || self.why.contains(term))
    }

    /// `text` as [`Self::may_be_in`] takes it.
    pub fn lower_case(text: &str) -> String {
        text.to_lowercase().replace(['\'', '’'], "")
    }

    /// A quick test that lets most turns be passed over.
    pub fn may_be_in(&self, lower_case: &str) -> bool {
        self.parts().any(|part| is_mostly(part, |term| term == "not" || lower_case.contains(term)))
    }

    fn parts(&self) -> impl Iterator<Item = &HashSet<String>> {
        [(&self.text, 1), (&self.why, 2)]
            .into_iter()
            .filter(|(part, least)| part.len() >= *least)
            .map(|(part, _)| part)
    }
}

fn is_mostly(part: &HashSet<String>, is_found: impl Fn(&str) -> bool) -> bool {
    part.iter().filter(|term| !is_found(term)).nth(part.len() / 5).is_none()
}

pub(crate) fn blank(text: &mut String, range: Range<usize>) {
    if text.get(range.clone()).is_some() {
        text.replace_range(range.clone(), &BLANK.to_string().repeat(range.len()));
    }
}

/// The ranges of `text` that were scrubbed.
pub(crate) fn blanks_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    text.as_bytes().chunk_by(|a, b| (*a == BLANK as u8) == (*b == BLANK as u8)).filter_map(
        move |run| {
            end += run.len();
            (run[0] == BLANK as u8).then_some(end - run.len()..end)
        },
    )
}

/// Applies `change` to each part that was not scrubbed.
pub(crate) fn between_blanks(text: &str, change: impl Fn(&str) -> String) -> String {
    text.split(BLANK).map(change).collect::<Vec<_>>().join(&BLANK.to_string())
}

/// For a text that agents are told, where it does not matter why words are missing.
pub(crate) fn mark_gaps(text: &str) -> String {
    mark(text, "[…]")
}

/// The text as people see it.
pub(crate) fn mark_blanks(text: &str) -> String {
    mark(text, "[forgotten]")
}

fn mark(text: &str, mark: &str) -> String {
    let mut marked = String::with_capacity(text.len());
    for (index, piece) in text.split(BLANK).enumerate() {
        if index > 0 && !marked.ends_with(mark) {
            marked.push_str(mark);
        }
        marked.push_str(piece);
    }
    marked
}

impl Store {
    /// Turns that may repeat one of `traces`, in the project that owns `space` and in what is
    /// global, or anywhere.
    pub(crate) fn turns_that_repeat(
        &self,
        traces: &[Trace],
        space: Option<i64>,
    ) -> Result<Vec<i64>> {
        let sql = "SELECT seq, text || ' ' || ifnull(error, '') FROM turns WHERE seq > ?1
                   AND +session IN (
                       SELECT sessions.id FROM sessions JOIN spaces ON spaces.id = space
                       WHERE ?2 IS NULL OR project IS NULL OR project = (SELECT project FROM spaces WHERE id = ?2)
                   ) ORDER BY seq LIMIT ?3";
        let (mut found, mut last) = (Vec::new(), 0);
        loop {
            let turns: Vec<(i64, String)> =
                self.memory.rows(sql, (last, space, TURNS_PER_READ), |row| row.try_into())?;
            let Some(turn) = turns.last() else { return Ok(found) };
            last = turn.0;
            for (seq, text) in turns {
                let text = Trace::lower_case(&text);
                found.extend(traces.iter().any(|trace| trace.may_be_in(&text)).then_some(seq));
            }
        }
    }

    /// Scrubs each sighting of `facts`, the agent's response to it, and `repeats`. Returns how many
    /// turns changed. Call it inside a transaction.
    pub(crate) fn scrub_history(
        &self,
        facts: &[Fact],
        traces: &[Trace],
        repeats: &[i64],
    ) -> Result<usize> {
        let mut changed = BTreeSet::new();
        for fact in facts {
            let sql = "DELETE FROM sightings WHERE fact = ? RETURNING turn, start, end";
            let sightings: Vec<(i64, u32, u32)> =
                self.memory.rows(sql, [&fact.id], |row| row.try_into())?;
            for (turn, start, end) in sightings {
                let prompt = self.rewrite(turn, &mut changed, |text| {
                    blank(text, start as usize..end as usize)
                })?;
                for response in self.responses_to(turn)? {
                    self.rewrite(response, &mut changed, |text| {
                        traces.iter().for_each(|trace| trace.scrub_echoes(text, &prompt));
                    })?;
                }
            }
        }
        for &turn in repeats {
            self.rewrite(turn, &mut changed, |text| {
                traces.iter().for_each(|trace| trace.scrub_repeats(text))
            })?;
        }
        changed.iter().try_for_each(|turn| {
            self.memory.run("INSERT INTO scrubs (turn) VALUES (?)", [turn]).map(drop)
        })?;
        self.scrub_progress(traces)?;
        Ok(changed.len())
    }

    /// Blanks `ranges` of a turn of that `length`, and says whether it changed.
    pub(crate) fn blank_turn(
        &self,
        turn: i64,
        ranges: &[Range<usize>],
        length: usize,
    ) -> Result<bool> {
        let mut changed = BTreeSet::new();
        self.rewrite(turn, &mut changed, |text| {
            if text.len() == length {
                ranges.iter().for_each(|range| blank(text, range.clone()));
            }
        })?;
        let sql = "INSERT INTO scrubs (turn) SELECT ? WHERE ?";
        Ok(self.memory.run(sql, (turn, !changed.is_empty()))? > 0)
    }

    /// To-dos and titles are scrubbed like turns. The copies of prompts are only stand-ins, and just go.
    fn scrub_progress(&self, traces: &[Trace]) -> Result<()> {
        for (table, column) in [("todos", "text"), ("parcels", "title")] {
            let sql = format!("SELECT rowid, {column} FROM {table} WHERE {column} NOT NULL");
            for (row, before) in
                self.memory.rows::<(i64, String)>(&sql, (), |row| row.try_into())?
            {
                let mut text = before.clone();
                traces.iter().for_each(|trace| trace.scrub_repeats(&mut text));
                if text != before {
                    let sql = format!("UPDATE {table} SET {column} = ? WHERE rowid = ?");
                    self.memory.run(&sql, (mark_gaps(&text), row))?;
                    if table == "parcels" {
                        self.index_title_again(row)?;
                    }
                }
            }
        }
        self.memory.script(
            "UPDATE sessions SET request = NULL WHERE request NOT NULL; UPDATE claims SET request = NULL",
        )
    }

    /// The agent's turns between `prompt` and the person's next one.
    fn responses_to(&self, prompt: i64) -> Result<Vec<i64>> {
        let sql = "SELECT seq, role FROM turns WHERE session = (SELECT session FROM turns
                   WHERE seq = ?1) AND seq > ?1
                   ORDER BY seq";
        let later: Vec<(i64, Role)> = self.memory.rows(sql, [prompt], |row| row.try_into())?;
        let exchange = later
            .into_iter()
            .skip_while(|turn| turn.1 == Role::Prompt)
            .take_while(|turn| turn.1 != Role::Prompt);
        Ok(exchange.map(|turn| turn.0).collect())
    }

    /// Applies `scrub` to a turn, and returns its new text.
    fn rewrite(
        &self,
        turn: i64,
        changed: &mut BTreeSet<i64>,
        scrub: impl Fn(&mut String),
    ) -> Result<String> {
        let before: Option<(String, Option<String>)> =
            self.memory
                .row("SELECT text, error FROM turns WHERE seq = ?", [turn], |row| row.try_into())?;
        let mut after = before.clone().unwrap_or_default();
        scrub(&mut after.0);
        after.1.iter_mut().for_each(scrub);
        if before.is_some_and(|before| before != after) {
            self.memory.run(
                "UPDATE turns SET text = ?, error = ? WHERE seq = ?",
                (&after.0, &after.1, turn),
            )?;
            changed.insert(turn);
        }
        Ok(after.0)
    }
}
