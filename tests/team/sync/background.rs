//! Sync that nobody asks for: by the worker, and at the start of a session.

use std::net::TcpListener;

use serde_json::json;

use crate::mcp::Client;
use crate::support::wait_until;
use crate::team::rig::{Database, Machine, Team};
use crate::{assert_holds, assert_lacks};

#[test]
fn the_worker_sends_each_kind_of_change_and_catches_up_after_an_outage() {
    let mut team = Team::start(Database::Sqlite);
    let (mut ana, key) = (Machine::of(&team, "ana", "writer"), team.key("app", "bob", "reader"));
    ana.sandbox.variables.push(("CROSSLORE_WORKER", "on".into()));
    let arrives = |team: &Team, text: &str| {
        wait_until(|| team.get(&key, "/v1/events").text.contains(text));
    };
    ana.chat().tell("Always use pnpm in this repo, never npm.");
    arrives(&team, "pnpm");
    let id = ana.add("Releases are cut on Mondays");
    arrives(&team, "Mondays");
    Client::with_handshake(&ana.sandbox, &ana.app, "some-editor")
        .call("memory_save", json!({"content": "The staging database is called heron"}));
    arrives(&team, "heron");

    team.node.kill();
    ana.run(&["retire", &id]);
    assert_holds!(ana.run(&["worker", "--retry"]), "Could not sync app");
    team.node.restart(&team.host);
    ana.chat().tell("Never commit to the main branch.");
    arrives(&team, "retract");
    // It waits for the one that is running.
    ana.run(&["worker"]);
}

#[test]
fn a_session_pulls_at_its_start_only_when_the_last_pull_is_old() {
    let team = Team::start(Database::Sqlite);
    let [ana, bob] = ["ana", "bob"].map(|user| Machine::of(&team, user, "writer"));
    ana.add("Releases are cut on Mondays");
    ana.sync();
    bob.sync();
    ana.add("Deploys go through the blue gate");
    ana.sync();
    assert_lacks!(bob.chat().start("startup"), "blue gate");
    // On a busy machine a pull may run out of time.
    wait_until(|| {
        bob.let_time_pass();
        bob.chat().start("startup").contains("blue gate")
    });
}

#[test]
fn a_server_that_never_answers_is_asked_by_one_start_alone() {
    let mut team = Team::start(Database::Sqlite);
    let ana = Machine::of(&team, "ana", "writer");
    ana.add("Releases are cut on Mondays");
    team.node.kill();
    let silent = TcpListener::bind(team.node.url.trim_start_matches("http://")).unwrap();
    silent.set_nonblocking(true).unwrap();
    wait_until(|| {
        ana.let_time_pass();
        assert_holds!(ana.chat().start("startup"), "Mondays");
        silent.accept().is_ok()
    });
    assert_holds!(ana.chat().start("startup"), "Mondays");
    assert!(silent.accept().is_err());
}
