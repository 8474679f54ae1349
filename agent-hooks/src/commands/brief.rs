use anyhow::Result;
use crosslore_memory::{BriefingRequest, Project};
use serde_json::json;

use crate::config::{self, Config};
use crate::home::Home;
use crate::hook::Dialect;
use crate::terminal::{hint, plural, say, say_json};
use crate::{briefing, instructions};

#[derive(clap::Args)]
pub struct Arguments {
    /// Leave out only what this agent's own instruction files say
    #[arg(long)]
    agent: Option<String>,
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let dialect = arguments.agent.as_deref().map(Dialect::of).transpose()?;
    let (store, project) = super::caught_up(home)?;
    let config = Config::load(home);
    let briefing = with_request(home, &project, dialect, |request| {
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
    project: &Project,
    dialect: Option<&Dialect>,
    answer: impl FnOnce(&BriefingRequest) -> T,
) -> T {
    let files = dialect.map_or(instructions::OF_ANY_AGENT, |dialect| dialect.instructions);
    answer(&BriefingRequest {
        tokens: Config::load(home).number(&config::BRIEFING_TOKENS),
        instructions: &instructions::text(&project.place, files),
        ..Default::default()
    })
}
