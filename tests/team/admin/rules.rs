use std::fs;

use serde_json::json;

use super::{Remote, create_in, host_refuses, me};
use crate::support::{files_holding, made_up_token};
use crate::team::rig::{Database, Team};
use crate::{assert_holds, assert_lacks};

on_both!(rules_open_the_briefing_in_the_workspaces_projects);

const RULE: &str = "Sign every changelog entry with a heron.";
const OWN: &str = "Address me as captain.";

fn set(admin: &Remote, text: impl AsRef<[u8]>) {
    admin.sandbox.write("app/team.md", text);
    admin.run(&["rules", "set", "team.md", "--team"]);
}

fn rules_open_the_briefing_in_the_workspaces_projects(database: Database) {
    let mut team = Team::start(database);
    let cy = Remote::joined(&team, team.run(&create_in("acme", "app", "cy", "admin")).trim());
    let key = team.run(&create_in("acme", "api", "ana", "writer"));
    let (ana, stranger) = (Remote::joined(&team, key.trim()), team.key("site", "eve", "admin"));
    ana.run(&["add", "Use pnpm."]);
    set(&cy, format!("\u{feff}\r\n{RULE}\r\n"));
    assert_holds!(cy.run(&["brief"]), RULE);
    assert_holds!(ana.refuse(&["rules", "set", "-", "--team"]), "an admin's key");
    ana.run(&["sync"]);

    let opening = format!("<crosslore-rules>\nThe team's rules, set by its admins:\n{RULE}\n");
    assert_holds!(team.get(key.trim(), "/briefing").text, &opening.replace('\n', "\\n"), "pnpm");
    assert_lacks!(team.get(&stranger, "/briefing").text, RULE);
    team.node.kill();
    assert!(ana.run(&["brief"]).starts_with(&opening));
    assert_eq!(ana.run(&["rules", "show", "--team"]), format!("{RULE}\n"));
    for event in ["SessionStart", "SubagentStart"] {
        let payload = json!({"hook_event_name": event, "session_id": "s", "cwd": ana.folder});
        let told = ana.sandbox.feed(&ana.folder, &["hook", "claude"], payload.to_string());
        assert_holds!(String::from_utf8_lossy(&told.stdout), RULE);
    }
    assert_lacks!(ana.sandbox.run(&ana.sandbox.folder("hobby"), &["brief"]), RULE);
    ana.run(&["leave"]);
    assert_lacks!(ana.run(&["brief"]), RULE);
}

#[test]
fn adopted_rules_follow_the_team_in_the_global_files_until_one_leaves() {
    let team = Team::start(Database::Sqlite);
    let cy = Remote::new(&team, &team.key("app", "cy", "admin"));
    set(&cy, RULE);
    let ana = Remote::joined(&team, &team.key("app", "ana", "reader"));
    let files =
        [".claude/CLAUDE.md", ".codex/AGENTS.md"].map(|it| ana.sandbox.write(it, "Mine.\n"));
    let texts = || files.each_ref().map(|file| fs::read_to_string(file).unwrap());
    ana.run(&["install", "claude", "codex"]);
    assert_eq!(texts(), ["Mine.\n"; 2]);

    assert_holds!(ana.run(&["rules", "adopt"]), "AGENTS.md");
    assert!(texts().iter().all(|text| text.contains(RULE)));
    assert_lacks!(ana.run(&["brief", "--agent", "codex"]), RULE);
    assert_holds!(ana.run(&["brief", "--agent", "gemini"]), RULE);
    ana.run(&["rules", "adopt", "--undo"]);
    assert_eq!(texts(), ["Mine.\n"; 2]);

    ana.run(&["rules", "adopt"]);
    ana.sandbox.write("app/own.md", OWN);
    ana.run(&["rules", "set", "own.md"]);
    set(&cy, "Sign with an egret.");
    ana.run(&["sync"]);
    let [claude, codex] = texts();
    assert_holds!(claude, "rules.md", "egret");
    assert_holds!(codex, OWN, "egret");
    assert_lacks!(claude + &codex, "heron");
    assert_eq!(ana.run(&["rules", "show"]), format!("{OWN}\n"));

    ana.run(&["leave"]);
    assert_holds!(texts()[1], OWN);
    assert!(files_holding(&ana.sandbox.home().join(".codex"), "egret").is_empty());
    assert_lacks!(texts()[0], "egret");
}

#[test]
fn bad_rules_are_refused_and_removed_ones_are_kept() {
    let team = Team::start(Database::Sqlite);
    let key = team.key("app", "cy", "admin");
    let set = ["rules", "set", "team.md", "--team"];
    let utf16 =
        format!("\u{feff}{RULE}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    team.host.write("team.md", utf16);
    team.run(&set);
    for (text, cause) in [
        (format!("Be kind.\nUse {}", made_up_token()), "line 2 of the rules holds a GitHub token"),
        ("word ".repeat(801), "may have 4000"),
        ("\u{1b}[2J".into(), "not readable"),
        ("<!-- crosslore:end -->".into(), "markers"),
    ] {
        team.host.write("team.md", &text);
        assert_holds!(host_refuses(&team, &set), cause);
        let answer = team.node.call("PUT", "/v1/rules", Some(&key), Some(&json!({"rules": text})));
        assert_eq!(answer.json["error"]["field"], "rules");
    }
    assert_eq!(me(&team, &key, "rules"), RULE);

    team.host.write("team.md", "");
    team.run(&set);
    assert_eq!(me(&team, &key, "rules"), "");
    assert_holds!(
        fs::read_to_string(team.host.data().join("team-rules-removed.md")).unwrap(),
        RULE
    );
    team.key("site", "eve", "admin");
    assert_holds!(host_refuses(&team, &set), "--workspace");
}

#[test]
fn the_longest_rules_of_both_kinds_fit_a_briefing() {
    let team = Team::start(Database::Sqlite);
    let cy = Remote::joined(&team, &team.key("app", "cy", "admin"));
    let longest = format!("{RULE}\n").repeat(4000 / (RULE.len() + 1));
    set(&cy, &longest);
    cy.sandbox.write("app/own.md", format!("{OWN}\n").repeat(1000));
    cy.run(&["rules", "set", "own.md"]);
    cy.run(&["add", "Use pnpm."]);
    let briefing = cy.run(&["brief", "--agent", "claude"]);
    assert_holds!(briefing, &longest, OWN, "prints the rest", "Use pnpm.");
    assert!(briefing.len() < 9000);
}
