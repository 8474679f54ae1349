use std::fs;

use crate::support::{files_under, in_repository};
use crate::{assert_holds, assert_lacks};

#[test]
fn doctor_runs_each_installed_hook_and_says_how_to_fix_one_that_fails() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["install", "claude", "opencode"]);
    assert_holds!(
        sandbox.run(&app, &["doctor"]),
        "Claude Code: its hook command ran",
        "OpenCode: its hook command ran"
    );

    fs::remove_file(sandbox.binary()).unwrap();
    fs::copy("/bin/true", sandbox.binary())
        .or_else(|_| fs::copy("/usr/bin/true", sandbox.binary()))
        .unwrap();
    let output =
        sandbox.command(crate::support::executable(), &app).arg("doctor").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_holds!(
        String::from_utf8_lossy(&output.stdout),
        "does not answer",
        "crosslore install claude"
    );
}

#[test]
fn install_shows_its_edits_wires_the_agents_found_and_uninstall_gives_the_same_bytes_back() {
    let (mut sandbox, app) = in_repository();
    sandbox.variables.push(("PATH", sandbox.home().join("bin")));
    assert_holds!(sandbox.refuse(&app, &["install", "--all"]), "no agent was found");
    assert_holds!(sandbox.refuse(&app, &["install", "emacs"]), "claude");
    sandbox.write(".claude/settings.json", "{ \"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"other\"}]}]} }");
    sandbox.write(".config/opencode/opencode.jsonc", "{\n  // mine\n  \"theme\": \"dark\",\n}\n");
    let files = || {
        let files = files_under(&sandbox.home())
            .into_iter()
            .filter(|file| !file.starts_with(sandbox.data()) && !file.is_symlink());
        files.map(|file| (fs::read(&file).unwrap(), file)).collect::<Vec<_>>()
    };
    let before = files();
    assert_holds!(
        sandbox.run(&app, &["install", "--all", "--dry-run"]),
        "settings.json",
        "SessionStart"
    );
    assert!(files() == before && !sandbox.data().exists());

    let output = sandbox.crosslore(&app, &["install", "--all"]);
    assert_holds!(String::from_utf8_lossy(&output.stderr), "crosslore import");
    assert_lacks!(String::from_utf8_lossy(&output.stdout), "Codex");
    let installed = files();
    assert_holds!(sandbox.run(&app, &["install", "--all"]), "already installed");
    assert!(files() == installed && installed != before);
    sandbox.run(&app, &["uninstall"]);
    assert!(files() == before);
}

#[test]
fn a_config_that_does_not_parse_is_named_and_holds_up_no_other_agent() {
    let (sandbox, app) = in_repository();
    let broken = sandbox.write(".claude/settings.json", "{ \"hooks\": ");
    assert_holds!(
        sandbox.refuse(&app, &["install", "claude", "codex"]),
        "settings.json",
        "Codex: installed",
        "trust"
    );
    assert_eq!(fs::read_to_string(broken).unwrap(), "{ \"hooks\": ");
}
