//! What the pages get from a server: a project's mirror, with no checkout and no sessions.

use anyhow::Result;
use crosslore_memory::team::Mirror;
use crosslore_memory::team::admin::Findings;
use crosslore_memory::team::wire::{Member, Role};
use crosslore_memory::{Doubt, Erasure, Explanation, Fact, Project, Session, Store};

use crate::dashboard::parts::count;
use crate::dashboard::{Audience, Check, Checks, Level, Preview, Site};
use crate::team::Node;
use crate::team::briefing::request;

pub struct Shared<'a> {
    pub mirror: &'a Mirror,
    pub member: &'a Member,
    pub has_encoder: bool,
}

impl Site for Shared<'_> {
    fn store(&self) -> &Store {
        &self.mirror.store
    }

    fn project(&self) -> &Project {
        &self.mirror.project
    }

    fn words_only(&self) -> Option<String> {
        words_only(self.has_encoder)
    }

    fn audiences(&self) -> Result<Vec<Audience>> {
        Ok(vec![Audience { name: "", title: "an agent on this server", is_wired: true }])
    }

    fn preview(&self, _: &Audience) -> Result<Preview> {
        let request = request(self.member);
        let delivery = "This is what `GET /briefing` and `memory_briefing` give. A member's own \
                        machine adds their personal facts and latest work, and `crosslore ui` \
                        shows that for each agent.";
        let briefing = self.store().briefing(self.project(), &request)?;
        Ok(Preview { briefing, budget: request.tokens, delivery: delivery.into(), hindrance: None })
    }

    fn explain(&self, fact: &Fact) -> Result<Explanation> {
        self.store().explain(self.project(), fact, &request(self.member))
    }

    fn doubts(&self) -> Result<Vec<Doubt>> {
        self.store().doubts(self.project())
    }

    fn role(&self) -> Result<Role> {
        Ok(self.member.role)
    }

    fn forget(&self, fact: &Fact) -> Result<Erasure> {
        self.mirror.erase(self.member.role, fact)
    }

    fn reopen(&self, _: Session) -> Result<Option<String>> {
        Ok(None)
    }
}

pub fn health(node: &Node, member: &Member) -> Result<Vec<Checks>> {
    let (Findings { events, audit_rows, faults }, at) = node.recent_findings(&member.project_id)?;
    let extent = format!("{} and {}", count(events, "event"), count(audit_rows, "audit row"));
    let chain = Check { last: Some(("Checked", Some(at))), ..Check::of_chain(&extent, &faults) };
    let Member { user, role, key, workspace, .. } = member;
    let you = format!("{user} has the role {role} in the workspace {workspace}");
    let you = Check::new("Your key", Level::Ok, format!("`{key}`: {you}"));
    let server = vec![chain, Check::of_search(words_only(node.has_encoder())), you];
    let writers = node.ledger.last_writes(&member.project_id)?.into_iter().map(|(author, at)| {
        let check = Check::new(author, Level::Note, "has written to this project");
        Check { last: Some(("Last change", Some(at))), ..check }
    });
    let elsewhere = "each member's `crosslore ui` shows their agents' wiring and last capture";
    let sync = writers.chain([Check::new("Agents", Level::Note, elsewhere)]).collect();
    Ok(vec![Checks { title: "Server", checks: server }, Checks { title: "Sync", checks: sync }])
}

fn words_only(has_encoder: bool) -> Option<String> {
    let why = "the server has no model; its host can run `crosslore model get`, and restart it";
    (!has_encoder).then(|| why.into())
}
