//! A PostgreSQL server of the test's own, on loopback.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use postgres::{Client, NoTls};
use rustix::process::{Pid, Signal, getuid, kill_process};
use tempfile::TempDir;

use super::port::reserved_port;
use crate::support::succeed;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// Each file with its content, after the folder that it is in.
type Tree = Vec<(PathBuf, Option<Vec<u8>>)>;

/// What `initdb` makes. To copy it is much quicker.
static TEMPLATE: LazyLock<Tree> = LazyLock::new(|| {
    let cluster = Cluster::empty();
    let mut initdb = cluster.command("initdb");
    initdb.args(["--no-sync", "--auth=trust", "--encoding=UTF8", "--username=team", "."]);
    succeed(initdb.output().unwrap());
    read_tree(cluster.folder.path(), Path::new(""))
});

pub struct Cluster {
    folder: TempDir,
    port: u16,
    process: Option<Child>,
}

impl Cluster {
    pub fn start() -> Self {
        let mut cluster = Self::empty();
        for (path, content) in TEMPLATE.iter() {
            match content {
                Some(content) => drop(cluster.write(path, content)),
                None => {
                    fs::create_dir(cluster.folder.path().join(path)).unwrap();
                    hand_over(&cluster.folder.path().join(path));
                }
            }
        }
        cluster.port = reserved_port();
        cluster.run();
        cluster
    }

    fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        hand_over(folder.path());
        Self { folder, port: 0, process: None }
    }

    /// Puts a file in its data folder.
    pub fn write(&self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let file = self.folder.path().join(file);
        fs::write(&file, content).unwrap();
        hand_over(&file);
        file
    }

    /// Starts it again after [`Self::kill`].
    pub fn run(&mut self) {
        let (log, started) = (self.folder.path().join("log"), Instant::now());
        while Client::connect(&self.url(), NoTls).is_err() {
            let is_late = started.elapsed() > Duration::from_secs(120);
            assert!(!is_late, "{}", fs::read_to_string(&log).unwrap());
            // It gives up while a process of the last run lives, or a client has its port.
            if self.process.as_mut().is_none_or(|it| it.try_wait().unwrap().is_some()) {
                let mut command = self.command("postgres");
                command.args([
                    "-D",
                    ".",
                    "-h",
                    "127.0.0.1",
                    "-k",
                    "",
                    "-p",
                    &self.port.to_string(),
                ]);
                self.process = Some(command.stderr(File::create(&log).unwrap()).spawn().unwrap());
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Gives signal 9 to each of its processes.
    pub fn kill(&mut self) {
        let (mut client, mut process) = (self.client(), self.process.take().unwrap());
        // Stopped, it neither starts new ones nor reaps these, so their ids stay theirs.
        kill_process(Pid::from_child(&process), Signal::STOP).unwrap();
        let children = client.query("SELECT pid FROM pg_stat_activity", &[]).unwrap();
        for child in children.iter().filter_map(|row| Pid::from_raw(row.get(0))) {
            let _ = kill_process(child, Signal::KILL);
        }
        process.kill().unwrap();
        process.wait().unwrap();
    }

    pub fn url(&self) -> String {
        format!("postgres://team@127.0.0.1:{}/postgres", self.port)
    }

    pub fn client(&self) -> Client {
        Client::connect(&self.url(), NoTls).unwrap()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(find(program));
        command.env_clear().current_dir(self.folder.path());
        if getuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            let _ = kill_process(Pid::from_child(process), Signal::QUIT);
            let _ = process.wait();
        }
    }
}

fn read_tree(root: &Path, folder: &Path) -> Tree {
    let mut tree = Tree::new();
    for entry in fs::read_dir(root.join(folder)).unwrap() {
        let path = folder.join(entry.unwrap().file_name());
        if root.join(&path).is_dir() {
            tree.push((path.clone(), None));
            tree.extend(read_tree(root, &path));
        } else {
            tree.push((path.clone(), Some(fs::read(root.join(path)).unwrap())));
        }
    }
    tree
}

/// Makes `path` the server's alone, as it demands of its folder and its key.
fn hand_over(path: &Path) {
    let mode = if path.is_dir() { 0o700 } else { 0o600 };
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    if getuid().is_root() {
        chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
    }
}

/// Debian keeps the server's programs off `PATH`.
fn find(program: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let debian = versions.map(|version| version.path().join("bin").join(program));
    let found = which::which(program).ok().or(debian.filter(|path| path.exists()).max());
    found.unwrap_or_else(|| panic!("{program} is not on PATH; install the PostgreSQL server"))
}
