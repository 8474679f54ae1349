use serde_json::json;

use super::{Shop, told};
use crate::support::Chat;
use crate::{assert_holds, assert_lacks};

const ERROR: &str = "Error: connect ECONNREFUSED 127.0.0.1:5432";

fn run(chat: &Chat, command: &str, error: Option<&str>) {
    let output = error.map_or("ok".into(), |error| format!("Exit code 1\nstarting\n{error}"));
    chat.tool("Bash", json!({"command": command}), &output, error.is_some());
}

fn meet_and_cure(chat: &Chat) {
    chat.prompt("run the tests");
    run(chat, "npm test", Some(ERROR));
    run(chat, "cat compose.yml", None);
    run(chat, "docker compose up -d db", None);
    run(chat, "npm test", None);
    run(chat, "git push", None);
    chat.stop();
}

#[test]
fn a_pasted_error_brings_the_session_that_met_it_and_what_was_run_next() {
    let shop = Shop::without_encoder();
    let (cured, gave_up) = (shop.chat().dated("2025-03-10T12:00:00Z"), shop.chat());
    meet_and_cure(&cured);
    run(&gave_up, "npm start", Some(ERROR));
    gave_up.stop();
    let paste =
        format!("why?\r\n```\r\n[09:14:02] {ERROR}\r\n    at connect (node:net:1555:16)\r\n```");

    // First from the newest turns, and then from the index.
    for _ in 0..2 {
        let chat = shop.chat();
        let context = told(&chat, &paste);
        assert_holds!(
            context,
            &cured.id,
            "2025-03-10",
            "`docker compose up -d db` (passed), `npm test` (passed)."
        );
        assert_lacks!(context, "cat compose", "git push", "ECONNREFUSED");
        assert_eq!(told(&chat, &paste), "");
        shop.run(&["reindex"]);
    }
    assert_holds!(
        told(&shop.chat(), &format!("<pasted_content>\n{ERROR}\n</pasted_content>")),
        "compose up"
    );
}

#[test]
fn another_error_another_project_and_the_same_session_bring_nothing() {
    let shop = Shop::without_encoder();
    let chat = shop.chat();
    meet_and_cure(&chat);
    assert_eq!(told(&chat, ERROR), "");
    assert_eq!(told(&shop.chat(), &ERROR.replace("5432", "6379")), "");
    assert_eq!(told(&Chat::new(&shop.sandbox, &shop.sandbox.repository("other")), ERROR), "");
}

#[test]
fn an_error_that_was_pasted_before_is_known_with_the_files_that_were_edited() {
    let shop = Shop::without_encoder();
    let chat = shop.chat();
    chat.prompt("I get this:\nModuleNotFoundError: No module named 'psycopg2'");
    chat.tool("Edit", json!({"file_path": shop.top.join("pyproject.toml")}), "ok", false);
    run(&chat, "uv sync", None);
    chat.reply("Fixed.").stop();
    let context = told(&shop.chat(), "ModuleNotFoundError: No module named 'psycopg2'");
    assert_holds!(context, "`uv sync` (passed)", "Edited: `pyproject.toml`");
    assert_eq!(told(&shop.chat(), "ModuleNotFoundError: No module named 'yaml'"), "");
}

#[test]
fn work_after_the_next_prompt_is_not_what_was_run_next() {
    let shop = Shop::without_encoder();
    let chat = shop.chat();
    run(&chat, "npm test", Some(ERROR));
    chat.reply("The database is down.").prompt("never mind, now wipe the cache");
    run(&chat, "rm -r cache", None);
    chat.stop();
    let context = told(&shop.chat(), ERROR);
    assert_holds!(context, &chat.id);
    assert_lacks!(context, "rm -r");
}

#[test]
fn the_cure_is_found_behind_many_repeats_and_beside_an_error_that_was_told() {
    const OTHER: &str = "KeyError: 'DATABASE_URL'";
    let shop = Shop::without_encoder();
    meet_and_cure(&shop.chat());
    let (stuck, chat) = (shop.chat(), shop.chat());
    run(&stuck, "python app.py", Some(OTHER));
    (0..30).for_each(|_| run(&stuck, "npm test", Some(ERROR)));
    stuck.stop();
    assert_holds!(told(&chat, ERROR), "compose up");
    assert_holds!(told(&chat, &format!("{ERROR}\n{OTHER}")), "python app.py");
}
