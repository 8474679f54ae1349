use std::fs;

use serde_json::{Value, json};

use crate::support::{Chat, Sandbox, files_holding, in_repository, texts};
use crate::{assert_holds, assert_lacks};

const TOLD: &str =
    "We use pnpm in this repo. Backups go to the zanzibar bucket because quokkas audit it.";

fn id_of(sandbox: &Sandbox, folder: &std::path::Path, word: &str) -> String {
    let is_wanted = |fact: &Value| fact["text"].as_str().unwrap().contains(word);
    sandbox.facts(folder).into_iter().find(is_wanted).unwrap()["id"].as_str().unwrap().into()
}

#[test]
fn a_forgotten_fact_is_in_no_byte_of_the_store_and_its_neighbours_stay() {
    let (sandbox, app) = in_repository();
    let chat = Chat::new(&sandbox, &app);
    chat.prompt(TOLD).reply("Noted: Zanzibar it is. And pnpm.").stop();
    let later = Chat::new(&sandbox, &app);
    later
        .prompt("where do backups go?")
        .reply("Backups go to the zanzibar bucket. Quokkas audit it. Anything else?")
        .stop();
    let id = id_of(&sandbox, &app, "zanzibar");
    sandbox.run(&app, &["update", &id, "Backups go to the zanzibar2 bucket."]);
    sandbox.run(&app, &["search", "zanzibar"]);
    // An MCP server or a hook may have the files open.
    let open = ["memory.db", "index-v3.db"]
        .map(|file| rusqlite::Connection::open(sandbox.data().join(file)).unwrap());
    open.iter().for_each(|file| file.execute_batch("PRAGMA user_version").unwrap());

    sandbox.run(&app, &["forget", &id]);
    for word in ["zanzibar", "anzibar", "quokka"] {
        assert_eq!(
            files_holding(&sandbox.data(), word),
            Vec::<std::path::PathBuf>::new(),
            "{word}"
        );
    }
    assert_holds!(
        sandbox.run(&app, &["search", "pnpm", "else"]),
        "We use pnpm in this repo. [forgotten]",
        "And pnpm.",
        "Anything else?"
    );
    assert_eq!(sandbox.json(&app, &["list", "--status", "all"]).as_array().unwrap().len(), 1);
    assert_holds!(sandbox.run(&app, &["forget", &id]), "already");
    sandbox.run(&app, &["verify"]);
}

#[test]
fn a_neighbour_from_the_same_sentence_keeps_no_word_of_it() {
    let (sandbox, app) = in_repository();
    Chat::new(&sandbox, &app).tell("The backend is zanzibar 1.22 and the frontend is sveltekit.");
    sandbox.run(&app, &["forget", &id_of(&sandbox, &app, "zanzibar")]);
    assert_eq!(files_holding(&sandbox.data(), "zanzibar").len(), 0);
    assert_holds!(sandbox.run(&app, &["list"]), "sveltekit");
}

#[test]
fn a_forgotten_fact_stays_forgotten_after_any_import_until_it_is_said_again() {
    let (sandbox, app) = in_repository();
    let chat = Chat::new(&sandbox, &app);
    chat.tell(TOLD);
    Chat::new(&sandbox, &app).dated("2025-01-01T00:00:00Z").prompt(TOLD).reply("Zanzibar, got it.");
    sandbox.run(&app, &["forget", &id_of(&sandbox, &app, "zanzibar")]);

    let copy = sandbox.write("copy.txt", fs::read(&chat.transcript).unwrap());
    assert_eq!(sandbox.json(&app, &["import", copy.to_str().unwrap()])["turns"], 0);
    assert_eq!(
        sandbox.json(&app, &["import"]),
        json!({"sessions": 1, "turns": 2, "facts": 0, "skipped": 0})
    );
    assert_eq!(files_holding(&sandbox.data(), "zanzibar").len(), 0);
    assert_lacks!(texts(&sandbox.facts(&app)).join(" "), "zanzibar");

    chat.tell(TOLD);
    assert_holds!(texts(&sandbox.facts(&app)).join(" "), "zanzibar");
}

#[test]
fn a_late_reply_or_an_old_rewording_does_not_bring_a_forgotten_fact_back() {
    let (sandbox, app) = in_repository();
    let chat = Chat::new(&sandbox, &app);
    chat.prompt("Remember that we always deploy with zebraquux.").stop();
    sandbox.run(&app, &["forget", &id_of(&sandbox, &app, "zebraquux")]);
    chat.reply("Noted: we always deploy with zebraquux.").stop();
    Chat::new(&sandbox, &app)
        .dated("2025-01-01T00:00:00Z")
        .prompt("Always deploy with zebraquux.")
        .reply("OK.");
    sandbox.run(&app, &["import"]);
    assert_eq!(files_holding(&sandbox.data(), "zebraquux").len(), 0);
}

#[test]
fn a_sentence_that_says_much_else_loses_only_the_forgotten_words() {
    let (sandbox, app) = in_repository();
    Chat::new(&sandbox, &app)
        .prompt("why?")
        .reply("The build broke because we use pnpm 9 with an old lockfile, fixed in PR 412.")
        .stop();
    sandbox.run(&app, &["forget", sandbox.run(&app, &["add", "Use pnpm"]).trim()]);
    assert_holds!(
        sandbox.run(&app, &["search", "lockfile"]),
        "because we [forgotten] [forgotten] 9 with an old lockfile"
    );
}
