use anyhow::Result;
use crosslore_memory::{BriefingRequest, Project, Store};
use serde_json::json;

use crate::config::{self, Config};
use crate::home::Home;
use crate::hook::Dialect;
use crate::importing::{Arrivals, Look};
use crate::state::State;
use crate::terminal::{hint, plural, say, say_json};
use crate::{briefing, instructions, rules};

#[derive(clap::Args)]
pub struct Arguments {
    /// Brief this agent, given what its own instruction files say
    #[arg(long)]
    agent: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let agent = arguments.agent.as_deref().map(crosslore_installer::agent).transpose()?;
    let (store, project) = super::caught_up(home)?;
    let config = Config::load(home);
    let state = &State::of(home);
    Arrivals { state, store: &store, project: &project, look: Look::Full, deadline: None }
        .take(&config);
    let briefing =
        with_request(home, &store, &project, agent.map(|agent| agent.name), |request| {
            briefing::checked(&store, &project, request, None)
        })?;
    config.faults.iter().for_each(|fault| hint!("warning: {fault}"));
    if !config.is_on(&config::INJECT) {
        hint!("Agents are not told this, because `inject` is off.");
    }
    if arguments.json {
        return say_json(
            &json!({"text": briefing.text, "facts": briefing.facts, "more": briefing.more}),
        );
    }
    match briefing.more {
        _ if !briefing.text.is_empty() => say!("{}", briefing.text),
        _ if project.is_paused() => {
            hint!("This project is paused. `crosslore resume` turns memory on again.")
        }
        0 => hint!(
            "Nothing to brief yet. Tell an agent something, or run `crosslore import` or \
             `crosslore add`."
        ),
        more => hint!("Nothing to brief. {} can be searched.", plural(more, "fact")),
    }
    Ok(())
}

/// Gives `answer` the request that a new session of an agent, or of any, would make.
pub fn with_request<T>(
    home: &Home,
    store: &Store,
    project: &Project,
    agent: Option<&str>,
    answer: impl FnOnce(&BriefingRequest) -> T,
) -> T {
    let files = agent.map_or(instructions::OF_ANY_AGENT, |agent| {
        Dialect::of(agent).map_or(&[], |dialect| dialect.instructions)
    });
    let rules = rules::for_briefing(home, store, project, agent);
    answer(&BriefingRequest {
        tokens: Config::load(home).number(&config::BRIEFING_TOKENS),
        instructions: &instructions::text(&project.place, files),
        agent,
        rules: &rules.own,
        team_rules: &rules.team,
        ..Default::default()
    })
}
