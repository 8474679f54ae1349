//! Whether git tracks a file, in a repository above it or in a bare one for the home's dotfiles.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::disk;
use crate::machine::{Machine, descend};

const YADM: &str = ".local/share/yadm/repo.git";

/// `file` is a real path. In a repository that git cannot be asked about, it counts as tracked.
pub(super) fn tracks(file: &Path, machine: &Machine) -> bool {
    let is_checkout = |top: &&Path| top.join(".git").is_file() || top.join(".git/index").is_file();
    let home = disk::real_path(&machine.home);
    file.ancestors().skip(1).filter(is_checkout).any(|top| lists(file, top, None))
        || bare_repositories(&home).any(|bare| lists(file, &home, Some(&bare)))
}

fn bare_repositories(home: &Path) -> impl Iterator<Item = PathBuf> {
    // Not every folder, since a look into ~/Documents has macOS ask for permission.
    let is_likely =
        |name: &str| name.starts_with('.') || name.contains("dot") || name.ends_with(".git");
    let entries = fs::read_dir(home).into_iter().flatten().flatten();
    entries
        .filter(move |entry| is_likely(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .chain([descend(home, YADM)])
        .filter(|folder| folder.join("HEAD").is_file() && folder.join("index").is_file())
}

fn lists(file: &Path, top: &Path, bare: Option<&Path>) -> bool {
    let Ok(way) = file.strip_prefix(top) else { return false };
    let mut git = Command::new("git");
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(variable);
    }
    if let Some(bare) = bare {
        git.env("GIT_DIR", bare).env("GIT_WORK_TREE", top);
    }
    git.current_dir(top).args(["--literal-pathspecs", "ls-files", "--"]).arg(way);
    let output = git.stdin(Stdio::null()).output();
    !output.is_ok_and(|output| output.status.success() && output.stdout.is_empty())
}
