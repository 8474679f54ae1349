//! What `doctor` says of Codex's trust agrees with what Codex does.

use std::fs;
use std::os::unix::fs::symlink;

use super::rig::{Agent, Desk};

fn doctor(desk: &Desk) -> (bool, String) {
    let output = desk.crosslore(&desk.home(), &["doctor"]);
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_agreement(desk: &Desk, status: &str, complaint: Option<&str>) {
    let hooks = desk.codex_hooks();
    assert!(
        hooks.len() == 6 && hooks.iter().all(|hook| hook["trustStatus"] == status),
        "{hooks:#?}"
    );
    let (is_healthy, report) = doctor(desk);
    assert_eq!(is_healthy, complaint.is_none(), "{report}");
    assert!(report.contains(complaint.unwrap_or_default()), "{report}");
}

#[test]
fn doctor_follows_trust_as_it_is_awaited_given_and_lost() {
    let desk = Desk::new();
    let app = desk.repository("app");
    assert!(desk.crosslore(&app, &["install", "codex"]).status.success());
    assert!(desk.crosslore(&app, &["add", "Releases are cut on Tuesdays"]).status.success());
    assert_agreement(&desk, "untrusted", Some("until you trust them"));
    assert!(desk.tell(Agent::Codex, &app, "Hello.").briefings().is_empty());

    desk.trust_codex_hooks();
    assert!(desk.crosslore(&app, &["install", "codex"]).status.success());
    assert_agreement(&desk, "trusted", None);

    desk.write(
        ".codex/hooks.json",
        &fs::read_to_string(desk.home().join(".codex/hooks.json"))
            .unwrap()
            .replace("\"type\"", "\"statusMessage\": \"…\", \"type\""),
    );
    assert_agreement(&desk, "modified", Some("since you trusted them"));
    desk.trust_codex_hooks();
    assert_agreement(&desk, "trusted", None);
}

#[test]
fn trust_is_found_when_codex_home_is_a_link() {
    let mut desk = Desk::new();
    desk.write("dotfiles/codex/config.toml", "# mine\n");
    symlink("dotfiles/codex", desk.home().join("linked")).unwrap();
    desk.variables.push(("CODEX_HOME", desk.home().join("linked")));
    desk.install(Agent::Codex);
    assert_agreement(&desk, "trusted", None);
}
