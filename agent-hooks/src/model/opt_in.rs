//! The user's consent: asking for it, and knowing since when it holds.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;

use super::{Model, chosen};
use crate::config::{self, Config};
use crate::home::{Home, replace_file};
use crate::terminal::{ask, hint, is_attended};

fn mark(home: &Home) -> PathBuf {
    home.folder().join("state").join("model-since")
}

/// Since when a model has been on. The settings can be edited by hand, so whoever first sees one
/// writes down their date, and whoever sees none forgets it.
pub fn opted_in_at(home: &Home, config: &Config) -> Result<Option<Timestamp>> {
    if chosen(config).is_none() {
        let _ = fs::remove_file(mark(home));
        return Ok(None);
    }
    if let Some(since) = fs::read_to_string(mark(home)).ok().and_then(|text| text.parse().ok()) {
        return Ok(Some(since));
    }
    // A file that was copied or linked here can be older than its arrival.
    let dates = [fs::metadata(Config::path(home))?, fs::symlink_metadata(Config::path(home))?];
    let dates = dates.iter().flat_map(|file| [file.modified(), file.created()]).flatten();
    let since = dates.max().map_or(Ok(Timestamp::now()), Timestamp::try_from)?;
    replace_file(&mark(home), &since.to_string())?;
    Ok(Some(since))
}

/// Says what follows from a change to the model's settings.
pub fn note_change(home: &Home, before: &Config) -> Result<()> {
    let config = Config::load(home);
    // What was said for one destination is not sent to another.
    let destination = |config: &Config| {
        Some((chosen(config)?.to_owned(), config.text(&config::MODEL_URL).map(String::from)))
    };
    if destination(&config).is_some() && destination(&config) != destination(before) {
        replace_file(&mark(home), &Timestamp::now().to_string())?;
    }
    if opted_in_at(home, &config)?.is_none() {
        hint!("The model is off, so nothing is sent. `crosslore config` lists the providers.");
        return Ok(());
    }
    match Model::configured(&config) {
        Ok(model) => hint!("New conversations go to {}: {}.", model.title(), cost(&config)),
        Err(problem) => hint!("Nothing is sent yet: {problem}."),
    }
    Ok(())
}

/// Offers, on a terminal, the first of `agents` whose CLI can serve as the model.
pub fn offer<'a>(home: &Home, agents: impl Iterator<Item = &'a str>) -> Result<()> {
    let config = Config::load(home);
    if !is_attended() || config.text(&config::MODEL).is_some() {
        return Ok(());
    }
    let mut usable = agents.filter(|&name| matches!(name, "claude" | "codex"));
    let Some(name) = usable.find(|name| super::program(&config, name).is_ok()) else {
        return Ok(());
    };
    hint!(
        "\nA language model can find facts that the built-in rules miss.\n\
         It would be sent your new prompts and the replies of all your agents,\n\
         redacted and without tool output, through your own `{name}`.\n\
         That spends its plan or credit:\n{}.",
        cost(&config)
    );
    if ask(&format!("Use {name} for this?"), false)? {
        // A name that was meant for another provider would be passed to this one.
        Config::set(home, &config::MODEL_NAME, None)?;
        Config::set(home, &config::MODEL, Some(name))?;
        return note_change(home, &config);
    }
    hint!("To turn it on later, or to use a local model or an API, see `crosslore config`.");
    Ok(())
}

fn cost(config: &Config) -> String {
    format!(
        "about one call for each turn, up to {} tokens a day",
        config.number(&config::MODEL_DAILY_TOKENS)
    )
}
