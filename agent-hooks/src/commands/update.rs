use anyhow::Result;
use crosslore_memory::{Change, Kind, Scope, Source};

use super::one_of;
use crate::home::Home;
use crate::terminal::{hint, say, say_json};

#[derive(clap::Args)]
pub struct Arguments {
    id: String,
    /// The new text
    #[arg(allow_hyphen_values = true, required_unless_present_any = ["why", "kind", "scope", "pin", "unpin"])]
    text: Option<String>,
    /// The new reason; an empty one removes it
    #[arg(long, allow_hyphen_values = true)]
    why: Option<String>,
    #[arg(long, ignore_case = true, value_parser = one_of::<Kind>(Kind::WORDS))]
    kind: Option<Kind>,
    /// Move it to this scope, where it gets a new id
    #[arg(long, ignore_case = true, value_parser = one_of::<Scope>(Scope::WORDS))]
    scope: Option<Scope>,
    /// Brief it before all others
    #[arg(long)]
    pin: bool,
    #[arg(long, conflicts_with = "pin")]
    unpin: bool,
    /// Print the whole fact as JSON, not just its id
    #[arg(long)]
    json: bool,
}

pub fn run(
    home: &Home,
    Arguments { id, text, why, kind, scope, pin, unpin, json }: Arguments,
) -> Result<()> {
    let (store, project) = home.here()?;
    let change = Change { text, why, kind, pinned: (pin || unpin).then_some(pin) };
    let fact = store.fact_anywhere(&project, &id)?;
    let fact = match scope {
        Some(scope) => store.rescope(&project, &fact, scope, &change)?,
        None => store.update(&project, &fact, &change, &Source::by_hand())?,
    };
    if let (Some(_), None, Some(why)) = (&change.text, &change.why, &fact.why) {
        hint!("It keeps its reason, \"{why}\". --why changes that, and --why '' removes it.");
    }
    if json {
        return say_json(&fact);
    }
    say!("{}", fact.id);
    Ok(())
}
