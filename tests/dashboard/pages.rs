//! What the pages say, held against what the commands and the hooks do.

use std::fs;

use serde_json::json;

use super::scene::shop;
use crate::mcp::Client;
use crate::support::dashboard::{Ui, without_tags};
use crate::support::{Chat, Sandbox, in_repository, succeed};
use crate::{assert_holds, assert_lacks};

#[test]
fn the_briefing_is_the_one_that_each_agent_gets() {
    let (sandbox, shop) = shop();
    sandbox.write("work/shop/CLAUDE.md", "We use pnpm, never npm.\n");
    let many: String =
        (0..200).map(|it| format!("The queue number{it} is drained nightly\n")).collect();
    succeed(sandbox.feed(&shop, &["add", "-", "--kind", "environment"], many));
    sandbox.run(&shop, &["add", "We use pnpm, never npm", "--pin"]);
    sandbox.run(&shop, &["config", "set", "briefing_tokens", "1550"]);
    let mut ui = Ui::start(&sandbox, &shop);
    let tab = ui.sign_in();
    let shown = |agent: &str| {
        let page = tab.page(&format!("/ui/briefing?agent={agent}"));
        without_tags(page.between("id=\"briefing\" tabindex=\"0\">", "</pre>"))
    };
    for agent in ["claude", "codex"] {
        let mut chat = Chat::new(&sandbox, &shop);
        chat.agent = agent;
        assert_eq!(shown(agent), chat.start("startup"));
        assert_eq!(shown(agent).contains("never npm"), agent == "codex");
    }
    assert_holds!(shown("cursor"), "never npm");
    assert!(
        Client::with_handshake(&sandbox, &shop, "cursor").instructions.ends_with(&shown("cursor"))
    );
    assert_holds!(tab.page("/ui/briefing?agent=cursor").text(), "run crosslore install cursor");
}

#[test]
fn a_facts_page_tells_its_story() {
    let (sandbox, app) = in_repository();
    Chat::new(&sandbox, &app).tell("We use npm for all packages.");
    Chat::new(&sandbox, &app)
        .prompt("We now use pnpm instead of npm for all packages.")
        .reply("Switched over.")
        .stop();
    let [new, old] = ["active", "retired"].map(|status| {
        let id = sandbox.json(&app, &["list", "--status", status])[0]["id"].take();
        format!("/ui/facts/{}", id.as_str().unwrap())
    });
    let mut ui = Ui::start(&sandbox, &app);
    let tab = ui.sign_in();
    tab.page("/?q=pnpm+packages");
    tab.page("/ui/ask?q=pnpm");
    let story = tab.page(&new).text();
    assert_holds!(
        story,
        "In the briefing",
        "Replaces",
        "We use npm",
        "Switched over.",
        "Not found by a search yet"
    );
    assert_holds!(tab.page(&old).text(), "Not in the briefing", "Replaced by");
    assert_holds!(tab.page("/?status=retired").text(), "We use npm");
    assert_lacks!(tab.page("/?from=codex").text(), "pnpm");
}

#[test]
fn the_timeline_marks_only_close_edits_by_two_sessions() {
    let (sandbox, shop) = shop();
    let mut ui = Ui::start(&sandbox, &shop);
    let tab = ui.sign_in();
    for range in ["week", "month", "year"] {
        let page = tab.page(&format!("/ui/timeline?range={range}"));
        let collisions = without_tags(page.between("id=\"collisions\">", "</ul>"));
        assert_holds!(collisions, "src/money.tsClaude CodethenCodex3 min later");
        assert_eq!(collisions.matches("src/").count(), 1);
        assert_holds!(page.text(), "14 sessions, 40 file edits");
    }
    assert_holds!(tab.page("/ui/timeline?until=2020-01-01").text(), "Nothing in this period");
}

#[test]
fn health_shows_wiring_the_model_and_a_broken_chain() {
    let sandbox = Sandbox::new().with_encoder();
    let app = sandbox.repository("app");
    sandbox.run(&app, &["install", "claude"]);
    Chat::new(&sandbox, &app).tell("We keep customers' sessions in Postgres.");
    let mut ui = Ui::start(&sandbox, &app);
    let tab = ui.sign_in();
    let health = || tab.page("/ui/health").text();
    assert_holds!(
        health(),
        "Nothing is wrong",
        "with hooks",
        "Last capture",
        "by meaning",
        "Intact"
    );
    assert_holds!(tab.page("/?q=which+database").text(), "Related", "in Postgres");

    sandbox.run(&app, &["config", "set", "encoder", "off"]);
    assert_holds!(health(), "degraded", "turned off");
    let store = rusqlite::Connection::open(sandbox.data().join("memory.db")).unwrap();
    store.execute("UPDATE events SET body = ?", [json!({}).to_string()]).unwrap();
    assert_holds!(health(), "Broken", "its body was edited");
    drop(store);
    fs::write(sandbox.data().join("memory.db"), "not a database, for long enough to tell").unwrap();
    assert_holds!(health(), "damaged", "crosslore doctor");
}
