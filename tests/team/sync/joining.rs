use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::{printed, refused, server_holds};
use crate::support::{Server, Terminal, files_holding, made_up_token, succeed};
use crate::team::rig::{Database, Machine, Team};
use crate::{assert_holds, assert_lacks};

#[test]
fn join_previews_keeps_the_key_in_one_private_file_and_leave_undoes_it() {
    let team = Team::start(Database::Sqlite);
    let (ana, key, url) = (Machine::new(), team.key("app", "ana", "writer"), &team.node.url);
    ana.add("Deploys go through the blue gate");
    ana.run(&["add", "I like tabs", "--scope", "personal"]);
    let key_files = || {
        let folders = [ana.sandbox.data(), ana.app.clone()];
        folders.map(|folder| files_holding(&folder, &key)).concat()
    };

    let preview = succeed(ana.join(url, &key, &["--dry-run"]));
    assert_holds!(preview, "ana", "writer", "1 project fact", "blue gate");
    assert_lacks!(preview, "tabs");
    assert!(key_files().is_empty() && !server_holds(&team, "blue gate"));

    let mut command = ana.sandbox.command(ana.sandbox.binary(), &ana.app);
    let mut terminal = Terminal::start(command.args(["join", url]));
    terminal.answer("Key: ", &format!("{key}\n"));
    terminal.answer("Join? [Y/n] ", "\n");
    assert_holds!(terminal.finish(), "blue gate", "Sent 1 change");
    let file = ana.sandbox.data().join("teams.json");
    assert_eq!(key_files(), std::slice::from_ref(&file));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    ana.sandbox.git(&ana.app, &["worktree", "add", "../other"]);
    assert_holds!(ana.sandbox.run(&ana.app.join("../other"), &["sync"]), "Up to date");
    let elsewhere = ana.sandbox.repository("work/site");
    assert_holds!(ana.sandbox.refuse(&elsewhere, &["sync"]), "crosslore join");

    ana.add("Releases are cut on Mondays");
    assert_holds!(printed(&ana.sandbox.crosslore(&ana.app, &["leave"])), "Left app", "1 change");
    assert!(key_files().is_empty() && !server_holds(&team, "Mondays"));
    assert_eq!(ana.texts().len(), 3);
    assert_holds!(ana.sandbox.refuse(&ana.app, &["sync"]), "crosslore join");
    let pasted = format!("\u{feff} {key}\r\n\r\n");
    assert_holds!(succeed(ana.sandbox.feed(&ana.app, &["join", url], pasted)), "Sent 1 change");
    fs::remove_dir_all(&ana.app).unwrap();
    assert_holds!(ana.sandbox.run(&elsewhere, &["leave", "--all"]), "Left app");
    assert!(!file.exists());
}

#[test]
fn a_wrong_key_or_address_is_named_and_nothing_is_kept() {
    let team = Team::start(Database::Sqlite);
    let (ana, key, url) = (Machine::new(), team.key("app", "ana", "writer"), &team.node.url);
    let answering = |answer: String| {
        Server::start(move |stream| {
            let _ = stream.read(&mut [0; 4096])?;
            stream.write_all(answer.as_bytes())
        })
    };
    let moved = answering(format!(
        "HTTP/1.1 307 Moved\r\nLocation: {url}/v1/me\r\nContent-Length: 0\r\n\r\n"
    ));
    let website = answering("HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>".into());
    let unknown: String = key[..4].chars().chain(key[4..].chars().rev()).collect();
    for (url, typed, cause) in [
        (&**url, "", "CROSSLORE_KEY"),
        (url, &made_up_token(), "not a team's key"),
        (url, &unknown, "nothing was joined"),
        (&format!("{url}?key={key}"), &key, "no key, user or query"),
        (&url.replace("127.0.0.1", "0.0.0.0"), &key, "--allow-http"),
        ("ftp://127.0.0.1", &key, "a URL such as"),
        (&url.replace("http:", "https:"), &key, "could not reach"),
        (&moved.url(), &key, "follows no redirect"),
        (&website.url(), &key, "does not answer as a crosslore server"),
    ] {
        let told = refused(ana.join(url, typed, &[]));
        assert_holds!(told, cause);
        assert_lacks!(told, &key);
    }
    assert!(!ana.sandbox.data().join("teams.json").exists());
}

#[test]
fn a_key_of_another_project_is_noticed() {
    let team = Team::start(Database::Sqlite);
    let (key, url) = (team.key("app", "ana", "writer"), &team.node.url);
    let cloned_from = |remote: &str| {
        let machine = Machine::new();
        machine.sandbox.git(&machine.app, &["remote", "add", "origin", remote]);
        machine
    };
    let ana = cloned_from("git@example.com:shop/app.git");
    succeed(ana.join(url, &key, &[]));
    for remote in ["https://example.com/Shop/app", ana.app.to_str().unwrap()] {
        succeed(cloned_from(remote).join(url, &key, &[]));
    }
    let other = cloned_from("https://example.com/kim/site");
    assert_holds!(refused(other.join(url, &key, &[])), "another git remote", "--fork");
    succeed(other.join(url, &key, &["--fork"]));
    assert!(!server_holds(&team, "example.com"));

    let other_key = team.key("site", "ana", "writer");
    assert_holds!(refused(ana.join(url, &other_key, &[])), "site", "crosslore leave");
}

#[test]
fn a_revoked_key_is_named_and_a_new_one_goes_on() {
    let team = Team::start(Database::Sqlite);
    let ana = Machine::of(&team, "ana", "writer");
    ana.add("Deploys go through the blue gate");
    team.tamper("UPDATE keys SET revoked_at = 1");
    assert_holds!(ana.sandbox.refuse(&ana.app, &["sync"]), "revoked", "crosslore join");
    let start = ana.chat().hook("SessionStart", serde_json::json!({"source": "startup"}));
    assert_holds!(start, "refuses your key", "blue gate");

    succeed(ana.join(&team.node.url, &team.key("app", "ana", "writer"), &[]));
    assert!(server_holds(&team, "blue gate"));

    fs::write(ana.sandbox.data().join("teams.json"), "[{").unwrap();
    assert_holds!(ana.sandbox.refuse(&ana.app, &["sync"]), "teams.json is damaged");
    assert_holds!(ana.chat().start("startup"), "blue gate");
}

#[test]
fn an_unknown_certificate_is_named_and_a_busy_server_is_waited_for() {
    let team = Team::start(Database::Sqlite);
    let (mut ana, key) = (Machine::new(), team.key("app", "ana", "writer"));
    let (member, is_busy) = (team.get(&key, "/v1/me").text, Arc::new(AtomicBool::new(true)));
    let front = Server::start(move |stream| {
        let _ = stream.read(&mut [0; 4096])?;
        let (status, body) = match is_busy.swap(false, Ordering::Relaxed) {
            true => ("429 Busy\r\nRetry-After: 1", ""),
            false => ("200 OK", member.as_str()),
        };
        let length = body.len();
        write!(
            stream,
            "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        )
    });
    // Its own port, at an address that does not count as local.
    let (certificate, url) =
        (front.become_proxy_for("0.0.0.0"), format!("0.0.0.0:{}", front.address.port()));
    ana.sandbox.variables.push(("HTTPS_PROXY", front.url().into()));
    let join = |ana: &Machine| ana.join(&url, &key, &["--dry-run"]);
    assert_holds!(refused(join(&ana)), "certificate", "SSL_CERT_FILE");
    ana.sandbox.variables.push(("SSL_CERT_FILE", ana.sandbox.write("roots.pem", certificate)));
    assert_holds!(succeed(join(&ana)), "https://0.0.0.0");
}

#[test]
fn sending_stops_when_the_remote_changes_until_the_person_joins_again() {
    let (team, ana) = (Team::start(Database::Sqlite), Machine::new());
    let url = &team.node.url;
    ana.sandbox.git(&ana.app, &["remote", "add", "origin", "https://example.com/shop/app"]);
    succeed(ana.join(url, &team.key("app", "ana", "writer"), &[]));
    ana.sandbox.git(&ana.app, &["remote", "set-url", "origin", "https://example.com/ana/own"]);
    ana.add("The codename is walrus");
    for command in ["sync", "doctor"] {
        assert_holds!(ana.sandbox.refuse(&ana.app, &[command]), "remote has changed", "--fork");
    }
    assert_holds!(ana.chat().hook("SessionStart", json!({})), "nothing is sent to the team");
    assert!(!server_holds(&team, "walrus"));
    assert_holds!(ana.run(&["join", url, "--fork"]), "walrus", "Sent 1 change");
}

#[test]
fn a_memory_that_merges_into_a_joined_one_waits_to_be_previewed() {
    let (team, ana) = (Team::start(Database::Sqlite), Machine::new());
    let (url, remote) = (&team.node.url, ["remote", "add", "origin", "https://example.com/app"]);
    ana.sandbox.git(&ana.app, &remote);
    succeed(ana.join(url, &team.key("app", "ana", "writer"), &[]));
    let scratch = ana.sandbox.repository("work/scratch");
    ana.sandbox.run(&scratch, &["add", "The codename is walrus", "--scope", "project"]);
    ana.sandbox.git(&scratch, &remote);
    assert_holds!(ana.sandbox.refuse(&scratch, &["sync"]), "merged with another");
    assert!(!server_holds(&team, "walrus"));
    assert_holds!(ana.run(&["join", url]), "walrus", "Sent 1 change");

    let bob = Machine::of(&team, "bob", "writer");
    bob.run(&["update", bob.facts()[0]["id"].as_str().unwrap(), "The codename is narwhal"]);
    bob.add("Doors are red");
    super::sync_all(&[&bob, &ana]);
    assert_eq!(ana.texts(), bob.texts());
}

#[test]
fn one_teams_facts_do_not_follow_me_to_the_next() {
    let team = Team::start(Database::Sqlite);
    let (ana, bob) = (Machine::of(&team, "ana", "writer"), Machine::of(&team, "bob", "writer"));
    let id = bob.add("The codename is walrus");
    super::sync_all(&[&bob, &ana]);
    ana.run(&["update", &id, "--pin"]);
    ana.run(&["leave"]);
    let key = team.key("site", "ana", "writer");
    assert_holds!(refused(ana.join(&format!("{}/mcp", team.node.url), &key, &[])), "without it");
    assert_lacks!(succeed(ana.join(&team.node.url, &key, &[])), "walrus");
    assert_lacks!(team.get(&key, "/v1/events").text, "walrus");
}
