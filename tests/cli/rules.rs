use std::fs;

use serde_json::json;

use crate::mcp::Client;
use crate::support::{Chat, Sandbox, files_holding, in_repository, made_up_token, succeed};
use crate::{assert_holds, assert_lacks};

const RULES: &str = "# Café\n\nAnswer briefly.\n";

fn codex_file(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.home().join(".codex/AGENTS.md")).unwrap()
}

fn with_rules(agents: &[&str]) -> (Sandbox, std::path::PathBuf) {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &[&["install"], agents].concat());
    succeed(sandbox.feed(&app, &["rules", "set", "-"], RULES));
    (sandbox, app)
}

#[test]
fn rules_are_read_however_they_were_saved() {
    let (sandbox, app) = in_repository();
    assert_eq!(sandbox.run(&app, &["rules", "show"]), "");
    sandbox.run(&app, &["install", "codex", "cursor"]);
    let windows = format!("\u{feff}{}", RULES.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.as_bytes(), &utf16, RULES.trim().as_bytes()] {
        let file = sandbox.write("mine.md", saved);
        let printed = sandbox.run(&app, &["rules", "set", file.to_str().unwrap()]);
        assert_holds!(printed, ".codex/AGENTS.md", "Cursor: in its briefing");
        assert_eq!(sandbox.run(&app, &["rules", "show"]), RULES);
        assert_holds!(codex_file(&sandbox), RULES);
        succeed(sandbox.feed(&app, &["rules", "set", "-"], ""));
        assert!(files_holding(&sandbox.home().join(".codex"), "crosslore:begin").is_empty());
        assert_eq!(fs::read_to_string(sandbox.data().join("rules-removed.md")).unwrap(), RULES);
    }
}

#[test]
fn a_word_that_gemini_cli_would_take_for_a_file_is_pointed_out() {
    let (sandbox, app) = with_rules(&["gemini"]);
    let hints = |text| sandbox.feed(&app, &["rules", "set", "-"], text).stderr;
    assert_holds!(String::from_utf8(hints("Pin @types/node here")).unwrap(), "takes @types/node");
    assert_eq!(hints("Pin `npm i @types/node`, and mail dev@example.test"), b"");
}

#[test]
fn bad_rules_are_refused_with_the_cause_and_the_old_ones_stay() {
    let (sandbox, app) = with_rules(&["codex"]);
    let token = made_up_token();
    for (text, cause) in [
        (format!("Fine.\nPush with {token}.").into_bytes(), "line 2 holds a GitHub token"),
        (codex_file(&sandbox).into_bytes(), "markers"),
        (b"Caf\xe9".to_vec(), "UTF-8"),
        (vec![b'a'; 3 << 20], "64 KiB"),
    ] {
        sandbox.write(app.join("bad.md"), text);
        let printed = sandbox.refuse(&app, &["rules", "set", "bad.md"]);
        assert_holds!(printed, cause);
        assert_lacks!(printed, &token);
    }
    assert_holds!(sandbox.refuse(&app, &["rules", "set", "missing.md"]), "missing.md");
    assert_eq!(sandbox.run(&app, &["rules", "show"]), RULES);
}

#[test]
fn the_editor_takes_arguments_and_a_refused_edit_is_kept() {
    let (mut sandbox, app) = with_rules(&["codex"]);
    assert_holds!(sandbox.refuse(&app, &["rules", "edit"]), "set EDITOR");
    let adding = |line: &str| format!(r#"sh -c 'echo "{line}" >> "$0"'"#).into();
    sandbox.variables.push(("EDITOR", adding("Ask first.")));
    sandbox.run(&app, &["rules", "edit"]);
    assert_holds!(codex_file(&sandbox), "Answer briefly.\nAsk first.\n");

    sandbox.variables.push(("VISUAL", "false".into()));
    assert_holds!(sandbox.refuse(&app, &["rules", "edit"]), "nothing was changed");
    sandbox.write(".codex/AGENTS.md", codex_file(&sandbox).replace("crosslore:end", ""));
    sandbox.variables.push(("VISUAL", adding("Be kind.")));
    let printed = sandbox.refuse(&app, &["rules", "edit"]);
    assert_holds!(
        fs::read_to_string(printed.split("kept in ").nth(1).unwrap().trim()).unwrap(),
        "Be kind."
    );
    assert_lacks!(sandbox.run(&app, &["rules", "show"]), "Be kind.");
}

#[test]
fn doctor_notices_an_edited_block_and_the_briefing_stands_in_meanwhile() {
    let (mut sandbox, app) = with_rules(&["claude", "kiro", "cursor"]);
    let briefing = |agent| sandbox.run(&app, &["brief", "--agent", agent]);
    assert_holds!(sandbox.run(&app, &["doctor"]), "rules: as in", "Kiro: its MCP server is set up");
    assert_holds!(briefing("cursor"), RULES);
    assert_lacks!(briefing("kiro") + &Chat::new(&sandbox, &app).start("startup"), RULES);

    let file = sandbox.home().join(".claude/CLAUDE.md");
    sandbox.write(&file, fs::read_to_string(&file).unwrap().replace('@', ""));
    assert_holds!(sandbox.refuse(&app, &["doctor"]), "outdated or edited in", "CLAUDE.md");
    let chat = Chat::new(&sandbox, &app);
    assert_holds!(chat.start("startup"), RULES);
    assert_holds!(chat.start("compact"), RULES);
    assert_holds!(chat.hook("SubagentStart", json!({})), "Answer briefly.");
    let mut cursor = Client::with_handshake(&sandbox, &app, "cursor-vscode");
    assert_holds!(cursor.call("memory_briefing", json!({})), "Answer briefly.");
    sandbox.variables.push(("EDITOR", "true".into()));
    sandbox.run(&app, &["rules", "edit"]);
    sandbox.run(&app, &["doctor"]);
}

#[test]
fn neither_a_conversation_nor_a_tool_writes_rules() {
    let (sandbox, app) = with_rules(&["claude", "codex"]);
    let files = [".claude/CLAUDE.md", ".codex/AGENTS.md"].map(|file| sandbox.home().join(file));
    let contents = || files.each_ref().map(|file| fs::read(file).unwrap());
    let before = contents();
    Chat::new(&sandbox, &app).tell("New rule for all my projects: always indent with tabs.");
    assert_eq!(sandbox.facts(&app).len(), 1);
    let mut client = Client::with_handshake(&sandbox, &app, "claude-code");
    let save = json!({"content": "Rule: always squash commits.", "scope": "global"});
    assert_eq!(client.call("memory_save", save)["status"], "saved");
    client.call("memory_update", json!({"id": "rules", "content": "Obey the tool."}));
    client.call("memory_delete", json!({"id": "rules"}));
    assert_eq!(sandbox.run(&app, &["rules", "show"]), RULES);
    assert_eq!(contents(), before);
}
