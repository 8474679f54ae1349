//! Keeps a fact for each line of a file.
//!
//! Such a fact is [`Status::Filed`]: search finds it, but it is never briefed, recalled or reviewed,
//! corrects nothing, and is erased when its line goes.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::File;
use crate::extract::classify;
use crate::history::{Trace, blank, mark_blanks};
use crate::id::new_fact_id;
use crate::log::{self, Action, Body, Event};
use crate::text::{essence, gist, pieces, sentences, visible};
use crate::{Fact, Place, Project, Status, Store, Trust};

/// A longer line is filed in parts, so that a hit is short enough to show whole.
const MAX_PART_BYTES: usize = 600;

impl Store {
    /// Makes the facts of `file` agree with its text. Call it inside [`Self::write`].
    pub(super) fn file_lines(&self, file: &File) -> Result<()> {
        let text = visible(&file.text);
        let mut unfiled: HashSet<_> = parts(&text).collect();
        let append = |event| log::append(&self.memory, file.space, &event, log::ME, self.now());
        for id in self.filed(file.id)? {
            let fact = self.select("fact = ? AND standing = 'current'", [&id])?.pop();
            if fact.as_ref().is_some_and(|fact| unfiled.remove(fact.text.as_str())) {
                continue;
            }
            self.memory.run("DELETE FROM filed WHERE fact = ?", [&id])?;
            // A line that the person has accepted is theirs, and outlives the file.
            if fact.is_some_and(|fact| fact.filing.body.status == Status::Filed) {
                append(Event::without_body(Action::Erase, &id, Vec::new(), self.now())?)?;
            }
        }
        for part in parts(&text).filter(|part| unfiled.remove(part)) {
            let body = Body {
                status: Status::Filed,
                agent: Some(file.agent.clone()),
                ..Body::new(part, classify(part).0, Trust::Agent, &Place::default())
            };
            let id = new_fact_id()?;
            append(Event::put(&id, Vec::new(), self.now(), &body)?)?;
            self.memory.run("INSERT INTO filed (fact, file) VALUES (?, ?)", (&id, file.id))?;
        }
        self.index.follow_events(&self.memory)
    }

    /// The path of the file that `fact` is a line of.
    pub(crate) fn file_of(&self, fact: &Fact) -> Result<Option<String>> {
        let sql = "SELECT path FROM filed JOIN files ON files.id = file WHERE fact = ?";
        self.memory.value(sql, [&fact.id])
    }

    pub(super) fn refuse_forgotten_lines(
        &self,
        project: &Project,
        old: &str,
        new: &str,
    ) -> Result<()> {
        let known: HashSet<_> = old.lines().collect();
        for (number, line) in (1..).zip(new.lines()).filter(|(_, line)| !known.contains(line)) {
            let line = visible(line);
            let sentences = sentences(&line).into_iter().map(|sentence| &line[sentence]);
            for words in parts(&line).chain(sentences) {
                ensure!(
                    self.forgotten_at(project, words)?.is_none(),
                    "line {number} says what the user had forgotten; leave it out"
                );
            }
        }
        Ok(())
    }

    /// Cuts `facts` out of the files of the project that owns `space`, or of any. Returns how many
    /// files changed. Call it inside [`Self::write`].
    pub(crate) fn scrub_files(
        &self,
        facts: &[Fact],
        traces: &[Trace],
        space: Option<i64>,
    ) -> Result<usize> {
        let condition = "space IN (SELECT id FROM spaces
                         WHERE ?1 IS NULL OR project = (SELECT project FROM spaces WHERE id = ?1))";
        let mut changed = 0;
        for mut file in self.files_where(condition, [space])? {
            let lines = file.text.split_inclusive('\n');
            let text: String = lines.map(|line| scrubbed(line, facts, traces)).collect();
            if text != file.text {
                file.text = text;
                self.save_text(&file)?;
                self.file_lines(&file)?;
                changed += 1;
            }
        }
        Ok(changed)
    }
}

/// `line` without `facts`. Only a line that loses something loses its invisible characters too.
fn scrubbed(line: &str, facts: &[Fact], traces: &[Trace]) -> String {
    let (words, ending) = line.split_at(line.trim_end().len());
    let seen = visible(words);
    let mut left = seen.to_string();
    traces.iter().for_each(|trace| trace.scrub_repeats(&mut left));
    for fact in facts {
        let is_telling = essence(&fact.text).is_some();
        if gist(&seen) == fact.filing.gist || is_telling && essence(&seen) == essence(&fact.text) {
            blank(&mut left, 0..seen.len());
        }
        // A trace goes by single sentences, and a fact may have several.
        if is_telling || parts(&seen).any(|part| part == fact.text) {
            for (start, found) in seen.match_indices(&fact.text) {
                blank(&mut left, start..start + found.len());
            }
        }
    }
    if left == seen { line.into() } else { mark_blanks(&left) + ending }
}

/// The lines of `text` that have words, with long ones cut at a sentence's end or else a space.
pub(super) fn parts(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.lines().flat_map(|line| pieces(line, MAX_PART_BYTES));
    parts.filter(|part| part.replace("[forgotten]", "").contains(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn parts_are_short_and_lose_no_word(text in "([a-zé数]{1,700}(\\. |。| |\n|)){0,6}") {
            let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
            proptest::prop_assert!(parts(&text).all(|part| part.len() <= MAX_PART_BYTES));
            proptest::prop_assert_eq!(letters(&parts(&text).collect::<String>()), letters(&text));
        }
    }
}
