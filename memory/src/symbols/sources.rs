//! Finds the source files of a checkout.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::Path;

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;

use super::Language;
use crate::Place;
use crate::id::short_hash;

/// Other people's code, whether or not it is ignored.
const FOREIGN: &[&str] = &["node_modules", "bower_components", "vendor", "site-packages"];
/// One of these marks a folder as another checkout, a cache or a virtual environment.
const BOUNDARIES: &[&str] = &[".git", "CACHEDIR.TAG", "pyvenv.cfg"];
const MAX_IGNORE_BYTES: u64 = 1 << 20;
const MAX_DEPTH: usize = 64;

/// Changes whenever the file does.
pub(super) type Stamp = i64;

pub(super) struct Sources {
    /// By their paths in the checkout, with forward slashes.
    pub files: BTreeMap<String, Stamp>,
    /// No limit was reached, and no folder was unreadable.
    pub is_whole: bool,
    max_files: usize,
    entries_left: usize,
    ignored: Search,
}

impl Sources {
    /// Follows no link. Gives up after `max_files`, or ten times as many entries of any kind.
    pub fn of(place: &Place, max_files: usize) -> Self {
        let mut sources = Self {
            files: BTreeMap::new(),
            is_whole: true,
            max_files,
            entries_left: max_files * 10,
            ignored: Search::default(),
        };
        sources.ignore(&place.root.join(".git/info/exclude"), "");
        sources.enter(&place.checkout, "");
        sources
    }

    /// `prefix` is the folder's path in the checkout, and ends in a slash unless it is empty.
    fn enter(&mut self, folder: &Path, prefix: &str) {
        let entries = folder.read_dir().ok().filter(|_| prefix.matches('/').count() < MAX_DEPTH);
        let Some(entries) = entries else {
            self.is_whole = false;
            return;
        };
        let entries: BTreeMap<_, _> = (entries.flatten().take(self.entries_left))
            .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry)))
            .collect();
        self.entries_left -= entries.len();
        self.is_whole &= self.entries_left > 0;
        if !prefix.is_empty() && BOUNDARIES.iter().any(|name| entries.contains_key(*name)) {
            return;
        }
        let outer_rules = self.ignored.patterns.len();
        if let Some(rules) = entries.get(".gitignore") {
            self.ignore(&rules.path(), prefix);
        }
        for (name, entry) in entries.iter().filter(|(name, _)| !name.starts_with('.')) {
            let (Ok(kind), path) = (entry.file_type(), format!("{prefix}{name}")) else { continue };
            if kind.is_dir() && !FOREIGN.contains(&name.as_str()) && !self.is_ignored(&path, true) {
                self.enter(&entry.path(), &format!("{path}/"));
            } else if kind.is_file() && is_source(name) && !self.is_ignored(&path, false) {
                if self.files.len() == self.max_files {
                    (self.is_whole, self.entries_left) = (false, 0);
                    break;
                }
                self.files.extend(entry.metadata().ok().map(|file| (path, stamp(&file))));
            }
        }
        self.ignored.patterns.truncate(outer_rules);
    }

    fn ignore(&mut self, rules: &Path, prefix: &str) {
        if let Some(rules) = read(rules, MAX_IGNORE_BYTES) {
            let (source, top) = (format!("{prefix}.gitignore"), Some(Path::new("")));
            let added =
                self.ignored.add_patterns_buffer(rules.as_bytes(), source, top, <_>::default());
            self.is_whole &= added.is_ok();
        }
    }

    fn is_ignored(&self, path: &str, is_folder: bool) -> bool {
        (self.ignored.pattern_matching_relative_path(path.into(), Some(is_folder), Case::Sensitive))
            .is_some_and(|rule| !rule.pattern.is_negative())
    }
}

fn is_source(name: &str) -> bool {
    Language::of(name).is_some() && !name.contains(".min.")
}

/// Nothing for what is no file, cannot be read or is over `max_bytes`.
pub(super) fn read(path: &Path, max_bytes: u64) -> Option<String> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= max_bytes)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).trim_start_matches('\u{feff}').into())
}

pub(super) fn stamp(file: &Metadata) -> Stamp {
    // Copying and unpacking set the time of modification back, but never the time of change.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        [file.ctime(), file.ctime_nsec(), file.ino() as i64]
    };
    #[cfg(not(unix))]
    let changed = [0_i64; 0];
    let modified =
        file.modified().ok().and_then(|at| at.duration_since(std::time::UNIX_EPOCH).ok());
    let parts = [file.len() as i64, modified.unwrap_or_default().as_nanos() as i64];
    let bytes: Vec<_> = parts.into_iter().chain(changed).flat_map(i64::to_le_bytes).collect();
    short_hash(&bytes) as Stamp
}

/// Whether the path is that of a test, by the customs of the four languages.
pub(super) fn is_test(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    folders.split('/').any(|folder| matches!(folder, "test" | "tests" | "__tests__" | "__mocks__"))
        || matches!(stem, "tests" | "conftest")
        || stem.starts_with("test_")
        || ["_test", "_tests", ".test", ".spec"].iter().any(|ending| stem.ends_with(ending))
}
