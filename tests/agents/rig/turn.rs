//! Wires agents into a sandbox, and runs their turns there.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Child, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use super::model::Model;
use super::programs::program;
use super::{Agent, Requests, Session, Step, launch};
use crate::support::Sandbox;

/// Only there to end a run that hangs: the slowest takes about a tenth of this.
const PATIENCE: Duration = Duration::from_secs(180);

/// Kills the process when dropped.
pub(super) struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

impl Sandbox {
    pub fn with(agents: &[Agent]) -> Self {
        let sandbox = Self::new();
        agents.iter().for_each(|agent| sandbox.install(*agent));
        sandbox
    }

    pub fn install(&self, agent: Agent) {
        self.set_up(agent);
        self.run(&self.home(), &["install", agent.name()]);
        if agent == Agent::Codex {
            self.trust_codex_hooks();
        }
    }

    /// Writes what the agent needs to run offline, with nothing of crosslore's.
    pub fn set_up(&self, agent: Agent) {
        match agent {
            Agent::Claude | Agent::Codex | Agent::Copilot | Agent::Kimi => {}
            Agent::Gemini => {
                self.write(".gemini/settings.json", launch::gemini_settings().to_string());
            }
            Agent::Grok => {
                self.write(".grok/config.toml", launch::GROK_SETTINGS);
            }
            // With these, OpenCode does not try to download its plugin package.
            Agent::OpenCode => {
                let lock = r#"{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}"#;
                self.write(".config/opencode/package-lock.json", lock);
                self.folder(".config/opencode/node_modules");
            }
        }
    }

    /// One of Claude Code's or Codex's own commands, which must succeed. Returns what it printed.
    pub fn manage(&self, agent: Agent, args: &[&str]) -> String {
        let (model, mut command) =
            (Model::start(agent, &[]), self.command(program(agent), &self.home()));
        match agent {
            Agent::Codex => launch::codex_settings(&mut command, &model.url()),
            _ => launch::claude_settings(&mut command, &model.url()),
        }
        crate::support::succeed(command.args(args).stdin(Stdio::null()).output().unwrap())
    }

    /// One turn of a new session.
    pub fn tell(&self, agent: Agent, folder: &Path, prompt: &str) -> Requests {
        self.turn(agent, folder, prompt).finish()
    }

    pub fn turn<'a>(&'a self, agent: Agent, folder: &'a Path, prompt: &'a str) -> Turn<'a> {
        Turn { sandbox: self, agent, folder, prompt, session: Session::New, script: &[], args: &[] }
    }
}

/// One headless run of an agent.
pub struct Turn<'a> {
    sandbox: &'a Sandbox,
    agent: Agent,
    folder: &'a Path,
    prompt: &'a str,
    session: Session<'a>,
    script: &'a [Step],
    args: &'a [&'a str],
}

impl<'a> Turn<'a> {
    pub fn session(self, session: Session<'a>) -> Self {
        Self { session, ..self }
    }

    pub fn script(self, script: &'a [Step]) -> Self {
        Self { script, ..self }
    }

    pub fn args(self, args: &'a [&'a str]) -> Self {
        Self { args, ..self }
    }

    pub fn finish(self) -> Requests {
        self.run_until(|_, agent| agent.try_wait().unwrap().map(|status| status.success()))
    }

    /// Sends SIGKILL once the script has run out, and the agent has written down what matters.
    pub fn kill_when(self, is_written: impl Fn() -> bool) -> Requests {
        let script = [self.script, &[Step::Hang]].concat();
        Turn { script: &script, ..self }.run_until(|model, agent| match agent.try_wait().unwrap() {
            Some(_) => Some(false),
            None => (model.is_hanging() && is_written()).then_some(true),
        })
    }

    fn run_until(self, outcome: impl Fn(&Model, &mut Child) -> Option<bool>) -> Requests {
        let model = Model::start(self.agent, self.script);
        let mut command = self.sandbox.command(program(self.agent), self.folder);
        launch::configure(&mut command, self.agent, &model.url(), self.session, self.prompt);
        let log = self.sandbox.home().join("agent.log");
        let output = File::create(&log).unwrap();
        command
            .args(self.args)
            .stdin(Stdio::piped())
            .stdout(output.try_clone().unwrap())
            .stderr(output);

        let mut agent = Running(command.spawn().unwrap());
        agent.0.stdin.take().unwrap().write_all(self.prompt.as_bytes()).unwrap();
        let started = Instant::now();
        let went_well = loop {
            match outcome(&model, &mut agent.0) {
                None if started.elapsed() < PATIENCE => thread::sleep(Duration::from_millis(50)),
                outcome => break outcome == Some(true),
            }
        };
        let printed = fs::read_to_string(log).unwrap();
        assert!(went_well, "{:?} failed after {:?}:\n{printed}", self.agent, started.elapsed());
        // The test harness shows this only if the test fails later.
        println!("--- {:?} ---\n{printed}", self.agent);
        model.requests()
    }
}
