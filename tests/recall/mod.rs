//! Search by meaning and recall at the prompt, with the real default encoder.

mod errors;
mod prompt;
mod search;
mod vectors;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Chat, Sandbox, succeed};

const MONEY: &str = "Prices are kept as integer cents.";
const NODE: &str = "Upgrading Node beyond 20 breaks the native barcode module.";
const FACTS: [&str; 5] = [
    MONEY,
    NODE,
    "Uncaught exceptions are sent to Sentry.",
    "Pull requests need two approvals before merging.",
    "reserveSlot() takes a row lock and must be called inside a transaction.",
];

struct Shop {
    sandbox: Sandbox,
    top: PathBuf,
}

impl Shop {
    fn new() -> Self {
        Self::in_sandbox(Sandbox::new().with_encoder())
    }

    fn without_encoder() -> Self {
        Self::in_sandbox(Sandbox::new())
    }

    fn in_sandbox(sandbox: Sandbox) -> Self {
        let shop = Self { top: sandbox.repository("work/shop"), sandbox };
        shop.add(&FACTS);
        shop
    }

    fn add(&self, facts: &[&str]) {
        succeed(self.sandbox.feed(&self.top, &["add", "-"], facts.join("\n")));
    }

    fn run(&self, args: &[&str]) -> String {
        self.sandbox.run(&self.top, args)
    }

    fn hits(&self, args: &[&str]) -> Vec<Value> {
        serde_json::from_value(self.sandbox.json(&self.top, &[&["search"], args].concat())).unwrap()
    }

    /// The text of each hit.
    fn found(&self, args: &[&str]) -> Vec<String> {
        self.hits(args).iter().map(|hit| hit["text"].as_str().unwrap().into()).collect()
    }

    fn chat(&self) -> Chat<'_> {
        Chat::new(&self.sandbox, &self.top)
    }
}

/// What the model is told with `prompt`.
fn told(chat: &Chat, prompt: &str) -> String {
    let output = chat.hook("UserPromptSubmit", json!({"prompt": prompt}));
    output["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
}
