use std::io::{self, IsTerminal};

use anyhow::{Context, Result, ensure};
use crosslore_memory::redact;
use crosslore_server::memory_tool;
use serde_json::Value;

use crate::home::Home;
use crate::terminal::{read_exact_input, say_json};

/// Room for the largest file, however its characters are escaped.
const MAX_CALL_BYTES: u64 = 8 << 20;
const USAGE: &str =
    r#"give one call as JSON on standard input, such as {"command": "view", "path": "/memories"}"#;

#[derive(clap::Args)]
pub struct Arguments {
    /// The application's name, which search shows beside what it wrote
    #[arg(long, default_value = "memory-tool")]
    agent: String,
}

pub fn run(home: &Home, Arguments { agent }: Arguments) -> Result<()> {
    let call = match read_call() {
        Ok(call) => call,
        Err(error) => {
            let outcome = Err(error);
            say_json(&memory_tool::result(&Value::Null, &outcome))?;
            return outcome.map(drop);
        }
    };
    let outcome = home
        .here()
        .and_then(|(store, project)| memory_tool::run(&store, &project, &redact(&agent), &call));
    say_json(&memory_tool::result(&call, &outcome))
}

fn read_call() -> Result<Value> {
    ensure!(!io::stdin().is_terminal(), USAGE);
    serde_json::from_str(&read_exact_input(MAX_CALL_BYTES)?).context(USAGE)
}
