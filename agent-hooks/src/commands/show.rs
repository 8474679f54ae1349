use anyhow::Result;
use console::style;
use crosslore_memory::{
    Explanation, Fact, NotFound, Origin, Project, Session, Status, Store, Symbol, Trust, Turn,
};
use jiff::Timestamp;
use serde::Serialize;

use super::brief::with_request;
use crate::home::Home;
use crate::reopen;
use crate::terminal::{local_day, local_time, plural, say, say_json};

/// Of each turn around the one that was asked for.
const MAX_LINES: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// A fact's or a turn's id, or its first characters
    id: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Story {
    #[serde(flatten)]
    fact: Fact,
    #[serde(flatten)]
    explanation: Explanation,
    versions: Vec<Fact>,
    replaces: Vec<Fact>,
    replaced_by: Option<Fact>,
    symbols: Vec<Symbol>,
    #[serde(flatten)]
    origin: Origin,
}

#[derive(Serialize)]
struct Scene {
    #[serde(flatten)]
    turn: Turn,
    exchange: Vec<Turn>,
    reopen: Option<String>,
    #[serde(flatten)]
    origin: Origin,
}

pub fn run(home: &Home, Arguments { id, json }: Arguments) -> Result<()> {
    let (store, project) = home.here()?;
    match store.fact_anywhere(&project, &id) {
        Ok(fact) => {
            let story = story(home, &store, &project, fact)?;
            if json { say_json(&story) } else { show_fact(&story) }
        }
        Err(error) if error.is::<NotFound>() => {
            let turn = store.turn(&id)?.ok_or(error)?;
            let session = Session { agent: &turn.agent, id: &turn.session };
            let (reopen, origin) = (reopen::command(&store, session)?, store.origin(session)?);
            let scene = Scene { exchange: store.exchange(&turn)?, turn, reopen, origin };
            if json { say_json(&scene) } else { show_turn(&scene) }
        }
        Err(error) => Err(error),
    }
}

fn story(home: &Home, store: &Store, project: &Project, fact: Fact) -> Result<Story> {
    let explanation =
        with_request(home, store, project, None, |request| store.explain(project, &fact, request))?;
    let (replaces, replaced_by) = store.succession(&fact)?;
    let (versions, symbols) = (store.versions(&fact)?, store.symbols_of(project, &fact)?);
    let origin =
        fact.said_in().map(|session| store.origin(session)).transpose()?.unwrap_or_default();
    Ok(Story { fact, explanation, versions, replaces, replaced_by, symbols, origin })
}

fn show_fact(story: &Story) -> Result<()> {
    let Story { fact, explanation, versions, replaces, replaced_by, symbols, origin } = story;
    let list = |items: &[String]| Some(items.join(", ")).filter(|list| !list.is_empty());
    let named = |fact: &Fact| format!("{}  {}", fact.id, fact.sentence());
    say!("{}\n", style(&fact.text).bold());
    field("why", fact.why.as_deref())?;
    field("id", Some(&fact.id))?;
    field("kind", Some(fact.kind.as_str()))?;
    field("scope", Some(fact.scope.as_str()))?;
    field(
        "status",
        Some(&format!("{}{}", fact.status, if fact.pinned { ", pinned" } else { "" })),
    )?;
    field(
        "briefed",
        Some(&format!(
            "{}; {}",
            if explanation.briefed { "yes" } else { "no" },
            explanation.reason
        )),
    )?;
    field("stale", fact.staleness().as_deref())?;
    field(
        "conflicts",
        list(&explanation.conflicts).map(|ids| format!("{ids}; see `crosslore review`")).as_deref(),
    )?;
    replaces.iter().try_for_each(|loser| field("replaces", Some(&named(loser))))?;
    field("replaced by", replaced_by.as_ref().map(named).as_deref())?;
    field("trust", Some(fact.trust.as_str()))?;
    field("author", fact.author.as_deref())?;
    field("source", Some(&source(fact)))?;
    field("from", describe_origin(origin, None).as_deref())?;
    field("quote", fact.quote.as_deref())?;
    field("paths", list(&fact.paths).as_deref())?;
    for symbol in symbols {
        field("symbol", Some(&format!("{symbol}  {}:{}", symbol.path, symbol.line)))?;
    }
    field("created", Some(&local_time(fact.created_at)))?;
    let (repeats, uses) = fact.repeats_and_uses();
    let strength = format!(
        "said again {}, found by a search on {}",
        plural(repeats as usize, "time"),
        plural(uses as usize, "day")
    );
    field("strength", (repeats + uses > 0).then_some(&strength))?;
    let expiry =
        fact.expires_at.filter(|&at| at > Timestamp::now() && fact.status != Status::Retired);
    field("expires", expiry.map(|at| format!("{}, unless it is used", local_day(at))).as_deref())?;
    if versions.len() > 1 {
        say!("\nVersions");
        for version in versions {
            let label = format!("{}  {:<18}", local_time(version.updated_at), version.written_as());
            say!("  {}  {}{}", style(label).dim(), version.sentence(), by_whom(version));
        }
    }
    Ok(())
}

fn show_turn(Scene { turn, exchange, reopen, origin }: &Scene) -> Result<()> {
    for other in exchange {
        let page = other.page.map(|page| format!("  page {page}")).unwrap_or_default();
        let heading = format!("{}  {}  {}{page}", other.role, local_time(other.at), other.id);
        if other.id == turn.id {
            say!("{}\n{}", style(format!("> {heading}")).yellow().bold(), other.text);
        } else {
            let lines: Vec<_> = other.text.lines().collect();
            say!(
                "{}\n{}",
                style(format!("  {heading}")).dim(),
                lines[..lines.len().min(MAX_LINES)].join("\n")
            );
            if lines.len() > MAX_LINES {
                say!(
                    "{}",
                    style(format!("… and {}", plural(lines.len() - MAX_LINES, "more line"))).dim()
                );
            }
        }
        field("failed", other.error.as_deref())?;
        say!("");
    }
    field("source", Some(&format!("{}, session {}", turn.agent, turn.session)))?;
    field("from", describe_origin(origin, turn.page).as_deref())?;
    field("reopen", reopen.as_deref())
}

pub fn describe_origin(origin: &Origin, page: Option<u32>) -> Option<String> {
    let is_in_link = |title: &&String| origin.link.as_ref().is_some_and(|it| it.ends_with(*title));
    let title = origin.title.as_ref().filter(|it| !is_in_link(it)).map(|it| format!("\"{it}\""));
    let parts = [title, origin.link.clone(), page.map(|page| format!("page {page}"))];
    parts.into_iter().flatten().reduce(|parts, part| format!("{parts}, {part}"))
}

/// To put after a teammate's fact.
pub fn by_whom(fact: &Fact) -> String {
    fact.author.iter().map(|author| style(format!("  [from {author}]")).dim().to_string()).collect()
}

pub fn source(fact: &Fact) -> String {
    let by = if fact.trust == Trust::Agent { "saved by " } else { "" };
    match (&fact.agent, &fact.session) {
        (None, _) => "saved by hand".into(),
        (Some(agent), None) => format!("{by}{agent}"),
        (Some(agent), Some(session)) => format!("{by}{agent}, session {session}"),
    }
}

pub fn field(name: &str, value: Option<&str>) -> Result<()> {
    if let Some(value) = value {
        say!("{:<13} {value}", style(name).dim());
    }
    Ok(())
}
