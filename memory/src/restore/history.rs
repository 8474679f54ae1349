//! Takes in sessions, and what is in them.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::{Outcome, Refused, Restore};
use crate::capture::NewTurn;
use crate::export::line::{MemoryLine, Said, SessionLine, TouchLine, TurnLine, Within};
use crate::history::{between_blanks, blank, blanks_in};
use crate::id::is_id;
use crate::text::{cap, visible};
use crate::{Project, Role, Session, redact};

/// Several times what any turn is stored with.
const MAX_TURN_BYTES: usize = 64 << 10;
const MAX_NAME_BYTES: usize = 4 << 10;

impl Restore<'_> {
    pub(super) fn take_session(&self, line: &SessionLine, outcome: &mut Outcome) -> Result<()> {
        let (store, Within { agent, session, .. }) = (self.store, &line.within);
        let sql = "SELECT active_at FROM sessions WHERE agent = ? AND name = ?";
        let known: Option<i64> = store.memory.value(sql, [agent, session])?;
        let Some((project, row)) = self.session(&line.within)? else { return Ok(()) };
        if line.forgotten && known.is_none() {
            return store
                .memory
                .run("UPDATE sessions SET is_forgotten = 1 WHERE id = ?", [row])
                .map(drop);
        } else if line.forgotten {
            // An import can undo that, and nothing says which came last.
            outcome.notes.push(format!(
                "The export's store has forgotten sessions of {agent} that this one keeps; see \
                 `crosslore forget --help`."
            ));
            return Ok(());
        }
        let name = |text: &Option<String>| text.as_deref().map(|text| clean(text, MAX_NAME_BYTES));
        let words = |text: &str| -> Result<_> {
            let text =
                self.memo.borrow().erasures.without_ghosts(project, &clean(text, MAX_NAME_BYTES));
            Ok(store.forgotten_at(project, &text)?.is_none().then_some(text))
        };
        let active_at = line.active_at.map_or(0, |at| at.min(store.now()).as_millisecond());
        if known.is_none_or(|known| known < active_at) {
            let sql = "UPDATE sessions SET branch = ?, active_at = ?, folder = iif(folder = '', ?, folder)
                       WHERE id = ?";
            let folder = name(&line.folder).unwrap_or_default();
            store.memory.run(sql, (name(&line.branch), active_at, folder, row))?;
            store.memory.run("DELETE FROM todos WHERE session = ?", [row])?;
            for todo in &line.todos {
                let sql =
                    "INSERT OR IGNORE INTO todos (session, key, text, is_open) VALUES (?, ?, ?, ?)";
                let key = clean(&todo.key, MAX_NAME_BYTES);
                store.memory.run(sql, (row, key, words(&todo.text)?, todo.open))?;
            }
        }
        if let Some(from) = &line.imported {
            let title = from.title.as_deref().map(words).transpose()?.flatten();
            let sql =
                "INSERT OR IGNORE INTO parcels (session, title, link, path) VALUES (?, ?, ?, ?)";
            store.memory.run(sql, (row, title, name(&from.link), name(&from.path)))?;
            store.memory.run("UPDATE sessions SET sent = ? WHERE id = ?", (i64::MAX, row))?;
        }
        Ok(())
    }

    pub(super) fn take_memory(&self, line: &MemoryLine) -> Result<()> {
        ensure!(
            is_id(&line.key) && (line.fact.is_empty() || is_id(&line.fact)),
            Refused::new("a memory has no proper id")
        );
        let Some((_, row)) = self.session(&line.within)? else { return Ok(()) };
        // Without its fact, it would keep the memory from being imported again.
        let sql = "INSERT INTO imported (key, session, fact, gist, at) SELECT ?1, ?2, ?3, ?4, ?5
                   WHERE ?3 = '' OR EXISTS (SELECT 1 FROM events WHERE fact = ?3)
                   ON CONFLICT DO UPDATE SET fact = ?3, gist = ?4, at = ?5 WHERE at < ?5";
        let at = line.at.min(self.store.now()).as_millisecond();
        self.store.memory.run(sql, (&line.key, row, &line.fact, line.gist.0, at)).map(drop)
    }

    pub(super) fn take_touch(&self, line: &TouchLine) -> Result<()> {
        ensure!(is_id(&line.id), Refused::new("a touch has no proper id"));
        let Some((_, row)) = self.session(&line.within)? else { return Ok(()) };
        let sql = "INSERT OR IGNORE INTO touches (id, session, path, at) VALUES (?, ?, ?, ?)";
        let path = clean(&line.path, MAX_NAME_BYTES);
        self.store.memory.run(sql, (&line.id, row, path, line.at.as_millisecond())).map(drop)
    }

    pub(super) fn take_turn(&self, line: &TurnLine, outcome: &mut Outcome) -> Result<()> {
        let store = self.store;
        ensure!(is_id(&line.id), Refused::new("a turn has no proper id"));
        let Some((project, row)) = self.session(&line.within)? else { return Ok(()) };
        let clean = |text: &str| between_blanks(text, |part| clean(part, MAX_TURN_BYTES));
        let (text, error) =
            (cap(&clean(&line.text), MAX_TURN_BYTES), line.error.as_deref().map(clean));
        let says: Vec<_> =
            line.says.iter().map(|said| (&said.fact, moved(said, &line.text, &text))).collect();
        let (id, role, at) = (line.id.clone(), line.role, line.at.min(store.now()));
        let (page, sightings) = (line.page, Vec::new());
        let mut turn = NewTurn { id, role, at, text, error, page, sightings, reception: None };
        self.scrub_ghosts(project, row, &mut turn, &says);

        let sql = "SELECT seq, octet_length(text) = ? FROM turns WHERE id = ?";
        let known =
            store.memory.row(sql, (turn.text.len() as i64, &turn.id), |row| row.try_into())?;
        let seq = match known {
            Some((seq, true)) => self.copy_blanks(seq, line).map(|()| seq)?,
            Some(_) => return Ok(()),
            None if role == Role::Passage && self.is_imported_here(row)? => return Ok(()),
            None => {
                let turn = store.without_forgotten(project, vec![turn])?.remove(0);
                let Some(seq) = store.insert_turn(row, &turn)? else { return Ok(()) };
                // Only what is said from now on may go to a model.
                store
                    .memory
                    .run("UPDATE sessions SET sent = max(sent, ?) WHERE id = ?", (seq, row))?;
                outcome.of(line.within.project).turns += 1;
                outcome.sessions.insert(row, line.within.project);
                seq
            }
        };
        for (fact, range) in says {
            for fact in store.select("fact = ? AND standing = 'current'", [fact])? {
                store.note_sighting(&fact, seq, &range)?;
            }
        }
        Ok(())
    }

    /// As `forget` would have, had the turn been here.
    fn scrub_ghosts(
        &self,
        project: &Project,
        row: i64,
        turn: &mut NewTurn,
        says: &[(&String, Range<usize>)],
    ) {
        let erasures = &mut self.memo.borrow_mut().erasures;
        if turn.role == Role::Prompt {
            erasures.prompts.remove(&row);
        }
        let ghosts: Vec<_> = says.iter().filter(|(fact, _)| erasures.is_ghost(fact)).collect();
        ghosts.iter().for_each(|(_, range)| blank(&mut turn.text, range.clone()));
        for text in [&mut turn.text].into_iter().chain(&mut turn.error) {
            erasures.scrub_echoes(row, text);
            erasures.scrub(project, text);
        }
        if !ghosts.is_empty() {
            let facts = ghosts.iter().map(|ghost| ghost.0.clone()).collect();
            erasures.prompts.insert(row, (facts, turn.text.clone()));
        }
    }

    /// What was scrubbed from the export's copy of a turn goes from this one too.
    fn copy_blanks(&self, seq: i64, line: &TurnLine) -> Result<()> {
        let blanks: Vec<_> = blanks_in(&line.text).collect();
        if !blanks.is_empty() && self.store.blank_turn(seq, &blanks, line.text.len())? {
            self.memo.borrow_mut().erasures.is_any = true;
        }
        Ok(())
    }

    /// Then a passage that it lacks may well be of an older draft.
    fn is_imported_here(&self, row: i64) -> Result<bool> {
        Ok(self.store.memory.count("SELECT count(digest) FROM parcels WHERE session = ?", [row])?
            > 0)
    }

    /// Its project and its row, unless it is left out or forgotten. It is given no checkout, so
    /// another machine's unfinished work is not handed off here.
    fn session(&self, within: &Within) -> Result<Option<(&Project, i64)>> {
        let Some(project) = self.open_project(within.project)? else { return Ok(None) };
        let (memory, key) = (&self.store.memory, [&within.agent, &within.session]);
        let sql = "SELECT id, is_forgotten FROM sessions WHERE agent = ? AND name = ?";
        if let Some((row, is_forgotten)) =
            memory.row::<(i64, bool)>(sql, key, |row| row.try_into())?
        {
            return Ok((!is_forgotten).then_some((project, row)));
        }
        ensure!(
            key.iter().all(|name| !name.is_empty() && clean(name, MAX_NAME_BYTES) == **name),
            Refused::new("its session has no proper name")
        );
        let mut nowhere = project.clone();
        nowhere.place = Default::default();
        let session = Session { agent: &within.agent, id: &within.session };
        Ok(Some((project, self.store.session_row(&nowhere, session)?)))
    }
}

fn clean(text: &str, max_bytes: usize) -> String {
    cap(&redact(&visible(text)), max_bytes)
}

/// Where the words of `said` are, now that a secret may have been taken out before them.
fn moved(said: &Said, before: &str, after: &str) -> Range<usize> {
    let range = said.start as usize..said.end as usize;
    match before.get(range.clone()) {
        Some(_) if before == after => range,
        Some(words) => after.find(words).map_or(0..0, |start| start..start + words.len()),
        None => 0..0,
    }
}
