//! Files with pages overwritten, or cut short.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::kills::Killer;
use super::{World, for_each_seed};
use crate::support::{files_holding, files_under};
use crate::{assert_holds, assert_lacks};

const PAGE: usize = 4096;
const KINDS: usize = 7;

fn damage(world: &World, file: &str, kind: usize) -> Vec<u8> {
    let file = world.sandbox.data().join(file);
    let (mut bytes, dice) = (fs::read(&file).unwrap(), &world.dice);
    let pages = bytes.len() / PAGE;
    let mut spoil = |start: usize, length: usize, is_noise: bool| {
        let spoilt = bytes.iter_mut().skip(start).take(length);
        spoilt.for_each(|byte| *byte = if is_noise { dice.below(256) as u8 } else { 0 });
    };
    match kind {
        0 => spoil(0, 100 + dice.below(2 * PAGE), true),
        1 => (0..6).for_each(|_| spoil(PAGE * dice.below(pages), PAGE, true)),
        2 => spoil(PAGE * dice.below(pages / 2), PAGE * (8 + dice.below(20)), false),
        3 => (0..8).for_each(|_| spoil(PAGE * dice.below(pages) + dice.below(8), 600, true)),
        4 => bytes.truncate(PAGE + dice.below(bytes.len() * 3 / 4)),
        5 => spoil(0, usize::MAX, true),
        _ => bytes.truncate(dice.below(2)),
    }
    println!("damage of kind {kind}");
    fs::write(file, &bytes).unwrap();
    bytes
}

/// With a retired fact and a forgotten one, which must stay so.
fn fill(world: &World) {
    for _ in 0..6 {
        let chat = world.chat();
        (0..10).for_each(|_| _ = world.say(&chat));
    }
    world.run(&["import"]);
    let retired = world.run(&["add", "We host on a toaster"]);
    world.run(&["retire", retired.trim()]);
    let forgotten = world.run(&["add", "Quokka is the code name"]);
    world.run(&["forget", forgotten.trim()]);
}

#[test]
fn a_damaged_index_is_made_again_unasked() {
    for_each_seed(|world| {
        fill(world);
        for kind in 0..KINDS {
            damage(world, "index-v3.db", kind);
            let chat = world.chat();
            let briefing = chat.start("startup");
            assert_holds!(briefing, "on Fridays");
            assert_lacks!(briefing, "toaster");
            let rule = world.say(&chat);
            world.run_all_hooks(&chat);
            let hits = world.sandbox.json(&world.app, &["search", rule.split(' ').nth(2).unwrap()]);
            assert_eq!(hits.as_array().unwrap().len(), 2, "{hits:#}");
            world.check();
            assert_holds!(world.run(&["doctor"]), "intact");
            world.run(&["gc"]);
        }
    });
}

#[test]
fn a_damaged_store_is_kept_and_every_fact_is_salvaged() {
    for_each_seed(|world| {
        fill(world);
        for kind in 0..KINDS {
            let damaged = damage(world, "memory.db", kind);
            assert_holds!(world.sandbox.refuse(&world.app, &["doctor"]), "doctor --repair");
            let printed = world.run(&["doctor", "--repair"]);
            assert_holds!(printed, "every fact is back", "is intact");
            let kept = printed.split("is kept in ").nth(1).unwrap().lines().next().unwrap();
            assert!(fs::read(Path::new(kept).join("memory.db")).unwrap() == damaged);
            world.check_facts();
            world.say(&world.chat());
            world.run(&["import"]);
            world.check();
            assert!(files_holding(&world.sandbox.data(), "quokka").is_empty());
        }
        assert_holds!(world.run(&["doctor", "--repair"]), "needs none");
    });
}

#[test]
fn a_store_that_was_deleted_is_named_in_the_agent_and_comes_back() {
    for_each_seed(|world| {
        fill(world);
        let file = world.sandbox.data().join("memory.db");
        let backup = world.run(&["backup"]);
        for cure in [&["doctor", "--repair"][..], &["backup", "--restore", backup.trim()]] {
            fs::remove_file(&file).unwrap();
            let said = world.chat().hook("SessionStart", json!({}));
            assert_holds!(said.to_string(), "crosslore doctor");
            assert_holds!(world.sandbox.refuse(&world.app, &["doctor"]), "is gone");
            world.run(cure);
            world.run(&["import"]);
            world.check();
        }
    });
}

#[test]
fn without_its_index_a_store_loses_only_what_the_damaged_pages_held() {
    for_each_seed(|world| {
        fill(world);
        let file = world.sandbox.data().join("memory.db");
        let mut bytes = fs::read(&file).unwrap();
        let needle = br#""text":"Never deploy service30x"#;
        let page = bytes.windows(needle.len()).position(|it| it == needle).unwrap() / PAGE;
        bytes[..PAGE].fill(0xab);
        bytes[page * PAGE..][..PAGE].fill(0xab);
        fs::write(file, bytes).unwrap();
        let indexes = files_under(&world.sandbox.data()).into_iter();
        for index in indexes.filter(|file| file.to_string_lossy().contains("index-v")) {
            fs::remove_file(index).unwrap();
        }
        assert_holds!(world.run(&["doctor", "--repair"]), "may be lost", "120 turns", "is intact");
        assert!((50..60).contains(&world.sandbox.facts(&world.app).len()));
    });
}

#[test]
fn a_repair_that_is_killed_can_be_run_again() {
    for_each_seed(|world| {
        fill(world);
        let repair = || drop(world.sandbox.crosslore(&world.app, &["doctor", "--repair"]));
        damage(world, "memory.db", 2);
        let killer = Killer::watching(&world.sandbox, &world.dice, repair);
        for kind in [0, 2, 4] {
            damage(world, "memory.db", kind);
            killer.strike(repair);
            world.run(&["doctor", "--repair"]);
            world.run(&["import"]);
            world.check();
        }
    });
}
