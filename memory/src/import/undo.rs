//! Takes whole sessions out of the store, with the facts that only they said.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::log::{Action, Event};
use crate::{Session, Store, Trust};

#[derive(Clone, Copy, Debug)]
pub enum Selection<'a> {
    /// An agent, or a product that was imported from.
    Source(&'a str),
    /// What was imported from this path, or from under it.
    Path(&'a Path),
    /// An id, or its start.
    Session(&'a str),
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Undone {
    pub sessions: usize,
    pub turns: usize,
    pub facts: usize,
}

impl Store {
    /// What [`Self::forget_sessions`] would remove.
    pub fn count_sessions(&self, selection: Selection) -> Result<usize> {
        Ok(self.selected(selection)?.len())
    }

    /// The agents and products that have sessions here.
    pub fn sources(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT agent FROM sessions WHERE NOT is_forgotten ORDER BY agent";
        self.memory.rows(sql, (), |row| row.get(0))
    }

    /// Nothing brings them back, but an import that names their path.
    pub fn forget_sessions(&self, selection: Selection) -> Result<Undone> {
        let undone = self.write(|| {
            let (mut undone, mut facts) = (Undone::default(), BTreeSet::new());
            let sessions = self.selected(selection)?;
            let saved = "SELECT fact, body ->> 'agent', body ->> 'session' FROM versions
                         WHERE body ->> 'session' NOT NULL";
            let names: BTreeSet<_> = sessions.iter().map(|(_, agent, id)| (agent, id)).collect();
            let saved = self.index.rows::<(String, Option<String>, String)>(saved, (), |row| row.try_into())?;
            for (fact, agent, id) in saved {
                facts.extend(names.contains(&(&agent.unwrap_or_default(), &id)).then_some(fact));
            }
            for &(row, ..) in &sessions {
                let linked = "SELECT fact FROM sightings WHERE turn IN (SELECT seq FROM turns WHERE session = ?1)
                              UNION SELECT fact FROM imported WHERE session = ?1";
                facts.extend(self.memory.rows(linked, [row], |row| row.get::<_, String>(0))?);
                undone.turns += self.drop_turns("session = ?", row)?;
                for table in ["imported", "parcels", "touches", "todos", "claims"] {
                    self.memory.run(&format!("DELETE FROM {table} WHERE session = ?"), [row])?;
                }
                let sql = "UPDATE sessions SET is_forgotten = 1, active_at = 0, request = NULL WHERE id = ?";
                undone.sessions += self.memory.run(sql, [row])?;
            }
            for id in facts {
                undone.facts += self.erase_if_orphaned(&id)?;
            }
            self.index.follow_events(&self.memory)?;
            Ok(undone)
        })?;
        self.purge().context(
            "they are forgotten, but the files may still hold a copy; run this command again",
        )?;
        Ok(undone)
    }

    /// Lets a forgotten session be read again, from its start.
    pub fn admit_again(&self, session: Session) -> Result<()> {
        let sql = "DELETE FROM sessions WHERE agent = ? AND name = ? AND is_forgotten";
        self.memory.run(sql, (session.agent, session.id)).map(drop)
    }

    /// Call it inside a transaction.
    pub(super) fn drop_turns(&self, condition: &str, key: i64) -> Result<usize> {
        let turns = format!("SELECT seq FROM turns WHERE {condition}");
        for table in ["sightings", "unjudged"] {
            self.memory.run(&format!("DELETE FROM {table} WHERE turn IN ({turns})"), [key])?;
        }
        self.memory.run(&format!("INSERT INTO scrubs (turn) {turns}"), [key])?;
        let dropped = self.memory.run(&format!("DELETE FROM turns WHERE {condition}"), [key])?;
        self.index.step_back_to_a_turn(&self.memory).map(|()| dropped)
    }

    /// A fact that the person added, accepted or pinned by hand is theirs, and stays.
    fn erase_if_orphaned(&self, id: &str) -> Result<usize> {
        let sql = "SELECT (SELECT count(*) FROM sightings WHERE fact = ?1) + count(*) FROM imported WHERE fact = ?1";
        let mut erased = 0;
        for fact in self.select("fact = ? AND standing = 'current'", [id])? {
            let versions = self.versions_of(&fact)?;
            let is_adopted = fact.trust == Trust::Stated
                && versions.iter().any(|it| it.trust == Trust::Imported);
            if !fact.is_guarded() && !is_adopted && self.memory.count(sql, [id])? == 0 {
                let erasure = Event::without_body(Action::Erase, id, Vec::new(), self.now())?;
                crate::log::append(
                    &self.memory,
                    fact.filing.space,
                    &erasure,
                    crate::log::ME,
                    self.now(),
                )?;
                erased += 1;
            }
        }
        Ok(erased)
    }

    /// The row, agent and id of each.
    fn selected(&self, selection: Selection) -> Result<Vec<(i64, String, String)>> {
        let sql = "SELECT id, agent, name, transcript, path, link FROM sessions
                   LEFT JOIN parcels ON session = id WHERE NOT is_forgotten";
        let found = self.memory.rows(sql, (), |row| {
            let (row, agent, id, transcript, path, link): (
                i64,
                String,
                String,
                Option<String>,
                _,
                _,
            ) = row.try_into()?;
            let is_selected = match selection {
                Selection::Source(source) => agent.eq_ignore_ascii_case(source),
                Selection::Path(top) => [transcript, path, link]
                    .iter()
                    .flatten()
                    .any(|path| Path::new(path).starts_with(top)),
                Selection::Session(start) => !start.is_empty() && id.starts_with(start),
            };
            Ok(is_selected.then_some((row, agent, id)))
        })?;
        let mut found: Vec<_> = found.into_iter().flatten().collect();
        if let Selection::Session(start) = selection {
            if found.iter().any(|(.., id)| id == start) {
                found.retain(|(.., id)| id == start);
            }
            ensure!(
                found.len() < 2 || found[0].2 == start,
                "several sessions begin with {start:?}; give more of the id"
            );
        }
        Ok(found)
    }
}
