//! What goes into the agents' files, and what is left alone.

use serde_json::json;

use super::*;
use crate::Change;

fn group(command: &str) -> Value {
    json!({ "hooks": [{ "type": "command", "command": command }] })
}

#[test]
fn an_empty_home_gets_these_files_and_is_empty_again_afterwards() {
    let mut home = Home::new();
    let before = home.contents();
    home.target.binary = "/usr/bin/crosslore".into();
    let mut written = String::new();
    for name in AGENTS {
        for (file, change) in
            home.install(name).files().into_iter().filter(|(file, _)| !file.ends_with(PLUGIN))
        {
            assert_eq!(change, Change::Created);
            written += &format!("==> {}\n{}", file.display(), fs::read_to_string(file).unwrap());
        }
    }
    insta::assert_snapshot!(
        written.replace(home.machine.home.to_str().unwrap(), "/home/First Last")
    );
    for name in AGENTS {
        assert!(home.uninstall(name).files().iter().all(|(_, change)| *change == Change::Removed));
        assert!(home.uninstall(name).is_empty());
    }
    assert_eq!(home.contents(), before);
}

#[test]
fn entries_follow_the_indentation_and_leave_comments_with_their_lines() {
    let home = Home::with(&[(OPENCODE, "{\n\t\"theme\": \"dark\" // easy on the eyes\n}")]);
    home.install("opencode");
    let expected = "{\n\t\"theme\": \"dark\", // easy on the eyes\n\t\"mcp\": \
                    {\n\t\t\"crosslore\": {\n\t\t\t\"type\"";
    assert!(home.read(OPENCODE).starts_with(expected), "{}", home.read(OPENCODE));
}

#[test]
fn a_moved_and_renamed_binary_is_updated_in_place() {
    let mut home = Home::new();
    home.install("codex");
    home.rewrite(HOOKS, |file| file["hooks"]["Stop"].as_array_mut().unwrap().push(group("other")));
    home.target = Target { binary: "/opt/lore".into(), store: home.path("elsewhere") };
    let plan = home.install("codex");
    assert!(
        plan.diff()
            .lines()
            .filter(|line| line.starts_with(' '))
            .all(|line| line.starts_with("  ~"))
    );
    let stop = &home.value(HOOKS)["hooks"]["Stop"];
    assert!(stop[0]["hooks"][0]["command"].as_str().unwrap().starts_with("/opt/lore --home"));
    assert_eq!((&stop[1], &stop[2]), (&group("other"), &Value::Null));
    assert_eq!(home.value(CONFIG)["mcp_servers"]["crosslore"]["command"], "/opt/lore");
}

#[test]
fn hooks_that_only_mention_crosslore_are_not_ours() {
    let commands = [
        "crosslore brief > /tmp/notes",
        "echo /bin/crosslore --home /x hook claude 2>/dev/null || true",
        "/bin/crosslore --home /x hook claude | tee log 2>/dev/null || true",
        "/bin/crosslore --home $STORE hook claude 2>/dev/null || true",
    ];
    let text = json!({ "hooks": { "Stop": commands.map(group) } }).to_string();
    let home = Home::with(&[(SETTINGS, &text)]);
    assert!(!home.inspect("claude").installed);
    home.install("claude");
    assert_eq!(home.value(SETTINGS)["hooks"]["Stop"].as_array().unwrap()[..4], commands.map(group));
    home.uninstall("claude");
    assert_eq!(home.read(SETTINGS), text);
}

#[test]
fn install_drops_repeats_and_events_that_we_no_longer_use() {
    let home = Home::new();
    home.install("claude");
    let clean = home.value(SETTINGS);
    home.rewrite(SETTINGS, |file| {
        let ours = file["hooks"]["Stop"][0].clone();
        file["hooks"]["PreCompact"] = json!([ours]);
        file["hooks"]["Stop"] = json!([ours, ours]);
        file["hooks"]["SessionStart"][0]["matcher"] = json!("startup");
    });
    home.install("claude");
    assert_eq!(home.value(SETTINGS), clean);
}

#[test]
fn a_handler_added_to_our_group_outlives_ours() {
    let home = Home::new();
    home.install("claude");
    let theirs = group("other")["hooks"][0].clone();
    home.rewrite(SETTINGS, |file| {
        file["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs)
    });
    assert!(home.plan("claude").unwrap().is_empty());
    home.uninstall("claude");
    assert_eq!(home.value(SETTINGS), json!({ "hooks": { "Stop": [group("other")] } }));
}

#[test]
fn uninstall_says_so_only_when_it_shifts_the_trust_of_other_codex_hooks() {
    let home =
        Home::with(&[(HOOKS, &json!({ "hooks": { "Stop": [group("before")] } }).to_string())]);
    home.install("codex");
    assert!(home.uninstall("codex").notes().is_empty());
    home.install("codex");
    home.rewrite(HOOKS, |file| file["hooks"]["Stop"].as_array_mut().unwrap().push(group("after")));
    assert!(home.uninstall("codex").notes()[0].contains("trust them again"));
}

#[test]
fn our_server_is_updated_and_removed_however_its_toml_was_restyled() {
    let (command, args) = ("command = '/old'", "args = [\n  '--home', '/s',\n  'mcp',\n]");
    for (text, rest) in [
        (
            format!(
                "[mcp_servers.crosslore]\n{command}\n{args}\n[a]\n[mcp_servers.crosslore.env]\nK \
                 = 'hunter2'\n"
            ),
            "[a]\n",
        ),
        (
            format!("[mcp_servers]\ncrosslore.{command}\nb.c = 1\ncrosslore.{args}\n"),
            "[mcp_servers]\nb.c = 1\n",
        ),
        (format!("mcp_servers.crosslore = {{ {command}, {args} }}\n# mine\n"), "# mine\n"),
        (
            format!("mcp_servers = {{ b = {{}}, crosslore = {{ {command}, {args} }} }}"),
            "mcp_servers = { b = {} }",
        ),
    ] {
        let home = Home::with(&[(CONFIG, &text)]);
        home.install("codex");
        let server = &home.value(CONFIG)["mcp_servers"]["crosslore"];
        assert_eq!(server["command"], home.target.binary.to_str().unwrap());
        assert_eq!(server["default_tools_approval_mode"], "approve");
        assert_eq!(home.read(CONFIG).contains("hunter2"), text.contains("hunter2"));
        assert!(!home.uninstall("codex").diff().contains("hunter2"));
        assert_eq!(home.read(CONFIG), rest);
    }
}

#[test]
fn a_file_that_cannot_be_edited_is_named_and_nothing_changes() {
    let deep = format!("a = {}", "[".repeat(100_000));
    for (name, file, text, cause) in [
        ("claude", STATE, "{\"key\": \"hunter2\" \"b\": 1}", "line 1"),
        ("claude", STATE, "{\"key\": hunter2}", "line 1"),
        ("claude", STATE, "[]", "JSON object"),
        ("claude", STATE, &"[".repeat(100_000), "nesting"),
        (
            "claude",
            STATE,
            r#"{"mcpServers": {"crosslore": {"url": "http://hunter2"}}}"#,
            "already has",
        ),
        ("claude", SETTINGS, r#"{"hooks": []}"#, "`hooks`"),
        ("claude", SETTINGS, r#"{"hooks": {"Stop": {}}}"#, "`hooks.Stop`"),
        ("claude", SETTINGS, r#"{"permissions": {"allow": "hunter2"}}"#, "`permissions.allow`"),
        ("codex", CONFIG, "\nkey = \"hunter2", "line 2"),
        ("codex", CONFIG, "[[mcp_servers]]", "`mcp_servers`"),
        ("codex", CONFIG, &deep, "does not parse"),
        ("opencode", OPENCODE, "{", "does not parse"),
        ("opencode", PLUGIN, "export const Mine = () => ({})", "not written by crosslore"),
    ] {
        let home = Home::with(&[(file, text)]);
        let before = home.contents();
        let error = format!("{:#}", home.plan(name).err().expect(text));
        assert!(
            error.contains(file) && error.contains(cause) && !error.contains("hunter2"),
            "{error}"
        );
        if let Ok(plan) = agent(name).unwrap().plan_uninstall(&home.machine, &home.target) {
            plan.apply().unwrap();
        }
        assert_eq!(home.contents(), before);
    }
}

#[test]
fn json_as_javascript_writes_and_reads_it_is_accepted() {
    let text = r#"{"history": ["cut \ud83d", "\\ud83d", "\ud83d\ude00 \udc00"], "mcpServers": 1, "mcpServers": {}}"#;
    let home = Home::with(&[(STATE, text)]);
    home.install("claude");
    assert_eq!(home.value(STATE)["mcpServers"]["crosslore"]["type"], "stdio");
    home.uninstall("claude");
    assert_eq!(home.read(STATE), text);
}

#[test]
fn a_file_that_changed_after_planning_is_not_clobbered() {
    let home = Home::with(&[(STATE, "{}")]);
    let plan = home.plan("claude").unwrap();
    home.write(STATE, r#"{"new": 1}"#);
    let before = home.contents();
    assert!(plan.apply().unwrap_err().to_string().contains(STATE));
    assert_eq!(home.contents(), before);
}

#[test]
fn opencode_keeps_using_the_config_file_that_has_our_entry() {
    let home = Home::with(&[(".config/opencode/config.json", "{}")]);
    home.install("opencode");
    home.write(OPENCODE, "{}");
    assert!(home.plan("opencode").unwrap().is_empty());
    home.uninstall("opencode");
    assert_eq!(home.read(".config/opencode/config.json"), "{}");
}

#[test]
fn the_slow_first_start_of_opencode_is_mentioned_only_while_it_is_ahead() {
    assert!(Home::new().install("opencode").notes()[0].contains("online"));
    assert!(
        Home::with(&[(".config/opencode/node_modules/x", "")])
            .install("opencode")
            .notes()
            .is_empty()
    );
}
