//! The fault campaign. Whatever goes wrong, nothing acknowledged is lost, nothing is doubled, no hook
//! fails or hangs, and no process stays.
//!
//! A seed chooses each fault, and `FAULT_SEEDS=1..20` runs more of them. It needs strace, faketime,
//! and leave to make a user namespace.

mod clock;
mod crowd;
mod damage;
mod disk;
mod kills;
mod releases;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde_json::json;

use crate::support::{Chat, Dice, Sandbox, in_repository, seeds, texts, wait_until};

const EVENTS: [&str; 6] =
    ["SessionStart", "UserPromptSubmit", "PreToolUse", "SubagentStart", "Stop", "SessionEnd"];

fn for_each_seed(test: impl Fn(&mut World)) {
    for seed in seeds("FAULT_SEEDS").unwrap_or(1..2) {
        println!("seed {seed}");
        test(&mut World::new(seed));
    }
}

/// A store, and what it owes.
struct World {
    sandbox: Sandbox,
    app: PathBuf,
    dice: Dice,
    owed: Mutex<Owed>,
}

#[derive(Default)]
struct Owed {
    facts: BTreeSet<String>,
    turns: usize,
    rules: usize,
}

impl World {
    fn new(seed: u64) -> Self {
        let (sandbox, app) = in_repository();
        Self { sandbox, app, dice: Dice::new(seed), owed: Mutex::default() }
    }

    fn chat(&self) -> Chat<'_> {
        Chat::new(&self.sandbox, &self.app)
    }

    #[track_caller]
    fn run(&self, args: &[&str]) -> String {
        self.sandbox.run(&self.app, args)
    }

    /// A new one each time, which is not owed yet.
    fn rule(&self) -> String {
        let mut owed = self.owed.lock().unwrap();
        owed.rules += 1;
        format!("Never deploy service{}x on Fridays", owed.rules)
    }

    /// Writes an exchange that states a new rule, and runs no hook.
    fn say(&self, chat: &Chat) -> String {
        let rule = self.rule();
        chat.prompt(&rule).reply("OK.");
        self.owe(&rule, 2);
        rule
    }

    /// Owes a new rule if `add` says that it has it. Otherwise it may or may not be there.
    fn try_to_add(&self) -> bool {
        let rule = self.rule();
        let is_added = self.sandbox.crosslore(&self.app, &["add", &rule]).status.success();
        self.owe(&if is_added { rule } else { format!("maybe {rule}") }, 0);
        is_added
    }

    fn owe(&self, fact: &str, turns: usize) {
        let mut owed = self.owed.lock().unwrap();
        owed.facts.insert(fact.into());
        owed.turns += turns;
    }

    fn id_of(&self, text: &str) -> String {
        let fact = self.sandbox.facts(&self.app).into_iter().find(|fact| fact["text"] == text);
        fact.unwrap()["id"].as_str().unwrap().into()
    }

    fn release(&self, fact: &str) {
        assert!(self.owed.lock().unwrap().facts.remove(fact));
    }

    /// Each must succeed, and keep standard error empty.
    fn run_all_hooks(&self, chat: &Chat) {
        let fields =
            json!({"prompt": "What now?", "tool_input": {"file_path": self.app.join("a.rs")}});
        EVENTS.iter().for_each(|event| drop(chat.hook(event, fields.clone())));
    }

    #[track_caller]
    fn check_facts(&self) {
        let (mut found, owed) = (texts(&self.sandbox.facts(&self.app)), self.owed.lock().unwrap());
        found.retain(|text| !owed.facts.contains(&format!("maybe {text}")));
        let sure = owed.facts.iter().filter(|text| !text.starts_with("maybe "));
        assert_eq!(found, sure.cloned().collect::<Vec<_>>());
        // `list` shows one of each wording, and this counts them all.
        let facts = self.sandbox.facts(&self.app).len();
        assert_eq!(self.sandbox.json(&self.app, &["status"])["project"]["facts"], facts);
        self.run(&["verify"]);
    }

    #[track_caller]
    fn check(&self) {
        self.check_facts();
        let turns = self.owed.lock().unwrap().turns;
        assert_eq!(self.sandbox.json(&self.app, &["status"])["project"]["turns"], turns);
        wait_until(|| !has_process_in(&self.sandbox.home()));
    }
}

fn has_process_in(folder: &Path) -> bool {
    let mut processes = Path::new("/proc").read_dir().unwrap().flatten();
    processes.any(|it| it.path().join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(folder)))
}
