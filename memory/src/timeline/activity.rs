//! What each agent did in a stretch of time, in numbers enough to draw it. Times are milliseconds.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use jiff::Timestamp;

use super::Moment;
use crate::facts::Glimpse;
use crate::overlap::WINDOW;
use crate::store::timestamp;
use crate::text::visible;
use crate::{Kind, Parcel, Project, Status, Store};

/// How many sessions have their goals looked up.
const MAX_GOALS: usize = 30;

#[derive(Default)]
pub struct Activity {
    /// By agent, or on a server by person. The empty name has the facts that were saved by hand.
    pub lanes: BTreeMap<String, Lane>,
    /// Newest first.
    pub collisions: Vec<Collision>,
    /// The sessions that were at work last, newest first.
    pub latest: Vec<Moment>,
}

#[derive(Default)]
pub struct Lane {
    /// Each one's id, and its first and last turn in the stretch.
    pub sessions: Vec<(String, Range<i64>)>,
    pub turns: Vec<i64>,
    pub touches: Vec<(i64, String)>,
    /// Each one's time, kind, id and text.
    pub facts: Vec<(i64, Kind, String, String)>,
}

/// Two sessions changed one file, close enough in time for a same-file warning.
pub struct Collision {
    pub path: String,
    pub at: i64,
    pub gap: i64,
    /// The agent and the id of the earlier session, and of the later.
    pub sessions: [(String, String); 2],
}

/// Each one's agent and id, by its row.
type Sessions = HashMap<u32, (String, String)>;

impl Store {
    /// When a session or a fact of `project` last stirred.
    pub fn last_activity(&self, project: &Project) -> Result<Option<Timestamp>> {
        let own = project.own_spaces();
        let turns = format!(
            "SELECT max((SELECT at FROM turns WHERE session = sessions.id ORDER BY seq DESC LIMIT 1))
             FROM sessions WHERE space IN ({own}) AND agent != ?"
        );
        let facts = format!(
            "SELECT max(created_at) FROM versions NOT INDEXED WHERE {} AND scope != 'global'
             AND standing = 'current' AND status = 'active'",
            project.holds()
        );
        let turn: Option<i64> = self.memory.value(&turns, [Parcel::DOCUMENT])?;
        Ok(turn.max(self.read(|| self.index.value(&facts, ()))?).map(timestamp))
    }

    /// The time of each agent's last captured record, in any project.
    pub fn last_captures(&self) -> Result<BTreeMap<String, Timestamp>> {
        let sql = "SELECT agent, max(active_at) FROM sessions WHERE active_at > 0 GROUP BY agent";
        let rows = self.memory.rows(sql, (), |row| Ok((row.get(0)?, timestamp(row.get(1)?))))?;
        Ok(rows.into_iter().collect())
    }

    pub fn activity(&self, project: &Project, during: &Range<i64>) -> Result<Activity> {
        if project.has_checkout() {
            self.index_history()?;
        }
        self.read(|| {
            let _held = (self.memory.hold()?, self.index.hold()?);
            let sql = format!(
                "SELECT id, agent, name FROM sessions WHERE space IN ({}) AND agent != ?",
                project.own_spaces()
            );
            let read = |row: &rusqlite::Row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?)));
            let sessions: Sessions =
                self.memory.rows(&sql, [Parcel::DOCUMENT], read)?.into_iter().collect();
            let mut activity = Activity::default();
            self.add_sessions(project, during, &sessions, &mut activity)?;
            self.add_touches(during, &sessions, &mut activity)?;
            self.add_facts(project, during, &mut activity)?;
            Ok(activity)
        })
    }

    fn add_sessions(
        &self,
        project: &Project,
        during: &Range<i64>,
        sessions: &Sessions,
        activity: &mut Activity,
    ) -> Result<()> {
        let mut turns = BTreeMap::<u32, Vec<i64>>::new();
        self.index.each_card(|_, card| {
            if during.contains(&card.at) {
                turns.entry(card.session).or_default().push(card.at);
            }
        })?;
        let mut ends = Vec::new();
        for (row, times) in turns {
            let Some((agent, id)) = sessions.get(&row) else { continue };
            let Some((&first, &last)) = times.iter().min().zip(times.iter().max()) else {
                continue;
            };
            let lane = activity.lanes.entry(agent.clone()).or_default();
            lane.sessions.push((id.clone(), first..last));
            lane.turns.extend(times);
            ends.push((last, first, row));
        }
        ends.sort_unstable();
        for &(last, first, row) in ends.iter().rev().take(MAX_GOALS) {
            activity.latest.push(self.session_moment(project, row.into(), first, last)?);
        }
        Ok(())
    }

    fn add_touches(
        &self,
        during: &Range<i64>,
        sessions: &Sessions,
        activity: &mut Activity,
    ) -> Result<()> {
        let window = WINDOW.as_millis() as i64;
        let sql = "SELECT at, session, path FROM touches NOT INDEXED WHERE at >= ? AND at < ?";
        let mut touches: Vec<(i64, u32, String)> =
            self.memory.rows(sql, (during.start - window, during.end), |row| row.try_into())?;
        touches.retain(|touch| sessions.contains_key(&touch.1));
        touches.sort_unstable_by_key(|&(at, session, _)| (at, session));
        let (mut last, mut known) = (HashMap::new(), HashSet::new());
        for (at, session, path) in &touches {
            let Some((before, other)) = last.insert(path, (at, session)) else { continue };
            let is_close = other != session && at - before <= window && during.contains(at);
            if is_close && known.insert((path, session.min(other), session.max(other))) {
                let sessions = [other, session].map(|row| sessions[row].clone());
                let path = visible(path).into();
                activity.collisions.push(Collision { path, at: *at, gap: at - before, sessions });
            }
        }
        activity.collisions.reverse();
        for (at, session, path) in touches.into_iter().filter(|touch| during.contains(&touch.0)) {
            let lane = activity.lanes.entry(sessions[&session].0.clone()).or_default();
            lane.touches.push((at, path));
        }
        Ok(())
    }

    /// Those that are briefed, or once were.
    fn add_facts(
        &self,
        project: &Project,
        during: &Range<i64>,
        activity: &mut Activity,
    ) -> Result<()> {
        let sql = format!(
            "SELECT created_at, fact, gist, body, author FROM versions NOT INDEXED WHERE {}
             AND scope != 'global' AND standing = 'current' AND created_at >= ? AND created_at < ?",
            project.holds()
        );
        let mut groups = HashSet::<i64>::new();
        self.index.each(&sql, (during.start, during.end), |row| {
            let body: Glimpse = serde_json::from_str(row.get_ref(3)?.as_str()?)?;
            if body.status == Status::Active && groups.insert(row.get(2)?) {
                let name = if project.has_checkout() {
                    body.agent.unwrap_or_default()
                } else {
                    row.get(4)?
                };
                let lane = activity.lanes.entry(name).or_default();
                lane.facts.push((row.get(0)?, body.kind, row.get(1)?, body.text.into()));
            }
            Ok(())
        })
    }
}
