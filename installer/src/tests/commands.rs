//! The hook command on each system.

use serde_json::json;

use super::*;

/// A script cannot start while another test's fork still holds it open for writing.
#[cfg(unix)]
static SCRIPTS: std::sync::Mutex<()> = std::sync::Mutex::new(());

#[cfg(unix)]
#[test]
fn any_path_reaches_the_binary_as_it_is() {
    let _alone = SCRIPTS.lock();
    for odd in
        ["it's", "a \"b\"", "$HOME `id` $(id)", "été 数据", "back\\slash\\", "#;&*!%s {store} ]"]
    {
        let mut home = Home::new();
        let binary = home.write_program(&format!("{odd}/crosslore"), r#"printf '%s\n' "$@""#);
        home.target = Target { binary, store: home.path(odd).join(odd) };
        for name in AGENTS {
            home.install(name);
            let wiring = home.inspect(name);
            assert_eq!(
                wiring.problems.len(),
                usize::from(name == "codex"),
                "{:?}",
                wiring.problems
            );
            let printed =
                String::from_utf8(wiring.hooks[0].command().output().unwrap().stdout).unwrap();
            assert_eq!(printed, format!("--home\n{}\nhook\n{name}\n", home.target.store.display()));
        }
    }
}

#[cfg(unix)]
#[test]
fn a_failing_or_missing_binary_neither_blocks_nor_nags() {
    let _alone = SCRIPTS.lock();
    let home = Home::new();
    home.write_program("bin/crosslore", "echo usage >&2; exit 2");
    home.install("claude");
    let hook = &home.inspect("claude").hooks[0];
    let failing = hook.command().output().unwrap();
    fs::remove_file(&home.target.binary).unwrap();
    for output in [failing, hook.command().output().unwrap()] {
        assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
    }
}

#[test]
fn windows_runs_the_binary_directly_or_quotes_it_for_powershell() {
    let mut home = Home::new();
    home.machine.os = Os::Windows;
    let binary = r"C:\Users\Ann O'Neil’s $x\crosslore.exe";
    home.target.binary = binary.into();
    let (before, store) = (home.contents(), home.target.store.to_str().unwrap());
    for name in AGENTS {
        home.install(name);
        assert!(home.plan(name).unwrap().is_empty());
    }

    let direct = &home.value(SETTINGS)["hooks"]["Stop"][0]["hooks"][0];
    assert_eq!(
        (&direct["command"], &direct["args"]),
        (&json!(binary), &json!(["--home", store, "hook", "claude"]))
    );
    assert_eq!(home.inspect("claude").hooks[0].command().get_program(), binary);
    assert_eq!(
        home.value(HOOKS)["hooks"]["Stop"][0]["hooks"][0]["command"],
        format!(
            r"try {{ & 'C:\Users\Ann O''Neil’’s $x\crosslore.exe' --home '{store}' hook codex 2>$null }} catch {{}}; exit 0"
        )
    );
    assert_eq!(home.value(CONFIG)["mcp_servers"]["crosslore"]["command"], binary);

    for name in AGENTS {
        home.uninstall(name);
    }
    assert_eq!(home.contents(), before);
}

#[test]
fn settings_copied_from_windows_get_the_unix_form() {
    let mut home = Home::new();
    home.machine.os = Os::Windows;
    home.install("claude");
    home.machine.os = Os::Linux;
    home.target = Target {
        binary: "/opt/homebrew/bin/crosslore".into(),
        store: home.path("Library/Application Support"),
    };
    home.install("claude");
    let line = format!(
        "/opt/homebrew/bin/crosslore --home '{}' hook claude 2>/dev/null || true",
        home.target.store.display()
    );
    let expected = json!([{ "hooks": [{ "type": "command", "command": line, "timeout": 10 }] }]);
    assert_eq!(home.value(SETTINGS)["hooks"]["Stop"], expected);
}

#[test]
fn paths_that_an_agent_would_misread_are_refused() {
    let mut home = Home::new();
    for (name, store, cause) in [
        ("claude", "/${USER}", "variable"),
        ("opencode", "/{env:X}", "variable"),
        ("codex", "/a\nb", "control"),
    ] {
        home.target.store = store.into();
        assert!(home.plan(name).err().unwrap().to_string().contains(cause));
    }
}
