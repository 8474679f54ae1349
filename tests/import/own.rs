//! The memories that Claude Code and Codex keep for themselves.

use std::fs;
use std::path::{Path, PathBuf};

use crosslore_memory::slug;
use serde_json::json;

use crate::mcp::Client;
use crate::support::{Chat, Sandbox, in_repository, texts};
use crate::{assert_holds, assert_lacks};

const PNPM: &str = "Use pnpm, never npm.";
const RELAY: &str = "Staging has no mail relay.";
const SUMMARY: &str = "v1\n\n## User preferences\n\n- Wants terse reviews\n\n\
                       ## What's in Memory\n\n### app\n\n- SKIP an index\n\n## General Tips\n";

fn folder_of(project: &Path) -> String {
    format!(".claude/projects/{}/memory", slug(project))
}

fn note(sandbox: &Sandbox, folder: &str, name: &str, body: &str) -> PathBuf {
    let front = format!("name: {name}\ndescription: About {name}\nmetadata:\n  type: feedback");
    sandbox.write(format!("{folder}/{name}.md"), format!("---\n{front}\n---\n\n{body}\n"))
}

fn group(title: &str, project: &Path, bullets: &[&str]) -> String {
    let bullets: String = bullets.iter().map(|it| format!("- {it} [Task 1][Task 2]\n")).collect();
    format!(
        "# Task Group: {title}\nscope: SKIP\napplies_to: cwd={}; reuse_rule=SKIP\n\n\
         ## Task 1: SKIP\n\n### rollout_summary_files\n\n\
         - rollout_summaries/a.md (cwd=/gone, updated_at=2026-05-24T23:09:30+00:00, thread_id=1)\n\n\
         ## Reusable knowledge\n\n{bullets}\n",
        project.display()
    )
}

fn briefing(sandbox: &Sandbox, project: &Path, agent: &'static str) -> String {
    let mut chat = Chat::new(sandbox, project);
    chat.agent = agent;
    chat.start("startup")
}

#[test]
fn what_claude_code_notes_on_monday_is_in_codexs_briefing_on_tuesday() {
    let (sandbox, app) = in_repository();
    let (monday, folder) = (Chat::new(&sandbox, &app), folder_of(&app));
    monday.start("startup");
    let file =
        note(&sandbox, &folder, "tools", &format!("{PNPM}\n**Why:** the lockfile is pnpm's."));
    sandbox.write(format!("{folder}/MEMORY.md"), "- [Tools](tools.md) — pnpm only\n");
    monday.tell("thanks");
    let fact = sandbox.facts(&app).pop().unwrap();
    assert_eq!([&fact["text"], &fact["why"]], [PNPM, "the lockfile is pnpm's."]);

    sandbox.git(&app, &["worktree", "add", "../hotfix"]);
    let worktree = app.with_file_name("hotfix");
    assert_holds!(briefing(&sandbox, &worktree, "codex"), PNPM, "imported from claude-memory");
    assert_lacks!(briefing(&sandbox, &sandbox.repository("other/app"), "codex"), "pnpm");
    assert_lacks!(briefing(&sandbox, &app, "claude"), "pnpm");
    let prompt = json!({"prompt": "Is the lockfile pnpm or npm?"});
    assert_lacks!(Chat::new(&sandbox, &app).hook("UserPromptSubmit", prompt), "never npm");

    note(&sandbox, &folder, "tools", "Use bun for every script.");
    let edited = briefing(&sandbox, &app, "codex");
    assert_holds!(edited, "Use bun", fact["id"].as_str().unwrap());
    assert_lacks!(edited, "pnpm");
    fs::rename(&file, file.with_file_name("renamed.md")).unwrap();
    assert_holds!(briefing(&sandbox, &app, "codex"), "Use bun");
    fs::remove_file(file.with_file_name("renamed.md")).unwrap();
    assert_lacks!(briefing(&sandbox, &app, "codex"), "Use bun");
}

#[test]
fn codexs_memories_reach_claude_code_and_survive_its_regrouping() {
    let (mut sandbox, app) = in_repository();
    let other = sandbox.repository("other");
    sandbox.variables.push(("CODEX_HOME", sandbox.home().join("moved")));
    let elsewhere = group("Docs", &other, &["The site builds with mkdocs"]);
    sandbox.write("moved/memories/memory_summary.md", SUMMARY);
    sandbox.write("moved/memories/raw_memories.md", "- SKIP a draft");
    sandbox.write("moved/memories/MEMORY.md", group("Mail", &app, &[RELAY, PNPM]) + &elsewhere);
    let told = briefing(&sandbox, &app, "claude");
    assert_holds!(told, RELAY, PNPM, "Wants terse reviews");
    assert_lacks!(told, "SKIP", "Task", "mkdocs");
    assert_lacks!(briefing(&sandbox, &app, "codex"), RELAY, "terse");
    assert_holds!(json!(sandbox.facts(&other)), "mkdocs", "2026-05-24T23:09:30Z");

    let groups =
        group("Mail", &app, &["Bounces go to the audit log"]) + &group("Hosts", &app, &[RELAY]);
    sandbox.write("moved/memories/MEMORY.md", groups);
    let told = briefing(&sandbox, &app, "claude");
    assert_holds!(told, RELAY, "Bounces");
    assert_lacks!(told, PNPM);
    assert_eq!(texts(&sandbox.facts(&other)), ["Wants terse reviews"]);
    let again = sandbox.json(&app, &["import", "../../moved"]);
    assert_eq!([&again["turns"], &again["facts"]], [0, 0]);
}

#[test]
fn import_finds_them_with_no_path_and_places_each_in_its_project() {
    let (sandbox, app) = in_repository();
    let (dotted, later) = (sandbox.repository("my.site/web-app"), sandbox.home().join("later"));
    note(&sandbox, &folder_of(&app), "tools", PNPM);
    let free = "# Notes\n\n- [Gone](gone.md) — SKIP\n- Assets are served from the edge\n\n## Avoid\n\n- Barrel files in src\n";
    sandbox.write(format!("{}/MEMORY.md", folder_of(&dotted)), free);
    note(&sandbox, &folder_of(&later), "mail", RELAY);
    sandbox.write(".codex/memories/memory_summary.md", SUMMARY);
    assert_eq!(sandbox.json(&sandbox.home(), &["import"])["facts"], 5);
    assert_eq!(sandbox.json(&sandbox.home(), &["import"])["facts"], 0);
    sandbox.run(&app, &["forget", "--source", "codex-memory"]);
    assert_eq!(sandbox.json(&sandbox.home(), &["import"])["facts"], 0);
    assert_eq!(texts(&sandbox.facts(&app)), [PNPM]);
    let facts = ["Assets are served from the edge", "Avoid: Barrel files in src"];
    assert_eq!(texts(&sandbox.facts(&dotted)), facts);
    assert_eq!(texts(&sandbox.facts(&sandbox.repository("later"))), [RELAY]);
}

#[test]
fn a_copied_folder_goes_to_this_project_and_a_long_memory_is_kept_whole() {
    let (sandbox, app) = in_repository();
    let rest = "The ledger was reconciled by hand in the spring. ".repeat(20);
    note(&sandbox, "saved", "ledger", &format!("{RELAY}\n\n{rest}"));
    sandbox.write("saved/MEMORY.md", "- [Ledger](ledger.md) — SKIP\n");
    let new = sandbox.json(&app, &["import", "../../saved"]);
    assert_eq!([&new["sessions"], &new["facts"]], [1, 1]);
    assert_eq!(texts(&sandbox.facts(&app)), [RELAY]);
    assert_holds!(sandbox.run(&app, &["search", "reconciled"]), "spring");
}

#[test]
fn claude_codes_settings_move_its_memory_or_turn_it_off() {
    let (mut sandbox, app) = in_repository();
    sandbox.variables.push(("CLAUDE_CONFIG_DIR", sandbox.home().join("config")));
    note(&sandbox, &folder_of(&app).replace(".claude", "config"), "tools", PNPM);
    note(&sandbox, "notes", "mail", RELAY);
    sandbox.write("config/settings.json", r#"{"autoMemoryEnabled": false}"#);
    assert_eq!(briefing(&sandbox, &app, "codex"), "");
    sandbox.write("config/settings.json", "{}");
    assert_holds!(briefing(&sandbox, &app, "codex"), PNPM);
    sandbox.write("work/app/.claude/settings.local.json", r#"{"autoMemoryDirectory": "~/notes"}"#);
    assert_holds!(briefing(&sandbox, &app, "codex"), RELAY);
    assert_eq!(briefing(&sandbox, &sandbox.repository("other"), "codex"), "");
}

#[test]
fn nothing_arrives_when_turned_off_paused_or_forgotten() {
    let (sandbox, app) = in_repository();
    let folder = folder_of(&app);
    sandbox.run(&app, &["config", "set", "agent_memories", "off"]);
    note(&sandbox, &folder, "tools", PNPM);
    assert_eq!(briefing(&sandbox, &app, "codex"), "");
    sandbox.run(&app, &["config", "set", "agent_memories", "on"]);
    assert_holds!(briefing(&sandbox, &app, "codex"), PNPM);

    sandbox.run(&app, &["forget", sandbox.facts(&app)[0]["id"].as_str().unwrap()]);
    note(&sandbox, &folder, "tools", "Install with pnpm and nothing else.");
    note(&sandbox, &folder, "copy", PNPM);
    assert_eq!(briefing(&sandbox, &app, "codex"), "");

    sandbox.run(&app, &["pause"]);
    Chat::new(&sandbox, &app).tell("thanks");
    note(&sandbox, &folder, "mail", RELAY);
    assert_eq!(briefing(&sandbox, &app, "codex"), "");
    sandbox.run(&app, &["resume"]);
    assert_eq!(briefing(&sandbox, &app, "codex"), "");
    assert_eq!(sandbox.json(&app, &["import"])["facts"], 0);
}

#[test]
fn an_echo_of_the_briefing_is_no_new_fact() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", PNPM, "--why", "the lockfile is pnpm's"]);
    sandbox.run(&app, &["add", RELAY]);
    let (told, before) = (briefing(&sandbox, &app, "claude"), sandbox.facts(&app));
    let lines: Vec<_> = told.lines().filter(|line| line.starts_with("- [")).collect();
    let bare: Vec<_> = lines.iter().map(|line| line.split_once("] ").unwrap().1).collect();
    let echoes = [told.clone(), lines.join("\n"), bare.join("\n"), PNPM.into()];
    for (number, echo) in echoes.iter().enumerate() {
        note(&sandbox, &folder_of(&app), &format!("echo-{number}"), echo);
    }
    assert_eq!(briefing(&sandbox, &app, "codex"), told);
    assert_eq!(sandbox.json(&app, &["list", "--status", "all"]), json!(before));
}

#[test]
fn an_agent_without_hooks_is_told_through_the_server() {
    let (sandbox, app) = in_repository();
    note(&sandbox, &folder_of(&app), "tools", PNPM);
    assert_holds!(Client::with_handshake(&sandbox, &app, "cursor-vscode").instructions, PNPM);
    assert_lacks!(Client::with_handshake(&sandbox, &app, "claude-code").instructions, PNPM);
}

#[test]
fn a_long_list_keeps_its_entries_as_they_shift() {
    let (sandbox, app) = in_repository();
    let entries: Vec<_> =
        (10..55).map(|it| format!("Berth q{it}x has its own crane{it}")).collect();
    for kept in [&entries[1..], &entries[..], &entries[30..]] {
        let list: String = kept.iter().map(|entry| format!("- {entry}\n")).collect();
        sandbox.write(format!("{}/berths.md", folder_of(&app)), list);
        sandbox.run(&app, &["brief"]);
        assert_eq!(texts(&sandbox.facts(&app)), kept);
    }
}

#[test]
fn on_another_machine_claude_code_is_told_what_it_once_noted() {
    let (sandbox, app) = in_repository();
    note(&sandbox, &folder_of(&app), "tools", PNPM);
    assert_eq!(briefing(&sandbox, &app, "claude"), "");
    let (machine, clone) = in_repository();
    let export = machine.write("memory.jsonl", sandbox.run(&app, &["export"]));
    machine.run(&clone, &["import", "--project", export.to_str().unwrap()]);
    assert_holds!(briefing(&machine, &clone, "claude"), PNPM);
}

#[test]
fn a_forgotten_memory_stays_away_after_an_edit_and_a_renaming() {
    const ROTA: &str = "Marta Kowalski owns the billing rota";
    let edits = [
        &format!("{ROTA} now"),
        &format!("Since May, {ROTA} this year"),
        "Marta Kowalski still owns the billing rota",
    ];
    for (writer, reader) in [("claude", "codex"), ("codex", "claude")] {
        let (sandbox, app) = in_repository();
        let write = |text: &str| match writer {
            "claude" => {
                sandbox.write(format!("{}/MEMORY.md", folder_of(&app)), format!("- {text}"))
            }
            _ => sandbox.write(".codex/memories/MEMORY.md", group("Rota", &app, &[text])),
        };
        write(ROTA);
        assert_holds!(briefing(&sandbox, &app, reader), ROTA);
        sandbox.run(&app, &["forget", sandbox.facts(&app)[0]["id"].as_str().unwrap()]);
        for edit in edits {
            write(edit);
            assert_eq!(briefing(&sandbox, &app, reader), "");
        }
        write("The billing rota changes on Mondays");
        assert_holds!(briefing(&sandbox, &app, reader), "Mondays");
    }

    let (sandbox, app) = in_repository();
    note(&sandbox, &folder_of(&app), "rota", ROTA);
    assert_holds!(briefing(&sandbox, &app, "codex"), ROTA);
    sandbox.run(&app, &["forget", sandbox.facts(&app)[0]["id"].as_str().unwrap()]);
    let file = note(&sandbox, &folder_of(&app), "rota", "Ask Marta who is on call for billing.");
    assert_eq!(briefing(&sandbox, &app, "codex"), "");
    fs::rename(&file, file.with_file_name("renamed.md")).unwrap();
    assert_eq!(briefing(&sandbox, &app, "codex"), "");
}

#[test]
fn an_edit_during_a_pause_leaves_the_earlier_fact() {
    let (sandbox, app) = in_repository();
    let folder = folder_of(&app);
    let write = |tools: &str, mail: &str| {
        note(&sandbox, &folder, "tools", tools);
        sandbox.write(format!("{folder}/MEMORY.md"), format!("- {mail}\n"));
    };
    write(PNPM, RELAY);
    assert_holds!(briefing(&sandbox, &app, "codex"), PNPM, RELAY);
    sandbox.run(&app, &["pause"]);
    Chat::new(&sandbox, &app).tell("thanks");
    write("Use bun for every script.", "Staging mails through postfix.");
    sandbox.run(&app, &["resume"]);
    let told = briefing(&sandbox, &app, "codex");
    assert_holds!(told, PNPM, RELAY);
    assert_lacks!(told, "Use bun", "postfix");
    note(&sandbox, &folder, "tools", "Use deno for every script.");
    assert_lacks!(briefing(&sandbox, &app, "codex"), PNPM);
}
