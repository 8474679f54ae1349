//! Finds the folder that a Cursor chat was held in.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::json::Object;
use crate::{mentions, sqlite};

/// Transcripts are kept under a slug of their folder's path, which cannot be reversed. If no one
/// folder fits it, the slug's own folder stands in, which keeps one project's chats together.
pub fn of_transcript(path: &Path) -> Option<PathBuf> {
    let own = path.ancestors().take(3).find(|it| it.ends_with("agent-transcripts"))?.parent()?;
    let wanted = slug(Path::new(own.file_name()?));
    let fits = |folder: &Path| slug(folder) == wanted;
    let on_disk = || {
        let mut fitting = Vec::new();
        search(own.ancestors().last()?, &wanted, &mut fitting);
        fitting.pop().filter(|_| fitting.is_empty())
    };
    mentions::folder(path, fits).or_else(on_disk).or_else(|| Some(own.to_owned()))
}

fn slug(path: &Path) -> String {
    let path = path.to_string_lossy().to_ascii_lowercase();
    let words = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| format!("{word}-")).collect()
}

/// Lists only the folders on the way to one whose slug is `wanted`.
fn search(folder: &Path, wanted: &str, fitting: &mut Vec<PathBuf>) {
    let so_far = slug(folder).len();
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let slug = slug(&path);
        if slug.len() > so_far && wanted.starts_with(&slug) && path.is_dir() {
            if slug == wanted { fitting.push(path) } else { search(&path, wanted, fitting) }
        }
    }
}

/// From a chat's row in the database, or from its entry in an index.
pub fn of_chat(chat: &Object) -> Option<PathBuf> {
    let uri = chat.object("workspaceIdentifier").object("uri");
    uri.string("fsPath").or_else(|| uri.string("path")).map(PathBuf::from)
}

/// By chat, from the index in `database` and the older ones that each workspace has beside it.
pub fn of_chats(database: &Path) -> HashMap<String, PathBuf> {
    let storage = database.parent().map(|global| global.with_file_name("workspaceStorage"));
    let workspaces = storage.into_iter().flat_map(fs::read_dir).flatten().flatten();
    let older = workspaces.flat_map(|workspace| {
        let folder = of_workspace(&workspace.path());
        indexed(&workspace.path().join("state.vscdb"), "composer.composerData", folder)
    });
    older.chain(indexed(database, "composer.composerHeaders", None)).collect()
}

fn of_workspace(storage: &Path) -> Option<PathBuf> {
    let text = mentions::head(&storage.join("workspace.json"))?;
    let uri = Object::parse(&text)?.string("folder")?;
    let path = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?;
    Some(if cfg!(windows) { path.trim_start_matches('/') } else { &path }.into())
}

fn indexed(database: &Path, key: &str, otherwise: Option<PathBuf>) -> Vec<(String, PathBuf)> {
    let index = sqlite::open(database, &["ItemTable"]).ok().flatten().and_then(|connection| {
        let query = "SELECT value FROM ItemTable WHERE key = ?1";
        connection.query_row(query, [key], |row| sqlite::text(row, 0)).ok()
    });
    let index = index.unwrap_or_default();
    let placed = |chat: Object| chat.string("composerId").zip(of_chat(&chat).or(otherwise.clone()));
    Object::parse(&index).unwrap_or_default().objects("allComposers").filter_map(placed).collect()
}
