mod chat;
#[cfg(feature = "server")]
pub mod dashboard;
mod dice;
pub mod encoder;
pub mod export;
#[cfg(feature = "server")]
mod npm;
mod python;
mod sandbox;
mod server;
mod terminal;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::Value;

pub use chat::Chat;
pub use dice::{Dice, seeds};
#[cfg(feature = "server")]
pub use npm::with_packages;
pub use python::python;
pub use sandbox::{Sandbox, executable, start, succeed};
pub use server::Server;
pub use terminal::Terminal;

/// A new sandbox, and a repository in it.
pub fn in_repository() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    let app = sandbox.repository("work/app");
    (sandbox, app)
}

/// The `text` of each object, sorted.
pub fn texts(objects: &[Value]) -> Vec<String> {
    let mut texts: Vec<_> =
        objects.iter().map(|object| object["text"].as_str().unwrap().to_owned()).collect();
    texts.sort();
    texts
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}

/// The files under `folder` that hold `text` anywhere in their bytes, in any letter case.
pub fn files_holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let holds = |file: &PathBuf| match fs::read(file) {
        // A running server may remove a file at any moment.
        Err(error) if error.kind() == ErrorKind::NotFound => false,
        bytes => {
            String::from_utf8_lossy(&bytes.unwrap()).to_lowercase().contains(&text.to_lowercase())
        }
    };
    files_under(folder).into_iter().filter(holds).collect()
}

/// The limit only ends a test that hangs.
#[track_caller]
pub fn wait_until(is_so: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A token that is made at run time, so that no scanner takes this file for a leak.
pub fn made_up_token() -> String {
    format!("ghp_{}", "q7Zk2Wm9Xb4R".repeat(3))
}

#[macro_export]
macro_rules! assert_holds {
    ($text:expr, $($part:expr),+) => {{
        let text = $text.to_string();
        $(assert!(text.contains($part), "{:?} is not in:\n{text}", $part);)+
    }};
}

#[macro_export]
macro_rules! assert_lacks {
    ($text:expr, $($part:expr),+) => {{
        let text = $text.to_string();
        $(assert!(!text.contains($part), "{:?} is in:\n{text}", $part);)+
    }};
}
