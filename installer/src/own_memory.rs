//! Where an agent keeps the memory that it writes for itself.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::machine::descend;
use crate::syntax::json;
use crate::{Agent, Machine, disk};

pub(crate) struct OwnMemory {
    /// From its config folder. A `*` stands for a project's slug.
    pub way: &'static str,
    pub settings: Option<MemorySettings>,
}

/// JSON files that can move the memory, or turn it off.
pub(crate) struct MemorySettings {
    /// In its config folder.
    pub own_file: &'static str,
    /// The one that the agent ranks highest first.
    pub project_files: &'static [&'static str],
    pub switch: &'static str,
    pub folder: &'static str,
}

pub struct MemoryFolder {
    pub path: PathBuf,
    /// It serves every project.
    pub is_shared: bool,
}

/// A slug that is longer is cut, and ends in a hash.
const MAX_SLUG_BYTES: usize = 200;

impl Agent {
    /// The one that it uses in `checkout`, whose project has this `slug`. It may not exist.
    pub fn memory(&self, machine: &Machine, checkout: &Path, slug: &str) -> Option<MemoryFolder> {
        let (memory, config) = (self.memory.as_ref()?, self.config_folder(machine));
        if let Some(settings) = &memory.settings {
            let own = config.join(settings.own_file);
            let files = settings.project_files.iter().map(|file| (descend(checkout, file), false));
            let files: Vec<_> = files
                // In the home folder, the two are one file.
                .filter(|(file, _)| *file != own)
                .chain([(own.clone(), true)])
                .filter_map(|(file, is_shared)| Some((settings.read(&file)?, is_shared)))
                .collect();
            if files.iter().find_map(|file| file.0[settings.switch].as_bool()) == Some(false) {
                return None;
            }
            let moved = files.iter().find_map(|(values, is_shared)| {
                let path = Path::new(values[settings.folder].as_str()?);
                let path = path.strip_prefix("~").map_or(path.into(), |it| machine.home.join(it));
                path.is_absolute().then_some(MemoryFolder { path, is_shared: *is_shared })
            });
            if moved.is_some() {
                return moved;
            }
        }
        let path = match slug.get(..MAX_SLUG_BYTES).filter(|_| slug.len() > MAX_SLUG_BYTES) {
            Some(start) if memory.way.contains('*') => self.memories_of(machine, start).pop()?,
            _ => descend(&config, &memory.way.replace('*', slug)),
        };
        Some(MemoryFolder { path, is_shared: !memory.way.contains('*') })
    }

    /// The existing ones in their usual place, of the projects whose slug begins with `start`.
    pub fn memories_of(&self, machine: &Machine, start: &str) -> Vec<PathBuf> {
        let Some((above, below)) = self.memory.as_ref().and_then(|it| it.way.split_once("/*/"))
        else {
            return Vec::new();
        };
        let projects = self.config_folder(machine).join(above).read_dir().into_iter().flatten();
        let projects =
            projects.flatten().filter(|it| it.file_name().to_string_lossy().starts_with(start));
        let mut folders: Vec<_> = projects.map(|project| project.path().join(below)).collect();
        folders.retain(|folder| folder.is_dir());
        folders.sort();
        folders
    }
}

impl MemorySettings {
    /// Session start comes here, so a file that says nothing of memory is not parsed.
    fn read(&self, file: &Path) -> Option<Value> {
        let text = disk::read(file).ok()??;
        let is_relevant = text.contains(self.switch) || text.contains(self.folder);
        is_relevant.then(|| json::parse(text.trim_start_matches('\u{feff}')).ok()?)?
    }
}
