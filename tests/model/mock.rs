//! A model's API on loopback, which follows a script and keeps what it was sent.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::agents::rig::{Agent, Step, events, read_request};
use crate::support::Server;

pub struct Reply {
    status: u16,
    headers: String,
    body: String,
    gate: Option<Receiver<()>>,
}

impl Reply {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, headers: String::new(), body: body.to_string(), gate: None }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({"error": {"message": message}}))
    }

    /// Fit for both APIs.
    pub fn text(text: &str) -> Self {
        let body = json!({
            "choices": [{"message": {"content": text}, "finish_reason": "stop"}],
            "content": [{"type": "text", "text": text}], "stop_reason": "end_turn",
        });
        Self::new(200, body)
    }

    /// As an agent's CLI expects it.
    pub fn stream(agent: Agent, step: Step) -> Self {
        Self::new(200, events(agent, step)).with("content-type", "text/event-stream")
    }

    /// The recorded reply to `case`. Where that lists a fact, it lists the scene's finding instead.
    pub fn sample(provider: &str, case: &str) -> Self {
        let samples = samples(provider);
        let mut replies = samples["replies"].as_array().unwrap().iter();
        let sample = replies.find(|reply| reply["case"] == case).unwrap();
        let escaped = |text: &str| json!(text).to_string().trim_matches('"').to_owned();
        let recorded = escaped(r#"{"facts":["Deploys happen on Tuesdays"]}"#);
        let body = sample["body"].to_string().replace(&recorded, &escaped(&super::finding()));
        let reply = Self::new(sample["status"].as_u64().unwrap() as u16, body);
        let headers = sample["headers"].as_object().unwrap().iter();
        headers.fold(reply, |reply, (name, value)| reply.with(name, value.as_str().unwrap()))
    }

    pub fn with(self, name: &str, value: &str) -> Self {
        Self { headers: format!("{}{name}: {value}\r\n", self.headers), ..self }
    }

    /// Held back until the sender is dropped.
    pub fn held(self) -> (Self, Sender<()>) {
        let (sender, gate) = channel();
        (Self { gate: Some(gate), ..self }, sender)
    }
}

pub fn samples(provider: &str) -> Value {
    let file = match provider {
        "anthropic" => include_str!("../fixtures/wire/anthropic-messages.json"),
        _ => include_str!("../fixtures/wire/openai-chat.json"),
    };
    serde_json::from_str(file).unwrap()
}

#[derive(Default)]
struct State {
    /// After its end, the model finds nothing.
    script: VecDeque<Reply>,
    /// Each head, in lower case, and its body.
    requests: Vec<(String, Value)>,
}

pub struct Mock {
    pub server: Server,
    state: Arc<Mutex<State>>,
}

impl Mock {
    pub fn start(script: impl IntoIterator<Item = Reply>) -> Self {
        let state = State { script: script.into_iter().collect(), ..State::default() };
        let state = Arc::new(Mutex::new(state));
        Self { state: state.clone(), server: Server::start(move |stream| answer(stream, &state)) }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    pub fn requests(&self) -> Vec<(String, Value)> {
        self.state.lock().unwrap().requests.clone()
    }

    pub fn calls(&self) -> usize {
        self.requests().len()
    }

    /// Every body.
    pub fn heard(&self) -> String {
        self.requests().iter().map(|(_, body)| body.to_string()).collect()
    }
}

fn answer(mut stream: impl Read + Write, state: &Mutex<State>) -> io::Result<()> {
    let (head, body) = read_request(&mut stream)?;
    let reply = serde_json::from_slice(&body).map_or(Reply::new(404, ""), |body| {
        let mut state = state.lock().unwrap();
        state.requests.push((head, body));
        state.script.pop_front().unwrap_or(Reply::text(r#"{"facts":[]}"#))
    });
    let Reply { status, headers, body, gate } = reply;
    gate.map(|gate| gate.recv());
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status} X\r\n{headers}connection: close\r\ncontent-length: {length}");
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())
}
