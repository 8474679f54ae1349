//! A language model on loopback that follows a script and keeps what it was sent.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use super::{Agent, wire};

/// One answer of the model. After the script's last, it says "Done."
#[derive(Clone)]
pub enum Step {
    Say(&'static str),
    /// Calls one of the agent's own tools.
    Call(&'static str, Value),
    /// Calls one of crosslore's.
    Memory(&'static str, Value),
    /// Runs JavaScript, which is how Codex's models reach their tools.
    Code(String),
    /// Calls one of Codex's tools for subagents, which JavaScript cannot reach.
    Collaborate(&'static str, Value),
    /// Reports a full context window, at which OpenCode and Gemini CLI compact.
    Overflow,
    /// Never answers.
    Hang,
}

pub struct Model {
    address: SocketAddr,
    state: Option<Arc<Mutex<State>>>,
}

struct State {
    script: VecDeque<Step>,
    requests: Vec<Value>,
    unanswered: Vec<TcpStream>,
}

/// The requests of one run, without those for a title.
pub struct Requests(pub Vec<Value>);

impl Model {
    pub fn start(agent: Agent, script: &[Step]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let state = State {
            script: script.iter().cloned().collect(),
            requests: Vec::new(),
            unanswered: Vec::new(),
        };
        let state = Arc::new(Mutex::new(state));
        let shared = Arc::downgrade(&state);
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| shared.strong_count() > 0) {
                let shared = shared.clone();
                thread::spawn(move || answer(agent, stream, &shared));
            }
        });
        Self { address, state: Some(state) }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn is_hanging(&self) -> bool {
        self.state.as_ref().is_some_and(|state| !state.lock().unwrap().unanswered.is_empty())
    }

    pub fn requests(&self) -> Requests {
        Requests(
            self.state.iter().flat_map(|state| state.lock().unwrap().requests.clone()).collect(),
        )
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.state = None;
        // Wakes the listener, which then sees that the state is gone.
        TcpStream::connect(self.address).ok();
    }
}

fn answer(agent: Agent, mut stream: TcpStream, state: &Weak<Mutex<State>>) -> io::Result<()> {
    let (head, body) = read_request(&stream)?;
    let (Ok(request), Some(state)) = (serde_json::from_slice::<Value>(&body), state.upgrade())
    else {
        return stream.write_all(
            b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\nconnection: close\r\n\r\n",
        );
    };
    // Answered at once, its compaction waits a minute for an event.
    if agent == Agent::Copilot {
        thread::sleep(Duration::from_millis(100));
    }
    let mut state = state.lock().unwrap();
    let has_tools = request["tools"].as_array().is_some_and(|tools| !tools.is_empty());
    let wants_title = request["tools"][0]["function"]["name"] == "session_title";
    let is_side_request = agent != Agent::Codex && (!has_tools || wants_title);
    let mut step = Step::Say("Done.");
    if !is_side_request {
        state.requests.push(request);
    }
    // Codex's subagents run beside their parent, and must not take its steps.
    if !is_side_request && !head.contains("x-openai-subagent") {
        step = state.script.pop_front().unwrap_or(step);
    }
    if let Step::Hang = step {
        state.unanswered.push(stream);
        return Ok(());
    }
    let events = wire::events(agent, step);
    // Asked for a summary, Gemini's model answers all at once.
    let (kind, body) = match agent {
        Agent::Gemini if !head.contains("alt=sse") => {
            ("application/json", &events["data: ".len()..])
        }
        _ => ("text/event-stream", &events[..]),
    };
    let head = format!("HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\nconnection: close");
    stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes())
}

/// The head, in lower case, and the body.
pub fn read_request(stream: impl Read) -> io::Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head = lines.collect::<Vec<_>>().join("\n").to_lowercase();
    let length =
        head.lines().find_map(|line| line.strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).map(|()| (head, body))
}

impl Requests {
    /// All the text of one request, wherever the wire format puts it.
    pub fn text(&self, index: usize) -> String {
        strings(
            self.0
                .get(index)
                .unwrap_or_else(|| panic!("the model got only {} requests", self.0.len())),
        )
    }

    /// The briefings in the first request.
    pub fn briefings(&self) -> Vec<String> {
        let text = self.text(0);
        let blocks = text
            .split("<crosslore-briefing>")
            .filter_map(|rest| rest.split_once("</crosslore-briefing>"));
        blocks.map(|(briefing, _)| briefing.to_owned()).collect()
    }

    #[track_caller]
    pub fn assert_briefed(&self, facts: &[&str]) {
        let briefings = self.briefings();
        assert_eq!(briefings.len(), 1, "expected one briefing: {briefings:#?}");
        for fact in facts {
            assert_eq!(
                briefings[0].matches(fact).count(),
                1,
                "expected {fact:?} once in:\n{}",
                briefings[0]
            );
        }
    }

    /// What the tool calls of the run gave back, in order.
    pub fn tool_results(&self) -> Vec<String> {
        wire::tool_results(self.0.last().expect("the model got no request")).map(strings).collect()
    }
}

/// With the plain form of the wide brackets that Gemini CLI is sent.
fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => text.replace('＜', "<").replace('＞', ">") + "\n",
        Value::Array(items) => items.iter().map(strings).collect(),
        Value::Object(fields) => fields.values().map(strings).collect(),
        _ => String::new(),
    }
}
