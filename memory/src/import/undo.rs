//! Takes whole sessions out of the store, with the facts that only they said.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::additions::Item;
use super::stored_path;
use crate::log::{self, Action, Event};
use crate::{Fact, Session, Store, Trust};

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
    /// The facts that those had replaced.
    pub restored: usize,
}

struct Selected {
    row: i64,
    agent: String,
    id: String,
    /// Several paths have added to it, and not all may be selected.
    is_shared: bool,
}

impl Selection<'_> {
    fn holds(self, path: &str) -> bool {
        matches!(self, Self::Path(top) if Path::new(path).starts_with(stored_path(top)))
    }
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
            let mut names = BTreeSet::new();
            for Selected { row, agent, id, is_shared } in self.selected(selection)? {
                undone.sessions += 1;
                let part = is_shared.then(|| self.strike_paths(row, |path| selection.holds(path)));
                match part.transpose()?.flatten() {
                    Some(items) => {
                        undone.turns += self.drop_items(items, &mut facts)?;
                        self.index_title_again(row)?;
                    }
                    None => {
                        undone.turns += self.drop_session(row, &mut facts)?;
                        names.insert((Some(agent), id));
                    }
                }
            }
            let saved = "SELECT fact, body ->> 'agent', body ->> 'session' FROM versions
                         WHERE body ->> 'session' NOT NULL";
            for (fact, agent, id) in self.index.rows(saved, (), |row| row.try_into())? {
                facts.extend(names.contains(&(agent, id)).then_some::<String>(fact));
            }
            (undone.facts, undone.restored) = self.erase_orphans(&facts)?;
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
    pub(crate) fn drop_turns(&self, condition: &str, key: i64) -> Result<usize> {
        let turns = format!("SELECT seq FROM turns WHERE {condition}");
        for table in ["sightings", "unjudged"] {
            self.memory.run(&format!("DELETE FROM {table} WHERE turn IN ({turns})"), [key])?;
        }
        self.memory.run(&format!("INSERT INTO scrubs (turn) {turns}"), [key])?;
        let dropped = self.memory.run(&format!("DELETE FROM turns WHERE {condition}"), [key])?;
        self.index.step_back_to_a_turn(&self.memory).map(|()| dropped)
    }

    /// Returns how many turns went, and adds the facts that they said to `facts`.
    fn drop_session(&self, row: i64, facts: &mut BTreeSet<String>) -> Result<usize> {
        let linked =
            "SELECT fact FROM sightings WHERE turn IN (SELECT seq FROM turns WHERE session = ?1)
                      UNION SELECT fact FROM imported WHERE session = ?1";
        facts.extend(self.memory.rows(linked, [row], |row| row.get::<_, String>(0))?);
        // The link to a fact that the person had forgotten keeps later edits of its memory out.
        let sql = "DELETE FROM imported WHERE session = ? AND NOT EXISTS (
                       SELECT 1 FROM events WHERE events.fact = imported.fact AND header ->> 'kind' = 'erase'
                   )";
        self.memory.run(sql, [row])?;
        self.memory.run("UPDATE imported SET session = 0 WHERE session = ?", [row])?;
        for table in ["additions", "parcels", "touches", "todos", "claims"] {
            self.memory.run(&format!("DELETE FROM {table} WHERE session = ?"), [row])?;
        }
        let sql =
            "UPDATE sessions SET is_forgotten = 1, active_at = 0, request = NULL WHERE id = ?";
        self.memory.run(sql, [row])?;
        self.drop_turns("session = ?", row)
    }

    fn drop_items(&self, items: Vec<Item>, facts: &mut BTreeSet<String>) -> Result<usize> {
        let linked = "SELECT fact FROM sightings WHERE turn = ? UNION SELECT fact FROM imported WHERE key = ?";
        let mut turns = 0;
        for (turn, key) in items {
            facts.extend(self.memory.rows(linked, (turn, &key), |row| row.get::<_, String>(0))?);
            self.memory.run("DELETE FROM imported WHERE key = ?", [key])?;
            turns += turn.map_or(Ok(0), |seq| self.drop_turns("seq = ?", seq))?;
        }
        Ok(turns)
    }

    /// Erases those of `ids` that nothing says any more, and brings back the facts that an import
    /// of them had replaced. Returns both counts.
    fn erase_orphans(&self, ids: &BTreeSet<String>) -> Result<(usize, usize)> {
        let mut orphans = BTreeMap::new();
        for id in ids {
            for fact in self.select("fact = ? AND standing = 'current'", [id])? {
                orphans.extend(self.is_orphan(&fact)?.then_some(((id, fact.filing.space), fact)));
            }
        }
        let is_replacing = |fact: &&Fact| fact.trust == Trust::Imported && fact.is_live();
        let mut winners: Vec<_> = orphans.values().filter(is_replacing).cloned().collect();
        let (mut losers, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(winner) = winners.pop() {
            for loser in self.replaced_by(&winner)? {
                let is_orphan = orphans.contains_key(&(&loser.id, loser.filing.space));
                if seen.insert(loser.id.clone()) {
                    if is_orphan { &mut winners } else { &mut losers }.push(loser);
                }
            }
        }
        for (id, space) in orphans.keys() {
            let erasure = Event::without_body(Action::Erase, id, Vec::new(), self.now())?;
            log::append(&self.memory, *space, &erasure, log::ME, self.now())?;
        }
        self.index.follow_events(&self.memory)?;
        for loser in &losers {
            self.revise(loser, &loser.filing.body, loser.updated_at)?;
        }
        Ok((orphans.len(), losers.len()))
    }

    /// A fact that the person added, accepted or pinned by hand is theirs, and stays.
    fn is_orphan(&self, fact: &Fact) -> Result<bool> {
        let sql = "SELECT (SELECT count(*) FROM sightings WHERE fact = ?1) + count(*) FROM imported WHERE fact = ?1";
        let is_adopted = fact.trust == Trust::Stated
            && self.versions_of(fact)?.iter().any(|it| it.trust == Trust::Imported);
        Ok(!fact.is_guarded() && !is_adopted && self.memory.count(sql, [&fact.id])? == 0)
    }

    fn selected(&self, selection: Selection) -> Result<Vec<Selected>> {
        let sql = "SELECT id, agent, name, ifnull(link, transcript), (
                       SELECT json_group_array(DISTINCT path) FROM additions WHERE session = id
                   ), ifnull(path, '')
                   FROM sessions LEFT JOIN parcels ON session = id WHERE NOT is_forgotten";
        let holds = |path: &String| selection.holds(path);
        let found = self.memory.rows(sql, (), |row| {
            let (row, agent, id, own, later, first): (i64, String, String, String, String, String) =
                row.try_into()?;
            let later: Vec<String> = serde_json::from_str(&later).unwrap_or_default();
            let is_whole = match selection {
                Selection::Source(source) => agent.eq_ignore_ascii_case(source),
                Selection::Path(_) => holds(&own),
                Selection::Session(start) => !start.is_empty() && id.starts_with(start),
            };
            let is_selected = is_whole || holds(&first) || later.iter().any(holds);
            let is_shared = !is_whole && !later.is_empty();
            Ok(is_selected.then_some(Selected { row, agent, id, is_shared }))
        })?;
        let mut found: Vec<_> = found.into_iter().flatten().collect();
        if let Selection::Session(start) = selection {
            if found.iter().any(|session| session.id == start) {
                found.retain(|session| session.id == start);
            }
            ensure!(
                found.len() < 2 || found[0].id == start,
                "several sessions begin with {start:?}; give more of the id"
            );
        }
        Ok(found)
    }
}
