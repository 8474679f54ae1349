//! Finds an agent's transcripts.

use std::fs;
use std::path::PathBuf;

use crate::machine::{Folder, Machine};

/// Where an agent keeps its transcripts.
pub(crate) struct History {
    pub folder: Folder,
    /// A variable that names one more, from that folder.
    pub variable: Option<&'static str>,
    /// A `*` stands for any text.
    pub names: &'static [&'static str],
}

impl History {
    pub(super) fn paths(&self, machine: &Machine) -> Vec<PathBuf> {
        let folder = machine.folder(self.folder);
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut present: Vec<_> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        present.sort();
        let listed = self.names.iter().flat_map(|pattern| {
            present.iter().filter(move |name| match pattern.split_once('*') {
                Some((start, end)) => name.starts_with(start) && name.ends_with(end),
                None => name == pattern,
            })
        });
        let chosen =
            self.variable.and_then(|name| machine.variable(name)).map(|path| folder.join(path));
        let others =
            listed.map(|name| folder.join(name)).filter(|path| Some(path) != chosen.as_ref());
        chosen.clone().into_iter().chain(others).filter(|path| path.exists()).collect()
    }
}
