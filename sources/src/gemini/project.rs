//! Finds the folder that a chat was held in. The chat records only a hash of it.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::json::Object;
use crate::mentions::{self, head};

/// The folder `tmp/NAME/chats` that holds a session or, a level further down, a subagent.
pub fn chats(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).take(2).find(|folder| folder.ends_with("chats"))
}

/// If nothing tells, the folder `tmp/NAME` stands in, which keeps one project's chats together.
pub fn folder(chat: &Path, hash: &str) -> Option<PathBuf> {
    let is_hashed = |folder: &Path| {
        let digest = Sha256::digest(folder.as_os_str().as_encoded_bytes());
        digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>() == hash
    };
    let own = chats(chat).and_then(Path::parent);
    let marked = || {
        let root = head(&own?.join(".project_root"))?;
        Some(root.trim()).filter(|root| !root.is_empty()).map(PathBuf::from)
    };
    let listed = || {
        let (own, list) = (own?, head(&own?.parent()?.with_file_name("projects.json"))?);
        let projects = Object::parse(&list)?.object("projects");
        let mut projects = projects.fields().map(|(root, name)| (Path::new(root), name.text()));
        let (root, _) = projects.find(|(root, name)| own.ends_with(&**name) || is_hashed(root))?;
        Some(root.to_owned())
    };
    let mentioned = || mentions::folder(chat, is_hashed);
    marked().or_else(listed).or_else(mentioned).or_else(|| own.map(Path::to_owned))
}
