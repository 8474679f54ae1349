//! `forget --source` and `forget --session`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::chats::{import, sample};
use crate::assert_holds;
use crate::support::export::conversation;
use crate::support::{Chat, Sandbox, files_holding, in_repository, made_up_token, texts};

const RULE: &str = "We always deploy with turquoise releases";

fn two_chats(sandbox: &Sandbox) -> PathBuf {
    let chats = [("chat-a", [RULE, "Noted, walrus."]), ("chat-b", ["Name a bird", "Puffin."])];
    let chats = chats.map(|(id, texts)| conversation(id, 1_750_000_000, &texts));
    sandbox.write("downloads/export.json", json!(chats).to_string())
}

#[track_caller]
fn assert_gone(sandbox: &Sandbox, words: &[&str]) {
    for word in words {
        assert_eq!(files_holding(&sandbox.data(), word), Vec::<&Path>::new(), "{word}");
    }
}

#[test]
fn a_source_is_erased_by_name_or_path_and_can_be_imported_again() {
    let (sandbox, app) = in_repository();
    let export = two_chats(&sandbox);
    import(&sandbox, &sample("claude-ai/split-2026"));
    for source in ["ChatGPT", export.to_str().unwrap(), "../../downloads"] {
        assert_eq!(import(&sandbox, &export), [2, 4, 1, 0]);
        let printed = sandbox.run(&app, &["forget", "--source", source]);
        assert_eq!(printed, "Forgot 2 sessions, with 4 turns and 1 fact.\n");
        assert_gone(&sandbox, &["turquoise", "walrus", "Puffin", "puffin"]);
    }
    assert_eq!(sandbox.facts(&app).len(), 2);
    assert_holds!(sandbox.refuse(&app, &["forget", "--source", "chatgpt"]), "one of: claude-ai");
    sandbox.run(&app, &["forget", "--source", "claude-ai"]);
    assert_gone(&sandbox, &["ferry", "pnpm"]);
    sandbox.run(&app, &["verify"]);
}

#[test]
fn one_session_goes_and_the_others_stay() {
    let (sandbox, app) = in_repository();
    import(&sandbox, &two_chats(&sandbox));
    assert_holds!(sandbox.refuse(&app, &["forget", "--session", "chat-"]), "several sessions");
    assert_holds!(sandbox.refuse(&app, &["forget", "--session", "%"]), "no session");
    sandbox.run(&app, &["forget", "--session", "chat-a"]);
    assert_gone(&sandbox, &["turquoise", "walrus"]);
    assert_holds!(sandbox.json(&app, &["search", "puffin"]), "chat-b");
}

#[test]
fn a_fact_that_the_person_accepted_or_also_said_elsewhere_stays() {
    let (sandbox, app) = in_repository();
    import(&sandbox, &two_chats(&sandbox));
    let candidates = sandbox.json(&app, &["list", "--status", "candidate"]);
    sandbox.run(&app, &["review", "--accept", candidates[0]["id"].as_str().unwrap()]);
    sandbox.run(&app, &["forget", "--source", "chatgpt"]);
    let chats = [(); 2].map(|()| Chat::new(&sandbox, &app));
    for chat in &chats {
        chat.tell("We use pnpm, never npm.");
    }
    sandbox.run(&app, &["forget", "--session", &chats[0].id]);
    assert_eq!(texts(&sandbox.facts(&app)), [RULE, "We use pnpm, never npm"]);
    sandbox.run(&app, &["forget", "--session", &chats[1].id]);
    assert_gone(&sandbox, &["pnpm"]);
}

#[test]
fn an_agents_session_stays_away_until_its_path_is_named() {
    let (sandbox, app) = in_repository();
    let chat = Chat::new(&sandbox, &app);
    chat.ask("Rename the walrus module.").edit("walrus.rs").reply("Done.").stop();
    sandbox.run(&app, &["handoff", "--share"]);
    sandbox.run(&app, &["forget", "--session", &chat.id]);
    chat.ask("Now test the walrus.");
    chat.hook("PreToolUse", json!({"tool_name": "Edit", "tool_input": {"file_path": "walrus.rs"}}));
    chat.edit("walrus.rs").stop();
    sandbox.run(&app, &["import"]);
    assert_gone(&sandbox, &["walrus"]);
    assert_eq!(import(&sandbox, &chat.transcript), [1, 3, 0, 0]);
}

#[test]
fn a_forgotten_fact_is_not_revived_by_an_undo_and_a_new_import() {
    let (sandbox, app) = in_repository();
    let export = two_chats(&sandbox);
    import(&sandbox, &export);
    let candidates = sandbox.json(&app, &["list", "--status", "candidate"]);
    sandbox.run(&app, &["forget", candidates[0]["id"].as_str().unwrap()]);
    sandbox.run(&app, &["forget", "--source", "chatgpt"]);
    assert_eq!(import(&sandbox, &export)[2], 0);
    assert_gone(&sandbox, &["turquoise"]);
}

#[test]
fn of_two_exports_with_the_same_chat_each_is_undone_alone() {
    let (sandbox, app) = in_repository();
    let export = |name: &str, title: &str, texts: &[&str]| {
        let mut chat = conversation("a", 1_750_000_000, texts);
        chat["title"] = json!(title);
        sandbox.write(name, json!([chat]).to_string())
    };
    let token = made_up_token();
    let old = export("old.json", "Draft", &["Name a bird", "Puffin."]);
    let new =
        export(&format!("new/{token}.json"), "Final", &["Name a bird", "Puffin.", RULE, "Yes."]);
    let forget = |path: &str| sandbox.run(&app, &["forget", "--source", path]);
    for path in [&old, &sandbox.home().join("new"), &old] {
        import(&sandbox, path);
    }
    assert_holds!(sandbox.json(&app, &["search", "puffin"]), "Final");
    assert_gone(&sandbox, &[&token]);
    assert_holds!(forget(new.to_str().unwrap()), "2 turns and 1 fact");
    assert_gone(&sandbox, &["turquoise"]);
    assert_eq!(import(&sandbox, &new), [1, 2, 1, 0]);
    std::fs::remove_file(&old).unwrap();
    assert_holds!(forget("../../old.json"), "2 turns and 0 facts");
    assert_holds!(sandbox.json(&app, &["search", "final", "--in", "history"]), RULE);
    assert_holds!(forget("../../new"), "2 turns and 1 fact");
    assert_gone(&sandbox, &["turquoise", "Puffin", "Final"]);
}

#[test]
fn what_an_import_replaced_comes_back_and_what_was_forgotten_does_not() {
    let (sandbox, app) = in_repository();
    let bring = |name: &str, id: &str, text: &str, month: u8| {
        let row =
            json!({"id": id, "memory": text, "created_at": format!("2026-0{month}-01T00:00:00Z")});
        let file = sandbox.write(name, json!({"results": [row]}).to_string());
        sandbox.run(&app, &["import", "--project", file.to_str().unwrap()]);
        sandbox.facts(&app)
    };
    let old = "The dev server listens on port 5200.";
    bring("a.json", "1", old, 1);
    assert_eq!(bring("b.json", "2", "The dev server listens on port 3000.", 2).len(), 1);
    assert_holds!(
        sandbox.run(&app, &["forget", "--source", "../../b.json"]),
        "Brought back 1 fact"
    );
    let facts = sandbox.facts(&app);
    assert_eq!(texts(&facts), [old]);

    sandbox.run(&app, &["forget", facts[0]["id"].as_str().unwrap()]);
    sandbox.run(&app, &["forget", "--source", "mem0"]);
    assert_eq!(bring("a.json", "1", "Locally, 5200 is where you reach the app.", 3).len(), 0);
}
