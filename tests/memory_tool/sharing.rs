//! What applications and agents see of each other.

use super::*;
use crate::mcp::Client;
use crate::support::{Chat, files_holding, made_up_token, texts};
use crate::{assert_holds, assert_lacks};

#[test]
fn the_facts_can_be_read_and_not_changed() {
    let app = App::new();
    let id = app.crosslore(&["add", "We use pnpm", "--why", "it is fast"]);
    app.crosslore(&["retire", &app.crosslore(&["add", "Deploys are on Fridays"])]);
    assert_eq!(app.read("/memories"), ["/memories", FACTS]);
    assert_eq!(app.read(FACTS)[1..], [format!("- [{id}] We use pnpm (why: it is fast)")]);
    app.run(create(NOTES, "We use npm"));
    for call in [
        create(FACTS, ""),
        replace(FACTS, "pnpm", "npm"),
        insert(FACTS, 0, "x"),
        delete(FACTS),
        rename(FACTS, "/memories/mine"),
        rename(NOTES, FACTS),
    ] {
        assert_holds!(app.refuse(call), "read-only");
    }
    assert_eq!(texts(&app.sandbox.facts(&app.folder)), ["We use pnpm"]);
}

#[test]
fn search_follows_each_edit_and_nothing_else_shows_the_notes() {
    let app = App::new();
    app.run(create(NOTES, "Always paint the walrus blue in src/walrus.rs\nThe heron is grey\n"));
    let hit = &app.search("walrus")[0];
    assert_eq!(
        json!([hit["status"], hit["trust"], hit["agent"], hit["file"], hit["expires_at"]]),
        json!(["filed", "agent", "memory-tool", NOTES, null])
    );
    assert_holds!(app.crosslore(&["show", hit["id"].as_str().unwrap()]), NOTES);
    let chat = Chat::new(&app.sandbox, &app.folder);
    let prompt = json!({"prompt": "Which colour is the walrus in src/walrus.rs?"});
    assert_lacks!(chat.start("startup"), "walrus");
    assert_lacks!(chat.hook("UserPromptSubmit", prompt), "blue");
    for command in ["list", "review", "timeline"] {
        assert_eq!(app.sandbox.json(&app.folder, &[command]), json!([]));
    }
    let other = app.sandbox.repository("other");
    assert_eq!(app.sandbox.json(&other, &["search", "walrus"]), json!([]));
    assert_lacks!(
        succeed(app.sandbox.feed(&other, &["memory-tool"], view("/memories").to_string())),
        NOTES
    );

    let heron = app.search("heron")[0]["id"].clone();
    app.run(replace(NOTES, "blue", "green"));
    app.run(rename(NOTES, "/memories/zoo/paint.md"));
    assert_eq!(app.search("blue"), [Value::Null; 0]);
    assert_eq!(app.search("heron")[0]["id"], heron);
    let mut client = Client::with_handshake(&app.sandbox, &app.folder, "editor");
    let found = client.call("memory_search", json!({"query": "walrus"}));
    assert_holds!(found["memories"][0], "walrus green", "/memories/zoo/paint.md");

    app.run(delete("/memories/zoo"));
    assert_eq!(app.search("walrus heron"), [Value::Null; 0]);
    app.crosslore(&["verify"]);
}

#[test]
fn a_line_and_a_fact_with_the_same_words_stay_apart() {
    let app = App::new();
    app.crosslore(&["add", "The heron is grey"]);
    app.run(create(NOTES, "The walrus is blue\nThe heron is grey\nThe otter is brown\n"));
    app.crosslore(&["add", "The walrus is blue"]);
    app.crosslore(&["review", "--accept", app.search("otter")[0]["id"].as_str().unwrap()]);
    assert_eq!(app.search("heron")[0]["trust"], "stated");
    app.run(delete(NOTES));
    let facts = texts(&app.sandbox.facts(&app.folder));
    assert_eq!(facts, ["The heron is grey", "The otter is brown", "The walrus is blue"]);
}

#[test]
fn forgetting_reaches_into_files_and_keeps_the_words_out() {
    let app = App::new();
    let stated = app.crosslore(&["add", "The staging host is zanzibar"]);
    let text = "# Notes\r\n- Quokka owes rent. Ask on Monday.\r\nWalls are white. The staging host is zanzibar.\r\n";
    app.run(create(NOTES, text));
    app.run(create("/memories/old.md", "staging host: Zanzibar"));
    app.run(delete("/memories/old.md"));
    let line = &app.search("quokka")[0]["id"];
    assert_holds!(app.crosslore(&["forget", line.as_str().unwrap(), &stated]), "from 1 file");

    assert_eq!(app.read(NOTES), ["# Notes\r", "[forgotten]\r", "Walls are white. [forgotten]\r"]);
    assert_eq!(texts(&app.search("walls")), ["Walls are white. [forgotten]"]);
    for word in ["quokka", "zanzibar"] {
        assert_eq!(files_holding(&app.sandbox.data(), word), Vec::<PathBuf>::new());
    }
    assert_holds!(app.refuse(insert(NOTES, 1, "* the staging host is Zanzibar")), "line 2");
    app.run(insert(NOTES, 1, "Floors are oak"));
    app.crosslore(&["verify"]);
}

#[test]
fn secrets_and_paused_projects_are_refused() {
    let (app, token) = (App::new(), made_up_token());
    app.run(create(NOTES, &format!("{} {}", &token[..8], &token[8..])));
    let hidden = token.replace('_', "\u{200b}_");
    for call in [
        create("/memories/a", &token),
        create("/memories/a", &hidden),
        create(&format!("/memories/{token}"), "a"),
        rename(NOTES, &format!("/memories/{token}")),
        replace(NOTES, " ", ""),
    ] {
        let refusal = app.refuse(call);
        assert_holds!(refusal, "GitHub token");
        assert_lacks!(refusal, &token);
    }
    assert_eq!(files_holding(&app.sandbox.data(), &token), Vec::<PathBuf>::new());
    app.crosslore(&["pause"]);
    assert_holds!(app.refuse(view(NOTES)), "paused");
}
