//! Merges another store's copy of a file with this one's.
//!
//! A file has no versions, but its lines are facts: one that is erased was deleted on either side,
//! and one that a side has never seen was added on the other.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::lines::parts;
use super::{File, check_size, refuse_secrets};
use crate::text::visible;
use crate::{Project, Scope, Store};

const MAX_PATH_BYTES: usize = 1024;

/// Another store's file, whose facts have arrived.
pub(crate) struct FileCopy<'a> {
    pub path: &'a str,
    pub agent: &'a str,
    pub text: &'a str,
    pub facts: &'a [String],
}

/// What is left of some lines.
#[derive(Default)]
struct Left {
    facts: Vec<String>,
    texts: HashSet<String>,
    is_any_erased: bool,
}

impl FileCopy<'_> {
    pub fn check(&self) -> Result<()> {
        let is_name = |name| !matches!(name, "" | "." | "..");
        let is_plain =
            |text: &str| text.len() <= MAX_PATH_BYTES && !text.contains(char::is_control);
        let is_path = self.path.strip_prefix('/').is_some_and(|path| path.split('/').all(is_name));
        ensure!(is_path && is_plain(self.path) && is_plain(self.agent), "it has no proper path");
        check_size("it", self.text)?;
        [("path", self.path), ("agent", self.agent), ("text", self.text)]
            .into_iter()
            .try_for_each(|(part, text)| refuse_secrets(part, text))
    }
}

impl Store {
    /// Says whether the file changed. `seen` are all the facts of the other store. Call it inside
    /// [`Self::write`].
    pub(crate) fn merge_file(
        &self,
        project: &Project,
        copy: &FileCopy,
        seen: &HashSet<String>,
    ) -> Result<bool> {
        let theirs = self.left_of(copy.facts)?;
        // It may have been renamed on either side.
        let by_line =
            "id IN (SELECT file FROM filed WHERE fact IN (SELECT value FROM json_each(?)))";
        let mut known = self.files_where(by_line, [serde_json::to_string(copy.facts)?])?;
        let by_path = format!("{} AND path = ? ORDER BY space LIMIT 1", project.holds());
        known.extend(self.files_where(&by_path, [copy.path])?);
        let (mut file, is_new) = match known.into_iter().next() {
            Some(file) => (file, false),
            None if theirs.is_any_erased && theirs.facts.is_empty() => return Ok(false),
            None => {
                let (space, agent, text) =
                    (project.space(Scope::Personal), copy.agent.into(), String::new());
                let sql = "INSERT INTO files (space, path, agent, text) VALUES (?, ?, ?, '')";
                let id =
                    self.memory.insert(sql, (space, copy.path, copy.agent))?.unwrap_or_default();
                (File { id, space, agent, text }, true)
            }
        };
        let filed = self.filed(file.id)?;
        let ours = self.left_of(&filed)?;
        let has_news =
            is_new || ours.is_any_erased || theirs.facts.iter().any(|id| !filed.contains(id));
        if !has_news {
            return Ok(false);
        }
        let (our_text, their_text) = (ours.lines_in(&file.text), theirs.lines_in(copy.text));
        let text = if ours.facts.iter().all(|id| seen.contains(id)) {
            joined(their_text, &our_text)
        } else {
            joined(our_text, &their_text)
        };
        for fact in &theirs.facts {
            self.memory
                .run("INSERT OR IGNORE INTO filed (fact, file) VALUES (?, ?)", (fact, file.id))?;
        }
        let is_changed = is_new || text != file.text;
        if is_changed {
            (file.text, file.agent) = (text, copy.agent.into());
            self.save_text(&file)?;
        }
        self.file_lines(&file).map(|()| is_changed)
    }

    /// Takes out the lines whose facts another store has erased, and the files that have no other.
    pub(crate) fn drop_erased_lines(&self) -> Result<()> {
        let condition = "id IN (SELECT file FROM filed WHERE NOT EXISTS (
                             SELECT 1 FROM events WHERE fact = filed.fact AND body NOT NULL))";
        for mut file in self.files_where(condition, ())? {
            let left = self.left_of(&self.filed(file.id)?)?;
            file.text = left.lines_in(&file.text);
            self.save_text(&file)?;
            self.file_lines(&file)?;
            if left.facts.is_empty() {
                self.memory.run("DELETE FROM files WHERE id = ?", [file.id])?;
            }
        }
        Ok(())
    }

    /// The facts that are the lines of a file.
    pub(crate) fn filed(&self, file: i64) -> Result<Vec<String>> {
        self.memory
            .rows("SELECT fact FROM filed WHERE file = ? ORDER BY fact", [file], |row| row.get(0))
    }

    fn left_of(&self, facts: &[String]) -> Result<Left> {
        let mut left = Left::default();
        for id in facts {
            let versions = self.select("fact = ?", [id])?;
            if versions.is_empty() {
                left.is_any_erased |=
                    self.memory.count("SELECT 1 FROM events WHERE fact = ?", [id])? > 0;
            } else {
                left.facts.push(id.clone());
                left.texts.extend(versions.into_iter().map(|version| version.text));
            }
        }
        Ok(left)
    }
}

impl Left {
    fn lines_in(&self, text: &str) -> String {
        let is_left = |line: &&str| parts(&visible(line)).all(|part| self.texts.contains(part));
        text.split_inclusive('\n').filter(|line| !self.is_any_erased || is_left(line)).collect()
    }
}

/// `text`, and then the lines with words that only `other` has.
fn joined(mut text: String, other: &str) -> String {
    let known: HashSet<_> = text.lines().map(|line| line.trim().to_owned()).collect();
    for line in
        other.lines().filter(|line| parts(line).next().is_some() && !known.contains(line.trim()))
    {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        text += &format!("{gap}{line}\n");
    }
    text
}
