//! Finds the earlier session that met a pasted error, and what was run next there.

use std::collections::HashSet;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::Prompt;
use crate::briefing::defuse;
use crate::history::Seen;
use crate::id::short_hash;
use crate::lesson::only_looks;
use crate::text::{cap, error_words, one_line, telling_words};
use crate::{Project, Role, Scope, Store, Turn};

/// Of a longer paste, the start and the end are read.
const MAX_BYTES: usize = 32 << 10;
/// How many of the project's newest errors are compared.
const MAX_ERRORS: u32 = 10_000;
/// How many of the turns that the index has not followed are read instead. The worker keeps fewer
/// than that waiting.
const MAX_UNINDEXED: u32 = 200;
const MAX_MEETINGS: usize = 20;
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
    /// The newest that ended well, or else the newest.
    pub(super) fn earlier_meeting(
        &self,
        project: &Project,
        prompt: &Prompt,
        seen: &Seen,
    ) -> Result<Option<Meeting>> {
        let mut sequels = Vec::new();
        for (seq, words) in self.errors_in(project, prompt.whole)? {
            let error = short_hash(words.as_bytes());
            if seen.errors.contains(&error) {
                return Ok(None);
            }
            let is_earlier =
                |met: &Turn| prompt.session.is_none_or(|session| session.id != met.session);
            if let Some(met) = self.turn_at(seq)?.filter(is_earlier) {
                sequels.push((error, self.sequel(seq, met)?));
            }
        }
        let best = sequels.iter().rev().max_by_key(|(_, sequel)| {
            (sequel.is_cured(), !sequel.commands.is_empty() || !sequel.files.is_empty())
        });
        Ok(best.map(|(error, sequel)| Meeting { error: *error, line: defuse(&sequel.line()) }))
    }

    /// The turns whose error has all its words in one line of `text`, newest first.
    fn errors_in(&self, project: &Project, text: &str) -> Result<Vec<(i64, String)>> {
        let words_of = |line| telling_words(line).into_iter().collect();
        let text = cap(text, MAX_BYTES);
        let lines: Vec<HashSet<String>> = text.lines().map(words_of).collect();
        let all: HashSet<&str> = lines.iter().flatten().map(String::as_str).collect();
        let is_pasted = |words: &str| {
            words.split(' ').all(|word| all.contains(word))
                && lines.iter().any(|line| words.split(' ').all(|word| line.contains(word)))
        };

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

    /// Up to the failed command's success, or to the person's next prompt once something was run.
    fn sequel(&self, seq: i64, met: Turn) -> Result<Sequel> {
        let session = "session = (SELECT session FROM turns WHERE seq = ?1)";
        let sql = format!("{} WHERE {session} AND seq > ?1 ORDER BY seq LIMIT ?2", Turn::SELECT);
        let mut sequel = Sequel { commands: Vec::new(), files: Vec::new(), met };
        let (start, mut end) = (sequel.met.at, sequel.met.at);
        for turn in self.memory.rows(&sql, (seq, REACH), Turn::from_row)? {
            if sequel.is_cured() || turn.role == Role::Prompt && !sequel.commands.is_empty() {
                break;
            }
            end = turn.at;
            if turn.role == Role::Command
                && (turn.text == sequel.met.text || !only_looks(&turn.text))
            {
                sequel.commands.push(turn);
            }
        }
        let sql = format!(
            "SELECT path FROM touches WHERE {session} AND at BETWEEN ?2 AND ?3
             GROUP BY path ORDER BY min(at) LIMIT 3"
        );
        sequel.files =
            self.memory.rows(&sql, (seq, start.as_millisecond(), end.as_millisecond()), |row| {
                row.get(0)
            })?;
        Ok(sequel)
    }
}

impl Sequel {
    fn is_cured(&self) -> bool {
        self.commands.last().is_some_and(|last| last.error.is_none() && last.text == self.met.text)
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
