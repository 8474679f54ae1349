//! Finds the earlier session that met a pasted error, and what was run next there.

use std::collections::HashMap;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::Prompt;
use crate::briefing::defuse;
use crate::history::Seen;
use crate::id::short_hash;
use crate::lesson::only_looks;
use crate::text::{Paste, cap, error_words, one_line};
use crate::{Project, Role, Scope, Store, Turn};

/// Of a longer paste, the start and the end are read.
const MAX_BYTES: usize = 32 << 10;
/// How many of the project's newest errors are compared.
const MAX_ERRORS: u32 = 10_000;
/// How many of the turns that the index has not followed are read instead. The worker keeps fewer
/// than that waiting.
const MAX_UNINDEXED: u32 = 200;
/// How many turns with the error are looked at, and how many of them are followed up in one session.
const MAX_MEETINGS: usize = 300;
const MAX_MEETINGS_OF_A_SESSION: usize = 2;
/// How many turns after an error may belong to it.
const REACH: u32 = 16;
const MAX_COMMANDS: usize = 4;
const MAX_COMMAND_BYTES: usize = 200;

pub(super) struct Meeting {
    /// A hash of the error's words.
    pub error: u64,
    pub line: String,
}

/// What followed an error.
struct Sequel {
    met: Turn,
    commands: Vec<Turn>,
    files: Vec<String>,
}

impl Store {
    /// Of the sessions that met it, the newest that cured it, or else the newest that did anything.
    pub(super) fn earlier_meeting(
        &self,
        project: &Project,
        prompt: &Prompt,
        seen: &Seen,
    ) -> Result<Option<Meeting>> {
        let (mut best, mut counts): (Option<(u64, Sequel)>, _) = (None, HashMap::new());
        for (seq, words) in self.errors_in(project, prompt.whole)? {
            let error = short_hash(words.as_bytes());
            let is_earlier =
                |met: &Turn| prompt.session.is_none_or(|session| session.id != met.session);
            let Some(met) = self.turn_at(seq)?.filter(is_earlier) else { continue };
            let count = counts
                .entry((error, met.session.clone()))
                .and_modify(|count| *count += 1)
                .or_insert(1);
            if *count <= MAX_MEETINGS_OF_A_SESSION && !seen.errors.contains(&error) {
                let sequel = self.sequel(seq, met)?;
                if best.as_ref().is_none_or(|(_, best)| sequel.worth() > best.worth()) {
                    best = Some((error, sequel));
                }
            }
            if best.as_ref().is_some_and(|(_, best)| best.is_cured()) {
                break;
            }
        }
        Ok(best.map(|(error, sequel)| Meeting { error, line: defuse(&sequel.line()) }))
    }

    /// The turns whose error is in `text`, newest first.
    fn errors_in(&self, project: &Project, text: &str) -> Result<Vec<(i64, String)>> {
        let paste = Paste::new(&cap(text, MAX_BYTES));
        if !paste.may_hold_an_error() {
            return Ok(Vec::new());
        }
        let is_pasted = |words: &str| paste.holds(words);
        let space = project.space(Scope::Personal);
        let sql =
            "SELECT seq, role, text, error FROM turns CROSS JOIN sessions ON sessions.id = session
                   WHERE seq > max(?1, (SELECT max(seq) FROM turns) - ?2) AND space = ?3
                   AND (error NOT NULL OR role = 'prompt') ORDER BY seq DESC";
        let newest =
            self.memory.rows(sql, (self.index.last_turn()?, MAX_UNINDEXED, space), |row| {
                let (seq, role, text, error): (i64, Role, String, Option<String>) =
                    row.try_into()?;
                Ok(error_words(role, &text, error.as_deref())
                    .filter(|words| is_pasted(words))
                    .map(|words| (seq, words)))
            })?;
        let sql = "SELECT seq, words FROM errors WHERE space = ? ORDER BY seq DESC LIMIT ?";
        let older = self.index.rows(sql, (space, MAX_ERRORS), |row| {
            is_pasted(row.get_ref(1)?.as_str()?).then(|| row.try_into()).transpose()
        })?;
        Ok(newest.into_iter().chain(older).flatten().take(MAX_MEETINGS).collect())
    }

    /// Up to the failed command's success. Without one it ends at the person's next prompt, after
    /// which the work may be about anything.
    fn sequel(&self, seq: i64, met: Turn) -> Result<Sequel> {
        let session = "session = (SELECT session FROM turns WHERE seq = ?1)";
        let sql = format!("{} WHERE {session} AND seq > ?1 ORDER BY seq LIMIT ?2", Turn::SELECT);
        let mut turns = self.memory.rows(&sql, (seq, REACH), Turn::from_row)?;
        let cure = turns.iter().position(|turn| cures(turn, &met)).map(|cure| cure + 1);
        turns.truncate(
            cure.or(turns.iter().position(|turn| turn.role == Role::Prompt)).unwrap_or(turns.len()),
        );

        let sql = format!(
            "SELECT path FROM touches WHERE {session} AND at BETWEEN ?2 AND ?3
             GROUP BY path ORDER BY min(at) LIMIT 3"
        );
        let (start, end) =
            (met.at.as_millisecond(), turns.last().unwrap_or(&met).at.as_millisecond());
        let files = self.memory.rows(&sql, (seq, start, end), |row| row.get(0))?;
        turns.retain(|turn| {
            turn.role == Role::Command && (turn.text == met.text || !only_looks(&turn.text))
        });
        Ok(Sequel { met, commands: turns, files })
    }
}

fn cures(turn: &Turn, failure: &Turn) -> bool {
    turn.role == Role::Command && turn.error.is_none() && turn.text == failure.text
}

impl Sequel {
    fn is_cured(&self) -> bool {
        self.commands.last().is_some_and(|last| cures(last, &self.met))
    }

    fn worth(&self) -> (bool, bool) {
        (self.is_cured(), !self.commands.is_empty() || !self.files.is_empty())
    }

    /// The error itself is left out: it is a tool's output, and the agent has it in the prompt.
    fn line(&self) -> String {
        let Self { met, commands, files } = self;
        let code = |text: &str| format!("`{}`", one_line(&cap(text, MAX_COMMAND_BYTES)));
        let day = met.at.to_zoned_datetime(TimeZone::UTC).date();
        let mut line = format!(
            "- This error came up on {day}, in {} session {}",
            met.agent,
            one_line(&met.session)
        );
        line += &if met.role == Role::Command {
            format!(", from {}.", code(&met.text))
        } else {
            ".".into()
        };
        let mut run: Vec<_> = commands
            .iter()
            .map(|turn| {
                code(&turn.text) + if turn.error.is_some() { " (failed)" } else { " (passed)" }
            })
            .collect();
        if run.len() > MAX_COMMANDS {
            // What came just before a success is the likeliest cure.
            let skipped = if self.is_cured() {
                1..run.len() + 1 - MAX_COMMANDS
            } else {
                MAX_COMMANDS..run.len()
            };
            run.splice(skipped, ["…".into()]);
        }
        if !run.is_empty() {
            line += &format!(" Run next: {}.", run.join(", "));
        }
        if !files.is_empty() {
            line += &format!(
                " Edited: {}.",
                files.iter().map(|file| code(file)).collect::<Vec<_>>().join(", ")
            );
        }
        line + &format!(" `crosslore show {}` prints the exchange.\n", met.id)
    }
}
