//! The lines for facts, for what is forgotten, and for applications' files.

use anyhow::Result;

use super::Writer;
use super::line::{Current, FactLine, FileLine, Gist, Line, Mark, Number, Uses};
use crate::log::{self, Action, Foreign, Header};
use crate::store::timestamp;
use crate::{Fact, Scope, Status};

impl Writer<'_> {
    pub(super) fn marks(&mut self) -> Result<()> {
        let sql = format!(
            "SELECT project, scope, gist, at FROM forgotten JOIN spaces ON id = space WHERE {}",
            self.holds
        );
        self.store.memory.each(&sql, (), |row| {
            let (project, scope, gist, at) = row.try_into()?;
            self.write(&Line::Forgotten(Mark {
                project,
                scope,
                gist: Gist(gist),
                at: timestamp(at),
            }))
        })
    }

    /// Tombstones go first, so that a file that is cut off still erases.
    pub(super) fn facts(&mut self) -> Result<()> {
        let sql = format!(
            "SELECT fact, space, project, scope FROM events JOIN spaces ON spaces.id = space
             WHERE {} GROUP BY fact, space ORDER BY count(body) > 0, space, min(seq)",
            self.holds
        );
        let store = self.store;
        let merges: Vec<(String, String)> =
            store.memory.rows("SELECT fact, survivor FROM merges", (), |row| row.try_into())?;
        store.memory.each(&sql, (), |row| {
            let (id, space, project, scope): (String, _, _, _) = row.try_into()?;
            let merged = merges.iter().filter(|merge| merge.1 == id).map(|it| it.0.clone());
            let line =
                FactLine { merged: merged.collect(), ..self.fact(id, space, project, scope)? };
            let is_shown = line.current.as_ref().is_some_and(|it| it.status != Status::Filed);
            self.exported.facts += usize::from(is_shown);
            self.write(&Line::Fact(line))
        })
    }

    fn fact(&self, id: String, space: i64, project: Number, scope: Scope) -> Result<FactLine> {
        let (store, key) = (self.store, (&id, space));
        let sql = "SELECT id, header, body, author, received_at FROM events
                   WHERE fact = ? AND space = ? ORDER BY seq";
        let events = store.memory.rows(sql, key, |row| {
            let (id, header, body, author, at) = row.try_into()?;
            Ok(Foreign { id, header, body, author, received_at: timestamp(at) })
        })?;
        let forgotten = log::is_erased(&log::entries_of(&store.memory, space, &id)?);
        let mut replaced = Vec::new();
        for event in events.iter().filter(|_| !forgotten) {
            let is_put =
                matches!(event.event().parse_header(), Ok(Header { action: Action::Put, .. }));
            if is_put && store.is_replaced(space, &event.id)? {
                replaced.push(event.id.clone());
            }
        }
        let sql = "SELECT min(count, 65535), at FROM uses WHERE fact = ? AND space = ?";
        let uses = store
            .memory
            .row(sql, key, |row| Ok(Uses { count: row.get(0)?, at: timestamp(row.get(1)?) }))?
            .filter(|_| !forgotten);
        let current = store.select("fact = ? AND +space = ? AND standing = 'current'", key)?.pop();
        let (current, merged) = (current.map(Current::from), Vec::new());
        Ok(FactLine { id, project, scope, current, forgotten, events, replaced, uses, merged })
    }

    pub(super) fn files(&mut self) -> Result<()> {
        let sql = format!(
            "SELECT files.id, project, path, agent, text FROM files JOIN spaces ON spaces.id = space
             WHERE {} ORDER BY space, path",
            self.holds
        );
        let store = self.store;
        store.memory.each(&sql, (), |row| {
            let (file, project, path, agent, text) = row.try_into()?;
            self.exported.files += 1;
            self.write(&Line::File(FileLine {
                project,
                path,
                agent,
                text,
                facts: store.filed(file)?,
            }))
        })
    }
}

impl From<Fact> for Current {
    fn from(fact: Fact) -> Self {
        let Fact { text, why, kind, status, trust, pinned, agent, session, .. } = fact;
        let (created_at, updated_at) = (fact.created_at, fact.updated_at);
        Self { text, why, kind, status, trust, pinned, agent, session, created_at, updated_at }
    }
}
