//! The symbol graph, built by the real worker from real files.

mod links;
mod staleness;
mod updates;

use std::fs;
use std::path::PathBuf;

use crosslore_memory::{Pace, Place, Project, Store};
use jiff::Timestamp;

use crate::support::{Sandbox, in_repository, succeed};

const BILLING: &str =
    "from retry import retry_payment\n\ndef charge(order):\n    return retry_payment(order)\n";
const RETRY: &str = "def retry_payment(order):\n    return order\n";
const GOTCHA: &str = "retry_payment() bills twice without an idempotency key";

struct App {
    sandbox: Sandbox,
    top: PathBuf,
}

impl App {
    /// A repository with `files` whose graph is built, and then `facts`.
    fn new(files: &[(&str, &str)], facts: &[&str]) -> Self {
        let (sandbox, top) = in_repository();
        let app = Self { sandbox, top };
        files.iter().for_each(|(path, text)| app.write(path, text));
        app.work();
        app.add(facts);
        app
    }

    fn billing() -> Self {
        Self::new(&[("billing.py", BILLING), ("retry.py", RETRY)], &[GOTCHA])
    }

    fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        self.sandbox.write(self.top.join(path), text);
    }

    fn remove(&self, path: &str) {
        fs::remove_file(self.top.join(path)).unwrap();
    }

    fn run(&self, args: &[&str]) -> String {
        self.sandbox.run(&self.top, args)
    }

    fn add(&self, facts: &[impl AsRef<str>]) {
        let lines: String = facts.iter().map(|fact| format!("{}\n", fact.as_ref())).collect();
        if !lines.is_empty() {
            succeed(self.sandbox.feed(&self.top, &["add", "-"], lines));
        }
    }

    fn work(&self) -> String {
        self.run(&["worker"])
    }

    /// What the project's facts are stale for.
    fn missing(&self) -> Vec<String> {
        let facts = self.sandbox.facts(&self.top);
        let names = facts.iter().flat_map(|fact| fact["missing"].as_array().unwrap());
        names.map(|name| name.as_str().unwrap().into()).collect()
    }

    fn open(&self) -> (Store, Project) {
        let store = Store::open(&self.sandbox.data(), Pace::Command, Timestamp::now).unwrap();
        let project = store.project(&Place { is_repository: true, ..Place::plain(&self.top) });
        (store, project.unwrap())
    }

    /// The way to each fact that `text` leads to with at least this strength, in order of the words.
    fn ways(&self, text: &str, strength: f32) -> Vec<String> {
        let (store, project) = self.open();
        let links = store.links(&project, text).unwrap().into_iter().map(|(_, link)| link);
        let mut ways: Vec<_> =
            links.filter(|link| link.strength >= strength).map(|link| link.via).collect();
        ways.sort();
        ways
    }

    /// The ways to the facts that are worth telling unasked.
    fn told(&self, text: &str) -> Vec<String> {
        self.ways(text, 0.5)
    }
}

const NOTHING: [&str; 0] = [];
