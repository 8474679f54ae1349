//! Exports: all that a store knows, as JSON Lines that [`crate::restore`] reads.

mod excerpt;
mod facts;
mod history;
pub(crate) mod line;

use std::io::Write;
use std::path::Path;

use anyhow::Result;

pub use excerpt::Chapter;
pub use line::{ExportedProject, Heading};
use line::{Line, VERSION};

use crate::{Project, Store};

/// How much of a store is meant.
#[derive(Clone, Copy)]
pub struct Extent<'a> {
    /// This project, with what is global.
    pub project: &'a Project,
    /// Every other project too.
    pub is_everywhere: bool,
    pub has_history: bool,
}

/// What was written.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Exported {
    /// Not counting forgotten ones.
    pub facts: usize,
    pub turns: usize,
    pub files: usize,
}

struct Writer<'a> {
    store: &'a Store,
    out: &'a mut dyn Write,
    /// A condition for SQL, on a row's space.
    holds: String,
    lines: usize,
    exported: Exported,
}

impl Extent<'_> {
    fn holds(&self) -> String {
        if self.is_everywhere { "1".into() } else { self.project.holds() }
    }
}

impl Store {
    /// Writes the store as it was at one moment, and holds up no other process. `home` is the
    /// person's, so that a folder under it can be found under another.
    pub fn export(
        &self,
        extent: Extent,
        home: Option<&Path>,
        out: &mut dyn Write,
    ) -> Result<Exported> {
        let _snapshot = self.snapshot()?;
        let (holds, exported) = (extent.holds(), Exported::default());
        let projects = self.exported_projects(&holds)?;
        let mut writer = Writer { store: self, out, holds, lines: 0, exported };
        writer.write(&Line::Heading(Heading {
            version: VERSION,
            created_at: self.now(),
            everywhere: extent.is_everywhere,
            history: extent.has_history,
            projects: projects.len(),
            home: home.filter(|home| home.to_str().is_some()).map(Path::to_owned),
        }))?;
        projects.into_iter().try_for_each(|project| writer.write(&Line::Project(project)))?;
        writer.marks()?;
        writer.facts()?;
        writer.files()?;
        writer.sessions(extent.has_history)?;
        writer.memories()?;
        if extent.has_history {
            writer.turns()?;
            writer.touches()?;
        }
        writer.write(&Line::End { lines: writer.lines })?;
        Ok(writer.exported)
    }
}

impl Writer<'_> {
    fn write(&mut self, line: &Line) -> Result<()> {
        self.lines += 1;
        Ok(self.out.write_all(line.to_json()?.as_bytes())?)
    }
}
