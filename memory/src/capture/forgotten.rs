//! Keeps forgotten facts out of the turns that arrive after the erasure.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use super::prepare::NewTurn;
use crate::history::{Role, Trace, blank};
use crate::store::timestamp;
use crate::text::{essence, gist, sentences};
use crate::{Project, Store};

impl Store {
    /// Scrubs what the person said before it was forgotten, and what the agent says of it at any
    /// time. For the person to say it again afterwards is to mean it.
    pub(crate) fn without_forgotten(
        &self,
        project: &Project,
        mut turns: Vec<NewTurn>,
    ) -> Result<Vec<NewTurn>> {
        let sql = format!("SELECT gist, at FROM forgotten WHERE {} ORDER BY at", project.heeds());
        let marks = self.memory.rows(&sql, (), |row| Ok((row.get(0)?, timestamp(row.get(1)?))))?;
        let marks: HashMap<i64, Timestamp> = marks.into_iter().collect();
        let mut echoed: Vec<(Trace, String)> = Vec::new();
        for turn in turns.iter_mut().filter(|_| !marks.is_empty()) {
            let (is_persons, at) = (matches!(turn.role, Role::Prompt | Role::Answer), turn.at);
            let is_forgotten = |text: &str| {
                let erasures = [Some(gist(text)), essence(text)]
                    .into_iter()
                    .filter_map(|hash| marks.get(&hash?));
                erasures.max().is_some_and(|&erased_at| !is_persons || at <= erased_at)
            };
            if turn.role == Role::Prompt {
                echoed.clear();
            }
            echoed.iter().for_each(|(trace, prompt)| trace.scrub_echoes(&mut turn.text, prompt));
            for sighting in
                turn.sightings.extract_if(.., |sighting| is_forgotten(&sighting.draft.text))
            {
                blank(&mut turn.text, sighting.range);
                echoed.push((
                    Trace::new(&sighting.draft.text, sighting.draft.why.as_deref()),
                    turn.text.clone(),
                ));
            }
            for sentence in sentences(&turn.text) {
                // "Noted: …" and the like come before a repeat.
                let words = &turn.text[sentence.clone()];
                if is_forgotten(words)
                    || words.split_once([':', ',', '—']).is_some_and(|(_, rest)| is_forgotten(rest))
                {
                    blank(&mut turn.text, sentence);
                }
            }
        }
        Ok(turns)
    }
}
