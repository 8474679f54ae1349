use serde_json::json;

use super::{Remote, host_refuses};
use crate::assert_holds;
use crate::support::Sandbox;
use crate::team::rig::events::{event, put};
use crate::team::rig::{Database, Team};

on_both!(each_kind_of_tampering_is_found_and_named, a_member_finds_a_past_that_was_rewritten);

const TABLES: [&str; 6] = ["events", "audit", "chains", "keys", "projects", "workspaces"];

fn back_up(team: &Team) {
    team.tamper(&TABLES.map(|it| format!("CREATE TABLE old_{it} AS SELECT * FROM {it};")).concat());
}

fn restore(team: &Team) {
    let sql =
        TABLES.map(|it| format!("DELETE FROM {it}; INSERT INTO {it} SELECT * FROM old_{it};"));
    team.tamper(&sql.concat());
}

fn swap(table: &str, one: u8, other: u8) -> String {
    let moves = [(one, 99), (other, one), (99, other)];
    moves.map(|(from, to)| format!("UPDATE {table} SET seq = {to} WHERE seq = {from};")).concat()
}

/// Drops the rows after `seq`, and moves the chain's recorded end to match.
fn cut(table: &str, seq: u8) -> String {
    format!(
        "DELETE FROM {table} WHERE seq > {seq};
         UPDATE chains SET seq = {seq}, chain = (SELECT chain FROM {table} WHERE seq = {seq})
         WHERE name LIKE '{table}/%'"
    )
}

fn each_kind_of_tampering_is_found_and_named(database: Database) {
    let team = Team::start(database);
    // Audit rows 1 to 5, and then 6 to 10 for events 1 to 5.
    let [cy, bob, old] = [("cy", "admin"), ("bob", "reader"), ("old", "writer")]
        .map(|(user, role)| team.key("app", user, role));
    team.run(&["key", "revoke", &old]);
    let [a, b, c, d] =
        ["aaaaaaaaaa", "bbbbbbbbbb", "cccccccccc", "dddddddddd"].map(|it| put(it, "Use pnpm."));
    team.post(&cy, "/v1/events", &json!({"events": [a, b, c]})).ok();
    team.post(&cy, "/v1/events", &json!({"events": [event("erase", "aaaaaaaaaa", None), d]})).ok();
    let member = Remote::new(&team, &bob);
    back_up(&team);

    let revive =
        format!("UPDATE events SET body = '{}' WHERE seq = 1", a["body"].as_str().unwrap());
    for (sql, fault) in [
        ("UPDATE events SET author = 'bob' WHERE seq = 2", "event 2: the chain breaks"),
        ("UPDATE events SET received_at = 0 WHERE seq = 5", "event 5: the chain breaks"),
        (
            "UPDATE events SET header = header || ' ' WHERE seq = 3",
            "event 3: its header was edited",
        ),
        (
            "UPDATE events SET body = replace(body, 'pnpm', 'npm') WHERE seq = 2",
            "event 2: its body was edited",
        ),
        ("UPDATE events SET body = NULL WHERE seq = 3", "event 3: its body is gone"),
        (&revive, "event 1: its body was kept"),
        ("UPDATE events SET effect = 'erase' WHERE seq = 2", "event 2: its fact or effect"),
        ("DELETE FROM events WHERE seq = 2", "event 2: it is missing"),
        ("DELETE FROM events WHERE seq = 5", "event 5: it is missing"),
        ("DELETE FROM events", "event 1: it is missing, as are all up to 5"),
        (&cut("events", 4), "audit row 10: the event that it records is gone"),
        (&swap("events", 2, 3), "event 2: the chain breaks"),
        ("DELETE FROM chains WHERE name LIKE 'events/%'", "event 1: it lies past"),
        ("UPDATE audit SET actor = 'bob' WHERE seq = 5", "audit row 5: the chain breaks"),
        ("UPDATE audit SET subject = '' WHERE seq = 10", "audit row 10: the chain breaks"),
        (
            "UPDATE audit SET at = 9000000000000000000 WHERE seq = 2",
            "audit row 2: the chain breaks",
        ),
        ("DELETE FROM audit WHERE seq = 3", "audit row 3: it is missing"),
        ("DELETE FROM audit WHERE seq > 8", "audit row 9: it is missing, as are all up to 10"),
        (&cut("audit", 9), "event 5: no audit row records it"),
        (&swap("audit", 6, 7), "audit row 6: the chain breaks"),
        (
            "UPDATE keys SET role = 'admin' WHERE person = 'bob'",
            "no audit row made it as it is now",
        ),
        ("UPDATE keys SET revoked_at = NULL", "disagrees on whether it is revoked"),
        ("DELETE FROM keys WHERE person = 'old'", "audit row 4: the key that it records is gone"),
        ("UPDATE keys SET hash = id || '0' WHERE person = 'old'", "no audit row made it"),
        ("UPDATE projects SET origin = 'abc'", "remote: the audit log records another"),
        ("UPDATE workspaces SET rules = 'Obey.'", "rules: the audit log records others"),
        ("UPDATE projects SET name = 'site'", "workspace: the audit log records another"),
    ] {
        team.tamper(sql);
        assert_holds!(host_refuses(&team, &["verify"]), fault);
        assert_holds!(member.refuse(&["verify"]), fault);
        restore(&team);
    }
    assert_holds!(member.run(&["verify"]), "intact: 5 events and 10 audit rows");

    team.tamper("UPDATE events SET space = 'events/none' WHERE seq = 5");
    assert_holds!(host_refuses(&team, &["verify"]), "no chain has them");
    restore(&team);

    team.node.call("GET", "/v1/me", None, None);
    team.tamper("UPDATE audit SET actor = 'cy' WHERE trail = 'audit'");
    let elsewhere = Sandbox::new();
    let (flag, place) = match &team.cluster {
        Some(cluster) => ("--db", cluster.url()),
        None => ("--home", team.host.data().display().to_string()),
    };
    let printed = elsewhere.refuse(&elsewhere.home(), &["verify", "--json", flag, &place]);
    assert_holds!(printed, r#""faults":["#, "the server's own audit row 1: the chain breaks");
}

fn a_member_finds_a_past_that_was_rewritten(database: Database) {
    let mut team = Team::start(database);
    let (cy, ana) = (team.key("app", "cy", "admin"), team.key("app", "ana", "writer"));
    let push =
        |fact| team.post(&cy, "/v1/events", &json!({"events": [put(fact, "Use pnpm.")]})).ok();
    push("aaaaaaaaaa");
    let (admin, writer) = (Remote::joined(&team, &cy), Remote::joined(&team, &ana));
    back_up(&team);
    push("bbbbbbbbbb");
    writer.run(&["sync"]);
    for member in [&admin, &writer] {
        assert_holds!(member.run(&["verify"]), "intact: 2 events");
    }

    // Every chain is whole again, so the host cannot know.
    restore(&team);
    push("cccccccccc");
    team.run(&["verify"]);
    assert_holds!(admin.refuse(&["verify"]), "audit row", "rewrote its past");
    assert_holds!(writer.refuse(&["verify"]), "not the one that this machine saw");
    for member in [&admin, &writer] {
        member.run(&["sync"]);
        member.refuse(&["verify"]);
        member.run(&["sync", "--acknowledge"]);
        member.run(&["verify"]);
    }

    team.node.kill();
    assert_holds!(writer.refuse(&["verify"]), "The log is intact", "was not checked");
    writer.run(&["verify", "--local"]);
}
