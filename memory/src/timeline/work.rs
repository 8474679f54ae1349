//! The timeline's sessions and touches.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};

use super::{Happening, Mark, Moment, Span};
use crate::files::AT_OR_UNDER;
use crate::store::timestamp;
use crate::text::visible;
use crate::{Parcel, Project, Store};

/// One session's touches of one file, with no other session's in between.
pub(super) struct Run {
    session: i64,
    path: String,
    count: usize,
    first_at: i64,
    pub last_at: i64,
}

impl Store {
    pub(super) fn runs_of_touches(&self, project: &Project, span: &Span) -> Result<Vec<Run>> {
        let sql = format!(
            "SELECT session, path, at FROM touches JOIN sessions ON sessions.id = session
             WHERE {} AND {} AND ifnull(agent = ?2, 1) AND at >= ?3 ORDER BY at",
            project.holds(),
            span.path.map_or("?1 IS NULL", |_| AT_OR_UNDER)
        );
        let touches: Vec<(i64, String, i64)> =
            self.memory
                .rows(&sql, (span.path, span.agent, span.earliest()), |row| row.try_into())?;
        let (mut runs, mut latest) = (Vec::<Run>::new(), HashMap::<String, usize>::new());
        for (session, path, at) in touches {
            match latest.get(&path).map(|&place| &mut runs[place]) {
                Some(run) if run.session == session => {
                    (run.count, run.last_at) = (run.count + 1, at)
                }
                _ => {
                    latest.insert(path.clone(), runs.len());
                    runs.push(Run { session, path, count: 1, first_at: at, last_at: at });
                }
            }
        }
        Ok(runs)
    }

    /// The sessions that were at work during `span`, each at its start, which may be earlier.
    /// Documents, and chats that belong to no project, come only if their source is asked for.
    pub(super) fn session_marks(
        &self,
        project: &Project,
        span: &Span,
        runs: &[Run],
    ) -> Result<Vec<(i64, Mark)>> {
        let turn = "SELECT at FROM turns WHERE session = sessions.id ORDER BY seq";
        let sql = format!(
            "SELECT id, ({turn} LIMIT 1), ({turn} DESC LIMIT 1),
                    (SELECT min(at) FROM touches WHERE session = sessions.id),
                    (SELECT max(at) FROM touches WHERE session = sessions.id)
             FROM sessions WHERE {} AND ifnull(agent = ?, agent != '{}' AND space IN ({})) ORDER BY id",
            project.holds(),
            Parcel::DOCUMENT,
            project.own_spaces()
        );
        let touching: HashSet<_> = runs.iter().map(|run| run.session).collect();
        let marks = self.memory.rows(&sql, [span.agent], |columns| {
            let (row, a, b, c, d) = columns.try_into()?;
            let times: [Option<i64>; 4] = [a, b, c, d];
            let times = || times.into_iter().flatten();
            let is_wanted = |&(_, last_at): &(i64, i64)| {
                last_at >= span.earliest() && (span.path.is_none() || touching.contains(&row))
            };
            let ends = times().min().zip(times().max()).filter(is_wanted);
            Ok(ends.map(|(at, last_at)| (at, Mark::Session { row, last_at })))
        })?;
        Ok(marks.into_iter().flatten().collect())
    }

    pub(super) fn session_moment(
        &self,
        project: &Project,
        row: i64,
        at: i64,
        last_at: i64,
    ) -> Result<Moment> {
        let goal = match self.first_request(project, row)? {
            Some(request) => Some(request.text),
            // It was only told to continue, or only told facts.
            None => {
                let first = self
                    .persons_turns("session = ? AND role = 'prompt' ORDER BY seq LIMIT 1", [row])?;
                first.first().map(|said| self.still_true(project, said)).transpose()?
            }
        };
        let title = "SELECT ifnull(title, link) FROM parcels WHERE session = ?";
        let goal = goal.or(self.memory.value(title, [row])?.flatten());
        let branch = self.memory.value("SELECT branch FROM sessions WHERE id = ?", [row])?;
        self.moment_of(row, at, Happening::Session { goal, branch, last_at: timestamp(last_at) })
    }

    pub(super) fn touch_moment(
        &self,
        project: &Project,
        run: Run,
        with_prompt: bool,
    ) -> Result<Moment> {
        let request = with_prompt.then(|| self.request_until(project, run.session, run.last_at));
        let touch = Happening::Touch {
            path: visible(&run.path).into(),
            count: run.count,
            first_at: timestamp(run.first_at),
            prompt: request.transpose()?.flatten().map(|request| request.text),
        };
        self.moment_of(run.session, run.last_at, touch)
    }

    fn moment_of(&self, session: i64, at: i64, what: Happening) -> Result<Moment> {
        let sql = "SELECT agent, name FROM sessions WHERE id = ?";
        let (agent, session) =
            self.memory.row(sql, [session], |row| row.try_into())?.context("a session is gone")?;
        Ok(Moment { what, at: timestamp(at), agent, session })
    }
}
