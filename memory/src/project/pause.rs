//! Turning memory off for a project.
//!
//! Each pause is kept as a span of time, so that what was said during it stays out for good, also
//! from a later import.

use std::ops::Range;

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};

use super::{Place, Project};
use crate::Store;
use crate::store::timestamp;

impl Project {
    pub fn is_paused(&self) -> bool {
        self.pauses.iter().any(|pause| pause.end == Timestamp::MAX)
    }

    pub(crate) fn keeps_what_was_said_at(&self, at: Timestamp) -> bool {
        // A time in whole seconds may stand for any moment of that second.
        let latest = if at.subsec_nanosecond() == 0 {
            at.checked_add(SignedDuration::from_millis(999)).unwrap_or(at)
        } else {
            at
        };
        !self.is_paused()
            && !self.pauses.iter().any(|pause| pause.contains(&latest) && pause.contains(&at))
    }
}

impl Store {
    pub fn pause(&self, project: &Project) -> Result<()> {
        let sql = "INSERT INTO pauses (project, since) SELECT ?1, ?2
                   WHERE NOT EXISTS (SELECT 1 FROM pauses WHERE project = ?1 AND until IS NULL)";
        self.write(|| self.memory.run(sql, (project.id, self.now().as_millisecond()))).map(drop)
    }

    pub fn resume(&self, project: &Project) -> Result<()> {
        let until = self.now().as_millisecond();
        let sql = "UPDATE pauses SET until = ? WHERE project = ? AND until IS NULL";
        self.write(|| self.memory.run(sql, (until, project.id)))?;
        let folder = project.place.main_folder();
        let sql = "SELECT key FROM pauses JOIN aliases USING (project) WHERE until IS NULL
                   AND kind IN ('root', 'link')";
        let paused: Vec<String> = self.memory.rows(sql, (), |row| row.get(0))?;
        match paused
            .iter()
            .find(|top| folder.starts_with(top) || project.place.checkout.starts_with(top))
        {
            Some(top) => {
                bail!("this folder is under {top}, which is paused; run `crosslore resume` there")
            }
            None => Ok(()),
        }
    }

    /// The pauses of `project`, and of every project whose folder holds `place`.
    pub(super) fn pauses(&self, project: i64, place: &Place) -> Result<Vec<Range<Timestamp>>> {
        let (folder, main_folder) = (place.folder(), place.main_folder());
        let pauses = self.memory.rows(
            "SELECT pauses.project, key, since, until FROM pauses
             LEFT JOIN aliases ON aliases.project = pauses.project AND kind IN ('root', 'link')",
            (),
            |row| {
                let (paused, top, since, until): (i64, Option<String>, i64, Option<i64>) =
                    row.try_into()?;
                let is_above = top
                    .is_some_and(|top| folder.starts_with(&top) || main_folder.starts_with(&top));
                Ok((paused == project || is_above)
                    .then(|| timestamp(since)..until.map_or(Timestamp::MAX, timestamp)))
            },
        )?;
        Ok(pauses.into_iter().flatten().collect())
    }
}
