//! Where a session stands: its place, its to-do list, and the request that it is working on.

use anyhow::Result;

use super::prepare::{storable, storable_prompt};
use super::secrets::Secrets;
use crate::history::{is_request, without_pastes};
use crate::store::horizon;
use crate::text::clip;
use crate::{Act, Project, Record, Session, Store, Todo};

const MAX_TODOS: u32 = 200;
const MAX_TODO_BYTES: usize = 400;
const MAX_REQUEST_BYTES: usize = 400;

impl Store {
    /// Keeps the start of a prompt for the time until it is captured, so that other sessions can be
    /// told what an edit was for.
    pub fn begin_turn(&self, project: &Project, session: Session, prompt: &str) -> Result<()> {
        if project.is_paused() || !is_request(prompt) || self.is_forgotten(session)? {
            return Ok(());
        }
        let record = Record { key: String::new(), at: self.now(), act: Act::Prompt(prompt.into()) };
        let mut secrets: Secrets = self.session_state(session, "secrets")?;
        let Act::Prompt(prompt) = &secrets.hide(session, &record).act else { return Ok(()) };
        let request = clip(&without_pastes(&storable_prompt(prompt)), MAX_REQUEST_BYTES);
        let transaction = self.memory.begin()?;
        let row = self.session_row(project, session)?;
        self.memory.run("UPDATE sessions SET request = ? WHERE id = ?", (request, row))?;
        transaction.commit()
    }

    pub(super) fn note_progress(
        &self,
        project: &Project,
        session: i64,
        records: &[&Record],
    ) -> Result<()> {
        let Some(last) = records.iter().map(|record| record.at).max() else { return Ok(()) };
        for record in records {
            if let Act::Todos { items, is_whole } = &record.act {
                self.note_todos(project, session, items, *is_whole)?;
            }
        }
        let place = &project.place;
        let row = (
            place.checkout.to_string_lossy(),
            place.root.to_string_lossy(),
            place.branch_name(),
            horizon(self.now()).as_millisecond(),
            last.min(self.now()).as_millisecond(),
            records.iter().any(|record| matches!(record.act, Act::Prompt(_))),
            session,
        );
        let sql = "UPDATE sessions SET checkout = ?, root = ?, branch = ?, 
                   active_at = max(iif(active_at > ?, 0, active_at), ?),
                   request = iif(?, NULL, request) WHERE id = ?";
        self.memory.run(sql, row).map(drop)
    }

    /// `turn` was stored before. If by another session, this one began as a copy of that.
    pub(super) fn note_copy(&self, session: i64, turn: &str) -> Result<()> {
        let sql = "UPDATE sessions SET forked_after = seq FROM turns
                   WHERE sessions.id = ?1 AND turns.id = ?2 AND session != ?1";
        self.memory.run(sql, (session, turn)).map(drop)
    }

    fn note_todos(
        &self,
        project: &Project,
        session: i64,
        items: &[Todo],
        is_whole: bool,
    ) -> Result<()> {
        if is_whole {
            self.memory.run("DELETE FROM todos WHERE session = ?", [session])?;
        }
        for Todo { key, text, is_open } in items.iter().take(MAX_TODOS as usize) {
            let mut text = text.as_deref().map(|text| storable(text, MAX_TODO_BYTES));
            if let Some(wording) = &text {
                text = self.forgotten_at(project, wording)?.map_or(text, |_| None);
            }
            let row = (session, storable(key, MAX_TODO_BYTES), text, is_open);
            let change = "UPDATE todos SET text = ifnull(?3, text), is_open = ifnull(?4, is_open)
                          WHERE session = ?1 AND key = ?2";
            let addition = "INSERT INTO todos (session, key, text, is_open)
                            SELECT ?1, ?2, ?3, ifnull(?4, 1) WHERE ?3 != ''";
            if self.memory.run(change, row.clone())? == 0 {
                self.memory.run(addition, row)?;
            }
        }
        Ok(())
    }
}
