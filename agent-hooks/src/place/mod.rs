//! Finds the repository that a folder is in.
//!
//! It reads git's files itself: starting git would take as long as the rest of a hook.

mod origin;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crosslore_memory::{Place, Store};

pub fn current() -> Result<Place> {
    Ok(of(&std::env::current_dir().context("the current folder is gone; change to another")?))
}

/// A folder that is gone counts as part of the nearest repository above it.
pub fn of(folder: &Path) -> Place {
    let folder = real_path(folder);
    folder
        .ancestors()
        .find_map(|top| in_checkout(top, &folder))
        .unwrap_or_else(|| Place::plain(&folder))
}

/// The place where an old session ran. If its folder is gone, the remote that the transcript
/// recorded and the repositories that the store has seen are asked before the folders above it.
pub fn of_past_session(folder: &Path, remote: Option<&str>, store: &Store) -> Result<Place> {
    let place = Place { branch: None, ..of(folder) };
    let origin = remote.and_then(|url| origin::normalise(url, folder));
    if folder.exists() {
        // The remote may have been renamed since, so what is there now counts for more.
        return Ok(if !place.is_repository { Place { origin, ..place } } else { place });
    }
    let folder = place.folder();
    if origin.is_some() && origin != place.origin {
        return Ok(Place { origin, ..Place::plain(&folder) });
    }
    for top in folder.ancestors().take_while(|top| !top.exists()) {
        if store.seen_at(top)? == Some(true) {
            return Ok(Place { subfolder: folder.strip_prefix(top)?.into(), ..Place::plain(top) });
        }
    }
    Ok(place)
}

fn in_checkout(top: &Path, folder: &Path) -> Option<Place> {
    let dot_git = top.join(".git");
    let own = if dot_git.is_dir() {
        dot_git
    } else {
        top.join(first_line(&dot_git)?.strip_prefix("gitdir:")?.trim())
    };
    let common = real_path(
        &first_line(&own.join("commondir")).map_or(own.clone(), |common| own.join(common)),
    );
    // A bare repository or a submodule has no folder that its worktrees could agree on.
    let root = common.parent().filter(|_| common.ends_with(".git")).unwrap_or(&common);
    let config = fs::read(common.join("config")).unwrap_or_default();
    Some(Place {
        checkout: top.into(),
        subfolder: folder.strip_prefix(top).ok()?.into(),
        root: root.into(),
        is_repository: true,
        branch: first_line(&own.join("HEAD"))
            .and_then(|head| Some(head.strip_prefix("ref: refs/heads/")?.into())),
        origin: origin::url_in(&String::from_utf8_lossy(&config))
            .and_then(|url| origin::normalise(&url, root)),
        born: common
            .metadata()
            .and_then(|common| common.created())
            .ok()
            .and_then(|born| born.try_into().ok()),
    })
}

fn first_line(path: &Path) -> Option<String> {
    Some(fs::read_to_string(path).ok()?.lines().next()?.trim().into())
}

/// Absolute, with the links resolved in as much of it as exists.
pub fn real_path(path: &Path) -> PathBuf {
    let resolved = path
        .ancestors()
        .find_map(|top| Some((top.canonicalize().ok()?, path.strip_prefix(top).ok()?)));
    resolved.map_or(path.into(), |(top, rest)| top.components().chain(rest.components()).collect())
}
