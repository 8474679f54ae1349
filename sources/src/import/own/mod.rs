//! The memories that agents keep for themselves. Their sources are named `AGENT-memory`.

mod claude;
mod codex;

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub(super) use self::claude::Claude;
pub(super) use self::codex::Codex;
use super::{Entry, Export, Format, Sink, notes};
use crate::private::is_private;

/// A folder that an agent is known to keep its memory in, so its files need not show it.
pub struct Notebook {
    pub agent: &'static str,
    pub folder: PathBuf,
    /// The agent reads it in every project.
    pub is_shared: bool,
}

impl Notebook {
    /// The names of its files, in order.
    pub fn pages(&self) -> Vec<String> {
        let files = self.folder.read_dir().into_iter().flatten().flatten();
        let mut names: Vec<_> = files.filter_map(|it| it.file_name().into_string().ok()).collect();
        names.retain(|name| is_page(Path::new(name)) && self.folder.join(name).is_file());
        names.sort();
        names
    }

    pub fn export(&self, page: &str) -> io::Result<Export> {
        let format: &'static dyn Format = match (self.agent, self.is_shared) {
            ("codex", _) => &Codex,
            (_, true) => &Claude { is_shared: true },
            (_, false) => &Claude { is_shared: false },
        };
        Ok(Export { entry: Entry::on_disk(&self.folder.join(page))?, format })
    }

    /// Retires what came from files that are gone.
    pub fn prune(&self, sink: &mut dyn Sink) -> Result<()> {
        let source = format!("{}-memory", self.agent);
        prune(&source, &self.folder, |name| self.folder.join(name).exists(), sink)
    }
}

fn prune(
    source: &str,
    folder: &Path,
    has: impl Fn(&str) -> bool,
    sink: &mut dyn Sink,
) -> Result<()> {
    let prefix = notes::prefix(folder);
    sink.keep_only(source, &prefix, &|id| {
        let name = &id[prefix.len()..];
        has(name) || name.rsplit_once('#').is_some_and(|(name, _)| has(name))
    })
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md")) && !is_private(path)
}
