//! A hub on loopback that has one model, and can be told to misbehave.
//!
//! Like the real one, it redirects to storage, and gives the weights' checksum in the redirect.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::agents::rig::read_request;
use crate::support::encoder::{DEFAULT, fetched};
use crate::support::{Sandbox, Server, files_under};

pub const WEIGHTS: &str = "model.safetensors";

/// What happens to one request for the weights.
#[derive(Clone, Copy)]
pub enum Fault {
    CutAfter(usize),
    FlipByte,
    IgnoreRange,
    Status(u16),
}

#[derive(Default)]
pub struct State {
    name: String,
    pub files: BTreeMap<String, Arc<Vec<u8>>>,
    pub checksum: Option<String>,
    pub faults: VecDeque<Fault>,
    /// Where each request for the weights started.
    pub starts: Vec<usize>,
    pub requests: usize,
}

pub struct Hub {
    pub server: Server,
    state: Arc<Mutex<State>>,
}

impl Hub {
    /// Serves the default model's files as the main branch of `name`, and becomes `sandbox`'s hub.
    pub fn start(sandbox: &mut Sandbox, name: &str, faults: &[Fault]) -> Self {
        let folder = fetched(DEFAULT);
        let files = files_under(&folder).into_iter().map(|path| {
            let name = path.strip_prefix(&folder).unwrap().to_str().unwrap().to_owned();
            (name, fs::read(path).unwrap().into())
        });
        let sums = fs::read_to_string(folder.join("SHA256SUMS")).unwrap();
        let state = State {
            name: name.into(),
            files: files.collect(),
            checksum: sums.lines().find(|line| line.ends_with(WEIGHTS)).map(|it| it[..64].into()),
            faults: faults.iter().copied().collect(),
            ..State::default()
        };
        let state = Arc::new(Mutex::new(state));
        let hub = Self {
            state: state.clone(),
            server: Server::start(move |stream| answer(stream, &state)),
        };
        sandbox.variables.push(("HF_ENDPOINT", format!("{}/", hub.server.url()).into()));
        hub
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

fn answer(mut stream: impl Read + Write, state: &Mutex<State>) -> io::Result<()> {
    let head = read_request(&mut stream)?.0;
    let mut state = state.lock().unwrap();
    state.requests += 1;
    let mut send = |status: u16, headers: &str, length: usize, body: &[u8]| {
        write!(stream, "HTTP/1.1 {status} X\r\n{headers}content-length: {length}\r\n\r\n")?;
        stream.write_all(body).and_then(|()| stream.flush())
    };
    // The head is in lower case.
    let path = head.split(' ').nth(1).unwrap_or_default();
    let under = |prefix: &str| {
        state
            .files
            .keys()
            .find(|name| format!("{prefix}{name}").eq_ignore_ascii_case(path))
            .cloned()
    };
    if let Some(name) = under(&format!("/{}/resolve/main/", state.name)) {
        let tag = state.checksum.clone().filter(|_| name == WEIGHTS).unwrap_or("a".repeat(40));
        return send(
            302,
            &format!("location: /storage/{name}\r\nx-linked-etag: \"{tag}\"\r\n"),
            0,
            b"",
        );
    }
    let Some(name) = under("/storage/") else { return send(404, "", 0, b"") };

    let range = head.lines().find_map(|line| line.strip_prefix("range: bytes=")?.strip_suffix('-'));
    let mut start = range.map_or(0, |start| start.parse().unwrap());
    let (mut file, mut most) = (state.files[&name].clone(), usize::MAX);
    if name == WEIGHTS {
        state.starts.push(start);
        match state.faults.pop_front() {
            Some(Fault::CutAfter(bytes)) => most = bytes,
            Some(Fault::FlipByte) => Arc::make_mut(&mut file)[start + 500_000] ^= 1,
            Some(Fault::IgnoreRange) => start = 0,
            Some(Fault::Status(status)) => return send(status, "", 0, b""),
            None => {}
        }
    }
    drop(state);
    let (size, tag) = (file.len(), format!("etag: \"{}\"\r\n", "b".repeat(64)));
    let Some(rest) = file.get(start..).filter(|rest| !rest.is_empty()) else {
        return send(416, "", 0, b"");
    };
    let (status, headers) = match start {
        0 => (200, tag),
        _ => (206, format!("{tag}content-range: bytes {start}-{}/{size}\r\n", size - 1)),
    };
    send(status, &headers, rest.len(), &rest[..most.min(rest.len())])
}
