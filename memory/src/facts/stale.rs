//! Tells when a fact names a file, script or symbol that this checkout had and has lost.
//!
//! It is worked out on every read and never written to the log: a file that is missing on my branch
//! may exist on yours, and may come back on mine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Fact;
use crate::id::short_hash;
use crate::symbols::{Mention, Presence, mentions};
use crate::{Place, Project, Scope, Store};

/// Folders that tools delete and make again all the time.
const GENERATED: &[&str] = &[
    "node_modules",
    "target",
    "dist",
    "build",
    "out",
    "coverage",
    "tmp",
    ".next",
    ".venv",
    ".cache",
];
const MAX_MANIFEST_BYTES: u64 = 1 << 20;

/// Something that a fact names, and that a checkout can have or lack.
enum Anchor<'a> {
    Path(&'a str),
    /// In one of `manifests`, in the fact's folder or at the top.
    Script {
        manifests: &'static [&'static str],
        name: &'a str,
    },
    Symbol(Mention<'a>),
}

impl Anchor<'_> {
    fn name(&self) -> String {
        match self {
            Self::Path(path) => (*path).into(),
            Self::Script { name, .. } => format!("the script {name}"),
            Self::Symbol(mention) => mention.written(),
        }
    }

    /// A hash, so that no word of a fact outlives its erasure.
    fn key(&self, fact: &Fact, checkout: &Path) -> i64 {
        short_hash(format!("{}\n{}\n{}", checkout.display(), fact.id, self.name()).as_bytes())
            as i64
    }
}

/// Words that only look like a script, as in "make sure", do no harm: no checkout ever had them.
fn anchors(fact: &Fact) -> Vec<Anchor<'_>> {
    if fact.scope == Scope::Global {
        return Vec::new();
    }
    let is_kept = |path: &&String| {
        !path.split('/').any(|part| GENERATED.contains(&part)) || path.ends_with(".sh")
    };
    let mut anchors: Vec<_> =
        fact.paths.iter().filter(is_kept).map(|path| Anchor::Path(path)).collect();
    let mut words = fact
        .text
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '-'));
    while let Some(runner) = words.next() {
        let manifests: &[&str] = match runner {
            "npm" | "pnpm" | "yarn" | "bun" => &["package.json"],
            "composer" => &["composer.json"],
            "make" => &["Makefile", "makefile", "GNUmakefile"],
            "just" => &["justfile", "Justfile", ".justfile"],
            _ => continue,
        };
        let name = words
            .clone()
            .find(|word| !word.starts_with('-') && !matches!(*word, "run" | "run-script"));
        anchors.extend(name.map(|name| Anchor::Script { manifests, name }));
    }
    anchors.extend(mentions(&fact.text).filter(Mention::is_code).map(Anchor::Symbol));
    anchors
}

/// Looks into a checkout, and reads each manifest once.
struct Checkout<'a> {
    store: &'a Store,
    place: &'a Place,
    top: &'a Path,
    scripts: HashMap<PathBuf, Option<Vec<String>>>,
    /// Opened for the first symbol. The inner one is missing while there is no graph.
    symbols: Option<Option<Presence<'a>>>,
}

impl<'a> Checkout<'a> {
    fn new(store: &'a Store, place: &'a Place, top: &'a Path) -> Self {
        Self { store, place, top, scripts: HashMap::new(), symbols: None }
    }

    fn had(&self, fact: &Fact, anchor: &Anchor) -> Result<bool> {
        let key = anchor.key(fact, self.top);
        Ok(self.store.memory.count("SELECT 1 FROM anchors WHERE key = ?", [key])? > 0)
    }

    fn has(&mut self, fact: &Fact, anchor: &Anchor) -> bool {
        match anchor {
            Anchor::Path(path) => self.top.join(path).exists(),
            Anchor::Script { manifests, name } => self.has_script(fact, manifests, name),
            Anchor::Symbol(mention) => self.ask(|symbols| symbols.is_there(mention)),
        }
    }

    /// Of a symbol, it may be that neither this nor `has` can be said.
    fn lacks(&mut self, fact: &Fact, anchor: &Anchor) -> bool {
        match anchor {
            Anchor::Symbol(symbol) => self.ask(|symbols| symbols.is_gone(symbol.name)),
            _ => !self.has(fact, anchor),
        }
    }

    fn has_script(&mut self, fact: &Fact, manifests: &[&str], name: &str) -> bool {
        let folders = fact.filing.body.folder.as_deref().into_iter().chain([""]);
        let top = self.top;
        let mut files = folders
            .flat_map(|folder| manifests.iter().map(move |file| top.join(folder).join(file)));
        files.any(|file| {
            let scripts = self.scripts.entry(file).or_insert_with_key(|file| scripts_in(file));
            scripts.as_ref().is_none_or(|scripts| scripts.iter().any(|script| script == name))
        })
    }

    /// A graph that is missing or damaged says no to everything, until the worker has built it.
    fn ask(&mut self, question: impl FnOnce(&mut Presence) -> Result<bool>) -> bool {
        let open = || Some(Presence::new(self.store.graph(self.top).ok()??, self.place));
        self.symbols
            .get_or_insert_with(open)
            .as_mut()
            .is_some_and(|it| question(it).unwrap_or(false))
    }
}

/// Nothing for a manifest that does not parse, as in the middle of a merge: it may have any script.
fn scripts_in(manifest: &Path) -> Option<Vec<String>> {
    let is_readable =
        manifest.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_MANIFEST_BYTES);
    let bytes = is_readable.then(|| std::fs::read(manifest).ok()).flatten().unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    if !text.is_empty() && manifest.extension().is_some_and(|extension| extension == "json") {
        let json: serde_json::Value = serde_json::from_str(text).ok()?;
        return Some(
            json["scripts"]
                .as_object()
                .map_or(Vec::new(), |scripts| scripts.keys().cloned().collect()),
        );
    }
    let rules = text
        .lines()
        .filter(|line| !line.starts_with([' ', '\t', '#']))
        .filter_map(|line| line.split_once(':'));
    let targets = rules.flat_map(|(targets, _)| targets.split_whitespace());
    Some(targets.map(|target| target.trim_start_matches('@').into()).collect())
}

impl Store {
    /// Marks the stale ones among `facts`, and notes what the checkout has now.
    pub(crate) fn appraise<'a>(
        &self,
        project: &Project,
        facts: impl IntoIterator<Item = &'a mut Fact>,
    ) -> Result<()> {
        let place = &project.place;
        let mut here = Checkout::new(self, place, &place.checkout);
        let mut main =
            (place.root != place.checkout).then(|| Checkout::new(self, place, &place.root));
        let (mut newly_seen, hold) = (Vec::new(), self.memory.hold()?);
        for fact in facts.into_iter().filter(|fact| project.has(fact)) {
            let mut missing = Vec::new();
            for anchor in anchors(fact) {
                let is_lost = if here.had(fact, &anchor)? {
                    here.lacks(fact, &anchor)
                } else if here.has(fact, &anchor) {
                    newly_seen.push(anchor.key(fact, here.top));
                    false
                // A new worktree has no past of its own, so it goes by the main checkout's.
                } else if let Some(main) = &mut main {
                    main.had(fact, &anchor)?
                        && main.lacks(fact, &anchor)
                        && here.lacks(fact, &anchor)
                } else {
                    false
                };
                if is_lost && !missing.contains(&anchor.name()) {
                    missing.push(anchor.name());
                }
            }
            (fact.stale, fact.missing) = (!missing.is_empty(), missing);
        }
        drop(hold);
        self.write_in_passing(&newly_seen, |key| {
            self.memory.run("INSERT OR IGNORE INTO anchors (key) VALUES (?)", [key])
        });
        Ok(())
    }

    /// Takes a stale fact to be true all the same.
    pub(super) fn overlook_missing(&self, project: &Project, fact: &Fact) -> Result<()> {
        for anchor in anchors(fact) {
            for checkout in [&project.place.checkout, &project.place.root] {
                self.memory
                    .run("DELETE FROM anchors WHERE key = ?", [anchor.key(fact, checkout)])?;
            }
        }
        Ok(())
    }
}
