//! Same-file warnings.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Chat, files_holding, in_repository, made_up_token};
use crate::{assert_holds, assert_lacks};

const TASK: &str = "Round the cart's total to whole cents.";

fn before_edit(chat: &Chat, file: &Path) -> Value {
    chat.hook("PreToolUse", json!({"tool_name": "Edit", "tool_input": {"file_path": file}}))
}

#[test]
fn an_edit_of_a_turn_in_progress_is_told_once_with_the_facts_on_that_file() {
    let (sandbox, app) = in_repository();
    let cart = sandbox.write(app.join("src/cart.ts"), "");
    sandbox.run(&app, &["add", "Amounts in src/cart.ts are integers"]);
    sandbox.run(&app, &["add", "Dates in src/order.ts are in UTC"]);
    let (first, second) = (Chat::new(&sandbox, &app), Chat::new(&sandbox, &app));
    first.ask(TASK).ask("yes, go ahead");
    assert_eq!(before_edit(&first, &cart), Value::Null);
    assert_eq!(before_edit(&first, &cart), Value::Null, "it was warned of its own claim");
    sandbox.write(&cart, "changed");
    assert_eq!(before_edit(&second, &app.join("src/order.ts")), Value::Null);

    let output = before_edit(&second, &cart);
    let fields: Vec<_> = output["hookSpecificOutput"].as_object().unwrap().keys().collect();
    assert_eq!(fields.len(), 2, "a third field could decide the call: {fields:?}");
    let warning = output["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    let who = "of claude, changed src/cart.ts in this worktree less than a minute ago";
    assert_holds!(warning, who, TASK, "Amounts in src/cart.ts are integers");
    assert_lacks!(warning, "UTC");
    first.edit("src/cart.ts").stop();
    assert_eq!(before_edit(&second, &cart), Value::Null);
}

#[test]
fn a_sibling_worktree_counts_and_another_repository_does_not() {
    let (sandbox, app) = in_repository();
    sandbox.git(&app, &["worktree", "add", "../hotfix"]);
    let (hotfix, namesake) = (sandbox.folder("work/hotfix/src"), sandbox.repository("clients/app"));
    Chat::new(&sandbox, &hotfix).ask(TASK).edit("../README.md").stop();
    assert_eq!(before_edit(&Chat::new(&sandbox, &namesake), Path::new("README.md")), Value::Null);

    let mut codex = Chat::new(&sandbox, &app);
    codex.agent = "codex";
    let patch =
        "*** Begin Patch\n*** Add File: new.md\n+a\n*** Update File: README.md\n*** End Patch";
    let output = codex
        .hook("PreToolUse", json!({"tool_name": "apply_patch", "tool_input": {"command": patch}}));
    assert_holds!(output, "changed README.md in the worktree", "work/hotfix (branch hotfix)", TASK);
    assert_lacks!(output, "new.md");
}

#[test]
fn a_link_counts_as_the_file_that_it_points_to() {
    let (sandbox, app) = in_repository();
    let file = sandbox.write(app.join("AGENTS.md"), "");
    std::os::unix::fs::symlink("AGENTS.md", app.join("CLAUDE.md")).unwrap();
    before_edit(Chat::new(&sandbox, &app).ask(TASK), &app.join("CLAUDE.md"));
    assert_holds!(before_edit(&Chat::new(&sandbox, &app), &file), "AGENTS.md", TASK);
}

#[test]
fn an_old_or_refused_edit_is_not_told() {
    let (sandbox, app) = in_repository();
    let file = app.join("notes.md");
    let earlier = (Timestamp::now() - SignedDuration::from_mins(40)).to_string().leak();
    Chat::new(&sandbox, &app).dated(earlier).ask(TASK).edit("notes.md").stop();
    let refused = Chat::new(&sandbox, &app);
    assert_eq!(before_edit(refused.ask(TASK), &file), Value::Null);
    refused.tool("Edit", json!({"file_path": file}), "The user refused.", true).reply("OK.").stop();
    let asking = Chat::new(&sandbox, &app);
    assert_eq!(before_edit(&asking, &file), Value::Null);
    assert_holds!(before_edit(&Chat::new(&sandbox, &app), &file), "began to change notes.md");
}

#[test]
fn a_folder_outside_git_is_covered_and_a_paused_project_keeps_nothing() {
    let (sandbox, app) = in_repository();
    let (plain, token) = (sandbox.folder("plain"), made_up_token());
    before_edit(
        Chat::new(&sandbox, &plain).ask(&format!("Put {token} in the config.")),
        Path::new("a/b.toml"),
    );
    assert_holds!(
        before_edit(&Chat::new(&sandbox, &plain), &plain.join("a/b.toml")),
        "a/b.toml",
        "in the config"
    );
    assert_eq!(files_holding(&sandbox.data(), &token), Vec::<&Path>::new());

    sandbox.run(&app, &["pause"]);
    before_edit(Chat::new(&sandbox, &app).ask(TASK), Path::new("cart.ts"));
    assert_eq!(before_edit(&Chat::new(&sandbox, &app), Path::new("cart.ts")), Value::Null);
    assert_eq!(files_holding(&sandbox.data(), "cart"), Vec::<&Path>::new());
}
