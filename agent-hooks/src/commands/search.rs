use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use console::style;
use crosslore_memory::{Found, Hit, Query, Signal, Store};
use crosslore_server::parse_since;
use jiff::Timestamp;
use serde::Serialize;

use super::list::marks;
use super::one_of;
use crate::config::Config;
use crate::home::Home;
use crate::terminal::{Lines, hint, local_day, say, say_json};
use crate::{encoder, reopen, worker};

const MAX_TURN_CHARS: usize = 160;

#[derive(clap::Args)]
pub struct Arguments {
    /// A question, words or a name; or `-` for one query a line from standard input
    #[arg(allow_hyphen_values = true)]
    query: String,
    #[arg(hide = true)]
    more_words: Vec<String>,
    /// [default: both]
    #[arg(long = "in", value_name = "WHERE", ignore_case = true)]
    only: Option<Part>,
    /// Search every project
    #[arg(long)]
    everywhere: bool,
    /// Only what came from this agent
    #[arg(long)]
    agent: Option<String>,
    /// Only from this time on: 2026-03-01, an RFC 3339 time, or an age such as 3d or 2w
    #[arg(long, value_name = "WHEN", value_parser = parse_since)]
    since: Option<Timestamp>,
    /// Go by this alone [default: both]
    #[arg(long, ignore_case = true, value_parser = one_of::<Signal>(Signal::WORDS))]
    by: Option<Signal>,
    #[arg(long, default_value = "10")]
    limit: NonZeroUsize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Part {
    Facts,
    History,
}

/// A hit as it is shown.
#[derive(Serialize)]
struct Answer {
    #[serde(flatten)]
    hit: Hit,
    excerpt: String,
    /// A shell command that opens its session again.
    reopen: Option<String>,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let (mut store, project) = super::caught_up(home)?;
    let absent = match (encoder::equip(&mut store, home, &Config::load(home)), arguments.by) {
        (Err(absent), Some(Signal::Meaning)) => {
            return Err(absent).context("cannot search by meaning");
        }
        (encoder, _) => encoder.err(),
    };
    let agent = arguments.agent.as_deref().map(super::agent_name);
    let search = |text: &str| -> Result<Vec<Answer>> {
        let hits = store.search(&Query {
            text,
            facts: arguments.only != Some(Part::History),
            history: arguments.only != Some(Part::Facts),
            project: Some(&project),
            everywhere: arguments.everywhere,
            agent,
            since: arguments.since,
            by: arguments.by,
            limit: arguments.limit.get(),
        })?;
        hits.into_iter().map(|hit| Answer::new(&store, hit)).collect()
    };
    if arguments.query == "-" && arguments.more_words.is_empty() {
        let answer = |text: &String| match search(text)? {
            answers if arguments.json => Ok(serde_json::to_string(&answers)?),
            answers => Ok(answers
                .first()
                .map(|best| line(&best.hit, arguments.everywhere))
                .unwrap_or_default()),
        };
        Lines::answer(if arguments.json { "[]" } else { "" }, |lines| {
            Ok(lines.iter().map(answer).collect())
        })?;
    } else {
        let words = [std::slice::from_ref(&arguments.query), &arguments.more_words].concat();
        print(&search(&words.join(" "))?, &arguments, agent)?;
    }
    if arguments.query.starts_with("--") {
        hint!("{:?} is not an option of search, and was looked for as text.", arguments.query);
    }
    match absent {
        _ if arguments.by == Some(Signal::Words) => {}
        Some(absent) => hint!("Searched by words only: {absent}."),
        None if store.awaits_vectors()? => {
            hint!(
                "Part of the memory is not embedded yet, and is found by words only. `crosslore reindex` embeds it now."
            );
            // The hint stands if it cannot be started.
            let _ = worker::wake(home);
        }
        None => {}
    }
    Ok(())
}

impl Answer {
    fn new(store: &Store, hit: Hit) -> Result<Self> {
        let reopen = hit.found.session().map(|session| reopen::command(store, session));
        let excerpt = hit.excerpt(MAX_TURN_CHARS, starred);
        Ok(Self { excerpt, reopen: reopen.transpose()?.flatten(), hit })
    }
}

fn print(answers: &[Answer], arguments: &Arguments, agent: Option<&str>) -> Result<()> {
    if arguments.json {
        return say_json(&answers);
    }
    for Answer { hit, reopen, .. } in answers {
        say!("{}", line(hit, arguments.everywhere));
        let fallback = match &hit.found {
            Found::Turn(turn) if hit.origin.link.is_none() => {
                Some(format!("crosslore show {}", turn.id))
            }
            _ => None,
        };
        let page = if let Found::Turn(turn) = &hit.found { turn.page } else { None };
        let origin = super::show::describe_origin(&hit.origin, page).map(|it| format!("from {it}"));
        let via = hit.via.as_ref().map(|via| format!("via {via}"));
        let file = hit.file.as_ref().map(|file| format!("in {file}"));
        let reopen = reopen.clone().or(fallback).map(|command| format!("reopen: {command}"));
        for note in via.iter().chain(&file).chain(&origin).chain(&reopen) {
            say!("{:14}{}", "", style(note).dim());
        }
    }
    match agent.map(crosslore_installer::agent) {
        _ if !answers.is_empty() => {}
        Some(Err(unknown)) => hint!("Nothing found: {unknown}"),
        _ if arguments.everywhere => hint!("Nothing found."),
        _ => hint!("Nothing found. --everywhere searches your other projects too."),
    }
    Ok(())
}

fn line(hit: &Hit, with_project: bool) -> String {
    let outdated = |is_outdated| {
        if is_outdated { format!("  {}", style("[outdated]").dim()) } else { String::new() }
    };
    let (id, what, agent, at, marks) = match &hit.found {
        Found::Fact { fact, at } => {
            (&fact.id, "fact", fact.agent.as_deref().unwrap_or("by hand"), *at, marks(fact))
        }
        Found::Turn(turn) => {
            (&turn.id, turn.role.as_str(), turn.agent.as_str(), turn.at, outdated(turn.outdated))
        }
    };
    let project = hit
        .project
        .as_ref()
        .filter(|_| with_project)
        .map(|name| format!("  {name}"))
        .unwrap_or_default();
    let source = style(format!("{what:<7}  {agent:<8}  {}{project}", local_day(at))).dim();
    // A pipe gets the text as it is, as from grep.
    let excerpt = hit.excerpt(MAX_TURN_CHARS, |words| match console::user_attended() {
        true if !console::colors_enabled() => starred(words),
        _ => style(words).cyan().bold().to_string(),
    });
    format!("{:<12}  {source}  {excerpt}{marks}", style(id).yellow())
}

fn starred(words: &str) -> String {
    format!("**{words}**")
}
