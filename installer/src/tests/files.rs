//! Links, modes and folders.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;
use crate::target::lasting_path;

fn mode(path: PathBuf) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn links_and_modes_survive() {
    let home = Home::with(&[("dotfiles/state.json", "{ }"), (".claude/other", "")]);
    fs::set_permissions(home.path("dotfiles/state.json"), PermissionsExt::from_mode(0o664))
        .unwrap();
    symlink("dotfiles/state.json", home.path(STATE)).unwrap();
    symlink("../dotfiles/not-there-yet.json", home.path(SETTINGS)).unwrap();
    let before = home.contents();
    home.install("claude");
    assert!(home.read("dotfiles/state.json").contains("crosslore"));
    assert!(home.read("dotfiles/not-there-yet.json").contains("crosslore"));
    home.uninstall("claude");
    assert!(home.path(STATE).is_symlink() && home.path(SETTINGS).is_symlink());
    assert_eq!(mode(home.path(STATE)), 0o664);
    assert_eq!(home.contents(), before);
}

#[test]
fn what_we_create_is_for_the_user_alone() {
    let home = Home::new();
    home.install("codex");
    assert_eq!(mode(home.target.store.clone()), 0o700);
    assert_eq!(mode(home.target.store.join("install-receipt.json")), 0o600);
    assert_eq!(mode(home.path(CONFIG)), 0o600);
}

#[test]
fn folders_that_gained_other_files_stay() {
    let home = Home::new();
    home.install("claude");
    home.write(".claude/projects/a.jsonl", "{}");
    home.write(".local/share/crosslore/memory.db", "facts");
    home.uninstall("claude");
    assert!(!home.path(SETTINGS).exists());
    assert_eq!(
        home.read(".claude/projects/a.jsonl") + &home.read(".local/share/crosslore/memory.db"),
        "{}facts"
    );
}

#[test]
fn a_store_that_cannot_be_written_stops_the_install_before_any_change() {
    let home = Home::with(&[(".local/share/crosslore", "a file")]);
    let before = home.contents();
    assert!(
        home.plan("claude").unwrap().apply().unwrap_err().to_string().contains("share/crosslore")
    );
    assert_eq!(home.contents(), before);
}

#[test]
fn files_that_are_not_text_are_refused() {
    let home = Home::with(&[(".codex/hooks.json/inside", "")]);
    fs::write(home.path(STATE), b"\xff\xfe{\0}\0").unwrap();
    assert!(home.plan("claude").err().unwrap().to_string().contains("UTF-8"));
    assert!(home.plan("codex").err().unwrap().to_string().contains("not a regular file"));
}

#[test]
fn a_link_to_the_binary_is_preferred_to_its_versioned_destination() {
    let mut home = Home::new();
    let real = home.write_program("cellar/1.0/crosslore", "");
    for link in ["cellar/crosslore", "lore"] {
        symlink(&real, home.path(link)).unwrap();
    }
    let lasting =
        |home: &Home, invoked: &str| lasting_path(&home.machine, real.clone(), Path::new(invoked));
    assert_eq!(lasting(&home, "crosslore"), real);
    assert_eq!(lasting(&home, "./bin/../lore"), home.path("lore"));

    // The first is another program, and the second is the versioned folder.
    home.set(
        "PATH",
        std::env::join_paths(["bin", "cellar/1.0", "cellar"].map(|folder| home.path(folder)))
            .unwrap(),
    );
    assert_eq!(lasting(&home, real.to_str().unwrap()), home.path("cellar/crosslore"));
}
