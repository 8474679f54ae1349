//! Two nodes on one database, and the mirrors that each keeps.

use std::fs;
use std::thread::scope;

use serde_json::json;

use super::{fact, pull, pull_more, search};
use crate::support::{Sandbox, files_under, wait_until};
use crate::team::rig::{Cluster, Database, Node, Team};

on_both!(
    a_write_on_one_node_is_read_on_the_other,
    no_puller_skips_an_event,
    an_erasure_leaves_the_files_of_idle_and_departed_nodes,
    a_damaged_mirror_is_made_again,
    a_mirror_starts_over_when_the_ledger_is_put_back,
    nodes_can_start_at_once_on_an_empty_database,
);

fn add(node: &Node, key: &str, text: &str) -> String {
    let body = json!({"messages": [{"role": "user", "content": text}], "infer": false});
    node.call("POST", "/add", Some(key), Some(&body)).ok()["results"][0]["id"]
        .as_str()
        .unwrap()
        .into()
}

/// A running node may remove a file at any moment.
fn holds(host: &Sandbox, word: &str) -> bool {
    let mut grep = host.command("grep", &host.data());
    grep.args(["-rqs", word, "."]).status().unwrap().success()
}

fn a_write_on_one_node_is_read_on_the_other(database: Database) {
    let team = Team::start(database);
    let (key, other) = (team.key("app", "ana", "writer"), Node::start(&team.host, &[]));
    for (number, (writer, reader)) in
        [(&team.node, &other), (&other, &team.node)].repeat(5).into_iter().enumerate()
    {
        let (word, text) = (format!("dock{number}"), format!("Ship from dock{number}."));
        let id = add(writer, &key, &text);
        assert_eq!(search(reader, &key, &word), [text]);
        reader.call("DELETE", &format!("/delete/{id}"), Some(&key), None).ok();
        assert_eq!(search(writer, &key, &word), [""; 0]);
    }
}

fn no_puller_skips_an_event(database: Database) {
    const WRITERS: usize = 8;
    const EACH: usize = 30;
    let team = Team::start(database);
    let (key, other) = (&team.key("app", "ana", "writer"), Node::start(&team.host, &[]));
    let nodes = [&team.node, &other];
    let mut seen = Vec::new();
    scope(|threads| {
        let write = |writer: usize| {
            for number in writer * EACH..(writer + 1) * EACH {
                let (node, text) = (nodes[writer % 2], format!("Ship from dock{number}."));
                match number % 2 {
                    0 => drop(add(node, key, &text)),
                    _ => drop(
                        node.call("POST", "/v1/events", Some(key), Some(&fact(number, &text))).ok(),
                    ),
                }
            }
        };
        let writers: Vec<_> = (0..WRITERS).map(|it| threads.spawn(move || write(it))).collect();
        while !writers.iter().all(|writer| writer.is_finished()) {
            nodes.iter().for_each(|node| _ = pull_more(node, key, &mut seen));
        }
    });
    pull_more(&other, key, &mut seen);
    assert_eq!(seen.len(), WRITERS * EACH);
    assert_eq!(seen, pull(&team.node, key));
}

fn an_erasure_leaves_the_files_of_idle_and_departed_nodes(database: Database) {
    let team = Team::start(database);
    let key = team.key("app", "ana", "writer");
    let [idle, mut departed] = [(); 2].map(|()| Node::start(&team.host, &[]));
    let id = add(&team.node, &key, "The codename is quokkaberry.");
    add(&team.node, &key, "Use pnpm.");
    for node in [&idle, &departed] {
        assert_eq!(search(node, &key, "quokkaberry").len(), 1);
    }
    assert!(holds(&team.host, "quokka"));
    departed.kill();
    team.node.call("DELETE", &format!("/delete/{id}"), Some(&key), None).ok();
    wait_until(|| !holds(&team.host, "quokka"));
}

fn a_damaged_mirror_is_made_again(database: Database) {
    let mut team = Team::start(database);
    let key = team.key("app", "ana", "writer");
    add(&team.node, &key, "Use pnpm.");
    team.node.kill();
    for file in files_under(&team.host.data().join("mirrors")) {
        fs::write(file, [7; 9000]).unwrap();
    }
    assert_eq!(search(&Node::start(&team.host, &[]), &key, "pnpm"), ["Use pnpm."]);
}

#[test]
fn a_mirror_that_is_removed_under_its_node_is_made_again() {
    let team = Team::start(Database::Sqlite);
    let key = team.key("app", "ana", "writer");
    add(&team.node, &key, "Use pnpm.");
    fs::rename(team.host.data().join("mirrors"), team.host.home().join("gone")).unwrap();
    assert_eq!(search(&team.node, &key, "pnpm"), ["Use pnpm."]);
}

fn a_mirror_starts_over_when_the_ledger_is_put_back(database: Database) {
    let team = Team::start(database);
    let key = team.key("app", "ana", "writer");
    add(&team.node, &key, "Ship from the north dock.");
    add(&team.node, &key, "Unload at the south dock.");
    assert_eq!(search(&team.node, &key, "dock").len(), 2);
    team.tamper(
        "BEGIN; DELETE FROM events WHERE seq = 2;
         UPDATE chains SET seq = 1, chain = (SELECT chain FROM events) WHERE name LIKE 'events/%';
         COMMIT",
    );
    team.post(&key, "/v1/events", &fact(1, "Use pnpm.")).ok();
    assert_eq!(search(&team.node, &key, "dock"), ["Ship from the north dock."]);
    assert_eq!(search(&team.node, &key, "pnpm"), ["Use pnpm."]);
}

fn nodes_can_start_at_once_on_an_empty_database(database: Database) {
    let (host, cluster) = (Sandbox::new(), (database == Database::Postgres).then(Cluster::start));
    let url = cluster.as_ref().map(Cluster::url);
    let args: Vec<_> = url.iter().flat_map(|url| ["--db", url]).collect();
    let start = || Node::start(&host, &args).call("GET", "/readyz", None, None).ok();
    scope(|threads| (0..4).for_each(|_| _ = threads.spawn(start)));
}
