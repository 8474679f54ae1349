//! Imports: stores what other products hold as history and facts, once however often it is offered.

mod additions;
mod copies;
mod documents;
mod facts;
mod groups;
mod links;
mod parcel;
mod passages;
mod turns;
mod undo;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

pub use parcel::{Memory, Message, Owner, Parcel};
pub use undo::{Selection, Undone};

use crate::id::short_hash;
use crate::text::clip;
use crate::{Project, Session, Store, redact};

const MAX_TITLE_BYTES: usize = 300;
const MAX_LINK_BYTES: usize = 2000;

pub struct Delivery {
    pub parcel: Parcel,
    pub project: Project,
}

/// What was new in a parcel.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Imported {
    pub turns: usize,
    pub facts: usize,
    /// Memories that read like planted instructions.
    pub quarantined: usize,
    /// An earlier import put it in another project, where it stays.
    pub is_elsewhere: bool,
}

/// The way back to an imported session.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Origin {
    pub title: Option<String>,
    /// An address, or a file's path.
    pub link: Option<String>,
}

impl Store {
    /// Stores `deliveries` in one transaction. `from` is a path that the person named, or a file in it; without
    /// one, what they have forgotten with [`Self::forget_sessions`] stays away.
    pub fn import(&self, deliveries: &[Delivery], from: Option<&Path>) -> Result<Vec<Imported>> {
        // Redaction and extraction come before the lock, so that hooks wait less.
        let (mut prepared, mut replaces) = (Vec::new(), false);
        for delivery @ Delivery { parcel, project } in deliveries {
            replaces |= !self.earlier_editions(delivery)?.is_empty();
            let digest = short_hash(format!("{parcel:?}").as_bytes()) as i64;
            let (known, is_forgotten, is_elsewhere) = self.standing_of(parcel, project)?;
            let is_due = match is_forgotten {
                _ if parcel.source == Parcel::DOCUMENT && parcel.id.is_empty() => false,
                true => from.is_some(),
                false => known != Some(digest) && !is_elsewhere,
            };
            let turns =
                (is_due && !project.is_paused()).then(|| turns::prepare(parcel, self.now()));
            prepared.push((turns, digest, is_elsewhere && !is_forgotten));
        }
        let path = from.map(stored_path);
        let store = || {
            let mut all = Vec::new();
            for (delivery, (turns, digest, is_elsewhere)) in deliveries.iter().zip(&prepared) {
                let mut imported = Imported { is_elsewhere: *is_elsewhere, ..Imported::default() };
                if replaces {
                    self.drop_earlier_editions(delivery)?;
                }
                if let Some(turns) = turns {
                    let row = self.note_parcel(delivery, *digest, path.as_deref())?;
                    self.noting_additions(row, path.as_deref(), || {
                        self.import_turns(delivery, row, turns, &mut imported)?;
                        if self.has_later_edition(&delivery.parcel, row)? {
                            return Ok(());
                        }
                        self.import_memories(delivery, row, &mut imported)
                    })?;
                }
                all.push(imported);
            }
            Ok(all)
        };
        if replaces || prepared.iter().any(|(turns, ..)| turns.is_some()) {
            self.write(store)
        } else {
            store()
        }
    }

    pub fn origin(&self, session: Session) -> Result<Origin> {
        let sql = "SELECT title, link FROM sessions JOIN parcels ON session = id
                   WHERE agent = ? AND name = ?";
        let origin = self.memory.row(sql, (session.agent, session.id), |row| {
            Ok(Origin { title: row.get(0)?, link: row.get(1)? })
        });
        let mut origin = origin?.unwrap_or_default();
        if origin.title.is_none() && session.agent == Parcel::DOCUMENT {
            let name = origin.link.as_ref().and_then(|path| Path::new(path).file_name());
            origin.title = name.map(|name| name.to_string_lossy().into());
        }
        Ok(origin)
    }

    /// How many of the sessions that `project` can search came from each other product.
    pub fn imports(&self, project: &Project) -> Result<BTreeMap<String, u32>> {
        let sql = format!(
            "SELECT agent, count(*) FROM parcels JOIN sessions ON id = session WHERE {}
             AND EXISTS (SELECT 1 FROM turns WHERE turns.session = sessions.id) GROUP BY agent",
            project.holds()
        );
        Ok(self.memory.rows(&sql, (), |row| <(String, u32)>::try_from(row))?.into_iter().collect())
    }

    /// Its digest at the last import, whether it was forgotten, and whether another project has it.
    fn standing_of(&self, parcel: &Parcel, project: &Project) -> Result<(Option<i64>, bool, bool)> {
        let sql = format!(
            "SELECT digest, is_forgotten, space NOT IN ({}) FROM sessions
             LEFT JOIN parcels ON session = id WHERE agent = ? AND name = ?",
            project.own_spaces()
        );
        let key = (&parcel.source, parcel.session());
        Ok(self.memory.row(&sql, key, |row| row.try_into())?.unwrap_or_default())
    }

    fn has_later_edition(&self, parcel: &Parcel, row: i64) -> Result<bool> {
        let Some(at) = parcel.as_of else { return Ok(false) };
        let sql = "SELECT count(*) FROM imported WHERE session = ? AND at > ?";
        Ok(self.memory.count(sql, (row, at.as_millisecond()))? > 0)
    }

    fn note_parcel(&self, delivery: &Delivery, digest: i64, path: Option<&str>) -> Result<i64> {
        let Delivery { parcel, project } = delivery;
        let session = Session { agent: &parcel.source, id: &parcel.session() };
        self.admit_again(session)?;
        let row = self.session_row(project, session)?;
        // Only what is said from now on may go to a model.
        self.memory.run("UPDATE sessions SET sent = ? WHERE id = ?", (i64::MAX, row))?;
        let mut title = clean(&parcel.title, MAX_TITLE_BYTES);
        if let Some(words) = &title {
            title = self.forgotten_at(project, words)?.map_or(title, |_| None);
        }
        // An older export keeps the title that a newer one gave.
        self.memory.run(
            "INSERT INTO parcels (session, title, link, path, digest) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET link = ifnull(?3, link), path = ifnull(path, ?4), digest = ?5,
                 title = iif(?6 < (SELECT max(at) FROM turns WHERE turns.session = ?1),
                     ifnull(title, ?2), ifnull(?2, title))",
            (
                row,
                title,
                parcel.stored_link(),
                path,
                digest,
                parcel.messages.iter().map(|message| message.at.as_millisecond()).max(),
            ),
        )?;
        Ok(row)
    }
}

fn stored_path(path: &Path) -> String {
    redact(&path.to_string_lossy()).into()
}

fn clean(text: &Option<String>, max_bytes: usize) -> Option<String> {
    text.as_deref().map(|text| clip(&redact(text), max_bytes)).filter(|text| !text.is_empty())
}

impl Parcel {
    /// The id, as it is stored.
    fn session(&self) -> String {
        match redact(&self.id) {
            id if id == self.id && clip(&id, MAX_LINK_BYTES) == id => id.into(),
            _ => crate::id::record_id(&self.source, &self.id),
        }
    }
}
