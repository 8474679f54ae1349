use serde_json::json;

use super::{back_up_server, refused, restore_server, server_holds, sync_all};
use crate::assert_holds;
use crate::support::succeed;
use crate::team::rig::{Database, Machine, Team};

on_both!(personal_facts_reach_their_owners_machines_alone);

fn code_in(printed: &str) -> String {
    printed.split_whitespace().find(|word| word.starts_with("clp_")).unwrap().into()
}

fn with_code(machine: &mut Machine, code: &str) {
    machine.sandbox.variables.push(("CROSSLORE_PERSONAL_CODE", code.into()));
}

fn personal_facts_reach_their_owners_machines_alone(database: Database) {
    let mut team = Team::start(database);
    let (key, url) = (team.key("app", "ana", "reader"), team.node.url.clone());
    let (ana, mut laptop, cy) = (Machine::new(), Machine::new(), Machine::of(&team, "cy", "admin"));
    let join = |machine: &Machine| machine.join(&url, &key, &["--personal"]);
    let code = code_in(&succeed(join(&ana)));
    assert_eq!(code_in(&ana.run(&["join", &url, "--personal"])), code);
    assert_holds!(refused(join(&laptop)), "CROSSLORE_PERSONAL_CODE");
    with_code(&mut laptop, &format!("clp_{}", "0".repeat(40)));
    assert_holds!(refused(join(&laptop)), "not the code of your other machines");
    with_code(&mut laptop, &format!(" {}\r", code.to_uppercase()));
    succeed(join(&laptop));

    back_up_server(&team, "old");
    let id = ana.run(&["add", "I like marzipan", "--scope", "personal"]);
    laptop.run(&["add", "I sign as pangolin", "--scope", "global"]);
    sync_all(&[&ana, &laptop]);
    restore_server(&mut team, "old");
    sync_all(&[&laptop, &ana, &cy]);
    assert_eq!(ana.facts().len(), 2);
    for fact in ana.facts() {
        let there = laptop.facts().into_iter().find(|it| it["id"] == fact["id"]).unwrap();
        assert_eq!((&there["text"], &there["scope"]), (&fact["text"], &fact["scope"]));
    }
    // Also in base 64, at each offset.
    for secret in ["marzipan", "pangolin", "bWFyemlw", "YXJ6aXBh", "cnppcGFu", &code[4..]] {
        assert!(!server_holds(&team, secret) && !cy.holds(secret), "{secret}");
    }

    laptop.run(&["forget", id.trim()]);
    sync_all(&[&laptop, &ana]);
    assert!(!ana.holds("marzipan"));
    assert_eq!(ana.texts(), ["I sign as pangolin"]);
}

#[test]
fn an_erasure_that_is_not_sealed_with_the_code_erases_nothing() {
    let team = Team::start(Database::Sqlite);
    let (key, url) = (team.key("app", "ana", "writer"), &team.node.url);
    let (ana, mut laptop) = (Machine::new(), Machine::new());
    let id = ana.run(&["add", "I like marzipan", "--scope", "personal"]);
    with_code(&mut laptop, &code_in(&succeed(ana.join(url, &key, &["--personal"]))));
    succeed(laptop.join(url, &key, &["--personal"]));
    laptop.run(&["forget", id.trim()]);
    laptop.sync();
    team.tamper("UPDATE events SET body = NULL WHERE effect = 'erase'");
    assert_eq!(ana.sync()["refused"][0]["by_server"], json!(false));
    assert_eq!(ana.texts(), ["I like marzipan"]);

    let joined = succeed(ana.join(url, &key, &["--personal", "--new-code"]));
    assert_holds!(joined, "Sent 1 change");
    assert_eq!(ana.sync()["rewritten_at"], json!(null));
}
