//! Reads one checkout's graph.

use std::cell::Cell;
use std::path::Path;

use anyhow::Result;
use rusqlite::Params;
use serde::Serialize;

use super::sources::Stamp;
use super::{SymbolKind, Use, key};
use crate::Store;
use crate::index::Index;
use crate::store::Hold;

/// The low bits of a symbol's id, which are its place in its file.
pub(super) const PLACE_BITS: u32 = 16;
/// A name with more definitions than this tells nothing without a qualifier.
pub(super) const MAX_NAMESAKES: usize = 8;

/// In units of about a row read, or 2 µs.
const MAX_WORK: usize = 700;

/// A definition, and where it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Symbol {
    pub name: String,
    /// The class or type that it is a member of.
    pub owner: Option<String>,
    pub kind: SymbolKind,
    /// In the checkout, with forward slashes.
    pub path: String,
    pub line: u32,
    #[serde(skip)]
    pub(super) id: i64,
    #[serde(skip)]
    pub(super) is_test: bool,
    #[serde(skip)]
    pub(super) stamp: Stamp,
}

/// As people write it: `Invoice.total()`.
impl std::fmt::Display for Symbol {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let Some(owner) = &self.owner {
            write!(f, "{owner}{}", if self.path.ends_with(".rs") { "::" } else { "." })?;
        }
        match self.kind {
            SymbolKind::File => f.write_str(&self.path),
            SymbolKind::Function | SymbolKind::Method => write!(f, "{}()", self.name),
            SymbolKind::Macro => write!(f, "{}!", self.name),
            _ => f.write_str(&self.name),
        }
    }
}

/// What `symbol_terms` can say about a name.
#[derive(Clone, Copy)]
pub(super) enum Term {
    UsedBy,
    TestedBy,
    /// A file may define it, though its outline does not.
    MaybeIn,
}

impl Term {
    pub fn of(self, checkout: i64, name: &str) -> String {
        format!("{checkout}x{}{:x}", self as u8, key(name))
    }
}

pub(super) fn ids_in(file: i64) -> (i64, i64) {
    (file << PLACE_BITS, ((file + 1) << PLACE_BITS) - 1)
}

/// Keeps `impl` blocks apart from the definitions of their type.
pub(super) fn impl_key(name: &str) -> i64 {
    key(&format!("impl {name}"))
}

/// While it lives, all reads of the index agree with each other, and take no lock of their own.
pub(crate) struct Graph<'a> {
    pub(super) index: &'a Index,
    pub(super) top: &'a Path,
    pub(super) checkout: i64,
    pub(super) is_whole: bool,

    work: Cell<usize>,
    _hold: Hold<'a>,
}

impl Store {
    /// Nothing if the checkout at `top` has no graph yet.
    pub(crate) fn graph<'a>(&'a self, top: &'a Path) -> Result<Option<Graph<'a>>> {
        let (index, _hold) = (&self.index, self.index.hold()?);
        let sql = "SELECT id, is_whole FROM checkouts WHERE path = ?";
        let found = index.row(sql, [top.to_string_lossy()], |row| row.try_into())?;
        Ok(found.map(|(checkout, is_whole)| Graph {
            index,
            top,
            checkout,
            is_whole,
            work: Cell::new(0),
            _hold,
        }))
    }
}

impl Graph<'_> {
    /// Whether the bound on the work for one text is yet to be reached.
    pub(super) fn has_time(&self) -> bool {
        self.work.get() < MAX_WORK
    }

    pub(super) fn spend(&self, work: usize) {
        self.work.set(self.work.get() + work);
    }

    /// One more than [`MAX_NAMESAKES`] at most, and tests last.
    pub(super) fn with_key(&self, key: i64) -> Result<Vec<Symbol>> {
        let condition = "s.checkout = ? AND key = ? ORDER BY is_test";
        self.select(condition, (self.checkout, key), MAX_NAMESAKES + 1)
    }

    /// Those of a crowded name whose owner or path has `hint` in it.
    pub(super) fn with_key_near(&self, key: i64, hint: &str) -> Result<Vec<Symbol>> {
        const MAX_SCANNED: usize = 1000;
        self.spend(60);
        let condition = format!(
            "s.id IN (SELECT id FROM symbols WHERE checkout = ?1 AND key = ?2 LIMIT {MAX_SCANNED})
             AND (owner = ?3 COLLATE NOCASE OR instr(path, ?3)) ORDER BY owner IS NOT ?3, is_test"
        );
        self.select(&condition, (self.checkout, key, hint), 4 * MAX_NAMESAKES)
    }

    /// Those with this name in the file of `symbol`.
    pub(super) fn beside(&self, symbol: &Symbol, name: &str) -> Result<Vec<Symbol>> {
        let (first, last) = ids_in(symbol.id >> PLACE_BITS);
        let condition = "s.checkout = ? AND key = ? AND is_test IN (0, 1) AND s.id BETWEEN ? AND ?";
        self.select(condition, (self.checkout, key(name), first, last), MAX_NAMESAKES + 1)
    }

    /// What a file defines, or the members of a type in its own file, if some fact has their name.
    pub(super) fn named_members(&self, whole: &Symbol, limit: usize) -> Result<Vec<Symbol>> {
        let (first, last) = ids_in(whole.id >> PLACE_BITS);
        let owner = Some(&whole.name).filter(|_| whole.kind != SymbolKind::File);
        let condition = "s.id > ?1 AND s.id <= min(?2, ?1 + 1000) AND (?3 IS NULL OR owner = ?3)
                         AND EXISTS (SELECT 1 FROM fact_names WHERE key = s.key)";
        self.spend(50);
        self.select(condition, (first, last, owner), limit)
    }

    pub(super) fn symbol(&self, id: i64) -> Result<Option<Symbol>> {
        Ok(self.select("s.id = ?", [id], 1)?.pop())
    }

    pub(super) fn uses(&self, symbol: &Symbol) -> Result<Vec<Use>> {
        let uses: Option<String> =
            self.index.value("SELECT uses FROM symbols WHERE id = ?", [symbol.id])?;
        let uses: Vec<_> =
            uses.unwrap_or_default().split(' ').filter_map(Use::read).take(MAX_WORK / 2).collect();
        self.spend(2 + uses.len() / 2);
        Ok(uses)
    }

    /// The ids of the symbols that have this term for `name`.
    pub(super) fn with_term(&self, term: Term, name: &str, limit: usize) -> Result<Vec<i64>> {
        self.spend(10);
        let sql =
            format!("SELECT rowid FROM symbol_terms WHERE symbol_terms MATCH ? LIMIT {limit}");
        self.index.rows(&sql, [term.of(self.checkout, name)], |row| row.get(0))
    }

    fn select(&self, condition: &str, params: impl Params, limit: usize) -> Result<Vec<Symbol>> {
        let sql = format!(
            "SELECT name, owner, kind, path, line, s.id, is_test, stamp
             FROM symbols s CROSS JOIN source_files f ON f.id = s.id >> {PLACE_BITS}
             WHERE {condition} LIMIT {limit}"
        );
        let symbols = self.index.rows(&sql, params, |row| {
            let (name, owner, kind, path, line, id, is_test, stamp) = row.try_into()?;
            Ok(Symbol { name, owner, kind, path, line, id, is_test, stamp })
        })?;
        self.spend(2 + symbols.len());
        Ok(symbols)
    }
}
