//! Whether git tracks a file, in a repository above it or in a bare one for the home's dotfiles.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::disk;
use crate::machine::{Machine, descend};

/// Where people and their tools keep a repository of dotfiles, besides the home itself.
const SHELVES: &[&str] = &[
    ".config",
    ".config/vcsh/repo.d",
    ".local/share",
    ".local/share/yadm",
    "code",
    "dev",
    "git",
    "projects",
    "repos",
    "src",
];

/// `file` is a real path. In a repository that git cannot be asked about, it counts as tracked.
pub(crate) fn tracks(file: &Path, machine: &Machine) -> bool {
    let is_checkout = |top: &&Path| top.join(".git").is_file() || top.join(".git/index").is_file();
    let home = disk::real_path(&machine.home);
    file.ancestors().skip(1).filter(is_checkout).any(|top| lists(file, top, None))
        || bare_repositories(&home).any(|bare| lists(file, &home, Some(&bare)))
}

/// Whether git tracks `file`, or would after `git add --all`.
pub(crate) fn may_commit(file: &Path, machine: &Machine) -> bool {
    let top = file.ancestors().skip(1).find(|top| top.join(".git").exists());
    let is_ignored = |top: &Path| {
        let output = git(top).args(["check-ignore", "--quiet", "--"]).arg(file).output();
        output.is_ok_and(|output| output.status.success())
    };
    top.is_some_and(|top| !is_ignored(top)) || tracks(file, machine)
}

fn bare_repositories(home: &Path) -> impl Iterator<Item = PathBuf> {
    // Not every folder, since a look into ~/Documents has macOS ask for permission.
    let shelves = SHELVES.iter().map(|shelf| descend(home, shelf)).chain([home.into()]);
    let entries = shelves.flat_map(fs::read_dir).flatten().flatten();
    entries
        .flat_map(|entry| {
            let (name, path) = (entry.file_name().to_string_lossy().to_lowercase(), entry.path());
            let is_likely = name.starts_with('.') || name.contains("dot") || name.ends_with(".git");
            [name.contains("dot").then(|| path.join(".git")), is_likely.then_some(path)]
        })
        .flatten()
        .filter(|folder| folder.join("HEAD").is_file() && folder.join("index").is_file())
}

fn lists(file: &Path, top: &Path, bare: Option<&Path>) -> bool {
    let Ok(way) = file.strip_prefix(top) else { return false };
    let mut git = git(top);
    if let Some(bare) = bare {
        git.env("GIT_DIR", bare).env("GIT_WORK_TREE", top);
    }
    let output = git.args(["--literal-pathspecs", "ls-files", "--"]).arg(way).output();
    !output.is_ok_and(|output| output.status.success() && output.stdout.is_empty())
}

fn git(top: &Path) -> Command {
    let mut git = Command::new("git");
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(variable);
    }
    git.current_dir(top).stdin(Stdio::null());
    git
}
