//! `POST /add`: messages, in the shapes that model APIs give them.

use axum::Json;
use crosslore_memory::team::messages::{Added, Intake, Message};
use crosslore_memory::team::wire::Role;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::{Value, json};

use super::describe;
use super::fields::{check_fact, check_no_secret};
use crate::problem::Problem;
use crate::team::http::input::{Body, check_shared};
use crate::team::http::visit::Visit;

const MAX_MESSAGES: usize = 1000;
/// Each is compared with the known facts, while the project's other writers wait.
const MAX_EXTRACTED: usize = 1000;
/// Of a user's message. As much of a prompt is redacted on a laptop.
const MAX_MESSAGE_BYTES: usize = 128 << 10;
const MAX_RUN_ID_CHARS: usize = 200;
/// A larger Unix time is in milliseconds.
const MAX_SECONDS: f64 = 1e11;

#[derive(Deserialize)]
pub struct Request {
    messages: Value,
    infer: Option<bool>,
    timestamp: Option<Value>,
    run_id: Option<String>,
    scope: Option<String>,
}

pub async fn add(visit: Visit, Body(request): Body<Request>) -> Result<Json<Value>, Problem> {
    visit.require(Role::Writer)?;
    let added = visit.run(move |node, member| {
        let intake = request.intake()?;
        node.change(member, move |mirror| mirror.store.take_in(&mirror.project, &intake))
    });
    let results = added.await?.into_iter().map(|Added { fact, is_new, replaces }| {
        let mut result = describe(&fact);
        result["event"] = if is_new { "ADD" } else { "NONE" }.into();
        result["replaces"] = replaces.into();
        result
    });
    Ok(Json(json!({"results": results.collect::<Vec<_>>()})))
}

impl Request {
    fn intake(self) -> Result<Intake, Problem> {
        check_shared(self.scope.as_deref())?;
        let at = self.timestamp.as_ref().map(time).transpose()?;
        let session = self.run_id.map(session).transpose()?;
        let infers = self.infer.unwrap_or(true);
        let messages = messages(self.messages, infers)?;
        if !infers {
            return Ok(Intake::verbatim(messages, at)?);
        }
        let intake = Intake::extracted(messages, session, at)?;
        if intake.drafts() > MAX_EXTRACTED {
            let message = format!("`messages` hold over {MAX_EXTRACTED} facts; make several calls");
            return Err(Problem::too_large("messages", message));
        }
        Ok(intake)
    }
}

fn messages(given: Value, infers: bool) -> Result<Vec<Message>, Problem> {
    let list = match given {
        Value::String(text) => vec![json!({"role": "user", "content": text})],
        message @ Value::Object(_) => vec![message],
        Value::Array(list) if !list.is_empty() => list,
        _ => return Err(wrong("messages", "a list of at least one {role, content}")),
    };
    if list.len() > MAX_MESSAGES {
        let message = format!("one call takes {MAX_MESSAGES} `messages`; make several calls");
        return Err(Problem::too_large("messages", message));
    }
    let mut messages = Vec::new();
    for (index, message) in list.iter().enumerate() {
        messages.extend(read(&format!("messages[{index}]"), message, infers)?);
    }
    Ok(messages)
}

/// What one message gives: its text, if that counts, and a mark for its use of a tool.
fn read(field: &str, message: &Value, infers: bool) -> Result<Vec<Message>, Problem> {
    if !message.is_object() {
        return Err(wrong(field, "an object with a role and a content"));
    }
    let is_users = match message["role"].as_str().unwrap_or_default().to_lowercase().as_str() {
        "user" | "human" => true,
        "assistant" | "ai" | "model" => false,
        "system" | "developer" => return Ok(Vec::new()),
        "tool" | "function" => return Ok(vec![Message::Tool]),
        _ => return Err(wrong(&format!("{field}.role"), "user, assistant, system or tool")),
    };
    let field = &format!("{field}.content");
    let (text, uses_tool) = match &message["content"] {
        Value::String(text) => (Some(text.clone()), false),
        Value::Array(parts) => join(field, parts)?,
        Value::Null if !is_users => (None, true),
        _ => return Err(wrong(field, "a string, or a list of parts")),
    };
    let uses_tool = uses_tool || message["tool_calls"][0].is_object();
    let text = text.filter(|text| is_users || !text.trim().is_empty());
    let said = text.map(|text| {
        if !infers {
            check_fact(field, &text)?;
        }
        Ok::<_, Problem>(match (is_users, infers) {
            (true, true) => Message::User(own_words(field, &text)?),
            (true, false) => Message::User(text),
            (false, _) => Message::Assistant(text),
        })
    });
    Ok(said.transpose()?.into_iter().chain(uses_tool.then_some(Message::Tool)).collect())
}

/// The text parts, and whether another is a tool's. Anthropic's API puts those in the user's name.
fn join(field: &str, parts: &[Value]) -> Result<(Option<String>, bool), Problem> {
    let (mut texts, mut uses_tool) = (Vec::new(), false);
    for (index, part) in parts.iter().enumerate() {
        match (part["type"].as_str(), part["text"].as_str()) {
            (Some("text" | "input_text" | "output_text"), Some(text)) => texts.push(text),
            (Some("text" | "input_text" | "output_text") | None, _) => {
                return Err(wrong(&format!("{field}[{index}]"), "a part such as {type, text}"));
            }
            (Some(other), _) => uses_tool |= other.contains("tool"),
        }
    }
    Ok(((!texts.is_empty()).then(|| texts.join("\n\n")), uses_tool))
}

/// Without the blocks that programs put into a prompt, our own briefing among them.
fn own_words(field: &str, text: &str) -> Result<String, Problem> {
    if text.len() > MAX_MESSAGE_BYTES {
        let limit = MAX_MESSAGE_BYTES >> 10;
        let message = format!("`{field}` is over {limit} KiB; send only what the user typed");
        return Err(Problem::too_large(field, message));
    }
    check_no_secret(field, text)?;
    Ok(crosslore_sources::typed_in(text))
}

fn time(given: &Value) -> Result<Timestamp, Problem> {
    let from_number = |number: f64| {
        let seconds = if number > MAX_SECONDS { number / 1000.0 } else { number };
        let seconds = Some(seconds).filter(|seconds| (0.0..=MAX_SECONDS).contains(seconds))?;
        Timestamp::from_duration(SignedDuration::from_secs_f64(seconds)).ok()
    };
    let from_text = |text: &str| {
        let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
        text.parse().ok().or_else(in_utc)
    };
    let time = given.as_f64().map_or_else(|| from_text(given.as_str()?), from_number);
    time.map(|time| time.max(Timestamp::UNIX_EPOCH))
        .ok_or_else(|| wrong("timestamp", "a time in RFC 3339, or in Unix seconds"))
}

fn session(id: String) -> Result<String, Problem> {
    if !(1..=MAX_RUN_ID_CHARS).contains(&id.len()) || !id.bytes().all(|it| it.is_ascii_graphic()) {
        let shape = format!("1 to {MAX_RUN_ID_CHARS} characters of ASCII, with no space");
        return Err(wrong("run_id", &shape));
    }
    check_no_secret("run_id", &id).map(|()| id)
}

fn wrong(field: &str, shape: &str) -> Problem {
    Problem::invalid(field, format!("`{field}` must be {shape}"))
}
