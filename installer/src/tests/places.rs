//! Finding agents, their folders and their history.

use super::*;

#[test]
fn agents_are_found_by_any_spelling() {
    for spelling in ["claude", "Claude", "claude-code", "CLAUDE_CODE", "Claude Code"] {
        assert_eq!(agent(spelling).unwrap().name, "claude");
    }
    for (spelling, name) in [
        ("Gemini CLI", "gemini"),
        ("github-copilot", "copilot"),
        ("cursor-agent", "cursor"),
        ("devin", "windsurf"),
        ("code", "vscode"),
        ("VS Code", "vscode"),
        ("Claude Desktop", "claude-desktop"),
        ("kimi-code", "kimi"),
    ] {
        assert_eq!(agent(spelling).unwrap().name, name);
    }
    for one in agents() {
        assert!(one.names().all(|name| agent(name).unwrap().name == one.name));
    }
    let error = agent("vim").err().unwrap().to_string();
    assert!(error.starts_with("unknown agent `vim`; choose from claude, codex, opencode, gemini"));
}

#[test]
fn variables_move_the_files_unless_they_are_empty() {
    let mut home = Home::new();
    for variable in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"] {
        home.set(variable, "");
    }
    assert_eq!(agent("codex").unwrap().config_folder(&home.machine), home.path(".codex"));
    for variable in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"] {
        home.set(variable, home.path("moved/"));
    }
    let plans = AGENTS.map(|name| home.plan(name).unwrap());
    let files: Vec<_> = plans.iter().flat_map(Plan::files).map(|(file, _)| file).collect();
    let names = [
        "settings.json",
        ".claude.json",
        "hooks.json",
        "config.toml",
        "opencode/plugins/crosslore.js",
        "opencode/opencode.json",
    ];
    assert_eq!(files, names.map(|name| home.path("moved").join(name)));
}

#[test]
fn an_agent_is_present_by_its_folder_or_its_executable() {
    let mut home = Home::with(&[(CONFIG, "")]);
    home.set("PATH", home.path("bin"));
    home.write_program("bin/claude", "");
    home.write_program("bin/opencode.cmd", "");
    let present = |home: &Home| AGENTS.map(|name| agent(name).unwrap().is_present(&home.machine));
    assert_eq!(present(&home), [true, true, false]);
    home.machine.os = Os::Windows;
    assert_eq!(present(&home), [true, true, true]);
}

#[test]
fn history_lists_what_exists_with_the_live_database_first() {
    let mut home = Home::with(&[(".codex/archived_sessions/a.jsonl", "")]);
    let history = |home: &Home, name| agent(name).unwrap().history(&home.machine);
    assert!(history(&home, "claude").is_empty());
    assert_eq!(history(&home, "codex"), [home.path(".codex/archived_sessions")]);

    home.set("XDG_DATA_HOME", home.path("data"));
    for file in ["opencode-dev.db", "opencode.db", "opencode.db-wal", "auth.json", "storage/x"] {
        home.write(&format!("data/opencode/{file}"), "");
    }
    let paths =
        |home: &Home, names: [&str; 3]| names.map(|name| home.path("data/opencode").join(name));
    assert_eq!(
        history(&home, "opencode"),
        paths(&home, ["opencode.db", "opencode-dev.db", "storage"])
    );
    home.set("OPENCODE_DB", "opencode-dev.db");
    assert_eq!(
        history(&home, "opencode"),
        paths(&home, ["opencode-dev.db", "opencode.db", "storage"])
    );
}
