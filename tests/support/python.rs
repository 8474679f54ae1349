//! Pinned Python packages, installed once.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::succeed;

/// The programs of an environment that has the `requirements.txt` of `folder`.
pub fn python(folder: &Path) -> PathBuf {
    let requirements = folder.join("requirements.txt");
    let guard = File::open(&requirements).unwrap();
    guard.lock().unwrap();
    let environment = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder.file_name().unwrap());
    let run = |command: &mut Command| {
        succeed(command.output().expect("this test needs python3, with venv and pip"))
    };
    let programs = environment.join("bin");
    if !programs.join("pip").exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&environment));
    }
    let pip = ["-m", "pip", "install", "-qr"];
    run(Command::new(programs.join("python")).args(pip).arg(requirements));
    programs
}
