//! What a session is told after compaction, and what its subagents are told.

use serde_json::json;

use crate::support::{Chat, in_repository, succeed};
use crate::{assert_holds, assert_lacks};

const GOAL: &str = "Move the invoices to the new schema.";
const CONSTRAINT: &str = "For this task, don't touch anything under legacy/.";

#[test]
fn a_compacted_session_gets_the_facts_and_its_own_words_and_state() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "We deploy on Tuesdays"]);
    let chat = Chat::new(&sandbox, &app);
    chat.ask(&format!("{GOAL} {CONSTRAINT}")).edit("invoices.sql").stop();
    chat.ask("Call the new table bills.\n```\nDROP EVERYTHING;\n```").ask("go on");
    chat.fail("make migrate", "error: no such table").todos(&[("Backfill old rows", "pending")]);
    Chat::new(&sandbox, &app).ask("Restyle the login page.").edit("login.css").stop();
    let told = chat.start("compact");
    assert_holds!(
        told,
        "We deploy on Tuesdays",
        &format!(
            "- {GOAL} {CONSTRAINT}\n- Call the new table bills.\n  […]\n\nWhere this session stood"
        ),
        "invoices.sql",
        "`make migrate`",
        "Backfill old rows"
    );
    assert_lacks!(told, "login", "DROP");
}

#[test]
fn lists_of_numbers_and_short_answers_are_kept_with_their_questions() {
    let (sandbox, app) = in_repository();
    let chat = Chat::new(&sandbox, &app);
    chat.ask("Test on these versions\n- 3.9\n- 3.12").reply("Will do. Which port?").stop();
    chat.ask("8081").reply("Shall I drop the old table?").stop();
    chat.ask("No").reply("Kept.").stop();
    assert_holds!(
        chat.start("compact"),
        "versions\n  - 3.9\n  - 3.12\n- 8081 (asked \"Which port?\")\n- No (asked \"Shall I drop"
    );
}

#[test]
fn in_a_long_session_constraints_outlast_chatter_and_all_fits_the_hook() {
    let (sandbox, app) = in_repository();
    let facts =
        (0..300).map(|number| format!("Service {number} keeps its queue in its own schema\n"));
    succeed(sandbox.feed(&app, &["add", "-"], facts.collect::<String>()));
    sandbox.run(&app, &["config", "set", "briefing_tokens", "2250"]);
    let chat = Chat::new(&sandbox, &app);
    for number in 0..200 {
        chat.prompt(&match number {
            0 => GOAL.into(),
            7 => format!("That looks odd. {CONSTRAINT}"),
            _ => format!("Now move the report number {number} over, along with its two views."),
        });
        chat.edit("reports.sql");
    }
    sandbox.run(&app, &["import"]);
    let told = chat.start("compact");
    assert_holds!(told, GOAL, CONSTRAINT, "number 199", "more of their sentences", "Service");
    assert!(told.len() <= 9000, "{}", told.len());
}

#[test]
fn a_fork_keeps_what_was_said_before_it_and_not_after() {
    let (sandbox, app) = in_repository();
    let (chat, fork) = (Chat::new(&sandbox, &app), Chat::new(&sandbox, &app));
    chat.ask(CONSTRAINT).edit("a.sql").stop();
    std::fs::copy(&chat.transcript, &fork.transcript).unwrap();
    chat.ask("Restyle the login page.").edit("login.css").stop();
    fork.ask(GOAL).edit("b.sql").stop();
    let told = fork.start("compact");
    assert_holds!(told, CONSTRAINT, GOAL);
    assert_lacks!(told, "login");
}

#[test]
fn a_subagent_gets_the_best_few_facts_and_no_handoff() {
    let (sandbox, app) = in_repository();
    let facts =
        (0..100).map(|number| format!("Service {number} keeps its queue in its own schema\n"));
    succeed(sandbox.feed(&app, &["add", "-"], facts.collect::<String>()));
    sandbox.run(&app, &["add", "--pin", "We deploy on Tuesdays"]);
    Chat::new(&sandbox, &app).ask(GOAL).edit("invoices.sql").stop();
    let chat = Chat::new(&sandbox, &app);
    let whole = chat.start("startup");
    let output = &chat.hook("SubagentStart", json!({"agent_id": "a1"}))["hookSpecificOutput"];
    let told = output["additionalContext"].as_str().unwrap();
    assert_eq!(output["hookEventName"], "SubagentStart");
    assert_holds!(told, "We deploy on Tuesdays");
    assert_lacks!(told, GOAL, "memory_save");
    assert!(2 * told.len() < whole.len(), "{told}");
}
