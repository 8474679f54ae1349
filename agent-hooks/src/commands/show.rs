use anyhow::Result;
use console::style;
use crosslore_memory::{Fact, NotFound, Turn};

use crate::home::Home;
use crate::terminal::{local_time, say, say_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// A fact's or a turn's id, or its first characters
    id: String,
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, Arguments { id, json }: Arguments) -> Result<()> {
    let (store, project) = home.here()?;
    match store.fact_anywhere(&project, &id) {
        Ok(fact) if json => {
            let mut object = serde_json::to_value(&fact)?;
            object["versions"] = serde_json::to_value(store.versions(&fact)?)?;
            say_json(&object)
        }
        Ok(fact) => show_fact(&fact, &store.versions(&fact)?),
        Err(error) if error.is::<NotFound>() => {
            let turn = store.turn(&id)?.ok_or(error)?;
            if json { say_json(&turn) } else { show_turn(&turn) }
        }
        Err(error) => Err(error),
    }
}

fn show_fact(fact: &Fact, versions: &[Fact]) -> Result<()> {
    say!("{}\n", style(&fact.text).bold());
    field("why", fact.why.as_deref())?;
    field("id", Some(&fact.id))?;
    field("kind", Some(fact.kind.as_str()))?;
    field("scope", Some(fact.scope.as_str()))?;
    field(
        "status",
        Some(&format!("{}{}", fact.status, if fact.pinned { ", pinned" } else { "" })),
    )?;
    field("trust", Some(fact.trust.as_str()))?;
    field("source", Some(&source(fact.agent.as_deref(), fact.session.as_deref())))?;
    field("quote", fact.quote.as_deref())?;
    field("paths", Some(fact.paths.join(", ")).filter(|paths| !paths.is_empty()).as_deref())?;
    field("created", Some(&local_time(fact.created_at)))?;
    if versions.len() > 1 {
        say!("\nVersions");
        for version in versions {
            say!("  {}  {}", style(local_time(version.updated_at)).dim(), version.sentence());
        }
    }
    Ok(())
}

fn show_turn(turn: &Turn) -> Result<()> {
    say!("{}\n", turn.text);
    field("failed", turn.error.as_deref())?;
    field("id", Some(&turn.id))?;
    field("role", Some(turn.role.as_str()))?;
    field("source", Some(&source(Some(&turn.agent), Some(&turn.session))))?;
    field("at", Some(&local_time(turn.at)))
}

fn source(agent: Option<&str>, session: Option<&str>) -> String {
    match (agent, session) {
        (None, _) => "saved by hand".into(),
        (Some(agent), None) => agent.into(),
        (Some(agent), Some(session)) => format!("{agent}, session {session}"),
    }
}

pub fn field(name: &str, value: Option<&str>) -> Result<()> {
    if let Some(value) = value {
        say!("{:<13} {value}", style(name).dim());
    }
    Ok(())
}
