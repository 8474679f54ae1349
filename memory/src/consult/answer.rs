//! Reads a model's answer, however it is dressed.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Deserializer, Value};

use crate::Kind;

const MOST_CLAIMS: usize = 20;
/// How many opening braces are tried as the start of the JSON.
const MOST_STARTS: usize = 50;

/// What a model claims. None of it is checked yet.
#[derive(Debug)]
pub struct Answer(pub(super) Vec<Claim>);

#[derive(Debug)]
pub(super) struct Claim {
    pub quote: String,
    pub text: String,
    pub why: String,
    pub kind: Option<Kind>,
}

impl Answer {
    /// Passes over reasoning, code fences and chatter around the JSON.
    pub fn parse(printed: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Facts {
            facts: Vec<Value>,
        }
        let printed = printed.split_once("</think>").map_or(printed, |(_, answer)| answer);
        let read = |(start, _)| Facts::deserialize(&mut Deserializer::from_str(&printed[start..]));
        let found = printed.match_indices('{').take(MOST_STARTS).map(read).find_map(Result::ok);
        let facts = found.context("the answer is not the JSON that was asked for")?.facts;
        Ok(Self(facts.iter().take(MOST_CLAIMS).map(Claim::of).collect()))
    }
}

impl Claim {
    fn of(fact: &Value) -> Self {
        let field = |name: &str| fact[name].as_str().unwrap_or_default().trim().to_owned();
        Self {
            quote: field("quote"),
            text: field("text"),
            why: field("why"),
            kind: field("kind").parse().ok(),
        }
    }
}
