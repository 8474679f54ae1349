//! Packages from npm that tests drive the product with.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::succeed;

/// `folder` is in the repository. Its pinned packages are installed, unless they are there.
pub fn with_packages(folder: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let guard = File::open(folder.join("package.json")).unwrap();
    guard.lock().unwrap();
    let pinned = fs::read(folder.join("package-lock.json")).unwrap();
    let installed = folder.join("node_modules/.installed-lock.json");
    if fs::read(&installed).ok().as_ref() != Some(&pinned) {
        let args = ["ci", "--ignore-scripts", "--no-audit", "--no-fund"];
        let output = Command::new("npm").args(args).current_dir(&folder).output();
        succeed(output.expect("this test needs Node.js and npm"));
        fs::write(installed, pinned).unwrap();
    }
    folder
}
