//! Runs an agent's CLI in an empty folder, and leaves no process or file behind.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::{Cause, Failure};
use crate::child::{self, Limits, Printed};

const MAX_OUTPUT_BYTES: u64 = 4 << 20;
/// They tie a process to the session whose hook started us.
const SESSION_VARIABLES: &[&str] = &[
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
];

/// A program, with a temporary folder and one deadline for all of its runs.
pub struct Runner<'a> {
    program: &'a Path,
    folder: TempDir,
    timeout: Duration,
    started: Instant,
}

impl<'a> Runner<'a> {
    pub fn new(program: &'a Path, timeout: Duration) -> Result<Self, Failure> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("crosslore-").tempdir().map_err(unwritable)?;
        fs::create_dir(folder.path().join("empty")).map_err(unwritable)?;
        Ok(Self { program, folder, timeout, started: Instant::now() })
    }

    /// Puts `text` in a file that an argument can name.
    pub fn file(&self, name: &str, text: &str) -> Result<PathBuf, Failure> {
        let path = self.folder.path().join(name);
        fs::write(&path, text).map(|()| path).map_err(unwritable)
    }

    pub fn run(&self, arguments: &[String], input: &str) -> Result<Printed, Failure> {
        let printed = self.run_to_deadline(arguments, input).map_err(|error| {
            let what = format!("could not run {}: {error}", self.program.display());
            Failure::new(Cause::Unavailable(None), what, "check that it runs in a terminal")
        })?;
        printed.ok_or(Failure::late(self.timeout))
    }

    fn run_to_deadline(&self, arguments: &[String], input: &str) -> io::Result<Option<Printed>> {
        let mut given = tempfile::tempfile_in(self.folder.path())?;
        io::Write::write_all(&mut given, input.as_bytes())?;
        io::Seek::rewind(&mut given)?;
        let (mut command, empty) = (Command::new(self.program), self.folder.path().join("empty"));
        for name in SESSION_VARIABLES {
            command.env_remove(name);
        }
        command.args(arguments).current_dir(&empty).env("PWD", &empty).env("CROSSLORE", "off");
        command.stdin(given);
        let deadline = self.started + self.timeout;
        child::run(
            command,
            &Limits { deadline, printed_bytes: MAX_OUTPUT_BYTES, memory_bytes: None },
        )
    }
}

impl Printed {
    /// The failure of a run that gave no result at all, as when it does not know an option.
    pub fn failure(&self, name: &str) -> Failure {
        let lines = || self.errors.lines().filter(|line| !line.trim().is_empty());
        let line =
            lines().find(|line| line.to_lowercase().contains("error")).or(lines().next_back());
        let what = format!("{name} gave no result: {}", line.unwrap_or("it named no reason"));
        let fix = format!("update {name}, and check that it runs in a terminal");
        Failure::new(Cause::Unavailable(None), what, fix)
    }
}

fn unwritable(error: io::Error) -> Failure {
    let what = format!("could not write a temporary file: {error}");
    Failure::new(Cause::Unavailable(None), what, "check TMPDIR, and the space on its disk")
}
