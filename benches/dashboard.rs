//! Times every page after a year of use, on one machine and on its team's server:
//! `cargo bench --bench dashboard`.

#[path = "../tests/team/rig/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod rig;
#[path = "../tests/support/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod support;
#[expect(unused, reason = "the other benchmarks use the rest")]
mod timing;
mod year;

use anyhow::Result;
use rig::{Database, Team};
use support::dashboard::{Tab, Ui};
use support::{Sandbox, succeed};
use timing::Timings;
use year::Year;

const ROUNDS: usize = 50;

fn main() -> Result<()> {
    let year = Year::transcripts(1);
    let Year { sandbox, app, .. } = &year;
    assert_eq!(sandbox.json(app, &["import"])["turns"], year.turns());
    year.settle()?;
    sandbox.run(app, &["install", "claude", "codex", "opencode"]);
    let team = Team::start_with(Database::Sqlite, Sandbox::new().with_encoder(), &[]);
    let key = team.key("app", "ana", "admin");
    let mut join = sandbox.command(sandbox.binary(), app);
    succeed(join.args(["join", &team.node.url]).env("CROSSLORE_KEY", &key).output()?);
    sandbox.run(app, &["sync"]);

    let mut ui = Ui::start(sandbox, app);
    let tab = ui.sign_in();
    let turn = sandbox.json(app, &["search", "hook", "--in", "history"])[0]["id"].take();
    println!("crosslore ui");
    measure(&year, &tab, &[("An exchange", format!("/ui/turns/{}", turn.as_str().unwrap()))]);

    let tab = Tab::new(&team.node.url).signed_in(&key);
    wait_for_vectors(&team, &tab)?;
    println!("\ncrosslore serve");
    let admins = [("Keys", "/ui/keys"), ("Rules", "/ui/rules"), ("Audit log", "/ui/audit")];
    measure(&year, &tab, &admins.map(|(name, path)| (name, path.into())));
    Ok(())
}

/// The server embeds the facts in the background, which would take one of the cores.
fn wait_for_vectors(team: &Team, tab: &Tab) -> Result<()> {
    tab.page("/");
    let files = support::files_under(&team.host.data().join("mirrors"));
    let index =
        rusqlite::Connection::open(files.iter().find(|it| it.ends_with("index-v3.db")).unwrap())?;
    while index.query_row("SELECT count(*) > 0 FROM passages WHERE NOT is_embedded", (), |row| {
        row.get(0)
    })? {
        tab.page("/ui/briefing");
        std::thread::sleep(std::time::Duration::from_secs(2));
    }
    Ok(())
}

fn measure(year: &Year, tab: &Tab, others: &[(&'static str, String)]) {
    let (facts, mut timings) =
        (year.sandbox.facts(&year.app), Timings::new(&year.sandbox, &year.app));
    let words = |count| year.text(count).replace(' ', "+");
    for round in 0..ROUNDS {
        timings.floor();
        let pages = [
            ("Memory", "/".into()),
            ("Memory, one kind", "/?kind=gotcha&offset=500".into()),
            ("Memory, searched", format!("/?q={}", words(3))),
            ("A fact", format!("/ui/facts/{}", facts[round * 97]["id"].as_str().unwrap())),
            ("Review", "/ui/review".into()),
            ("Briefing", "/ui/briefing".into()),
            ("Timeline, a week", "/ui/timeline".into()),
            ("Timeline, the year", "/ui/timeline?range=year".into()),
            ("Ask, 6 words", format!("/ui/ask?q={}", words(6))),
            ("Health", "/ui/health".into()),
        ];
        for (name, path) in pages.iter().chain(others) {
            timings.time(name, || tab.page(path));
        }
    }
    timings.finish();
}
