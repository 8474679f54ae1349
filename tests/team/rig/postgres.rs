//! A PostgreSQL server of the test's own, on loopback.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};

use postgres::{Client, NoTls};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::support::{succeed, wait_until};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Cluster {
    folder: TempDir,
    port: u16,
    process: Option<Child>,
}

impl Cluster {
    pub fn start() -> Self {
        let mut cluster = Self { folder: TempDir::new().unwrap(), port: 0, process: None };
        if cluster.folder.path().metadata().unwrap().uid() == 0 {
            chown(cluster.folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let args = ["--no-sync", "--auth=trust", "--encoding=UTF8", "--username=team", "data"];
        succeed(cluster.command("initdb").args(args).output().unwrap());
        cluster.port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        cluster.run();
        cluster
    }

    pub fn run(&mut self) {
        let log = File::create(self.folder.path().join("log")).unwrap();
        let mut command = self.command("postgres");
        command.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-p", &self.port.to_string()]);
        self.process = Some(command.stderr(log).spawn().unwrap());
        wait_until(|| Client::connect(&self.url(), NoTls).is_ok());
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
        if rustix::process::getuid().is_root() {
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

/// Debian keeps the server's programs off `PATH`.
fn find(program: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let debian = versions.map(|version| version.path().join("bin").join(program));
    let found = which::which(program).ok().or(debian.filter(|path| path.exists()).max());
    found.unwrap_or_else(|| panic!("{program} is not on PATH; install the PostgreSQL server"))
}
