//! The user's own rules.

use std::fs;

use anyhow::{Context, Result, bail};
use crosslore_installer::{Agent, Delivery, Machine, Rules};
use crosslore_memory::find_secret;

use crate::home::Home;
use crate::terminal::{hint, say};

pub fn set(home: &Home, text: &str) -> Result<()> {
    let plan = || {
        let rules = Rules::new(home.folder(), text)?;
        check(text)?;
        anyhow::Ok((rules.plan(&Machine::current()?)?, rules))
    };
    let ((plan, deliveries), rules) = plan().context("nothing was changed")?;
    // Empty input may be a slip, such as a pipe from a command that failed.
    let (file, backup) = (Rules::file(home.folder()), home.folder().join("rules-removed.md"));
    let removes = rules.text().is_empty() && file.metadata().is_ok_and(|file| file.len() > 0);
    if removes {
        fs::copy(&file, &backup)
            .with_context(|| format!("could not write {}", backup.display()))?;
    }
    plan.apply()?;

    if rules.text().is_empty() {
        say!("There are no rules now.");
        if removes {
            hint!("The old ones are kept in {}.", backup.display());
        }
        for hindrance in deliveries.iter().flat_map(|(_, delivery)| &delivery.hindrances) {
            hint!("{hindrance}.");
        }
        return Ok(());
    }
    report(&deliveries)?;
    if let Some(line) = text.lines().position(is_import) {
        hint!("Line {} looks like an import, which most agents take for plain text.", line + 1);
    }
    let is_for_gemini =
        deliveries.iter().any(|(agent, how)| agent.name == "gemini" && !how.is_by_briefing());
    if let Some(word) = bare_mention(text).filter(|_| is_for_gemini) {
        hint!("Gemini CLI takes {word} for a file to import, and garbles it; put it in backticks.");
    }
    Ok(())
}

/// Says how the rules reach each agent.
pub fn report(deliveries: &[(&Agent, Delivery)]) -> Result<()> {
    for (agent, delivery) in deliveries {
        let files: Vec<_> = delivery.files.iter().map(|file| file.display().to_string()).collect();
        match delivery.hindrances.join("; ") {
            _ if !delivery.is_by_briefing() => say!("{}: in {}", agent.title, files.join(" and ")),
            why if why.is_empty() => say!("{}: in its briefing", agent.title),
            why => say!("{}: in its briefing, because {why}", agent.title),
        }
    }
    if deliveries.is_empty() {
        hint!("The rules are saved. Agents get them when you run `crosslore install`.");
    }
    Ok(())
}

fn check(text: &str) -> Result<()> {
    if let Some(line) = text.lines().position(|line| line.contains(['\0', '\u{fffd}'])) {
        bail!("line {} is not readable text; save the rules as UTF-8", line + 1);
    }
    if let Some(secret) = find_secret(text) {
        let line = text.lines().position(|line| find_secret(line).is_some());
        let place = line.map_or("the text".into(), |line| format!("line {}", line + 1));
        bail!(
            "{place} holds {secret}, which every agent would send to its model; name a variable in its place"
        );
    }
    Ok(())
}

fn is_import(line: &str) -> bool {
    let mut paths = line.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    paths.any(|path| path.starts_with(['.', '~', '/']) || path.ends_with(".md"))
}

/// The first word outside code that is like `@alice` or `@types/node`.
fn bare_mention(text: &str) -> Option<&str> {
    let mut words = text.split('`').step_by(2).flat_map(str::split_whitespace);
    words.find(|word| {
        word.strip_prefix('@').is_some_and(|name| name.starts_with(char::is_alphabetic))
            && !is_import(word)
    })
}
