//! The memory tools, run on the mirror of a key's project.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use crosslore_memory::team::Mirror;
use crosslore_memory::team::wire::Member;
use crosslore_memory::{Check, Project, Session, Source, Span, Store, Timeline};
use serde_json::Value;

use super::input::check_shared;
use super::visit::Visit;
use crate::arguments::Arguments;
use crate::host::{Caller, Surroundings, TimelineRequest, Welcome};
use crate::mcp::{Backend, UNKNOWN_CLIENT};
use crate::problem::{Problem, as_refusal};
use crate::team::briefing;
use crate::tools::{self, Call, Tool};

const NO_HISTORY: &str = "A team's server has only facts. Sessions and file edits stay on each \
                          member's machine.";

/// One request's way to the tools.
#[derive(Clone)]
pub struct Shared {
    pub visit: Visit,
    /// As `install --remote` named it.
    pub agent: Option<String>,
    /// From `User-Agent`. A client of the older protocol gives its name only when it connects.
    pub product: Option<String>,
    /// Why the call failed.
    pub problem: Arc<OnceLock<Problem>>,
}

impl Backend for Shared {
    fn definitions(&self) -> Vec<Value> {
        let mut tools = tools::definitions();
        for tool in &mut tools {
            if let Some(arguments) = tool["inputSchema"]["properties"].as_object_mut() {
                arguments.retain(|name, _| !matches!(name.as_str(), "scope" | "in" | "file"));
            }
            if matches!(tool["name"].as_str(), Some("memory_search" | "memory_timeline")) {
                let usual = tool["description"].as_str().unwrap_or_default();
                tool["description"] = format!("{usual} {NO_HISTORY}").into();
            }
        }
        tools
    }

    fn preface(&self) -> String {
        format!(
            " The whole team of the project \"{}\" shares this memory, so save nothing personal, \
             and nothing about another project.",
            self.visit.member.project
        )
    }

    async fn welcome(&self, _: Caller, room: usize) -> Welcome {
        let member = self.visit.member.clone();
        let text =
            self.visit.read(move |it| briefing::fitting(&it.store, &it.project, &member, room));
        Welcome::Briefing(text.await.ok().flatten().filter(|text| !text.is_empty()))
    }

    async fn call(
        &self,
        name: &str,
        tool: Tool,
        caller: Caller,
        arguments: Arguments,
    ) -> Result<Value> {
        let product = self.product.clone().filter(|_| caller.name == UNKNOWN_CLIENT);
        let caller =
            Caller { name: self.agent.clone().or(product).unwrap_or(caller.name), ..caller };
        let misses_history = name == "memory_timeline"
            || arguments.0.get("in").is_some_and(|corpus| corpus == "history");
        let member = self.visit.member.clone();
        let work = move |Mirror { store, project }: &Mirror| {
            let (caller, arguments) = (&caller, &arguments);
            let outcome = check_reach(&member, arguments).and_then(|()| {
                tool(Call { surroundings: &member, caller, store, project, arguments })
            });
            outcome.map_err(as_refusal)
        };
        let outcome = match tools::writes(name) {
            true => self.visit.change(work).await,
            false => self.visit.read(work).await,
        };
        let mut result = outcome.map_err(|problem| self.problem.get_or_init(|| problem).clone())?;
        // It is a command for a machine with a store of its own.
        result.as_object_mut().and_then(|result| result.remove("undo"));
        if misses_history {
            result["note"] = NO_HISTORY.into();
        }
        Ok(result)
    }
}

impl Surroundings for Member {
    /// No hook sees the session, so a save is active at once, as from any agent without hooks.
    fn source(&self, caller: &Caller, _: &Project) -> Source {
        Source::agent(caller.name.clone(), caller.session.clone(), Check::IfHooksRun)
    }

    fn briefing(&self, _: &Caller, store: &Store, project: &Project) -> Result<Option<String>> {
        briefing::fitting(store, project, self, usize::MAX)
    }

    fn reopen(&self, _: &Store, _: Session) -> Result<Option<String>> {
        Ok(None)
    }

    fn timeline(
        &self,
        store: &Store,
        project: &Project,
        request: &TimelineRequest,
    ) -> Result<Timeline> {
        let (path, agent) = (request.file.as_deref(), request.agent.as_deref());
        store.timeline(
            project,
            &Span { path, agent, since: request.since, limit: Some(request.limit) },
        )
    }
}

/// A call that is meant for anywhere else is refused, lest it be taken for done.
fn check_reach(member: &Member, arguments: &Arguments) -> Result<()> {
    check_shared(arguments.text(&["scope"])?.as_deref())?;
    let is_own = |named: &String| {
        let path = format!("/{}", named.trim().replace('\\', "/").trim_end_matches('/'));
        path == "/."
            || path.to_lowercase().ends_with(&format!("/{}", member.project.to_lowercase()))
    };
    if arguments.text(&["project"])?.iter().all(is_own) {
        return Ok(());
    }
    let message =
        format!("this key opens only the project {}; leave `project` out", member.project);
    Err(Problem::forbidden(message).into())
}
