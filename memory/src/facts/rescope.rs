//! Moves a fact to another scope. An event has no power outside its space, so the fact is saved
//! anew there, and retired here.

use anyhow::{Result, bail, ensure};

use super::{Change, Destination, Fact, Source};
use crate::log::Body;
use crate::{Project, Scope, Store};

impl Store {
    /// Returns the fact under its new id, with the person's `change`. With none it keeps its
    /// source, its status and its trust.
    pub fn rescope(
        &self,
        project: &Project,
        fact: &Fact,
        scope: Scope,
        change: &Change,
    ) -> Result<Fact> {
        let edit = |fact: Fact| match change.is_empty() {
            true => Ok(fact),
            false => self.apply(project, &fact, change, &Source::by_hand()),
        };
        self.write(|| {
            // Words that are taken out, or are meant to be private, must not be written for the team.
            match scope {
                Scope::Project => self.refile(project, &edit(fact.clone())?, scope),
                _ => edit(self.refile(project, fact, scope)?),
            }
        })
    }

    fn refile(&self, project: &Project, fact: &Fact, scope: Scope) -> Result<Fact> {
        let mut group = self.group(project, fact)?;
        let fact = group[0].clone();
        if fact.scope == scope {
            return Ok(fact);
        }
        ensure!(project.has(&fact), "{} is another project's; move it from there", fact.id);
        ensure!(fact.is_live(), "{} is {}; make it active first", fact.id, fact.status);
        group.retain(Fact::is_live);
        for member in group.iter().filter(|_| fact.scope == Scope::Project) {
            let versions = self.versions_of(member)?;
            if let Some(author) = versions.iter().find_map(|version| version.author.as_ref()) {
                bail!(
                    "your teammate {author} has worked on this fact, and to move it would take it from the \
                     team; retire it, or add a fact of your own"
                );
            }
        }
        // A teammate who says the same keeps their fact.
        group.retain(|member| member.filing.is_mine);
        let body = match scope {
            Scope::Global => Body { folder: None, branch: None, ..fact.body() },
            _ => fact.body(),
        };
        let moved = self.put(Destination::New(project.space(scope)), &body, self.now(), &group)?;
        let sql = "UPDATE sightings SET fact = ? WHERE fact = ?";
        self.memory.run(sql, (&moved.id, &fact.id))?;
        self.mark_accepted(&moved).map(|()| moved)
    }
}
