//! One running `crosslore serve`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

use super::port::reserved_port;
use crate::support::Sandbox;

pub struct Node {
    pub url: String,
    pub process: Child,
    log: PathBuf,
    client: Agent,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the text is not JSON.
    pub json: Value,
}

impl Answer {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        self.json
    }

    /// The status and the error's code.
    pub fn refusal(&self) -> (u16, &str) {
        (self.status, self.json["error"]["code"].as_str().unwrap_or_default())
    }
}

impl Node {
    /// On a free port, unless `args` name one.
    pub fn start(host: &Sandbox, args: &[&str]) -> Self {
        let (file, log) = tempfile::NamedTempFile::new_in(host.home()).unwrap().keep().unwrap();
        let mut command = host.command(host.binary(), &host.home());
        command.arg("serve").args(args).stdout(Stdio::piped()).stderr(file);
        if !args.contains(&"--listen") {
            command.args(["--listen", &format!("127.0.0.1:{}", reserved_port())]);
        }
        let mut process = command.spawn().unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        let config = Agent::config_builder().http_status_as_error(false).proxy(None);
        let config = config.max_idle_connections(64).max_idle_connections_per_host(64);
        let client = config.timeout_global(Some(Duration::from_secs(120))).build().into();
        let node = Self { url: url.trim().into(), process, log, client };
        assert!(node.url.starts_with("http"), "{}", node.log());
        node
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    /// As a service manager does.
    pub fn stop(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.process.wait().unwrap()
    }

    /// With signal 9.
    pub fn kill(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }

    /// Kills it, and starts another at the same address.
    pub fn restart(&mut self, host: &Sandbox) {
        self.kill();
        *self = Self::start(host, &["--listen", self.address()]);
    }

    pub fn call(
        &self,
        method: &str,
        path: &str,
        key: Option<&str>,
        body: Option<&Value>,
    ) -> Answer {
        let bearer = key.map(|key| format!("Bearer {key}"));
        let headers: Vec<_> =
            bearer.iter().map(|value| ("Authorization", value.as_str())).collect();
        let body = body.map(Value::to_string).unwrap_or_default();
        self.send(method, path, &headers, body.as_bytes()).unwrap()
    }

    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Result<Answer, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let mut response = match body {
            [] => self.client.run(request.body(())?),
            _ => self.client.run(request.header("Content-Type", "application/json").body(body)?),
        }?;
        let text = response.body_mut().read_to_string()?;
        let json = serde_json::from_str(&text).unwrap_or_default();
        Ok(Answer {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            text,
            json,
        })
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.kill();
    }
}
