use std::fs;

use serde_json::json;

use crate::assert_holds;
use crate::support::{Chat, in_repository, texts};

#[test]
fn settings_are_read_as_people_save_them_and_edited_in_place() {
    let (sandbox, app) = in_repository();
    let file = sandbox.write(
        sandbox.data().join("config.toml"),
        "\u{feff}# mine\r\n\r\nNotices = \"Off\" # quiet\r\nbriefing-tokens = 400\r\n",
    );
    let settings = sandbox.json(&app, &["config"]);
    assert_eq!(
        json!([settings["notices"], settings["inject"], settings["briefing_tokens"]]),
        json!([false, true, 400])
    );
    sandbox.run(&app, &["config", "set", "notices", "yes"]);
    sandbox.run(&app, &["config", "unset", "briefing_tokens"]);
    let saved = fs::read_to_string(&file).unwrap();
    assert_eq!(saved, "\u{feff}# mine\r\n\r\nNotices = true # quiet\r\n");
    assert_eq!(sandbox.run(&app, &["config", "get", "briefing_tokens"]), "800\n");
    assert_holds!(
        sandbox.refuse(&app, &["config", "set", "briefing_tokens", "9"]),
        "from 200 to 2250"
    );
    assert_holds!(
        sandbox.refuse(&app, &["config", "set", "colour", "red"]),
        "the settings are: notices"
    );
    sandbox.write(&file, "# mine\rnotices = false\rinject = false\r");
    assert_eq!(sandbox.run(&app, &["config", "get", "inject"]), "false\n");
}

#[test]
fn broken_settings_are_named_left_alone_and_stop_no_briefing() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "We use pnpm."]);
    let file = sandbox.write(sandbox.data().join("config.toml"), "inject = true\nnotices = = 1\n");
    for args in [&["config"][..], &["config", "set", "inject", "false"], &["doctor"]] {
        assert_holds!(sandbox.refuse(&app, args), "config.toml", "line 2");
    }
    assert_eq!(fs::read_to_string(&file).unwrap(), "inject = true\nnotices = = 1\n");
    assert_holds!(Chat::new(&sandbox, &app).start("startup"), "pnpm");
    sandbox.write(&file, "notices = no\r\ninject = false\r\n");
    assert_eq!(Chat::new(&sandbox, &app).start("startup"), "");
}

#[test]
fn the_cli_finds_the_installed_store_whichever_variables_it_has() {
    for variable in ["CROSSLORE_HOME", "XDG_DATA_HOME"] {
        let (mut sandbox, app) = in_repository();
        sandbox.variables.push((variable, sandbox.home().join("data")));
        sandbox.run(&app, &["install", "claude"]);
        sandbox.run(&app, &["add", "We use pnpm."]);
        sandbox.variables = vec![("XDG_DATA_HOME", sandbox.home().join("other"))];
        assert_eq!(texts(&sandbox.facts(&app)), ["We use pnpm."]);
        sandbox.run(&app, &["doctor"]);
        sandbox.run(&app, &["uninstall"]);
        assert!(!sandbox.home().join(".local").exists());
    }
}
