//! The files, scripts and symbols that a fact names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::log::Body;
use crate::symbols::{Mention, code_in};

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
pub enum Anchor<'a> {
    Path(&'a str),
    /// In one of `manifests`, in the fact's folder or at the top.
    Script {
        manifests: &'static [&'static str],
        name: &'a str,
    },
    Symbol(Mention<'a>),
}

impl Anchor<'_> {
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => (*path).into(),
            Self::Script { name, .. } => format!("the script {name}"),
            Self::Symbol(mention) => mention.written(),
        }
    }
}

/// Words that only look like a script, as in "make sure", do no harm: no checkout ever had them.
pub fn anchors(body: &Body) -> Vec<Anchor<'_>> {
    let is_kept = |path: &&String| {
        !path.split('/').any(|part| GENERATED.contains(&part)) || path.ends_with(".sh")
    };
    let mut anchors: Vec<_> =
        body.paths.iter().filter(is_kept).map(|path| Anchor::Path(path)).collect();
    let mut words = body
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
    anchors.extend(code_in(&body.text).map(Anchor::Symbol));
    anchors
}

/// The files of a checkout. Each manifest is read once.
pub struct Tree<'a> {
    pub top: &'a Path,
    scripts: HashMap<PathBuf, Option<Vec<String>>>,
}

impl<'a> Tree<'a> {
    pub fn new(top: &'a Path) -> Self {
        Self { top, scripts: HashMap::new() }
    }

    /// The names of the files and scripts of `body` that are here.
    pub fn present(&mut self, body: &Body) -> Vec<String> {
        anchors(body).iter().filter(|anchor| self.has(body, anchor)).map(Anchor::name).collect()
    }

    /// It knows of no symbols.
    pub fn has(&mut self, body: &Body, anchor: &Anchor) -> bool {
        match anchor {
            Anchor::Path(path) => self.top.join(path).exists(),
            Anchor::Script { manifests, name } => self.has_script(body, manifests, name),
            Anchor::Symbol(_) => false,
        }
    }

    fn has_script(&mut self, body: &Body, manifests: &[&str], name: &str) -> bool {
        let folders = body.folder.as_deref().into_iter().chain([""]);
        let top = self.top;
        let mut files = folders
            .flat_map(|folder| manifests.iter().map(move |file| top.join(folder).join(file)));
        files.any(|file| {
            let scripts = self.scripts.entry(file).or_insert_with_key(|file| scripts_in(file));
            scripts.as_ref().is_none_or(|scripts| scripts.iter().any(|script| script == name))
        })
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
