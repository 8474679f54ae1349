//! Stores what the readers of other products' files find.

mod ahead;
mod arrivals;
mod owners;
mod programs;
mod restore;
mod tally;
pub mod transcripts;

use std::io::BufRead;
use std::path::Path;

use anyhow::Result;
use crosslore_memory::{Delivery, Fault, Parcel, Session, Store};
use crosslore_sources::{Export, Program, Sink};

pub use arrivals::{Arrivals, Look, all_memories};
pub use owners::{Mapping, Owners, Target};
pub use tally::{Report, Tally};

use crate::terminal::describe;

/// A batch is one transaction, which hooks wait behind. Ctrl-C loses no more than one.
const BATCH_BYTES: usize = 512 << 10;
const BATCH_PARCELS: usize = 200;

pub struct Importer<'a> {
    pub store: &'a Store,
    pub owners: Owners<'a>,
    pub report: Report,
}

impl Importer<'_> {
    /// Says whether the file could be read to its end. `from` is the path that the person named.
    pub fn read(&mut self, export: &Export, from: Option<&Path>) -> Result<bool> {
        let start = self.report.bar.position();
        let own = export.entry.path();
        let from = from.map(|named| if own.starts_with(named) { own } else { named });
        let mut file = File { importer: self, export, from, start, batch: Vec::new(), bytes: 0 };
        let outcome = match export.read(&mut file) {
            Err(error) if Fault::of(&error).is_some() => return Err(error),
            outcome => file.flush().map(|()| outcome)?,
        };
        self.report.bar.set_position(start + export.entry.size());
        Ok(outcome.inspect_err(|error| self.report.skip(1, &describe(error))).is_ok())
    }
}

/// The reading of one file.
struct File<'a, 'b> {
    importer: &'a mut Importer<'b>,
    export: &'a Export,
    from: Option<&'a Path>,
    /// Where the bar stood before it.
    start: u64,
    batch: Vec<Delivery>,
    bytes: usize,
}

impl File<'_, '_> {
    fn flush(&mut self) -> Result<()> {
        let (batch, report) = (std::mem::take(&mut self.batch), &mut self.importer.report);
        self.bytes = 0;
        for (delivery, new) in batch.iter().zip(self.importer.store.import(&batch, self.from)?) {
            let sessions = usize::from(new.turns > 0);
            report.add(
                &delivery.project,
                Tally { sessions, turns: new.turns, facts: new.facts, skipped: 0 },
            );
            report.elsewhere += usize::from(new.is_elsewhere);
            if new.quarantined > 0 {
                report.note(
                    "What reads like a planted instruction is quarantined; `crosslore review` shows it.",
                );
            }
        }
        report.bar.set_position(self.start + self.export.entry.consumed());
        Ok(())
    }
}

impl Sink for File<'_, '_> {
    fn take(&mut self, parcel: Parcel) -> Result<()> {
        let Some(project) = self.importer.owners.project_of(&parcel.owner)? else { return Ok(()) };
        let texts = parcel.messages.iter().map(|message| message.text.len());
        // A fact takes as long to store as many bytes of history.
        self.bytes += texts.sum::<usize>() + 4096 * parcel.memories.len();
        self.batch.push(Delivery { parcel, project });
        if self.bytes >= BATCH_BYTES || self.batch.len() >= BATCH_PARCELS {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn skip(&mut self, what: &str) {
        self.importer.report.skip(1, &format!("{}: {what}", self.export.entry.location()));
    }

    fn note(&mut self, what: &str) {
        self.importer.report.note(what);
    }

    fn link_of(&mut self, parcel: &Parcel) -> Result<Option<String>> {
        let Some(project) = self.importer.owners.project_of(&parcel.owner)? else {
            return Ok(None);
        };
        // It may be among those that wait, or be replaced by one of them.
        self.flush()?;
        self.importer.store.link_of(&Delivery { parcel: parcel.clone(), project })
    }

    fn run(&mut self, program: Program, file: &Path) -> Result<Option<String>> {
        programs::run(program, file)
    }

    fn keep_only(&mut self, source: &str, prefix: &str, has: &dyn Fn(&str) -> bool) -> Result<()> {
        self.flush()?;
        self.importer.store.keep_only(source, prefix, has)
    }

    fn has_transcript(&self, agent: &str, id: &str) -> bool {
        let place = self.importer.store.whereabouts(Session { agent, id }).ok().flatten();
        place.is_some_and(|place| !place.transcript.as_os_str().is_empty())
    }

    fn restore(&mut self, lines: &mut dyn BufRead) -> Result<()> {
        restore::restore(self, lines)
    }
}
