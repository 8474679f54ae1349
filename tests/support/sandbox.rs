//! A throwaway home, and programs that run in it with a cleared environment.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::Mutex;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

/// The one that cargo built, unless `CROSSLORE_BINARY` names another.
pub fn executable() -> PathBuf {
    let other = env::var_os("CROSSLORE_BINARY").map(|path| fs::canonicalize(path).unwrap());
    other.unwrap_or(env!("CARGO_BIN_EXE_crosslore").into())
}

pub struct Sandbox {
    root: TempDir,
    /// Set for every program that is started from now on.
    pub variables: Vec<(&'static str, PathBuf)>,
    user: Option<u32>,
    /// The words that come before crosslore's own, in a command.
    wrapper: Mutex<Vec<String>>,
}

impl Sandbox {
    /// With the binary linked into a folder on `PATH`.
    pub fn new() -> Self {
        let (variables, user, wrapper) = Default::default();
        let sandbox = Self { root: TempDir::new().unwrap(), variables, user, wrapper };
        for folder in ["bin", "tmp"] {
            fs::create_dir_all(sandbox.home().join(folder)).unwrap();
        }
        symlink(executable(), sandbox.binary()).unwrap();
        sandbox
    }

    /// Root ignores file modes, so from here on it runs programs as nobody.
    pub fn obey_file_modes(&mut self) {
        const NOBODY: u32 = 65534;
        if self.root.path().metadata().unwrap().uid() == 0 {
            // A copy, since nobody may be shut out of the build folder.
            fs::remove_file(self.binary()).unwrap();
            succeed(Command::new("cp").arg(executable()).arg(self.binary()).output().unwrap());
            succeed(
                Command::new("chown")
                    .args(["-R", &NOBODY.to_string()])
                    .arg(self.root.path())
                    .output()
                    .unwrap(),
            );
            self.user = Some(NOBODY);
        }
    }

    /// Its name needs quoting in every shell.
    pub fn home(&self) -> PathBuf {
        self.root.path().canonicalize().unwrap().join("Zoë O'Neil $x")
    }

    pub fn binary(&self) -> PathBuf {
        self.home().join("bin/crosslore")
    }

    /// The default data folder.
    pub fn data(&self) -> PathBuf {
        let data =
            if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
        self.home().join(data).join("crosslore")
    }

    pub fn write(&self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let file = self.home().join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, content).unwrap();
        file
    }

    pub fn folder(&self, folder: &str) -> PathBuf {
        let folder = self.home().join(folder);
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// A git repository with one commit.
    pub fn repository(&self, folder: &str) -> PathBuf {
        self.write(format!("{folder}/README.md"), folder);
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

    pub fn feed(&self, folder: &Path, args: &[&str], input: impl AsRef<[u8]>) -> Output {
        start(self.command(self.binary(), folder).args(args), input).wait_with_output().unwrap()
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub fn run(&self, folder: &Path, args: &[&str]) -> String {
        succeed(self.crosslore(folder, args))
    }

    /// All that a command that must fail prints.
    #[track_caller]
    pub fn refuse(&self, folder: &Path, args: &[&str]) -> String {
        let output = self.crosslore(folder, args);
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            matches!(output.status.code(), Some(1 | 2)),
            "{args:?} gave {}: {printed}",
            output.status
        );
        printed
    }

    #[track_caller]
    pub fn json(&self, folder: &Path, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(folder, &[args, &["--json"]].concat())).unwrap()
    }

    /// The project's active facts.
    #[track_caller]
    pub fn facts(&self, folder: &Path) -> Vec<Value> {
        serde_json::from_value(self.json(folder, &["list"])).unwrap()
    }

    /// Meanwhile crosslore is started through `wrapper`, such as `strace`.
    pub fn under<T>(&self, wrapper: &[&str], work: impl FnOnce() -> T) -> T {
        *self.wrapper.lock().unwrap() = wrapper.iter().map(|&word| word.into()).collect();
        let outcome = work();
        self.wrapper.lock().unwrap().clear();
        outcome
    }

    pub fn command(&self, program: impl AsRef<OsStr>, folder: &Path) -> Command {
        let inherited = env::var_os("PATH").unwrap();
        let path = env::join_paths(
            [self.home().join("bin")].into_iter().chain(env::split_paths(&inherited)),
        )
        .unwrap();
        let wrapper = self.wrapper.lock().unwrap();
        let before = wrapper.iter().filter(|_| program.as_ref() == self.binary()).map(OsStr::new);
        let mut words = before.chain([program.as_ref()]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words);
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
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }
}

/// Starts `command` with `input` and then the end of input.
pub fn start(command: &mut Command, input: impl AsRef<[u8]>) -> Child {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut pipe, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    // A program may rightly leave before it has read everything.
    std::thread::spawn(move || pipe.write_all(&input).ok());
    child
}

#[track_caller]
pub fn succeed(output: Output) -> String {
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}
