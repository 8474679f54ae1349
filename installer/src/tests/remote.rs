//! Entries that name a team server.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::*;
use crate::Remote;

const URL: &str = "https://memory.example.com/mcp";
const CURSOR: &str = ".cursor/mcp.json";

fn remote(number: u8) -> Remote {
    Remote { url: URL.into(), key: format!("clk_madeup{number}") }
}

impl Home {
    fn plan_remote(&self, name: &str, remote: &Remote) -> anyhow::Result<Plan> {
        agent(name).unwrap().plan_remote(&self.machine, &self.target, remote)
    }

    fn install_remote(&self, name: &str, remote: &Remote) -> Plan {
        let plan = self.plan_remote(name, remote).unwrap();
        plan.apply().unwrap();
        plan
    }

    fn holds(&self, text: &str) -> bool {
        self.contents().values().flatten().any(|file| file.contains(text))
    }
}

#[test]
fn each_agent_goes_between_local_and_remote_and_is_left_as_it_was() {
    let own = [(SETTINGS, "{\"permissions\": {}}\n"), (CONFIG, "model = 'm'\n"), (CURSOR, "{ }")];
    for name in agents().iter().filter(|agent| agent.takes_remote()).map(|agent| agent.name) {
        for (files, ends_local) in [(&own[..], true), (&own, false), (&[], true), (&[], false)] {
            let home = Home::with(files);
            let before = home.contents();
            let plan = home.install_remote(name, &remote(1));
            assert!(plan.diff().contains(URL) && !plan.diff().contains("clk_"), "{}", plan.diff());
            assert!(home.plan_remote(name, &remote(1)).unwrap().is_empty(), "{name}");
            home.install_remote(name, &remote(2));
            let wiring = home.inspect(name);
            assert!(wiring.installed && wiring.hooks.is_empty(), "{name}");
            assert_eq!((wiring.remote, wiring.problems), (Some(remote(2)), vec![]), "{name}");
            assert!(!home.holds("clk_madeup1") && !home.holds("--home"), "{name}");

            assert!(home.install(name).notes().concat().contains(URL), "{name}");
            assert!(home.inspect(name).remote.is_none() && !home.holds("clk_"), "{name}");
            if !ends_local {
                let local = home.inspect(name);
                home.install_remote(name, &remote(1));
                let wiring = home.inspect(name);
                assert_eq!((wiring.hooks, wiring.problems), (local.hooks, local.problems));
            }
            home.uninstall(name);
            assert_eq!(home.contents(), before, "{name}");
        }
    }
}

#[test]
fn a_new_key_keeps_the_headers_that_the_user_added() {
    let entry = format!(
        "[mcp_servers.crosslore]\nurl = '{URL}'\n\n[mcp_servers.crosslore.http_headers]\n\
         Authorization = 'Bearer clk_old'\nX-Proxy = 'mine'\n"
    );
    let home = Home::with(&[(CONFIG, &entry)]);
    home.install_remote("codex", &remote(1));
    let headers = &home.value(CONFIG)["mcp_servers"]["crosslore"]["http_headers"];
    assert_eq!([&headers["Authorization"], &headers["X-Proxy"]], ["Bearer clk_madeup1", "mine"]);
}

#[test]
fn a_file_with_a_key_is_for_its_owner_alone() {
    let home = Home::with(&[(CURSOR, "{}")]);
    for _ in 0..2 {
        fs::set_permissions(home.path(CURSOR), PermissionsExt::from_mode(0o644)).unwrap();
        let wiring = home.inspect("cursor");
        assert_eq!(wiring.problems.len(), usize::from(wiring.installed));
        let plan = home.install_remote("cursor", &remote(1));
        assert!(plan.notes()[0].contains("readable by you alone"));
        assert_eq!(home.path(CURSOR).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_key_goes_in_no_file_that_a_commit_could_take() {
    let home = Home::with(&[("dotfiles/mcp.json", "{}"), (".cursor/other", "")]);
    symlink(home.path("dotfiles/mcp.json"), home.path(CURSOR)).unwrap();
    let mut git = Command::new("git");
    assert!(git.args(["init", "--quiet"]).arg(home.path("dotfiles")).status().unwrap().success());
    let error = home.plan_remote("cursor", &remote(1)).err().unwrap().to_string();
    assert!(error.contains("dotfiles/mcp.json is in a git repository"), "{error}");

    home.write("dotfiles/.gitignore", "mcp.json\n");
    home.install_remote("cursor", &remote(1));
    assert_eq!(home.inspect("cursor").problems, []);
    home.write("dotfiles/.gitignore", "");
    assert!(home.inspect("cursor").problems[0].what.contains("git repository"));
}

#[test]
fn an_agent_that_cannot_call_a_server_and_an_entry_of_the_users_are_refused() {
    let theirs = r#"{"mcpServers": {"crosslore": {"url": "https://example.com/mcp"}}}"#;
    let home = Home::with(&[(CURSOR, theirs)]);
    for (name, cause) in [("claude-desktop", "without --remote"), ("cursor", "already has")] {
        let error = home.plan_remote(name, &remote(1)).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(home.uninstall("cursor").is_empty());
}
