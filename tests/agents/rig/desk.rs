//! A throwaway home with agents wired in, and the things that a person does there.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde_json::Value;
use tempfile::TempDir;

use super::model::Model;
use super::programs::program;
use super::{Agent, Requests, Session, Step, launch};

/// Only there to end a run that hangs: the slowest takes about a tenth of this.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Desk {
    root: TempDir,
    /// Set for every program that is started from now on.
    pub variables: Vec<(&'static str, PathBuf)>,
}

/// Kills the process when dropped.
pub(super) struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

impl Desk {
    /// With nothing installed yet, and the binary linked into a folder on `PATH`.
    pub fn new() -> Self {
        let desk = Self { root: TempDir::new().unwrap(), variables: Vec::new() };
        for folder in ["bin", "tmp", ".config/opencode/node_modules"] {
            fs::create_dir_all(desk.home().join(folder)).unwrap();
        }
        symlink(env!("CARGO_BIN_EXE_crosslore"), desk.binary()).unwrap();
        // With this, OpenCode does not try to download its plugin package.
        desk.write(
            ".config/opencode/package-lock.json",
            r#"{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}"#,
        );
        desk
    }

    pub fn with(agents: &[Agent]) -> Self {
        let desk = Self::new();
        agents.iter().for_each(|agent| desk.install(*agent));
        desk
    }

    pub fn install(&self, agent: Agent) {
        succeed(self.crosslore(&self.home(), &["install", agent.name()]));
        if agent == Agent::Codex {
            self.trust_codex_hooks();
        }
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().canonicalize().unwrap().join("Zoë O'Neil $x")
    }

    pub fn binary(&self) -> PathBuf {
        self.home().join("bin/crosslore")
    }

    pub fn write(&self, file: &str, text: &str) {
        let file = self.home().join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    /// A git repository with one commit.
    pub fn repository(&self, folder: &str) -> PathBuf {
        self.write(&format!("{folder}/README.md"), folder);
        let folder = self.home().join(folder);
        self.git(&folder, &["init"]);
        self.git(&folder, &["add", "."]);
        self.git(
            &folder,
            &["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Start"],
        );
        folder
    }

    pub fn git(&self, folder: &Path, args: &[&str]) {
        succeed(self.command("git", folder).args(args).output().unwrap());
    }

    pub fn crosslore(&self, folder: &Path, args: &[&str]) -> Output {
        self.command(self.binary(), folder).args(args).output().unwrap()
    }

    /// The project's active facts.
    pub fn facts(&self, folder: &Path) -> Vec<Value> {
        serde_json::from_slice(&succeed(self.crosslore(folder, &["list", "--json"]))).unwrap()
    }

    /// One turn of a new session.
    pub fn tell(&self, agent: Agent, folder: &Path, prompt: &str) -> Requests {
        self.turn(agent, folder, prompt).finish()
    }

    pub fn turn<'a>(&'a self, agent: Agent, folder: &'a Path, prompt: &'a str) -> Turn<'a> {
        Turn { desk: self, agent, folder, prompt, session: Session::New, script: &[], args: &[] }
    }

    pub(super) fn command(&self, program: impl AsRef<OsStr>, folder: &Path) -> Command {
        let inherited = env::var_os("PATH").unwrap();
        let path = env::join_paths(
            [self.home().join("bin")].into_iter().chain(env::split_paths(&inherited)),
        )
        .unwrap();
        let mut command = Command::new(program);
        command
            .env_clear()
            .current_dir(folder)
            .env("PWD", folder)
            .env("PATH", path)
            .env("HOME", self.home());
        command
            .env("TMPDIR", self.home().join("tmp"))
            .env("CROSSLORE_WORKER", "off")
            .envs(self.variables.clone());
        command
    }
}

/// One headless run of an agent.
pub struct Turn<'a> {
    desk: &'a Desk,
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

    /// Sends SIGKILL once the model has been asked, and the agent has written the prompt down.
    pub fn kill_when(self, is_written: impl Fn() -> bool) -> Requests {
        self.script(&[Step::Hang]).run_until(|model, agent| match agent.try_wait().unwrap() {
            Some(_) => Some(false),
            None => (model.is_hanging() && is_written()).then_some(true),
        })
    }

    fn run_until(self, outcome: impl Fn(&Model, &mut Child) -> Option<bool>) -> Requests {
        let model = Model::start(self.agent, self.script);
        let mut command = self.desk.command(program(self.agent), self.folder);
        launch::configure(&mut command, self.agent, &model.url(), self.session);
        let log = self.desk.root.path().join("agent.log");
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

#[track_caller]
fn succeed(output: Output) -> Vec<u8> {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
