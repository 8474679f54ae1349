//! `kill -9`, just before a system call that writes, sends or receives.

use std::cell::Cell;
use std::fs;

use serde_json::json;

use super::{World, for_each_seed};
use crate::support::{Dice, Sandbox, export, files_holding};

const CALLS: &str =
    "pwrite64,write,fsync,fdatasync,ftruncate,unlink,rename,renameat,sendto,recvfrom";

pub struct Killer<'a> {
    sandbox: &'a Sandbox,
    dice: &'a Dice,
    /// Those of a run that was left alone, in order.
    calls: Vec<String>,
    kills: Cell<usize>,
}

impl<'a> Killer<'a> {
    pub fn watching(sandbox: &'a Sandbox, dice: &'a Dice, work: impl FnOnce()) -> Self {
        let mut killer = Self { sandbox, dice, calls: Vec::new(), kills: Cell::new(0) };
        let log = killer.trace(&[], work).1;
        let name = |line: &str| Some(line.split_once('(')?.0.rsplit(' ').next()?.to_owned());
        killer.calls = log.lines().filter_map(name).collect();
        killer
    }

    /// A run that is shorter than the first may get away, so until one is hit the aim is earlier.
    pub fn strike<T>(&self, work: impl FnOnce() -> T) -> T {
        let reach = self.calls.len().div_ceil(if self.kills.get() == 0 { 5 } else { 1 });
        let before = &self.calls[..=self.dice.below(reach)];
        let call = before.last().unwrap();
        let count = before.iter().filter(|other| *other == call).count();
        println!("killing at {call} number {count}");
        let (outcome, log) =
            self.trace(&[&format!("--inject={call}:signal=KILL:when={count}")], work);
        self.kills.update(|kills| kills + usize::from(log.contains("killed by SIGKILL")));
        outcome
    }

    fn trace<T>(&self, flags: &[&str], work: impl FnOnce() -> T) -> (T, String) {
        let log = self.sandbox.home().join("trace");
        let strace = ["strace", "-f", "-s0", "--trace", CALLS, "-o", log.to_str().unwrap()];
        let outcome = self.sandbox.under(&[&strace, flags].concat(), work);
        (outcome, fs::read_to_string(log).unwrap())
    }
}

impl Drop for Killer<'_> {
    fn drop(&mut self) {
        assert!(self.kills.get() > 0 || std::thread::panicking(), "nothing was killed");
    }
}

fn try_to(world: &World, args: &[&str]) -> bool {
    world.sandbox.crosslore(&world.app, args).status.success()
}

#[test]
fn in_capture() {
    for_each_seed(|world| {
        let chat = world.chat();
        let stop = || drop(chat.start_hook("Stop", json!({})).wait_with_output().unwrap());
        chat.hook("UserPromptSubmit", json!({"prompt": "Hello"}));
        world.say(&chat);
        let killer = Killer::watching(&world.sandbox, &world.dice, stop);
        for _ in 0..25 {
            world.say(&chat);
            killer.strike(stop);
        }
        world.check();
    });
}

#[test]
fn in_a_save() {
    for_each_seed(|world| {
        assert!(world.try_to_add());
        let killer = Killer::watching(&world.sandbox, &world.dice, || assert!(world.try_to_add()));
        (0..20).for_each(|_| _ = killer.strike(|| world.try_to_add()));
        world.check();
    });
}

#[test]
fn in_an_import_of_sessions() {
    for_each_seed(|world| {
        let work = || {
            (0..4).map(|_| world.chat()).for_each(|chat| (0..3).for_each(|_| _ = world.say(&chat)));
            try_to(world, &["import"])
        };
        let killer = Killer::watching(&world.sandbox, &world.dice, || assert!(work()));
        (0..8).for_each(|_| _ = killer.strike(work));
        world.run(&["import"]);
        world.check();
        let hits = world.sandbox.json(&world.app, &["search", "service30x", "--in", "history"]);
        assert_eq!(hits.as_array().unwrap().len(), 1);
    });
}

#[test]
fn in_an_import_of_chats() {
    for_each_seed(|world| {
        let chats: Vec<_> = export::conversations(world.dice.below(99) as u64).take(250).collect();
        let file = world.sandbox.write("conversations.json", json!(chats).to_string());
        let import = ["import", file.to_str().unwrap(), "--home"];
        let into = |home| try_to(world, &[&import[..], &[home]].concat());
        let killer = Killer::watching(&world.sandbox, &world.dice, || assert!(into("../calm")));
        (0..5).for_each(|_| _ = killer.strike(|| into("../killed")));
        assert!(into("../killed"));
        let [calm, killed] = ["../calm", "../killed"].map(|home| {
            world.run(&["verify", "--home", home]);
            let export = world.run(&["export", "--everywhere", "--history", "--home", home]);
            ["\"type\":\"turn\"", "\"type\":\"fact\""].map(|kind| export.matches(kind).count())
        });
        assert!(calm == killed && calm[0] > 1000 && calm[1] > 10, "{calm:?} {killed:?}");
    });
}

#[test]
fn in_an_erasure() {
    for_each_seed(|world| {
        let secrets = ["quokka", "wombat", "numbat", "bilby", "dingo", "potoroo", "quoll", "galah"];
        let ids = secrets.map(|secret| {
            let rule = format!("Never mention {secret} {secret}ville {secret}town");
            world.chat().tell(&rule);
            world.owe(&world.say(&world.chat()), 2);
            world.id_of(&rule)
        });
        world.run(&["import"]);
        let forget = |id: &str| try_to(world, &["forget", id]);
        let killer = Killer::watching(&world.sandbox, &world.dice, || assert!(forget(&ids[0])));
        for (id, secret) in ids.iter().zip(secrets).skip(1) {
            assert!(killer.strike(|| forget(id)) || forget(id));
            assert!(files_holding(&world.sandbox.data(), secret).is_empty(), "{secret}");
        }
        world.check();
    });
}

#[test]
fn in_gc() {
    for_each_seed(|world| {
        let work = || {
            let chat = world.chat().dated("2020-01-01T00:00:00Z");
            let rule = world.rule();
            world.owe(&rule, 0);
            chat.prompt(&rule).reply("OK.").prompt("Look at the logs");
            (0..210).for_each(|step| _ = chat.reply(&format!("Step {step} of zanzibar")));
            world.run(&["import"]);
        };
        let gc = || try_to(world, &["gc", "--days", "30"]);
        world.say(&world.chat());
        work();
        let killer = Killer::watching(&world.sandbox, &world.dice, || assert!(gc()));
        for _ in 0..5 {
            work();
            killer.strike(gc);
        }
        assert!(gc());
        world.check();
        assert!(files_holding(&world.sandbox.data(), "zanzibar").is_empty());
    });
}

#[test]
#[cfg(feature = "server")]
fn in_sync() {
    use crate::team::rig::{Database, Machine, Team};

    for_each_seed(|world| {
        let team = Team::start(Database::Sqlite);
        let [ana, bob] = ["ana", "bob"].map(|user| Machine::of(&team, user, "writer"));
        let mut expected = Vec::new();
        let mut work = || {
            let rules = [&ana, &bob].map(|machine| (machine, world.rule()));
            expected.extend(rules.map(|(machine, rule)| (machine.add(&rule), rule).1));
            let doomed = bob.add(&format!("Quokka {} is a secret name", expected.len()));
            bob.sync();
            ana.sync();
            bob.run(&["forget", &doomed]);
            bob.sync();
            ana.add(&expected[0]);
            expected.push(world.rule());
            ana.add(expected.last().unwrap());
        };
        let sync = || ana.sandbox.crosslore(&ana.app, &["sync"]);
        work();
        let killer =
            Killer::watching(&ana.sandbox, &world.dice, || drop(crate::support::succeed(sync())));
        for _ in 0..8 {
            work();
            killer.strike(sync);
        }
        expected.sort();
        for machine in [&ana, &bob] {
            machine.sync();
            machine.run(&["verify"]);
            assert_eq!(machine.texts(), expected);
            assert_eq!(machine.json(&["status"])["project"]["facts"], expected.len());
            assert!(!machine.holds("quokka"));
        }
    });
}
