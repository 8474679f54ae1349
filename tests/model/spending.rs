//! What is sent, and how much.

use serde_json::json;

use super::{Reply, Scene, finding, wait_until};
use crate::support::{Chat, made_up_token};
use crate::{assert_holds, assert_lacks};

#[test]
fn only_redacted_conversation_is_sent() {
    let (scene, token) = (Scene::new("openai", []), made_up_token());
    let chat = Chat::new(&scene.sandbox, &scene.app);
    chat.prompt(&format!("Publish the package with {token}"));
    chat.tool(
        "Bash",
        json!({"command": "npm publish --tag marker"}),
        "Exit code 1\nerror: denied",
        true,
    );
    chat.tool("Read", json!({"file_path": "notes"}), "contents of the file", false);
    chat.reply("The registry turned the upload away.").stop();
    scene.work();
    assert_holds!(
        scene.mock.heard(),
        "Publish the package with [redacted]",
        "turned the upload away"
    );
    assert_lacks!(scene.mock.heard(), &token, "marker", "denied", "contents of");
}

#[test]
fn each_of_200_turns_is_sent_once_and_no_fact_is_stored_twice() {
    let scene = Scene::new("openai", (0..200).map(|_| Reply::text(&finding())));
    let chat = Chat::new(&scene.sandbox, &scene.app);
    for turn in 0..200 {
        chat.prompt(&format!("Look at module <{turn}>"))
            .reply(&format!("{}.", super::FINDING))
            .stop();
        if turn % 20 == 19 {
            scene.work();
        }
    }
    let heard = scene.mock.heard();
    assert!((0..200).all(|turn| heard.matches(&format!("<{turn}>")).count() == 1));
    assert_eq!((scene.mock.calls(), scene.facts().len()), (10, 1));
}

#[test]
fn nothing_is_sent_from_before_the_opt_in_or_from_while_it_was_off() {
    let scene = Scene::without_model([]);
    // With code to parse, the worker has another job that is due.
    scene.sandbox.write(scene.app.join("alpha.py"), "");
    let chat = Chat::new(&scene.sandbox, &scene.app);
    chat.tell("Rename the alpha module");
    scene.set("model", "openai");
    Chat::new(&scene.sandbox, &scene.app)
        .dated("2025-01-01T00:00:00Z")
        .tell("Rename the beta module");
    chat.tell("Rename the gamma module");
    scene.work();

    // Turned off and on again in an editor.
    let file = scene.sandbox.data().join("config.toml");
    let settings = std::fs::read_to_string(&file).unwrap();
    scene.sandbox.write(&file, settings.replace("model = ", "# model = "));
    chat.prompt("Rename the delta module").stop();
    // File dates can lag the clock by a tick.
    std::thread::sleep(std::time::Duration::from_millis(50));
    scene.sandbox.write(&file, settings);
    chat.tell("Rename the epsilon module");
    scene.work();
    assert_holds!(scene.mock.heard(), "gamma", "epsilon");
    assert_lacks!(scene.mock.heard(), "alpha", "beta", "delta");
}

#[test]
fn a_paused_project_is_not_sent_and_learns_nothing_from_a_call_in_flight() {
    let (reply, hold) = Reply::text(&finding()).held();
    let scene = Scene::new("openai", [reply]);
    scene.investigate();
    scene.investigate();
    std::thread::scope(|scope| {
        scope.spawn(|| scene.work());
        wait_until(|| scene.mock.calls() == 1);
        // This write also shows that no transaction spans the call.
        scene.sandbox.run(&scene.app, &["pause"]);
        drop(hold);
    });
    assert_eq!((scene.mock.calls(), scene.facts().len()), (1, 0));
}

#[test]
fn the_daily_cap_holds_the_rest_until_tomorrow() {
    let scene = Scene::new("openai", []);
    scene.set("model_daily_tokens", "1,000");
    for _ in 0..3 {
        scene.investigate();
    }
    assert_holds!(scene.work() + &scene.retry(), "waits for tomorrow");
    assert_eq!(scene.mock.calls(), 2);
    assert_holds!(
        scene.printed(&["status"]),
        "openai (m at http://",
        "today 2 calls",
        "of 1000 tokens"
    );
    scene.age_ledger(|ledger| ledger["day"] = "2020-01-01".into());
    scene.work();
    assert_eq!(scene.mock.calls(), 3);
    assert_eq!(scene.sandbox.json(&scene.app, &["status"])["model"]["calls_today"], 1);
}

#[test]
fn thanks_start_no_worker() {
    let scene = Scene::new("openai", []).in_background();
    Chat::new(&scene.sandbox, &scene.app).prompt("thanks!").reply("You're welcome.").stop();
    assert!(!scene.has_started_a_worker());
    scene.work();
    assert_eq!(scene.mock.calls(), 0);
}
