//! Same-file warnings: tells a session that another has just changed the file that it edits.
//!
//! A turn's edits are captured only when it ends, so each session also leaves a claim as it begins one.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::briefing::{Entry, defuse};
use crate::store::horizon;
use crate::text::clip;
use crate::{Place, Project, Session, Status, Store, redact};

pub(crate) const WINDOW: SignedDuration = SignedDuration::from_mins(15);
/// File systems stamp files by a coarser clock.
const SLACK_MS: i64 = 50;
const MAX_FILES: usize = 4;
const MAX_SESSIONS: usize = 3;
const MAX_FACTS: usize = 4;
const MAX_FACT_BYTES: usize = 1200;
const MAX_REQUEST_BYTES: usize = 200;
const OPEN: &str = "<crosslore-warning>\n";
const CLOSE: &str = "This is advice, and blocks nothing. Keep their work: read the file again before you \
                     rely on it, and tell the user if the two changes clash.\n</crosslore-warning>";

/// A file that an agent is about to change.
pub struct Edit {
    /// Of the file's folder, which need not be in the session's checkout.
    pub place: Place,
    pub name: String,
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Warning {
    /// Empty if there is nothing to tell.
    pub text: String,
    /// The first file, and the agent that changed it.
    pub first: Option<(String, String)>,
}

/// Another session's change to a file.
struct Overlap {
    session: i64,
    agent: String,
    checkout: String,
    branch: Option<String>,
    at: i64,
    request: Option<String>,
    /// Otherwise the edit was begun, and may be waiting for permission.
    is_done: bool,
}

impl Store {
    /// Notes that `session` begins `edits`, and tells it of each other session's once.
    pub fn begin_edits(
        &self,
        project: &Project,
        session: Session,
        edits: &[Edit],
    ) -> Result<Warning> {
        let mut warning = Warning::default();
        if project.is_paused() || self.is_forgotten(session)? {
            return Ok(warning);
        }
        let transaction = self.memory.begin()?;
        let (row, since) = (self.session_row(project, session)?, self.now() - WINDOW);
        let window = [since, horizon(self.now())].map(Timestamp::as_millisecond);
        self.memory.run("DELETE FROM claims WHERE at NOT BETWEEN ? AND ?", window)?;
        let mut contested = Vec::new();
        for edit in edits.iter().filter(|edit| edit.place.root == project.place.root) {
            let overlaps = self.claim(row, edit, since)?;
            contested.extend((!overlaps.is_empty()).then_some((edit, overlaps)));
        }
        transaction.commit()?;
        for (edit, overlaps) in contested.iter().take(MAX_FILES) {
            warning.first.get_or_insert((edit.path(), overlaps[0].agent.clone()));
            warning.text += &self.read(|| self.describe(project, edit, overlaps))?;
        }
        if let Some(others) = contested.get(MAX_FILES..).filter(|others| !others.is_empty()) {
            let paths: Vec<_> = others.iter().map(|(edit, _)| edit.path()).collect();
            warning.text += &format!("So were: {}\n", defuse(&clip(&paths.join(", "), 400)));
        }
        if !warning.text.is_empty() {
            warning.text = format!("{OPEN}{}{CLOSE}", warning.text);
        }
        Ok(warning)
    }

    /// Returns the changes that `session` has not been told of, newest first.
    fn claim(&self, session: i64, edit: &Edit, since: Timestamp) -> Result<Vec<Overlap>> {
        let (root, path) = (edit.place.root.to_string_lossy(), edit.path());
        let sql = "SELECT told FROM claims WHERE root = ? AND path = ? AND session = ?";
        let told: Option<String> = self.memory.value(sql, (&root, &path, session))?;
        let mut told: BTreeSet<i64> =
            told.and_then(|told| serde_json::from_str(&told).ok()).unwrap_or_default();
        let mut overlaps = self.changes_to(&root, &path, since)?;
        overlaps.retain(|other| other.session != session && told.insert(other.session));
        self.memory.run(
            "INSERT OR REPLACE INTO claims (root, path, session, checkout, at, request, told)
             SELECT ?, ?, id, ?, ?, request, ? FROM sessions WHERE id = ?",
            (
                &root,
                &path,
                edit.place.checkout.to_string_lossy(),
                self.now().as_millisecond(),
                serde_json::to_string(&told)?,
                session,
            ),
        )?;
        Ok(overlaps)
    }

    /// Newest first.
    fn changes_to(&self, root: &str, path: &str, since: Timestamp) -> Result<Vec<Overlap>> {
        // A subagent's edit is never captured, and a refused one must not count. So a claim that the
        // transcript has passed holds only if the file was written before anyone else claimed it.
        let sql = "SELECT id, agent, claims.checkout, iif(sessions.checkout = claims.checkout, branch, NULL),
                   at, claims.request, active_at <= at, (
                       SELECT min(at) FROM claims AS next WHERE root = ?1 AND path = ?2
                       AND checkout = claims.checkout AND at > claims.at
                   ) FROM claims JOIN sessions ON id = session WHERE claims.root = ?1 AND path = ?2
                   UNION ALL
                   SELECT sessions.id, agent, checkout, branch, max(at), NULL, NULL, NULL
                   FROM touches JOIN sessions ON sessions.id = session
                   WHERE path = ?2 AND at BETWEEN ?3 AND ?4 AND root = ?1 GROUP BY +session
                   ORDER BY 5 DESC";
        let params = (root, path, since.as_millisecond(), horizon(self.now()).as_millisecond());
        let rows = self.memory.rows(sql, params, |row| {
            let (session, agent, checkout, branch, at, request, is_unread, next): (
                _,
                _,
                String,
                _,
                i64,
                _,
                Option<bool>,
                Option<i64>,
            ) = row.try_into()?;
            let is_written = || {
                let between = at - SLACK_MS..next.map_or(i64::MAX, |next| next - SLACK_MS);
                written_at(&checkout, path).is_some_and(|at| between.contains(&at))
            };
            let is_done = is_unread.is_none() || is_written();
            let counts = is_done || is_unread == Some(true);
            Ok(counts.then_some(Overlap { session, agent, checkout, branch, at, request, is_done }))
        })?;
        Ok(rows.into_iter().flatten().collect())
    }

    fn describe(&self, project: &Project, edit: &Edit, overlaps: &[Overlap]) -> Result<String> {
        let (path, mut text) = (edit.path(), String::new());
        for other in overlaps.iter().take(MAX_SESSIONS) {
            let request = match &other.request {
                None => self.request_until(project, other.session, other.at)?.map(|said| said.text),
                request => request.clone(),
            };
            let line = other.line(&path, &edit.place, request.as_deref(), self.now());
            text += &format!("{}\n", defuse(&line));
        }
        let mut facts = self.facts_on_file(project, &path)?;
        self.appraise(project, &mut facts)?;
        facts.retain(|fact| fact.status == Status::Active && fact.filing.body.expires.is_none());
        let mut notes = String::new();
        for line in facts.into_iter().take(MAX_FACTS).map(|fact| Entry::new(fact).line()) {
            notes += if notes.len() + line.len() <= MAX_FACT_BYTES { &line } else { "" };
        }
        Ok(if notes.is_empty() { text } else { format!("{text}Notes on that file:\n{notes}") })
    }
}

impl Edit {
    /// From the top of its checkout, as touches name it.
    fn path(&self) -> String {
        let folder = self.place.subfolder_name();
        redact(format!("{folder}/{}", self.name).trim_start_matches('/')).into()
    }
}

impl Overlap {
    fn line(&self, path: &str, here: &Place, request: Option<&str>, now: Timestamp) -> String {
        let verb = if self.is_done { "changed" } else { "began to change" };
        let when = match (now.as_millisecond() - self.at) / 60_000 {
            ..1 => "less than a minute ago".into(),
            1 => "1 minute ago".into(),
            minutes => format!("{minutes} minutes ago"),
        };
        let branch = self.branch.as_ref().map(|name| format!(" (branch {})", clip(name, 80)));
        let place = if here.checkout.to_string_lossy() == self.checkout {
            "this worktree".into()
        } else {
            format!("the worktree {}{}", clip(&self.checkout, 160), branch.unwrap_or_default())
        };
        let purpose = request
            .map(|request| format!(", when asked: \"{}\"", clip(request, MAX_REQUEST_BYTES)));
        let (agent, path, purpose) = (&self.agent, clip(path, 200), purpose.unwrap_or_default());
        format!("Another session, of {agent}, {verb} {path} in {place} {when}{purpose}.")
    }
}

fn written_at(checkout: &str, path: &str) -> Option<i64> {
    let modified = std::path::Path::new(checkout).join(path).metadata().ok()?.modified().ok()?;
    Some(Timestamp::try_from(modified).ok()?.as_millisecond())
}
