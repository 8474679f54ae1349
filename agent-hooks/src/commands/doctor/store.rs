//! Whether the store is sound, and its repair.

use std::time::Duration;

use anyhow::{Context, Result};
use crosslore_memory::{Fault, Pace, Repair, Store};
use jiff::Timestamp;
use tempfile::TempDir;

use super::Check;
use crate::commands::backup;
use crate::home::Home;
use crate::terminal::{describe, plural};
use crate::worker;

const RECOVER: &str = "run `crosslore doctor --repair`, which keeps the file and salvages it; or \
                       `crosslore backup --restore FILE`";
/// What the loss of a table's rows means to the person. The rest is made again, or not missed.
const LOSSES: [(&[&str], &str); 5] = [
    (
        &["turns", "sessions", "touches", "spaces"],
        "some history was lost; `crosslore import` reads what your agents still have",
    ),
    (
        &["forgotten", "sessions", "spaces"],
        "an import may bring back what you had forgotten; look at `crosslore list` after it",
    ),
    (&["pauses", "spaces"], "pauses may be lost; run `crosslore pause` again where you need one"),
    (&["aliases"], "a `crosslore link` may have to be made again"),
    (&["files"], "some of the files that applications keep through the memory tool may be lost"),
];

pub fn check(home: &Home) -> Check {
    let file = Store::file(home.folder());
    let path = file.display();
    let store = Store::open(home.folder(), Pace::Hook(Duration::from_secs(2)), Timestamp::now);
    match store.and_then(|store| Ok((store.verify()?, store.try_writing()))) {
        Ok((integrity, _)) if !integrity.faults.is_empty() => {
            Check::problem("store", format!("{path}: {}", integrity.faults[0]), RECOVER)
        }
        Ok((integrity, Ok(()))) => Check::ok(
            "store",
            format!("{path} is intact, with {}", plural(integrity.events, "event")),
        ),
        Ok((_, Err(error))) | Err(error) => match Fault::of(&error) {
            Some(Fault::Damaged) if !file.exists() => Check::problem(
                "store",
                format!("{path} is gone, but its index still has the facts"),
                "run `crosslore doctor --repair`; or, to start afresh, delete the index files too",
            ),
            Some(Fault::Damaged) => Check::problem("store", format!("{path} is damaged"), RECOVER),
            Some(Fault::Locked) => Check::problem(
                "store",
                format!("{path} is locked"),
                "close the program that holds it; nothing is lost meanwhile",
            ),
            _ => Check::problem(
                "store",
                describe(&error),
                format!("see that you can write to {}", home.folder().display()),
            ),
        },
    }
}

pub fn repair(home: &Home) -> Result<Vec<Check>> {
    if backup::is_sound(home)? {
        return Ok(vec![Check::ok("repair", "the store needs none".into())]);
    }
    let aside = backup::keep_damaged(home).context("could not keep a copy, so nothing was done")?;
    let workshop = TempDir::with_prefix_in(".repair-", home.folder())?;
    let repair =
        Store::repair(home.folder(), workshop.path(), Timestamp::now).with_context(|| {
            format!("the repair failed; the store as it was is in {}", aside.display())
        })?;
    // It embeds everything again. If it cannot be started, the next hook tries.
    let _ = worker::wake(home);
    let kept = format!("the damaged store is kept in {}", aside.display());
    Ok(findings(&repair).into_iter().chain([Check::note("repair", kept)]).collect())
}

fn findings(Repair { has_all_events, events, turns, incomplete, nameless }: &Repair) -> Vec<Check> {
    let found = format!("{} and {}", plural(*events, "event"), plural(*turns, "turn"));
    let first = match has_all_events {
        true => Check::ok("repair", format!("every fact is back: {found}")),
        false => Check::note(
            "repair",
            format!(
                "salvaged {found}. Some facts or corrections may be lost: look at `crosslore list`, \
                 and sync if you are in a team"
            ),
        ),
    };
    let is_hit = |tables: &[&str]| incomplete.iter().any(|table| tables.contains(&&**table));
    let losses = LOSSES.iter().filter(|loss| is_hit(loss.0)).map(|loss| loss.1.into());
    let strays = nameless.iter().map(|name| {
        format!("some facts have lost their project; run `crosslore link {name}` in its folder")
    });
    [first].into_iter().chain(losses.chain(strays).map(|it| Check::note("repair", it))).collect()
}
