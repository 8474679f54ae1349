//! A Cursor transcript of JSON lines. It is named after its session.

use std::path::Path;

use anyhow::Result;
use crosslore_memory::Act;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::tools;
use super::turns::{self, Turns};
use crate::json::Object;
use crate::jsonl::{self, Call, Dialect, OpenCalls, Seen};

#[derive(Default, Serialize, Deserialize)]
pub struct Lines(Turns);

impl Dialect for Lines {
    fn calls(_: &Object) -> Vec<Call> {
        Vec::new()
    }

    fn acts(&mut self, line: &Object, _: &mut OpenCalls) -> Vec<Act> {
        match &*line.text("role") {
            "user" => self.0.query(&words(line)).into_iter().collect(),
            "assistant" => {
                let blocks = line.object("message").objects("content");
                let calls = blocks.filter(|block| block.text("type") == "tool_use");
                let done =
                    calls.flat_map(|call| tools::begun(&call.text("name"), call.get("input")));
                turns::reply(&words(line)).into_iter().chain(done).collect()
            }
            _ => Vec::new(),
        }
    }

    fn key(&mut self, _: &Object, act: &Act, stem: &str) -> String {
        self.0.key(stem, act)
    }

    fn time(&self) -> Option<Timestamp> {
        self.0.at
    }
}

/// The time, if any, of the first message; `None` if the file is something else.
pub fn first(path: &Path) -> Result<Option<Option<Timestamp>>> {
    let mut first = None;
    jsonl::skim(path, |line| {
        if matches!(&*line.text("role"), "user" | "assistant") && !words(line).is_empty() {
            first = Some(turns::time(&words(line)));
        }
        if first.is_some() { Seen::Enough } else { Seen::Foreign }
    })?;
    Ok(first)
}

fn words(line: &Object) -> String {
    line.object("message").get("content").texts().join("\n\n")
}
