//! Brings a checkout's graph up to date with its files.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Context, Result};
use rusqlite::params;
use serde::Serialize;

use super::graph::{PLACE_BITS, Term, ids_in, impl_key};
use super::sources::{self, Sources, Stamp};
use super::{Definition, Language, Outline, Relation, SymbolKind, file_name, key, words};
use crate::index::Index;
use crate::{Project, Store};

const MAX_FILES: usize = 50_000;
const MAX_PARSED_BYTES: usize = 1 << 20;
/// A file that is too large to parse is still searched for names, up to this size.
pub(super) const MAX_READ_BYTES: u64 = 16 << 20;
/// Minified code has longer lines, on average, and its names mean nothing.
const MAX_LINE_BYTES: usize = 1000;
/// Small, since a hook that writes must wait while a batch is written.
const BATCH_ROWS: usize = 1000;
const ROWS_OF_A_FILE: usize = 30;

/// What an update found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SymbolCounts {
    pub files: usize,
    pub symbols: usize,
    /// Files that were new, changed or gone.
    pub changed: usize,
    /// Files that are too large, or have a syntax error.
    pub unparsed: usize,
    /// Changed files that wait for the next update.
    pub waiting: usize,
    /// There are too many files, or a folder cannot be read.
    pub is_partial: bool,
}

/// A file as it is now.
struct Revision<'a> {
    path: &'a str,
    /// Nothing if it is gone.
    content: Option<(Stamp, Outline)>,
}

impl Store {
    /// Parses the files that have changed. Before each it tells `proceed` how many are done, of how
    /// many, and stops if the answer is no; the next update goes on from there.
    pub fn update_symbols(
        &self,
        project: &Project,
        parse: impl Fn(Language, &str) -> Outline,
        mut proceed: impl FnMut(usize, usize) -> bool,
    ) -> Result<SymbolCounts> {
        self.index.ensure_on_disk()?;
        let top = &project.place.checkout;
        let sources = Sources::of(&project.place, MAX_FILES);
        let known = self.read(|| self.index.stamps(top))?;
        let new = sources.files.iter().filter(|&(path, stamp)| known.get(path) != Some(stamp));
        let gone = known.keys().filter(|path| !sources.files.contains_key(*path));
        let changes: Vec<_> = (new.map(|(path, stamp)| (path, Some(*stamp))))
            .chain(gone.map(|path| (path, None)))
            .collect();

        let (mut batch, mut rows, mut done) = (Vec::new(), 0, 0);
        for &(path, stamp) in &changes {
            if !proceed(done, changes.len()) {
                break;
            }
            if rows > BATCH_ROWS {
                self.read(|| self.index.revise(top, &batch, None))?;
                (batch, rows) = (Vec::new(), 0);
            }
            let content = stamp.map(|stamp| (stamp, outline(&top.join(path), path, &parse)));
            rows += content.as_ref().map_or(ROWS_OF_A_FILE, |(_, outline)| outline.rows());
            batch.push(Revision { path, content });
            done += 1;
        }
        let all_files = (sources.is_whole && done == changes.len()).then_some(sources.files.len());
        let checkout = self.read(|| self.index.revise(top, &batch, all_files))?;
        self.note_symbols(project)?;
        let (files, symbols, unparsed) = self.read(|| self.index.totals(checkout))?;
        let (waiting, is_partial) = (changes.len() - done, !sources.is_whole);
        Ok(SymbolCounts { files, symbols, changed: done, unparsed, waiting, is_partial })
    }

    /// Drops the graphs of checkouts that are gone, such as an agent's worktrees.
    pub fn prune_symbols(&self) -> Result<()> {
        let sql = "SELECT path FROM checkouts";
        let tops: Vec<String> = self.read(|| self.index.rows(sql, (), |row| row.get(0)))?;
        for top in tops.iter().map(Path::new).filter(|top| top.try_exists().is_ok_and(|is| !is)) {
            let paths: Vec<_> = self.index.stamps(top)?.into_keys().collect();
            for paths in paths.chunks(BATCH_ROWS / ROWS_OF_A_FILE) {
                let batch: Vec<_> =
                    paths.iter().map(|path| Revision { path, content: None }).collect();
                self.index.revise(top, &batch, None)?;
            }
            self.index.run("DELETE FROM checkouts WHERE path = ?", [top.to_string_lossy()])?;
        }
        self.index.prune_lost_symbols()
    }

    /// Lets each fact note which of its symbols exist, since only those can be lost.
    fn note_symbols(&self, project: &Project) -> Result<()> {
        let condition = format!(
            "seq IN (SELECT seq FROM fact_names WHERE EXISTS (
                SELECT 1 FROM symbols WHERE key = fact_names.key
                AND checkout = (SELECT id FROM checkouts WHERE path = ?)))
             AND +{}",
            project.holds()
        );
        let top = project.place.checkout.to_string_lossy();
        self.appraise(project, &mut self.read(|| self.select(&condition, [&top]))?)
    }
}

fn outline(file: &Path, path: &str, parse: impl Fn(Language, &str) -> Outline) -> Outline {
    let text = sources::read(file, MAX_READ_BYTES);
    let is_parsable = |text: &&str| {
        text.len() <= MAX_PARSED_BYTES.min(MAX_LINE_BYTES * text.lines().count().max(10))
    };
    let parsable = Language::of(path).zip(text.as_deref().filter(is_parsable));
    let mut outline = parsable.map(|(language, text)| parse(language, text)).unwrap_or_default();
    outline.is_whole &= outline.definitions.len() <= 1 << PLACE_BITS;
    outline
        .definitions
        .resize_with(outline.definitions.len().clamp(1, 1 << PLACE_BITS), <_>::default);
    outline.definitions[0].name = file_name(path).into();
    if !outline.is_whole {
        let words: BTreeSet<_> = words(text.as_deref().unwrap_or_default()).collect();
        outline.aliases.extend(words.into_iter().map(String::from));
    }
    outline
}

impl Outline {
    /// Roughly the work of writing it.
    fn rows(&self) -> usize {
        self.definitions.len() + self.aliases.len() / 10
    }
}

impl Index {
    pub(super) fn stamps(&self, top: &Path) -> Result<HashMap<String, Stamp>> {
        let sql = "SELECT path, stamp FROM source_files
                   WHERE checkout = (SELECT id FROM checkouts WHERE path = ?)";
        Ok(self.rows(sql, [top.to_string_lossy()], |row| row.try_into())?.into_iter().collect())
    }

    /// Writes `batch`, and returns the checkout's id. The last batch gives the number of
    /// `all_files`, which the graph falls short of if the index was cleared meanwhile.
    fn revise(&self, top: &Path, batch: &[Revision], all_files: Option<usize>) -> Result<i64> {
        let (transaction, top) = (self.begin()?, top.to_string_lossy());
        self.run("INSERT OR IGNORE INTO checkouts (path, is_whole) VALUES (?, 0)", [&top])?;
        let checkout = self.value("SELECT id FROM checkouts WHERE path = ?", [&top])?;
        let checkout = checkout.context("the index has lost a checkout")?;
        // Removals come first, because FTS5 flushes to disk whenever a row number goes down.
        let defined: Result<Vec<_>> =
            batch.iter().map(|revision| self.remove_file(checkout, revision.path)).collect();
        for (revision, defined) in batch.iter().zip(defined?) {
            if let Some((stamp, outline)) = &revision.content {
                let held = (!outline.is_whole).then(|| Vec::from_iter(defined).join(" "));
                self.add_file(checkout, revision.path, *stamp, outline, held)?;
            }
        }
        self.run(
            "UPDATE checkouts SET is_whole = NOT is_whole WHERE id = ?1
             AND is_whole != (?2 NOT NULL AND ?2 = (SELECT count(*) FROM source_files WHERE checkout = ?1))",
            (checkout, all_files.map(|files| files as i64)),
        )?;
        transaction.commit().map(|()| checkout)
    }

    /// Returns the names that it defined or held.
    fn remove_file(&self, checkout: i64, path: &str) -> Result<BTreeSet<String>> {
        let sql = "SELECT id, held FROM source_files WHERE checkout = ? AND path = ?";
        let Some((file, held)): Option<(i64, Option<String>)> =
            self.row(sql, (checkout, path), |row| row.try_into())?
        else {
            return Ok(BTreeSet::new());
        };
        let mut names: BTreeSet<_> = words(&held.unwrap_or_default()).map(String::from).collect();
        let sql = "SELECT id, name, kind FROM symbols WHERE id BETWEEN ? AND ?";
        let symbols: Vec<(i64, String, SymbolKind)> =
            self.rows(sql, ids_in(file), |row| row.try_into())?;
        for (id, name, kind) in symbols {
            self.run("DELETE FROM symbol_terms WHERE rowid = ?", [id])?;
            names.extend((!matches!(kind, SymbolKind::File | SymbolKind::Impl)).then_some(name));
        }
        for key in names.iter().map(|name| key(name)) {
            if self.is_named_by_a_fact(key)? {
                self.run("REPLACE INTO lost_symbols VALUES (?, ?, ?)", (checkout, key, path))?;
            }
        }
        self.run("DELETE FROM symbols WHERE id BETWEEN ? AND ?", ids_in(file))?;
        self.run("DELETE FROM source_files WHERE id = ?", [file])?;
        Ok(names)
    }

    fn add_file(
        &self,
        checkout: i64,
        path: &str,
        stamp: Stamp,
        outline: &Outline,
        held: Option<String>,
    ) -> Result<()> {
        let sql = "INSERT INTO source_files (checkout, path, stamp, held) VALUES (?, ?, ?, ?)";
        let file =
            self.insert(sql, (checkout, path, stamp, &held))?.context("no file was added")?;
        let is_test_file = sources::is_test(path);
        for (id, definition) in (ids_in(file).0..).zip(&outline.definitions) {
            let Definition { name, kind, owner, line, is_test, uses } = definition;
            if *kind == SymbolKind::Impl && uses.is_empty() {
                continue;
            }
            let key = if *kind == SymbolKind::Impl { impl_key(name) } else { key(name) };
            let spelt = uses.iter().map(|used| used.spell()).collect::<Vec<_>>().join(" ");
            self.run(
                "INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    id,
                    checkout,
                    key,
                    name,
                    owner,
                    kind,
                    line,
                    *is_test || is_test_file,
                    spelt
                ],
            )?;
            let term = if *is_test || is_test_file { Term::TestedBy } else { Term::UsedBy };
            let mut terms: Vec<_> = uses.iter().map(|used| term.of(checkout, &used.name)).collect();
            let calls = uses.iter().filter(|used| used.relation == Relation::Calls);
            terms
                .extend(calls.filter_map(|call| {
                    Some(term.of(checkout, &call.full_name(owner.as_deref())?))
                }));
            if *kind == SymbolKind::File {
                let names = outline.aliases.iter().map(String::as_str);
                let names = names.chain(words(held.as_deref().unwrap_or_default()));
                terms.extend(names.map(|name| Term::MaybeIn.of(checkout, name)));
            }
            if !terms.is_empty() {
                let sql = "INSERT INTO symbol_terms (rowid, terms) VALUES (?, ?)";
                self.run(sql, (id, terms.join(" ")))?;
            }
        }
        Ok(())
    }

    fn totals(&self, checkout: i64) -> Result<(usize, usize, usize)> {
        let count = |what: &str| self.count(&format!("SELECT count(*) FROM {what}"), [checkout]);
        let files = count("source_files WHERE checkout = ?")?;
        Ok((
            files,
            count("symbols WHERE checkout = ?")?.saturating_sub(files),
            count("source_files WHERE checkout = ? AND held NOT NULL")?,
        ))
    }

    pub(crate) fn prune_lost_symbols(&self) -> Result<()> {
        let sql = "DELETE FROM lost_symbols WHERE checkout NOT IN (SELECT id FROM checkouts)
                   OR NOT EXISTS (SELECT 1 FROM fact_names WHERE key = lost_symbols.key)";
        self.run(sql, ()).map(drop)
    }
}
