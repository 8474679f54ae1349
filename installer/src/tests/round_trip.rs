//! Properties that hold for any layout of the agents' files.

use proptest::prelude::*;
use serde_json::json;

use super::*;

type Files = Vec<(&'static str, String)>;

fn files() -> impl Strategy<Value = Files> {
    let texts = [
        layouts::hooks_file(),
        layouts::servers_file("mcpServers"),
        layouts::hooks_file(),
        layouts::toml_file(),
        layouts::servers_file("mcp"),
    ];
    let names = [SETTINGS, STATE, HOOKS, CONFIG, OPENCODE];
    texts.prop_map(move |texts| {
        names.into_iter().zip(texts).filter_map(|(name, text)| Some((name, text?))).collect()
    })
}

fn home_with(files: &Files) -> Home {
    Home::with(&files.iter().map(|(name, text)| (*name, text.as_str())).collect::<Vec<_>>())
}

/// The same settings, less the empty containers that mean nothing to an agent.
fn meaning(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    let fields = fields.into_iter().map(|(key, value)| (key, meaning(value)));
    Value::Object(fields.filter(|(_, value)| *value != json!({}) && *value != json!([])).collect())
}

fn meaning_of(home: &Home, file: &str) -> Value {
    let text = fs::read_to_string(home.path(file)).unwrap_or_default().replace('\u{feff}', "");
    let is_blank =
        text.is_empty() || file != CONFIG && syntax::json::parse(&text).unwrap().is_none();
    let mut value = if is_blank { json!({}) } else { meaning(home.value(file)) };
    value.as_object_mut().unwrap().remove("$schema");
    value
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn uninstall_gives_back_the_same_bytes(files in files(), order in Just(AGENTS).prop_shuffle(), moves in any::<bool>()) {
        let mut home = home_with(&files);
        let moved = home.write_program("bin/it's renamed", "");
        let before = home.contents();
        for name in AGENTS {
            prop_assert!(!home.install(name).diff().contains("hunter2"));
            if moves {
                let first = std::mem::replace(&mut home.target.binary, moved.clone());
                home.install(name);
                home.target.binary = first;
                home.install(name);
            }
            prop_assert!(home.plan(name).unwrap().is_empty());
            prop_assert_eq!(home.inspect(name).hooks.len(), 1);
        }
        prop_assert!(!home.read(".local/share/crosslore/install-receipt.json").contains("hunter2"));
        for (name, text) in files.iter().filter(|(_, text)| text.contains("\r\n")) {
            prop_assert!(!home.read(name).replace("\r\n", "").contains('\n'), "{text:?}");
        }
        for name in order {
            home.uninstall(name);
        }
        prop_assert_eq!(home.contents(), before);
    }

    #[test]
    fn without_the_receipt_uninstall_keeps_every_setting_and_comment(files in files()) {
        let home = home_with(&files);
        let before: Vec<_> = files.iter().map(|(name, _)| meaning_of(&home, name)).collect();
        for name in AGENTS {
            home.install(name);
            fs::remove_dir_all(&home.target.store).unwrap();
            home.uninstall(name);
            prop_assert!(!home.inspect(name).installed);
        }
        for ((name, text), before) in files.iter().zip(before) {
            // Only the receipt tells the user's own copy of our permission from ours.
            if !text.contains("mcp__crosslore") {
                prop_assert_eq!(meaning_of(&home, name), before);
            }
            let after = fs::read_to_string(home.path(name)).unwrap_or_default();
            for mark in ["// a", "/*", "# "] {
                prop_assert_eq!(after.matches(mark).count(), text.matches(mark).count());
            }
        }
    }

    #[test]
    fn edits_made_in_between_stay(files in files()) {
        let (home, expected) = (home_with(&files), home_with(&files));
        let edit = |home: &Home| {
            for file in [SETTINGS, STATE, HOOKS] {
                let mut value = meaning_of(home, file);
                value["hooks"]["SessionStart"] = match &value["hooks"]["SessionStart"] {
                    Value::Array(groups) => [&groups[..], &[json!({ "hooks": [{ "command": "new" }] })]].concat().into(),
                    _ => json!([{ "hooks": [{ "command": "new" }] }]),
                };
                home.write(file, &format!("{value:#}"));
            }
            let config = fs::read_to_string(home.path(CONFIG)).unwrap_or_default();
            home.write(CONFIG, &format!("{config}\n[tui]\ntheme = 'dark'\n"));
        };
        edit(&expected);
        home.install("claude");
        home.install("codex");
        edit(&home);
        home.uninstall("claude");
        home.uninstall("codex");
        for file in [SETTINGS, STATE, HOOKS, CONFIG] {
            prop_assert_eq!(meaning_of(&home, file), meaning_of(&expected, file));
        }
    }
}
