//! What a prompt such as "yes, always do that" needs from before its stretch.

use anyhow::Result;

use crate::extract::points_back;
use crate::history::Role;
use crate::text::terms;
use crate::{Act, Project, Record, Session, Store};

/// How many of a session's last turns are searched for failed commands.
const RECENT_TURNS: u32 = 20;

#[derive(Default)]
pub(super) struct Earlier {
    /// The session's last stored turn, if the agent wrote it.
    pub reply: Option<String>,
    /// The last stored prompt.
    pub prompt: Option<String>,
    /// The facts that the session was briefed with, and what its failed commands printed.
    heard: Vec<String>,
}

impl Earlier {
    /// For the first `records` of a session.
    pub fn at_the_start(records: &[&Record]) -> Self {
        let errors = records.iter().filter_map(|record| match &record.act {
            Act::Command { error, .. } => error.clone(),
            _ => None,
        });
        Self { heard: errors.collect(), ..Self::default() }
    }

    /// Whether four fifths of `text` come from one thing that the agent heard.
    pub fn is_echo(&self, text: &str) -> bool {
        let said = terms(text);
        self.heard
            .iter()
            .map(|heard| terms(heard))
            .any(|heard| said.iter().filter(|term| !heard.contains(term)).count() <= said.len() / 5)
    }
}

impl Store {
    /// Reads nothing unless one of `records` points back.
    pub(super) fn earlier(
        &self,
        project: &Project,
        session: Session,
        records: &[&Record],
    ) -> Result<Earlier> {
        if !records
            .iter()
            .any(|record| matches!(&record.act, Act::Prompt(text) if points_back(text)))
        {
            return Ok(Earlier::default());
        }
        let sql = "SELECT role, text, error FROM turns
                   WHERE session = (SELECT id FROM sessions WHERE agent = ? AND name = ?)
                   ORDER BY seq DESC LIMIT ?";
        let turns: Vec<(Role, String, Option<String>)> =
            self.memory
                .rows(sql, (session.agent, session.id, RECENT_TURNS), |row| row.try_into())?;
        // A turn from which a forgotten fact was blanked no longer says what was meant.
        let intact = |text: &String| !text.contains(|c: char| c.is_control() && !c.is_whitespace());
        let reply = turns.first().filter(|turn| turn.0 == Role::Reply);
        let prompt = turns.iter().find(|turn| turn.0 == Role::Prompt);
        let [reply, prompt] =
            [reply, prompt].map(|turn| turn.map(|turn| turn.1.clone()).filter(intact));
        let briefed = self.seen(session)?.facts.into_keys();
        let briefed = briefed.filter_map(|id| Some(self.fact(project, &id).ok()?.sentence()));
        let heard = turns
            .into_iter()
            .filter_map(|turn| turn.2)
            .chain(Earlier::at_the_start(records).heard)
            .chain(briefed);
        Ok(Earlier { reply, prompt, heard: heard.collect() })
    }
}
