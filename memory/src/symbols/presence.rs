//! Tells whether a checkout has a symbol now, though its graph may be a little behind.
//!
//! A symbol can be neither there nor gone, and then nothing is concluded from it.

use std::collections::HashMap;

use anyhow::Result;

use super::graph::{MAX_NAMESAKES, Term};
use super::sources::{self, Sources, Stamp};
use super::update::MAX_READ_BYTES;
use super::{Graph, Mention, Symbol, is_compound, is_in_name, key};
use crate::Place;

/// Within these limits, a reader searches the changed files and does not wait for the worker.
const MAX_FILES: usize = 2000;
const MAX_CHANGED_BYTES: u64 = 4 << 20;

pub(crate) struct Presence<'a> {
    graph: Graph<'a>,
    place: &'a Place,
    stamps: HashMap<String, Option<Stamp>>,
    /// The text of all files that are newer than the graph, unless there is too much.
    changed_text: Option<Option<String>>,
}

impl<'a> Presence<'a> {
    pub fn new(graph: Graph<'a>, place: &'a Place) -> Self {
        Self { graph, place, stamps: HashMap::new(), changed_text: None }
    }

    /// It surely means a definition in a file that has not changed.
    pub fn is_there(&mut self, mention: &Mention) -> Result<bool> {
        let meaning = self.graph.meaning(mention)?;
        // The name of a method or a mock may as well be that of a library's function.
        let is_ours = |symbol: &&Symbol| {
            let is_plain = mention.qualifier.is_none() && !is_compound(mention.name);
            !(is_plain && (symbol.owner.is_some() || symbol.is_test))
        };
        let mut symbols = meaning.symbols.iter().filter(is_ours);
        Ok(symbols.any(|symbol| self.stamp(&symbol.path) == Some(symbol.stamp)))
    }

    /// No file defines `name`, and none might.
    pub fn is_gone(&mut self, name: &str) -> Result<bool> {
        let (graph, key) = (&self.graph, key(name));
        if !graph.is_whole {
            return Ok(false);
        }
        let mut homes: Vec<_> =
            graph.with_key(key)?.into_iter().map(|it| (it.path, Some(it.stamp))).collect();
        if homes.len() > MAX_NAMESAKES {
            return Ok(false);
        }
        let is_defined = !homes.is_empty();
        if !is_defined {
            let sql =
                "SELECT path, stamp FROM lost_symbols LEFT JOIN source_files USING (checkout, path)
                       WHERE checkout = ? AND key = ?";
            homes = graph.index.rows(sql, (graph.checkout, key), |row| row.try_into())?;
        }

        for (path, known) in homes {
            let is_unchanged = self.stamp(&path) == known;
            let has_it = if is_unchanged { is_defined } else { self.file_has(&path, name) };
            if has_it {
                return Ok(false);
            }
        }
        if !self.graph.with_term(Term::MaybeIn, name, 1)?.is_empty() {
            return Ok(false);
        }
        // It has just left its file, and may have moved to another.
        if is_defined {
            if self.changed_text.is_none() {
                self.changed_text = Some(self.read_changes()?);
            }
            let changes = self.changed_text.iter().flatten().next();
            return Ok(changes.is_some_and(|text| !has_word(text, name)));
        }
        Ok(true)
    }

    fn stamp(&mut self, path: &str) -> Option<Stamp> {
        let stamp = || Some(sources::stamp(&self.graph.top.join(path).symlink_metadata().ok()?));
        *self.stamps.entry(path.into()).or_insert_with(stamp)
    }

    /// A file that cannot be read may have anything.
    fn file_has(&self, path: &str, name: &str) -> bool {
        let file = self.graph.top.join(path);
        sources::read(&file, MAX_READ_BYTES).map_or(file.exists(), |text| has_word(&text, name))
    }

    fn read_changes(&self) -> Result<Option<String>> {
        let top = self.graph.top;
        let sql = "SELECT count(*) FROM source_files WHERE checkout = ?";
        if self.graph.index.count(sql, [self.graph.checkout])? > MAX_FILES {
            return Ok(None);
        }
        let known = self.graph.index.stamps(top)?;
        let sources = Sources::of(&Place { checkout: top.into(), ..self.place.clone() }, MAX_FILES);
        let mut changed = sources.files.iter().filter(|&(path, at)| known.get(path) != Some(at));
        let text = changed.try_fold(String::new(), |text, (path, _)| {
            let room = MAX_CHANGED_BYTES.checked_sub(text.len() as u64)?;
            Some(text + &sources::read(&top.join(path), room)? + "\n")
        });
        Ok(text.filter(|_| sources.is_whole))
    }
}

fn has_word(text: &str, word: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), word).any(|at| {
        !text[..at].ends_with(is_in_name) && !text[at + word.len()..].starts_with(is_in_name)
    })
}
