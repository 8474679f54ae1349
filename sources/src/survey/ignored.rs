//! What the `.gitignore` files in and above a folder leave out of it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;

pub struct Ignored {
    top: PathBuf,
    /// The highest folder whose rules count.
    root: PathBuf,
    rules: HashMap<PathBuf, Option<Search>>,
}

impl Ignored {
    /// To name a folder that is ignored is to want what it holds.
    pub fn below(top: &Path) -> Self {
        let root = top.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(top);
        let mut ignored = Self { top: root.into(), root: root.into(), rules: HashMap::new() };
        if ignored.has(top) {
            ignored.root = top.into();
        }
        Self { top: top.into(), ..ignored }
    }

    /// As in git, nothing comes back from an ignored folder.
    pub fn has(&mut self, path: &Path) -> bool {
        let steps = path.strip_prefix(&self.top).map_or(0, |below| below.iter().count());
        path.ancestors().take(steps).any(|step| self.is_named(step, step != path || path.is_dir()))
    }

    /// The nearest rule decides.
    fn is_named(&mut self, path: &Path, is_folder: bool) -> bool {
        let mut folders = path.ancestors().skip(1).take_while(|it| it.starts_with(&self.root));
        let verdict = folders.find_map(|folder| {
            let rules =
                self.rules.entry(folder.into()).or_insert_with(|| rules_in(folder)).as_ref()?;
            let steps: Vec<_> =
                path.strip_prefix(folder).ok()?.iter().map(|it| it.to_string_lossy()).collect();
            let below = steps.join("/");
            let rule = rules.pattern_matching_relative_path(
                below.as_str().into(),
                Some(is_folder),
                Case::Sensitive,
            );
            rule.map(|rule| !rule.pattern.is_negative())
        });
        verdict.unwrap_or(false)
    }
}

fn rules_in(folder: &Path) -> Option<Search> {
    let file = Some(folder.join(".gitignore")).filter(|file| file.is_file())?;
    let mut rules = Search::default();
    rules.add_patterns_buffer(&fs::read(file).ok()?, ".gitignore", None, <_>::default()).ok()?;
    Some(rules)
}
