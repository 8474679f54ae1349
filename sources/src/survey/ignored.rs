//! What the `.gitignore` files in and above a folder leave out of it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

pub struct Ignored {
    top: PathBuf,
    /// The highest folder whose rules count.
    root: PathBuf,
    rules: HashMap<PathBuf, Option<Gitignore>>,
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
            let rules = self.rules.entry(folder.into()).or_insert_with(|| {
                let file = folder.join(".gitignore");
                file.is_file().then(|| Gitignore::new(file).0)
            });
            let found = rules.as_ref()?.matched(path, is_folder);
            (!found.is_none()).then(|| found.is_ignore())
        });
        verdict.unwrap_or(false)
    }
}
