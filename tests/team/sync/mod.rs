//! Machines that join a server and sync through it.

mod background;
mod erasing;
mod joining;
mod personal;
mod restores;
mod sharing;
mod simulation;

use std::process::Output;

use super::rig::{Team, sync_all};
use crate::support::files_holding;

/// The tables that a write changes.
const TABLES: [&str; 3] = ["events", "chains", "audit"];

/// Both streams.
fn printed(output: &Output) -> String {
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

#[track_caller]
fn refused(output: Output) -> String {
    assert_eq!(output.status.code(), Some(1), "{}", printed(&output));
    printed(&output)
}

/// In its log, in the bytes of a file in its data folder, or in a row in PostgreSQL.
fn server_holds(team: &Team, text: &str) -> bool {
    let is_in_row = |table| {
        let query =
            format!("SELECT 1 FROM {table} AS it WHERE strpos(lower(it::text), lower($1)) > 0");
        team.cluster.iter().any(|it| !it.client().query(&query, &[&text]).unwrap().is_empty())
    };
    TABLES.into_iter().any(is_in_row)
        || team.node.log().contains(text)
        || !files_holding(&team.host.data(), text).is_empty()
}

fn back_up_server(team: &Team, name: &str) {
    let copy = |table| format!("CREATE TABLE {name}_{table} AS SELECT * FROM {table};");
    team.tamper(&TABLES.map(copy).concat());
}

fn restore_server(team: &mut Team, name: &str) {
    team.node.kill();
    let copy =
        |table| format!("DELETE FROM {table}; INSERT INTO {table} SELECT * FROM {name}_{table};");
    team.tamper(&TABLES.map(copy).concat());
    team.node.restart(&team.host);
}
