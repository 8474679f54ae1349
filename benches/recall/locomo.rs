//! LoCoMo: is a session that holds the evidence among the first that a search finds?
//!
//! Each conversation is a project, and each of its sessions a transcript of `Speaker: text` prompts.

use anyhow::{Context, Result};
use jiff::civil::DateTime;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::method::{METHODS, Passage, rankings};
use crate::share;
use crate::support::{Chat, Sandbox};

#[derive(Deserialize)]
pub struct Conversation {
    conversation: Map<String, Value>,
    qa: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    question: String,
    /// Such as `D3:12`, a turn of session 3. A few name several, or are mistyped.
    evidence: Vec<String>,
}

#[derive(Deserialize)]
struct Line {
    speaker: String,
    text: String,
}

impl Question {
    fn sessions(&self) -> Vec<usize> {
        let turns = self.evidence.iter().flat_map(|turns| turns.split('D'));
        turns
            .filter_map(|turn| turn.trim_start_matches(':').split_once(':')?.0.parse().ok())
            .collect()
    }
}

/// For each method and then each question, how many other sessions come before the first right one.
type Places = [Vec<Option<usize>>; METHODS.len()];

pub fn print(conversations: &[Conversation]) -> Result<()> {
    let places: Vec<_> = conversations.iter().map(places).collect::<Result<_>>()?;
    let (first, second) = places.split_at(places.len() / 2);
    let parts = [("First half", first), ("Second half", second), ("All", &places)];
    let count = |part: &[Places]| part.iter().map(|places| places[0].len()).sum::<usize>();
    let headings = parts.map(|(name, part)| format!("{name} ({})", count(part)));
    println!("| LoCoMo, session hit@1 / hit@5 | {} |\n|---|---|---|---|", headings.join(" | "));
    for (method, name) in METHODS.iter().enumerate() {
        let cells = parts.map(|(_, part)| {
            let places = || part.iter().flat_map(|places| &places[method]);
            let hit_at =
                |top| 100.0 * share(places().map(|place| place.is_some_and(|place| place < top)));
            format!("{:.1} / {:.1}", hit_at(1), hit_at(5))
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
    Ok(())
}

fn places(Conversation { conversation, qa }: &Conversation) -> Result<Places> {
    let sandbox = Sandbox::new().with_encoder();
    let folder = sandbox.repository("conversation");
    let (mut sessions, mut all) = (Vec::new(), Vec::new());
    for number in 1.. {
        let Some(lines) = conversation.get(&format!("session_{number}")) else { break };
        let date = conversation[&format!("session_{number}_date_time")]
            .as_str()
            .context("a session has no date")?;
        let date = format!("{}Z", DateTime::strptime("%I:%M %p on %d %B, %Y", date)?);
        let chat = Chat::new(&sandbox, &folder).dated(date.leak());
        for Line { speaker, text } in Vec::deserialize(lines)? {
            let text = format!("{speaker}: {text}");
            chat.prompt(&text);
            all.push(Passage { text, session: Some(chat.id.clone()) });
        }
        sessions.push(Some(chat.id));
    }
    sandbox.run(&folder, &["import"]);
    sandbox.run(&folder, &["reindex", "--in", "history"]);

    let qa: Vec<_> = qa.iter().filter(|question| !question.sessions().is_empty()).collect();
    let queries: Vec<_> = qa.iter().map(|question| question.question.as_str()).collect();
    let place = |(question, found): (&&Question, Vec<Passage>)| {
        let mut order = Vec::new();
        for number in
            found.iter().filter_map(|hit| sessions.iter().position(|id| *id == hit.session))
        {
            order.extend(Some(number + 1).filter(|number| !order.contains(number)));
        }
        order.iter().position(|number| question.sessions().contains(number))
    };
    let found = rankings(&sandbox, &folder, "history", &all, &queries);
    Ok(found.map(|found| qa.iter().zip(found).map(place).collect()))
}
