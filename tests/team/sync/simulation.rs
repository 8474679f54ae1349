//! Machines edit, retire, forget, stay offline and restore old backups, in an order that a seed
//! gives. Then all sync, and must agree with each other and with a newcomer.
//!
//! `SIMULATION_SEEDS=1..40 SIMULATION_STEPS=300` runs more of it. With an odd seed the server is
//! restored from old backups too.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::PathBuf;

use super::{back_up_server, restore_server, server_holds};
use crate::support::{Dice, seeds};
use crate::team::rig::{Database, Machine, Team};

on_both!(machines_always_converge);

const MEMBERS: [(&str, &str); 4] =
    [("ana", "writer"), ("ana", "writer"), ("bob", "writer"), ("cy", "admin")];

fn machines_always_converge(database: Database) {
    let steps = env::var("SIMULATION_STEPS").map_or(90, |steps| steps.parse().unwrap());
    for seed in
        seeds("SIMULATION_SEEDS").unwrap_or(if database == Database::Sqlite { 1..2 } else { 2..3 })
    {
        println!("seed {seed}");
        let mut world = World::new(database, seed);
        (0..steps).for_each(|step| world.step(step));
        world.check();
    }
}

struct World {
    team: Team,
    members: Vec<Member>,
    dice: Dice,
    /// The names of the server's backups, if it is to be restored at all.
    server_backups: Option<Vec<String>>,
    /// In the order of their making, since ids are random.
    facts: Vec<Story>,
}

struct Member {
    machine: Machine,
    is_offline: bool,
    backups: Vec<PathBuf>,
    /// The facts that it has added or erased since it last synced, and whether it erased them.
    unsynced: Vec<(usize, bool)>,
}

/// What must hold of one fact in the end, unless the server has lost its past.
#[derive(Default)]
struct Story {
    id: String,
    author: &'static str,
    is_shared: bool,
    is_ended: bool,
    is_erased: bool,
}

impl World {
    fn new(database: Database, seed: u64) -> Self {
        let team = Team::start(database);
        let members = MEMBERS.map(|(user, role)| {
            let machine = Machine::of(&team, user, role);
            Member { machine, is_offline: false, backups: Vec::new(), unsynced: Vec::new() }
        });
        let server_backups = (seed % 2 == 1).then(Vec::new);
        Self {
            team,
            members: members.into(),
            dice: Dice::new(seed),
            server_backups,
            facts: Vec::new(),
        }
    }

    fn step(&mut self, step: usize) {
        let (who, deed, pick) =
            (self.dice.below(MEMBERS.len()), self.dice.below(100), self.dice.below(1 << 20));
        let member = &mut self.members[who];
        println!("step {step}: machine {who} rolls {deed}");
        match deed {
            0..18 => {
                let id = member.machine.add(&wording(self.facts.len(), step));
                member.unsynced.push((self.facts.len(), false));
                self.facts.push(Story { id, author: MEMBERS[who].0, ..Story::default() });
            }
            18..50 => self.change(who, deed, pick, step),
            50..56 => member.is_offline = !member.is_offline,
            56..62 => member.backups.push(member.machine.back_up()),
            62..68 if !member.backups.is_empty() => {
                member.machine.restore(&member.backups[pick % member.backups.len()]);
                member.unsynced.clear();
            }
            68..76 => match &mut self.server_backups {
                Some(names) if deed % 2 == 0 && !names.is_empty() => {
                    restore_server(&mut self.team, &names[pick % names.len()]);
                }
                Some(names) => {
                    names.push(format!("step{step}"));
                    back_up_server(&self.team, &format!("step{step}"));
                }
                None => {}
            },
            _ if member.is_offline => {}
            _ => self.sync(who),
        }
        if deed < 50 && pick % 3 == 0 && !self.members[who].is_offline {
            self.sync(who);
        }
    }

    fn change(&mut self, who: usize, deed: usize, pick: usize, step: usize) {
        let (Member { machine, unsynced, .. }, (user, role)) =
            (&mut self.members[who], MEMBERS[who]);
        let listed = machine.run(&["list", "--status", "all", "--json"]);
        let known: Vec<_> =
            (0..self.facts.len()).filter(|&at| listed.contains(&self.facts[at].id)).collect();
        let Some(&number) = known.get(pick / 3 % known.len().max(1)) else { return };
        let story = &mut self.facts[number];
        let text = wording(number, step);
        let args: &[&str] = match deed {
            ..30 => &["update", &story.id, &text],
            30..37 => &["retire", &story.id],
            37..43 => &["retire", "--undo", &story.id],
            _ => &["forget", &story.id],
        };
        println!("  {args:?}");
        machine.run(args);
        story.is_ended |= matches!(deed, 30..37 | 43..);
        if deed >= 43 && (user == story.author || role == "admin") {
            unsynced.push((number, true));
        }
    }

    fn sync(&mut self, who: usize) {
        let member = &mut self.members[who];
        member.machine.sync();
        for (number, is_erasure) in member.unsynced.drain(..) {
            let story = &mut self.facts[number];
            story.is_erased |= is_erasure && story.is_shared;
            story.is_shared |= !is_erasure && !story.is_ended;
        }
    }

    fn check(&mut self) {
        for round in 0..3 {
            for who in 0..MEMBERS.len() {
                if round > 0 {
                    // A week has passed.
                    let machine = &self.members[who].machine;
                    machine.tamper("UPDATE exchanged SET since = 0 WHERE state = 'lost'");
                }
                self.sync(who);
            }
        }
        let newcomer = Machine::of(&self.team, "di", "reader");
        let agreed = active(&newcomer);
        for (who, Member { machine, .. }) in self.members.iter().enumerate() {
            let state = machine.sync();
            assert_eq!([&state["sent"], &state["waiting"], &state["lost"]], [0, 0, 0], "{state}");
            // It alone lacks a fact that it erased without the right, and that the team then revived.
            let refusals = state["refused"].as_array().unwrap();
            assert!(refusals.iter().all(|refusal| refusal["is_erasure"] == true), "{state}");
            let lacks: BTreeSet<_> =
                refusals.iter().map(|it| it["fact"].as_str().unwrap()).collect();
            let mut expected = agreed.clone();
            expected.retain(|id, _| !lacks.contains(id.as_str()));
            assert_eq!(active(machine), expected, "machine {who}");
        }
        assert!(!agreed.is_empty());
        for (number, story) in
            self.facts.iter().enumerate().filter(|_| self.server_backups.is_none())
        {
            let word = &format!("w{number}wombat");
            assert!(!story.is_shared || story.is_ended || agreed.contains_key(&story.id), "{word}");
            if story.is_erased {
                assert!(!self.members.iter().any(|member| member.machine.holds(word)), "{word}");
                assert!(!server_holds(&self.team, word) && !newcomer.holds(word), "{word}");
            }
        }
    }
}

/// Every version of a fact has one word that no other fact has.
fn wording(fact: usize, step: usize) -> String {
    format!("The service w{fact}wombat is in state s{step}")
}

fn active(machine: &Machine) -> BTreeMap<String, String> {
    let field = |fact: &serde_json::Value, name: &str| fact[name].as_str().unwrap().to_owned();
    machine.facts().iter().map(|fact| (field(fact, "id"), field(fact, "text"))).collect()
}
