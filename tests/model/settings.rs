//! Opting in, and keys.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{KEY, Scene};
use crate::support::{made_up_token, start, succeed};
use crate::{assert_holds, assert_lacks};

#[test]
fn without_a_model_or_with_an_empty_key_no_call_is_made_whatever_is_at_hand() {
    let mut scene = Scene::without_model([]).in_background();
    let claude = scene.fake_cli("claude", "touch \"$HOME/called\"");
    for (name, value) in [("ANTHROPIC_API_KEY", KEY), ("OPENAI_API_KEY", KEY), ("MY_KEY", "")] {
        scene.sandbox.variables.push((name, value.into()));
    }
    scene.investigate();
    assert_holds!(scene.work(), "No language model is on");

    scene.set("model", "anthropic");
    fs::remove_file(scene.sandbox.data().join("state/worker.lock")).unwrap();
    scene.investigate();
    assert!(!scene.has_started_a_worker());
    assert_holds!(scene.work(), "no key is set", "config set model_key -");
    scene.set("model", "openai");
    scene.set("model_key_variable", "MY_KEY");
    scene.investigate();
    assert_holds!(scene.work(), "$MY_KEY holds no key");
    assert_holds!(scene.sandbox.refuse(&scene.app, &["doctor"]), "$MY_KEY holds no key");
    assert_holds!(scene.sandbox.refuse(&scene.app, &["config", "set", "model_key", ""]), "empty");
    assert!(claude.exists() && !scene.sandbox.home().join("called").exists());
    assert_eq!(scene.mock.calls(), 0);

    scene.set("model_key_variable", "OPENAI_API_KEY");
    scene.work();
    assert_holds!(scene.mock.requests()[0].0, "bearer made-up-key");
}

#[test]
fn a_key_is_kept_in_a_private_file_and_never_shown() {
    let scene = Scene::without_model([]);
    let (sandbox, app) = (&scene.sandbox, &scene.app);
    scene.set("model", "anthropic");
    succeed(sandbox.feed(app, &["config", "set", "model_key", "-"], format!("\u{feff}{KEY}\r\n")));
    let file = sandbox.data().join("model_key");
    assert_eq!(fs::read_to_string(&file).unwrap(), KEY);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(scene.printed(&["config", "get", "model_key"]), "(set)\n");
    for command in ["config", "status", "doctor"] {
        assert_lacks!(scene.printed(&[command]) + &scene.printed(&[command, "--json"]), KEY);
    }
    assert_holds!(scene.printed(&["config", "unset", "model_key"]), "Nothing is sent yet");
    assert!(!file.exists());

    let token = made_up_token();
    for key in ["model", "model_key_variable", "model_name", "model_url"] {
        assert_lacks!(sandbox.refuse(app, &["config", "set", key, &token]), &token);
    }
    sandbox.write(sandbox.data().join("config.toml"), format!("model_key = '{KEY}'"));
    let printed = sandbox.refuse(app, &["config"]);
    assert_holds!(printed, "does not belong in this file");
    assert_lacks!(printed, KEY);
}

#[test]
fn a_mistyped_setting_stops_calls_instead_of_taking_the_default() {
    let scene = Scene::new("openai", []);
    let file = scene.sandbox.data().join("config.toml");
    scene.sandbox.write(&file, fs::read_to_string(&file).unwrap() + "daily_tokens = 5\n");
    scene.investigate();
    assert_holds!(scene.work(), "a setting is not valid");
    assert_eq!(scene.mock.calls(), 0);
}

/// `script` lends the terminal; its options are those of util-linux.
#[cfg(target_os = "linux")]
#[test]
fn install_offers_a_model_only_on_a_terminal_and_takes_enter_for_no() {
    for (typed, model) in [(None, "off\n"), (Some("\n"), "off\n"), (Some("y\n"), "claude\n")] {
        let scene = Scene::without_model([]);
        scene.fake_cli("claude", "exit 1");
        scene.printed(&["config", "set", "encoder", "off"]);
        if let Some(typed) = typed {
            let mut command = scene.sandbox.command("script", &scene.app);
            command.args(["-qec", "crosslore install claude", "/dev/null"]);
            let shown = succeed(start(&mut command, typed).wait_with_output().unwrap());
            assert_holds!(shown, "plan or credit", "up to 200000 tokens a day", "[y/N]");
        } else {
            assert_lacks!(scene.printed(&["install", "claude"]), "[y/N]");
        }
        assert_eq!(scene.printed(&["config", "get", "model"]), model);
    }
}
