use anyhow::{Context, Result};
use crosslore_memory::{Reception, drafts_in};
use serde_json::{Value, json};

use crate::home::Home;
use crate::terminal::{Lines, hint, is_attended, say};
use crate::worker::judge;

#[derive(clap::Args)]
pub struct Arguments {
    /// One prompt [default: a line of `{"text": ...}` for each, from standard input]
    text: Option<String>,
    /// Read each as a turn that the agent only acknowledged, not one that it worked on
    #[arg(long)]
    acknowledged: bool,
    /// The output is always JSON
    #[arg(long, hide = true)]
    json: bool,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let reception =
        if arguments.acknowledged { Reception::Acknowledged } else { Reception::WorkedOn };
    let judge = if arguments.acknowledged { None } else { judge::open(home)? };
    let facts_in = |prompt: &str| -> Result<String> {
        let drafts = match &judge {
            Some(judge) => judge.drafts_in(prompt)?,
            None => drafts_in(prompt, reception),
        };
        let facts = drafts.into_iter().map(|draft| {
            json!({"text": draft.text, "why": draft.why, "kind": draft.kind, "status": draft.status, "scope": draft.scope})
        });
        Ok(json!({"facts": facts.collect::<Vec<_>>()}).to_string())
    };
    if let Some(text) = arguments.text.filter(|text| text != "-") {
        say!("{}", facts_in(&text)?);
        return Ok(());
    }
    if is_attended() {
        hint!(r#"Type lines such as {{"text": "We use pnpm here."}}, and end with Ctrl-D."#);
    }
    let answer = |line: &String| {
        let input: Value = serde_json::from_str(line).unwrap_or_default();
        input["text"]
            .as_str()
            .map(facts_in)
            .context(r#"each line must be a JSON object such as {"text": "We use pnpm."}"#)?
    };
    Lines::answer(r#"{"facts":[],"error":"not a JSON object with a text"}"#, |lines| {
        Ok(lines.iter().map(answer).collect())
    })
}
