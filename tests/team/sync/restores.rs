use serde_json::json;

use super::{back_up_server, printed, restore_server, sync_all};
use crate::assert_holds;
use crate::team::rig::{Database, Machine, Team};

on_both!(a_server_that_was_restored_is_healed_and_nothing_erased_comes_back);

fn a_server_that_was_restored_is_healed_and_nothing_erased_comes_back(database: Database) {
    let mut team = Team::start(database);
    let [ana, bob] = ["ana", "bob"].map(|user| Machine::of(&team, user, "writer"));
    let [erased, retired] = ["The codename is quokkaberry", "Use npm"].map(|text| ana.add(text));
    ana.sync();
    back_up_server(&team, "old");
    ana.run(&["forget", &erased]);
    ana.run(&["retire", &retired]);
    ana.add("Releases are cut on Mondays");
    bob.add("Deploys go through the blue gate");
    sync_all(&[&ana, &bob, &ana]);
    restore_server(&mut team, "old");

    let told = printed(&bob.sandbox.crosslore(&bob.app, &["sync"]));
    assert_holds!(told, "restored from a backup", "--acknowledge", "lost 1 fact");
    let cy = Machine::of(&team, "cy", "reader");
    assert_eq!(cy.texts(), ["Deploys go through the blue gate"]);

    sync_all(&[&ana, &bob, &cy]);
    for machine in [&ana, &bob, &cy] {
        assert_eq!(
            machine.texts(),
            ["Deploys go through the blue gate", "Releases are cut on Mondays"]
        );
        assert!(!machine.holds("quokkaber"));
    }
    assert_eq!(cy.facts().iter().filter(|fact| fact["author"] == "ana").count(), 1);
    let state = bob.sync();
    assert_eq!((&state["lost"], &state["refused"]), (&json!(0), &json!([])));
    assert!(state["rewritten_at"].is_string());
    assert_eq!(bob.json(&["sync", "--acknowledge"])["rewritten_at"], json!(null));
}

#[test]
fn a_lost_fact_whose_author_is_gone_comes_back_from_an_admin_or_after_a_week() {
    let mut team = Team::start(Database::Sqlite);
    let [ana, bob] = ["ana", "bob"].map(|user| Machine::of(&team, user, "writer"));
    let cy = Machine::of(&team, "cy", "admin");
    back_up_server(&team, "empty");
    ana.add("Releases are cut on Mondays");
    sync_all(&[&ana, &bob, &cy]);
    let author = |team: &Team| Machine::of(team, "di", "reader").facts()[0]["author"].clone();

    restore_server(&mut team, "empty");
    cy.sync();
    assert_eq!(author(&team), "ana");

    restore_server(&mut team, "empty");
    assert_eq!(bob.sync()["sent"], 0);
    bob.tamper("UPDATE exchanged SET since = since - 8 * 24 * 3600 * 1000");
    bob.sync();
    assert_eq!(author(&team), "bob");
}

#[test]
fn a_backup_from_before_the_join_catches_up() {
    let team = Team::start(Database::Sqlite);
    let ana = Machine::new();
    let id = ana.add("Use npm");
    let backup = ana.back_up();
    crate::support::succeed(ana.join(&team.node.url, &team.key("app", "ana", "writer"), &[]));
    ana.run(&["update", &id, "Use pnpm"]);
    ana.sync();
    ana.restore(&backup);
    assert_eq!(ana.sync()["sent"], 0);
    assert_eq!(ana.texts(), ["Use pnpm"]);
}
