//! An older binary beside a newer one.
//!
//! The newer one is played by the changes that a release may make. With `NEWER_BINARY` another build
//! takes every other turn too.

use std::{env, fs};

use rusqlite::Connection;
use serde_json::json;

use super::{World, for_each_seed};
use crate::mcp::Client;
use crate::support::{files_holding, files_under};
use crate::{assert_holds, assert_lacks};

/// Adds a column to each table, a table, and an index of another layout.
fn upgrade(world: &World) {
    let memory = Connection::open(world.sandbox.data().join("memory.db")).unwrap();
    let sql = "SELECT group_concat('ALTER TABLE ' || name || ' ADD COLUMN later TEXT', ';')
               FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    let columns: String = memory.query_row(sql, (), |row| row.get(0)).unwrap();
    let rest = "CREATE TABLE later (id INTEGER PRIMARY KEY); PRAGMA user_version = 99";
    memory.execute_batch(&format!("{columns}; {rest}")).unwrap();
    world.sandbox.write(world.sandbox.data().join("index-v99.db"), "Quokka is the code name");
}

#[test]
fn both_keep_working_on_one_store() {
    for_each_seed(|world| {
        let newer = env::var("NEWER_BINARY").ok();
        let mut server = Client::with_handshake(&world.sandbox, &world.app, "cursor");
        let secret = world.run(&["add", "Quokka is the code name"]);
        let chat = world.chat();
        for round in 0..8 {
            let work = || {
                let rule = world.say(&chat);
                world.run_all_hooks(&chat);
                assert!(world.try_to_add());
                rule
            };
            if round == 2 {
                upgrade(world);
            }
            // The wrapper drops this binary from its arguments, and runs the other.
            let wrapper = ["sh", "-c", r#"shift; exec "$0" "$@""#];
            let rule = match newer.as_deref().filter(|_| round % 2 == 1) {
                Some(newer) => world.sandbox.under(&[&wrapper[..], &[newer]].concat(), work),
                None => work(),
            };
            assert_holds!(server.call("memory_search", json!({"query": rule})), &rule);
        }
        let rule = world.say(&chat);
        chat.stop();
        world.run(&["review", "--accept", &world.id_of(&rule)]);
        world.run(&["retire", &world.id_of(&rule)]);
        world.release(&rule);
        assert!(world.sandbox.data().join("index-v99.db").exists());
        world.run(&["forget", secret.trim()]);
        assert!(files_holding(&world.sandbox.data(), "quokka").is_empty());
        world.run(&["gc", "--days", "1"]);
        drop(server);
        world.check();
    });
}

#[test]
fn a_new_index_is_built_by_hooks_alone_and_the_first_start_is_briefed() {
    let world = &World::new(0);
    let pinned = world.run(&["add", "Amounts are whole cents", "--pin"]);
    world.chat().tell("We use npm as the package manager.");
    let facts: String =
        (0..6000).map(|number| format!("Queue {number} has its own schema\n")).collect();
    crate::support::succeed(world.sandbox.feed(&world.app, &["add", "-"], facts));
    world.run(&["update", &world.id_of("We use npm as the package manager"), "--kind", "command"]);
    world.chat().tell("We moved from npm to pnpm.");
    for file in files_under(&world.sandbox.data()) {
        let name = file.file_name().unwrap().to_string_lossy();
        if name.starts_with("index-") {
            fs::rename(&file, file.with_file_name(name.replace("v3", "v2"))).unwrap();
        }
    }
    let chat = world.chat();
    chat.prompt("Never push straight to main.").reply("OK.").hook("UserPromptSubmit", json!({}));
    crate::support::wait_until(|| {
        let briefing = world.chat().start("startup");
        // A machine that is far too busy gives none at all.
        if !briefing.is_empty() {
            assert_holds!(briefing, pinned.trim(), "pnpm");
            assert_lacks!(briefing, "We use npm");
        }
        briefing.contains("straight to main")
    });
    assert!(!world.sandbox.data().join("index-v2.db").exists());
}
