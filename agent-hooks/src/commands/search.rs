use anyhow::{Context, Result};
use console::style;
use crosslore_memory::{Found, Hit, Query};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use super::list::marks;
use crate::home::Home;
use crate::terminal::{Lines, hint, local_day, say, say_json};

const MAX_TURN_CHARS: usize = 160;

#[derive(clap::Args)]
pub struct Arguments {
    /// Words to look for, or `-` for one query a line from standard input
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
    #[arg(long, default_value_t = 10)]
    limit: usize,
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Facts,
    History,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let (store, project) = super::caught_up(home)?;
    // Other clients save facts under their own names, so an unknown one is no error.
    let agent = arguments
        .agent
        .as_deref()
        .map(|name| crosslore_installer::agent(name).map_or(name, |agent| agent.name));
    let search = |text: &str| {
        store.search(&Query {
            text,
            facts: arguments.only != Some(Part::History),
            history: arguments.only != Some(Part::Facts),
            project: (!arguments.everywhere).then_some(&project),
            agent,
            since: arguments.since,
            limit: arguments.limit,
        })
    };
    if arguments.query == "-" && arguments.more_words.is_empty() {
        let answer = |text: &String| match search(text)? {
            hits if arguments.json => Ok(serde_json::to_string(&hits)?),
            hits => Ok(hits.first().map(|hit| line(hit, arguments.everywhere)).unwrap_or_default()),
        };
        return Lines::answer(if arguments.json { "[]" } else { "" }, |lines| {
            Ok(lines.iter().map(answer).collect())
        });
    }
    let hits = search(
        &[std::slice::from_ref(&arguments.query), &arguments.more_words].concat().join(" "),
    )?;
    if arguments.json {
        return say_json(&hits);
    }
    for hit in &hits {
        say!("{}", line(hit, arguments.everywhere));
    }
    if let Some(Err(unknown)) = agent.filter(|_| hits.is_empty()).map(crosslore_installer::agent) {
        hint!("Nothing found: {unknown}");
    } else if hits.is_empty() {
        hint!(
            "Nothing found.{}",
            if arguments.everywhere {
                ""
            } else {
                " --everywhere searches your other projects too."
            }
        );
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
    format!("{:<12}  {source}  {}{marks}", style(id).yellow(), hit.excerpt(MAX_TURN_CHARS))
}

fn parse_since(text: &str) -> Result<Timestamp> {
    let local = || text.parse::<civil::DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok();
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let since = text.parse().ok().or_else(|| Some(local().or_else(ago)?.timestamp()));
    since.context("give a date such as 2026-03-01, an RFC 3339 time, or an age such as 3d or 2w")
}
