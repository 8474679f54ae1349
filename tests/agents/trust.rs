//! What `doctor` says of Codex's trust agrees with what Codex does.

use std::fs;
use std::os::unix::fs::symlink;

use super::rig::Agent;
use crate::support::Sandbox;

fn doctor(sandbox: &Sandbox) -> (bool, String) {
    let output = sandbox.crosslore(&sandbox.home(), &["doctor"]);
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_agreement(sandbox: &Sandbox, status: &str, complaint: Option<&str>) {
    let hooks = sandbox.codex_hooks();
    assert!(
        hooks.len() == 6 && hooks.iter().all(|hook| hook["trustStatus"] == status),
        "{hooks:#?}"
    );
    let (is_healthy, report) = doctor(sandbox);
    assert_eq!(is_healthy, complaint.is_none(), "{report}");
    assert!(report.contains(complaint.unwrap_or_default()), "{report}");
}

#[test]
fn doctor_follows_trust_as_it_is_awaited_given_and_lost() {
    let sandbox = Sandbox::new();
    let app = sandbox.repository("app");
    sandbox.run(&app, &["install", "codex"]);
    sandbox.run(&app, &["add", "Releases are cut on Tuesdays"]);
    assert_agreement(&sandbox, "untrusted", Some("until you trust them"));
    assert!(sandbox.tell(Agent::Codex, &app, "Hello.").briefings().is_empty());

    sandbox.trust_codex_hooks();
    sandbox.run(&app, &["install", "codex"]);
    assert_agreement(&sandbox, "trusted", None);

    sandbox.write(
        ".codex/hooks.json",
        fs::read_to_string(sandbox.home().join(".codex/hooks.json"))
            .unwrap()
            .replace("\"type\"", "\"statusMessage\": \"…\", \"type\""),
    );
    assert_agreement(&sandbox, "modified", Some("since you trusted them"));
    sandbox.trust_codex_hooks();
    assert_agreement(&sandbox, "trusted", None);
}

#[test]
fn trust_is_found_when_codex_home_is_a_link() {
    let mut sandbox = Sandbox::new();
    sandbox.write("dotfiles/codex/config.toml", "# mine\n");
    symlink("dotfiles/codex", sandbox.home().join("linked")).unwrap();
    sandbox.variables.push(("CODEX_HOME", sandbox.home().join("linked")));
    sandbox.install(Agent::Codex);
    assert_agreement(&sandbox, "trusted", None);
}
