//! The opt-in model and the worker, against servers on loopback and the real CLIs.

mod apis;
mod clis;
pub mod mock;
mod settings;
mod spending;
mod worker;

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::{Chat, Sandbox, in_repository, texts, wait_until};
use mock::{Mock, Reply};

const KEY: &str = "made-up-key";
/// The agent's finding, which the local rules never read.
const FINDING: &str = "The cause was the provider version";

/// An answer that claims [`FINDING`].
fn finding() -> String {
    json!({"facts": [{"quote": FINDING, "text": FINDING, "why": "", "kind": "gotcha"}]}).to_string()
}

/// A repository whose user has opted in to a mock.
struct Scene {
    sandbox: Sandbox,
    app: PathBuf,
    mock: Mock,
}

impl Scene {
    /// The mock is the address in any case, so that no test can reach a real provider.
    fn without_model(script: impl IntoIterator<Item = Reply>) -> Self {
        let (mut sandbox, app) = in_repository();
        // A zone where it is noon, since the day's budget starts anew at midnight.
        let hour = Timestamp::now().as_second() / 3600 % 24;
        sandbox.variables.push(("TZ", format!("NOON{}", hour - 12).into()));
        let scene = Self { sandbox, app, mock: Mock::start(script) };
        scene.set("model_url", &scene.mock.url());
        scene.set("model_name", "m");
        scene
    }

    fn new(provider: &str, script: impl IntoIterator<Item = Reply>) -> Self {
        let scene = Self::without_model(script);
        scene.set("model_key", KEY);
        scene.set("model", provider);
        scene
    }

    /// Lets hooks start the worker.
    fn in_background(mut self) -> Self {
        self.sandbox.variables.push(("CROSSLORE_WORKER", "on".into()));
        self
    }

    fn set(&self, key: &str, value: &str) {
        self.sandbox.run(&self.app, &["config", "set", key, value]);
    }

    /// All that a command prints, whether or not it succeeds.
    fn printed(&self, args: &[&str]) -> String {
        let output = self.sandbox.crosslore(&self.app, args);
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    fn work(&self) -> String {
        self.printed(&["worker"])
    }

    fn retry(&self) -> String {
        self.printed(&["worker", "--retry"])
    }

    /// A new session, in which the agent reports [`FINDING`].
    fn investigate(&self) -> Chat<'_> {
        let chat = Chat::new(&self.sandbox, &self.app);
        chat.prompt("Why does terraform plan fail?");
        chat.reply(&format!("{FINDING}. Release five of it drops the legacy bucket field.")).stop();
        chat
    }

    fn facts(&self) -> Vec<String> {
        texts(&self.sandbox.facts(&self.app))
    }

    fn ledger(&self) -> Value {
        serde_json::from_slice(&fs::read(self.sandbox.data().join("state/model.json")).unwrap())
            .unwrap()
    }

    /// Changes the ledger as the passing of time would.
    fn age_ledger(&self, change: impl Fn(&mut Value)) {
        let mut ledger = self.ledger();
        change(&mut ledger);
        self.sandbox.write(self.sandbox.data().join("state/model.json"), ledger.to_string());
    }

    fn has_started_a_worker(&self) -> bool {
        self.sandbox.data().join("state/worker.lock").exists()
    }
}
