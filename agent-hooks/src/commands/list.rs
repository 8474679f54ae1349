use anyhow::Result;
use clap::builder::PossibleValuesParser;
use console::style;
use crosslore_memory::{Fact, Listing, Scope, Status, Trust};

use crate::home::Home;
use crate::terminal::{hint, say, say_json};

const PAGE: usize = 50;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, default_value = "active", ignore_case = true, value_parser = PossibleValuesParser::new(Status::WORDS.iter().chain(&["all"])))]
    status: String,
    /// [default: 50, or no limit with --json]
    #[arg(long)]
    limit: Option<usize>,
    /// Skip this many first
    #[arg(long, default_value_t = 0)]
    offset: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, Arguments { status, limit, offset, json }: Arguments) -> Result<()> {
    let (store, project) = super::caught_up(home)?;
    let listing = Listing { status: status.parse().ok(), offset, limit };
    if json {
        return say_json(&store.list(&project, &listing)?);
    }
    let facts = store.list(&project, &Listing { limit: None, ..listing })?;
    let shown = facts.len().min(limit.unwrap_or(PAGE));
    for fact in &facts[..shown] {
        say!("{}  {:<11}  {}{}", style(&fact.id).yellow(), fact.kind, fact.sentence(), marks(fact));
    }
    match listing.status {
        _ if shown < facts.len() => {
            hint!("{} more: add --offset {}", facts.len() - shown, offset + shown)
        }
        _ if shown > 0 => {}
        _ if offset > 0 => hint!("No more facts."),
        Some(Status::Active) | None => {
            hint!(
                "No facts yet. Tell an agent something, or run `crosslore import` or `crosslore add`."
            );
        }
        Some(status) => hint!("No {status} facts."),
    }
    for name in store.names_like(&project.place)? {
        let word = shlex::try_quote(&name).unwrap_or_default();
        hint!("An import brought {name:?}. If that is this project, run `crosslore link {word}`.");
    }
    Ok(())
}

/// What sets a fact apart from an active fact of the project that I stated.
pub fn marks(fact: &Fact) -> String {
    let author = fact.author.as_ref().map(|author| format!("from {author}"));
    let marks = [
        author.as_deref(),
        (fact.status != Status::Active).then_some(fact.status.as_str()),
        fact.stale.then_some("stale"),
        fact.pinned.then_some("pinned"),
        (fact.scope != Scope::Project).then_some(fact.scope.as_str()),
        (fact.trust != Trust::Stated).then_some(fact.trust.as_str()),
    ];
    let marks: Vec<_> = marks.into_iter().flatten().collect();
    if marks.is_empty() {
        String::new()
    } else {
        format!("  {}", style(format!("[{}]", marks.join(", "))).dim())
    }
}
