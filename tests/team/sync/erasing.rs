use serde_json::json;

use super::{server_holds, sync_all};
use crate::assert_holds;
use crate::support::succeed;
use crate::team::rig::{Database, Machine, Team};

on_both!(a_forget_erases_on_the_server_and_on_every_machine);

const FACT: &str = "Always call the release train quokkaberry in this repo.";

fn a_forget_erases_on_the_server_and_on_every_machine(database: Database) {
    let team = Team::start(database);
    let [ana, laptop, bob] = ["ana", "ana", "bob"].map(|user| Machine::of(&team, user, "writer"));
    let id = ana.add(FACT);
    sync_all(&[&ana, &laptop, &bob]);
    bob.chat().prompt("what is it called?").reply(&format!("The notes say: {FACT}")).stop();
    let backup = bob.back_up();
    bob.run(&["update", &id, "The release train is quokkaberry 2"]);
    assert_holds!(bob.run(&["search", "quokkaberry", "--in", "history"]), "notes say");
    assert!(server_holds(&team, "quokkaberry"));

    laptop.run(&["forget", &id]);
    sync_all(&[&laptop, &ana]);
    assert_eq!(bob.sync()["erased"], 1);
    assert!(!bob.holds("quokkaber"));
    bob.restore(&backup);
    assert!(bob.holds("quokkaber"));
    bob.sync();
    for machine in [&ana, &laptop, &bob, &Machine::of(&team, "cy", "reader")] {
        assert!(!machine.holds("quokkaber") && machine.texts().is_empty());
    }
    assert!(!server_holds(&team, "quokkaber"));

    ana.add(FACT);
    sync_all(&[&ana, &bob]);
    assert_eq!(bob.texts(), [FACT]);
}

#[test]
fn an_unsent_twin_does_not_bring_a_forgotten_fact_back() {
    let team = Team::start(Database::Sqlite);
    let [ana, laptop, bob] = ["ana", "ana", "bob"].map(|user| Machine::of(&team, user, "writer"));
    let id = ana.add(FACT);
    sync_all(&[&ana, &laptop, &bob]);
    laptop.run(&["update", &laptop.add("The release train has a name"), FACT]);
    ana.run(&["forget", &id]);
    sync_all(&[&ana, &laptop, &bob, &ana]);
    assert!([&ana, &laptop, &bob].iter().all(|machine| machine.texts().is_empty()));
    assert!(!laptop.holds("quokkaber") && !server_holds(&team, "quokkaber"));
}

#[test]
fn an_erasure_that_the_server_forbids_retires_the_fact() {
    let team = Team::start(Database::Sqlite);
    let (ana, cy) = (Machine::of(&team, "ana", "writer"), Machine::of(&team, "cy", "admin"));
    let id = ana.add(FACT);
    sync_all(&[&ana, &cy]);
    team.tamper("UPDATE keys SET role = 'writer'");
    cy.run(&["forget", &id]);
    let refusal = &cy.sync()["refused"][0];
    assert_eq!((&refusal["fact"], &refusal["is_erasure"]), (&json!(id), &json!(true)));
    ana.sync();
    assert!(ana.texts().is_empty());
    assert_holds!(ana.run(&["list", "--status", "retired"]), "quokkaberry");

    succeed(cy.join(&team.node.url, &team.key("app", "cy", "admin"), &[]));
    assert_eq!((&cy.sync()["refused"], &ana.sync()["erased"]), (&json!([]), &json!(1)));
}

#[test]
fn a_newcomer_learns_what_an_erased_fact_replaced_however_far_apart_they_are() {
    let team = Team::start(Database::Sqlite);
    let ana = Machine::of(&team, "ana", "writer");
    ana.chat().tell("We use npm in this repo.");
    ana.sync();
    ana.chat().tell("We moved from npm to pnpm.");
    let id = ana.facts()[0]["id"].as_str().unwrap().to_owned();
    let lines: String = (0..600).map(|number| format!("Shard {number} is ours\n")).collect();
    succeed(ana.sandbox.feed(&ana.app, &["add", "-", "--scope", "project"], lines));
    assert_eq!(ana.sync()["sent"], 601);
    ana.run(&["forget", &id]);
    ana.sync();

    let bob = Machine::of(&team, "bob", "reader");
    assert_eq!((bob.texts().len(), &bob.sync()["refused"]), (600, &json!([])));
    bob.run(&["verify"]);
}
