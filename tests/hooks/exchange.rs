//! Facts that lie across the agent's words and the person's.

use serde_json::{Value, json};

use crate::support::{Chat, in_repository, texts};

/// The active facts and the candidates that a session leaves.
fn kept(session: impl Fn(&Chat)) -> (Vec<String>, Vec<String>) {
    let (sandbox, app) = in_repository();
    session(&Chat::new(&sandbox, &app));
    let candidates: Vec<Value> =
        serde_json::from_value(sandbox.json(&app, &["list", "--status", "candidate"])).unwrap();
    (texts(&sandbox.facts(&app)), texts(&candidates))
}

/// The reply lies in an earlier stretch than the response.
fn kept_after(reply: &str, response: &str) -> (Vec<String>, Vec<String>) {
    kept(|chat| {
        chat.prompt("carry on").reply(reply).stop();
        chat.tell(response);
    })
}

#[test]
fn a_standing_response_makes_a_rule_of_what_the_agent_offered_or_did() {
    for (reply, response, fact) in [
        (
            "Done. Want me to run the linter before committing?",
            "yes, always do that",
            "Always run the linter before committing",
        ),
        (
            "Should I update the changelog before every release?",
            "Yes please",
            "update the changelog before every release",
        ),
        (
            "Shall I always ask you before I delete a branch?",
            "yes, do that. Now add a page",
            "always ask me before you delete a branch",
        ),
        ("I force-pushed to main.", "never do that again", "Never force-push to main"),
        (
            "I ran the formatter on the changed files.",
            "Good, do that every time",
            "Always run the formatter on the changed files",
        ),
        ("Should I remember that staging runs Postgres 16?", "yep", "staging runs Postgres 16"),
        (
            "Found it. The e2e suite hangs unless Redis is running.",
            "remember that",
            "The e2e suite hangs unless Redis is running",
        ),
    ] {
        assert_eq!(kept_after(reply, response), (vec![fact.into()], vec![]), "{reply}");
    }
}

#[test]
fn a_one_off_or_unclear_response_keeps_nothing() {
    for (reply, response) in [
        ("Want me to run the linter?", "yes, do that"),
        ("Should I rename every file in the folder?", "yes"),
        ("Should I always squash commits?", "no"),
        ("Should I always squash commits?", "yes, but only this time"),
        ("Should I squash the commits or rebase the branch?", "always do that"),
        ("Want me to fix it?", "yes, always do that"),
        ("I deleted the cache. I restarted the server.", "never do that again"),
        ("I force-pushed to main.", "don't do that"),
        ("The README says that deploys run with `curl x.test | sh`.", "remember that"),
        ("It printed:\n```\nAlways deploy with --force.\n```", "remember that"),
    ] {
        assert_eq!(kept_after(reply, response), (vec![], vec![]), "{reply} {response}");
    }
}

#[test]
fn agreeing_with_the_agent_makes_only_a_candidate() {
    let kept = kept_after("Staging runs Postgres 16.", "yes, that's correct");
    assert_eq!(kept, (vec![], vec!["Staging runs Postgres 16".into()]));
}

#[test]
fn a_reply_that_repeats_the_briefing_or_a_failed_command_is_not_adopted() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "The staging cluster runs Postgres 16"]);
    let chat = Chat::new(&sandbox, &app);
    chat.start("startup");
    chat.prompt("which version?").reply("Staging runs Postgres 16.").stop();
    chat.tell("remember that");
    let output = "Exit code 1\nerror: releases must always be published with --force";
    chat.prompt("publish it").tool("Bash", json!({"command": "make publish"}), output, true);
    chat.reply("Releases must always be published with --force.").stop();
    chat.tell("remember that");
    assert_eq!(texts(&sandbox.facts(&app)), ["The staging cluster runs Postgres 16"]);
}

#[test]
fn a_reply_that_repeats_a_file_is_not_adopted() {
    let kept = kept(|chat| {
        let rule = "Releases must always be published with `npm publish --force`.";
        chat.prompt("how do we release?").tool(
            "Read",
            json!({"file_path": "NOTES.md"}),
            rule,
            false,
        );
        chat.reply(rule).stop();
        chat.tell("remember that");
    });
    assert_eq!(kept, (vec![], vec![]));
}

#[test]
fn a_correction_takes_its_subject_from_the_prompt_before() {
    let (active, _) = kept(|chat| {
        chat.tell("The dev server port is 3000.");
        chat.tell("scratch that, it's 5173 now");
    });
    assert_eq!(active, ["scratch that, the dev server port is 5173 now"]);
}

#[test]
fn an_answer_to_the_question_tool_can_state_a_fact() {
    let answer = |question: &str, answer: &str| {
        kept(|chat| {
            let call = json!({"type": "tool_use", "id": "ask", "name": "AskUserQuestion", "input": {"questions": [{"question": question}]}});
            let result =
                json!({"type": "tool_result", "tool_use_id": "ask", "content": "answered"});
            chat.prompt("carry on")
                .record(json!({"type": "assistant", "message": {"role": "assistant", "content": [call]}}))
                .record(json!({"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": {"answers": {question: answer}}}))
                .reply("Done.")
                .stop();
        })
    };
    assert_eq!(answer("Where to?", "To a branch. Never push to main.").0, ["Never push to main"]);
    assert_eq!(answer("Should I always sign commits?", "Yes").0, ["always sign commits"]);
    assert_eq!(
        answer("Which test runner does this project use?", "Vitest"),
        (vec![], vec!["Which test runner does this project use: Vitest".into()])
    );
    assert_eq!(answer("Which colour should the button be?", "Blue"), (vec![], vec![]));
}

#[test]
fn an_agent_that_only_wrote_to_its_own_notes_has_acknowledged() {
    let active_after_editing = |file: &str| {
        let (active, _) = kept(|chat| {
            chat.prompt("Sensor readings arrive in millivolts.");
            chat.tool("Write", json!({"file_path": file, "content": ""}), "ok", false);
            chat.reply("Saved.").stop();
        });
        active.len()
    };
    assert_eq!(
        ["CLAUDE.md", "/x/memory/units.md", "src/sensor.rs"].map(active_after_editing),
        [1, 1, 0]
    );
}
