use serde_json::{Value, json};

use super::{active, doubtful_prompt, with_status};
use crate::assert_holds;
use crate::mcp::Client;
use crate::support::{Chat, in_repository};

fn work_on(chat: &Chat, prompt: &str) -> Value {
    chat.prompt(prompt).tool("Bash", json!({"command": "ls"}), "src", false).reply("Fixed.").stop()
}

#[test]
fn a_candidate_is_searchable_but_not_briefed_until_a_second_session_says_it() {
    let (sandbox, app) = in_repository();
    let (prompt, fact) = doubtful_prompt(&sandbox);
    let first = Chat::new(&sandbox, &app);
    assert_eq!([work_on(&first, &prompt), work_on(&first, &prompt)], [Value::Null, Value::Null]);
    let hit = &sandbox.json(&app, &["search", &fact, "--in", "facts"])[0];
    assert_eq!(
        (hit["status"].as_str(), sandbox.run(&app, &["brief"]).as_str()),
        (Some("candidate"), "")
    );
    assert_holds!(
        sandbox.run(&app, &["show", hit["id"].as_str().unwrap()]),
        "no; it is a candidate",
        "expires"
    );

    assert_holds!(work_on(&Chat::new(&sandbox, &app), &prompt), "saved");
    assert_eq!((active(&sandbox, &app), with_status(&sandbox, &app, "all").len()), (vec![fact], 1));
}

#[test]
fn the_running_agent_is_asked_about_a_candidate_at_most_three_times_a_session() {
    let (sandbox, app) = in_repository();
    let (prompt, fact) = doubtful_prompt(&sandbox);
    let submit =
        |chat: &Chat, prompt: &str| chat.hook("UserPromptSubmit", json!({"prompt": prompt}));
    let chat = Chat::new(&sandbox, &app);
    for quiet in
        ["continue", "why is it slow?", &format!("<task-notification>{prompt}</task-notification>")]
    {
        assert_eq!(submit(&chat, quiet), Value::Null, "{quiet}");
    }
    let outputs = [(); 5].map(|()| submit(&chat, &prompt));
    assert_eq!(outputs.each_ref().map(Value::is_null), [false, false, false, true, true]);
    let hint = outputs[0]["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    assert_eq!(
        outputs[0],
        json!({"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": hint}})
    );
    assert!(hint.contains("memory_save") && !hint.contains('\n') && hint.len() < 200);

    assert!(!submit(&Chat::new(&sandbox, &app), &prompt).is_null());
    sandbox.run(&app, &["add", &fact]);
    assert!(!submit(&Chat::new(&sandbox, &app), &prompt).to_string().contains("memory_save"));
}

#[test]
fn a_save_that_the_persons_words_support_is_stated_and_merges_with_the_candidate() {
    for wording in ["{}", "In this project, {}.", "Note that {} (the user said so)"] {
        let (sandbox, app) = in_repository();
        let (prompt, fact) = doubtful_prompt(&sandbox);
        let chat = Chat::new(&sandbox, &app);
        chat.hook("UserPromptSubmit", json!({"prompt": prompt}));
        Client::with_handshake(&sandbox, &app, "claude-code")
            .call("memory_save", json!({"content": wording.replace("{}", &fact)}));
        work_on(&chat, &prompt);

        let [saved] = &sandbox.facts(&app)[..] else { panic!("not one fact for {wording}") };
        assert_eq!(
            json!([saved["trust"], saved["session"], saved["expires_at"]]),
            json!(["stated", chat.id, null])
        );
        assert_holds!(saved["quote"], &fact);
        assert_eq!(with_status(&sandbox, &app, "candidate").len(), 0);
    }
}
