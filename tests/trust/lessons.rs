use serde_json::json;

use super::{active, with_status};
use crate::assert_holds;
use crate::support::{Chat, files_holding, in_repository};

const LESSON: &str = "`sh check.sh` fails; run `APP_ENV=test sh check.sh` instead";

fn fail(chat: &Chat) {
    chat.prompt("run the checks").tool(
        "Bash",
        json!({"command": "sh check.sh"}),
        "Exit code 3\nerror: APP_ENV must be test",
        true,
    );
}

fn succeed(chat: &Chat) {
    chat.tool("Bash", json!({"command": "APP_ENV=test sh check.sh"}), "12 zebras passed", false)
        .reply("They pass.")
        .stop();
}

#[test]
fn a_variant_that_works_is_an_observed_candidate_and_active_when_it_recurs() {
    let (sandbox, app) = in_repository();
    let first = Chat::new(&sandbox, &app);
    fail(&first);
    first.stop();
    succeed(&first);
    let lesson = &with_status(&sandbox, &app, "candidate")[0];
    assert_eq!(
        json!([lesson["text"], lesson["trust"], lesson["kind"]]),
        json!([LESSON, "observed", "command"])
    );
    assert_eq!(
        (active(&sandbox, &app).len(), files_holding(&sandbox.data(), "zebras").len()),
        (0, 0)
    );

    let again = || {
        let chat = Chat::new(&sandbox, &app);
        fail(&chat);
        succeed(&chat);
    };
    again();
    assert_holds!(sandbox.run(&app, &["brief"]), &format!("{LESSON} (observed)"));
    for command in ["retire", "forget"] {
        sandbox.run(&app, &[command, lesson["id"].as_str().unwrap()]);
        again();
        assert_eq!(
            active(&sandbox, &app).len() + with_status(&sandbox, &app, "candidate").len(),
            0,
            "{command}"
        );
    }
}

#[test]
fn a_command_that_passes_after_a_fix_teaches_nothing() {
    for stops_between in [false, true] {
        let (sandbox, app) = in_repository();
        let chat = Chat::new(&sandbox, &app);
        fail(&chat);
        chat.tool("Edit", json!({"file_path": app.join("check.sh")}), "updated", false);
        if stops_between {
            chat.stop();
        }
        succeed(&chat);
        assert_eq!(with_status(&sandbox, &app, "all").len(), 0);
    }
}

#[test]
fn a_command_that_passes_after_the_person_fixed_something_teaches_nothing() {
    for (prompt, lessons) in [("I fixed the script", 0), ("go on", 1)] {
        let (sandbox, app) = in_repository();
        let chat = Chat::new(&sandbox, &app);
        fail(&chat);
        chat.prompt(prompt);
        succeed(&chat);
        let facts = with_status(&sandbox, &app, "all");
        assert_eq!(facts.iter().filter(|fact| fact["text"] == LESSON).count(), lessons, "{prompt}");
    }
}

#[test]
fn a_lesson_that_becomes_active_retires_its_reverse() {
    let (sandbox, app) = in_repository();
    let work = |failure: &str, success: &str| {
        Chat::new(&sandbox, &app)
            .prompt("run the tests")
            .tool("Bash", json!({"command": failure}), "command not found", true)
            .tool("Bash", json!({"command": success}), "ok", false)
            .stop();
        active(&sandbox, &app)
    };
    work("npm test", "pnpm test");
    let old = ["`npm test` fails; run `pnpm test` instead"];
    assert_eq!(work("npm run test", "pnpm test"), old);
    assert_eq!(work("pnpm test", "npm test"), old);
    assert_eq!(work("pnpm test", "npm test"), ["`pnpm test` fails; run `npm test` instead"]);
}
