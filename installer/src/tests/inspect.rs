//! What `inspect` reports.

use serde_json::json;

use super::*;

#[track_caller]
fn assert_problems(home: &Home, name: &str, expected: &[&str]) {
    let problems = home.inspect(name).problems;
    let matches = problems.iter().zip(expected).all(|(problem, part)| problem.what.contains(part));
    assert!(matches && problems.len() == expected.len(), "{problems:#?}");
}

fn installed(name: &str) -> Home {
    let home = Home::new();
    home.install(name);
    home
}

#[test]
fn an_agent_with_nothing_installed_has_no_problems_but_a_broken_file() {
    let home = Home::with(&[(CONFIG, "model =")]);
    assert!(!home.inspect("claude").installed);
    assert_problems(&home, "claude", &[]);
    assert_problems(&home, "codex", &["config.toml does not parse"]);
}

#[test]
fn missing_and_outdated_entries_are_reported_until_the_next_install() {
    let home = installed("claude");
    assert_problems(&home, "claude", &[]);
    home.rewrite(SETTINGS, |file| file["hooks"]["Stop"][0]["hooks"][0]["timeout"] = json!(1));
    home.write(STATE, "{}");
    assert_problems(
        &home,
        "claude",
        &["outdated form of crosslore's hooks", "lacks all or part of crosslore's MCP server"],
    );
    home.install("claude");
    assert_problems(&home, "claude", &[]);

    home.install("opencode");
    home.write(PLUGIN, &home.read(PLUGIN).replace("\",\"", "\",\n  \""));
    assert_problems(&home, "opencode", &["outdated form of crosslore's plugin"]);
}

#[test]
fn another_store_and_another_or_missing_binary_are_reported() {
    let mut home = installed("opencode");
    home.target =
        Target { binary: home.write_program("new/crosslore", ""), store: home.path("other") };
    assert_problems(&home, "opencode", &["bin/crosslore, not", "uses the store"]);
    fs::remove_file(home.path("bin/crosslore")).unwrap();
    assert_problems(&home, "opencode", &["is gone", "uses the store"]);
}

#[test]
fn settings_that_turn_us_off_are_reported_and_kept() {
    let home = Home::with(&[(
        SETTINGS,
        r#"{"disableAllHooks": true, "permissions": {"deny": ["mcp__crosslore"]}}"#,
    )]);
    assert!(home.install("claude").notes()[0].contains("disableAllHooks"));
    assert_problems(&home, "claude", &["`disableAllHooks`", "`permissions.deny`"]);

    home.write(HOOKS, "\u{feff}{ \"version\": 1, }");
    home.write(CONFIG, "[features]\nhooks = false\n");
    home.install("codex");
    assert_problems(
        &home,
        "codex",
        &["until you trust", "not plain JSON", "byte order mark", "`version`", "`features.hooks`"],
    );
}

#[test]
fn codex_trust_is_pending_until_reviewed_and_never_written_by_us() {
    let home = Home::new();
    assert!(home.install("codex").notes()[0].contains("Hooks need review"));
    assert!(home.value(CONFIG).get("hooks").is_none());
    assert_problems(&home, "codex", &["hooks until you trust them"]);

    let state = |event, line| {
        format!("[hooks.state.'{}:{event}:0:0']\n{line}\n", home.path(HOOKS).display())
    };
    let states =
        state("session_end", "trusted_hash = 'sha256:00'") + &state("stop", "enabled = false");
    home.write(CONFIG, &(home.read(CONFIG) + &states));
    assert_problems(
        &home,
        "codex",
        &[
            "until you trust",
            "(SessionEnd) because they changed",
            "(Stop) because they are disabled",
        ],
    );
}

#[test]
fn claude_code_reads_a_byte_order_mark_but_no_comments() {
    let home = Home::with(&[(SETTINGS, "{\n// mine\n}"), (STATE, "\u{feff}{}")]);
    assert!(home.install("claude").notes()[0].contains("remove its comments"));
    assert_problems(&home, "claude", &["settings.json, which is not plain JSON (line 2)"]);
    home.write(SETTINGS, "");
    assert_problems(&home, "claude", &["hooks", "tool permission"]);
}

#[test]
fn gemini_cli_reads_comments_but_no_trailing_comma_and_may_allow_only_other_servers() {
    for (settings, problems) in [
        ("// Mine\n{\"mcp\": {\"allowed\": [\"crosslore\"]}}", &[][..]),
        ("{\"mcp\": {\"allowed\": [\"github\"]}}", &["leaves out the memory tools"]),
        ("{\"list\": [1,]}", &["trailing comma"]),
    ] {
        let home = Home::with(&[(".gemini/settings.json", settings)]);
        home.install("gemini");
        assert_problems(&home, "gemini", problems);
    }
}
