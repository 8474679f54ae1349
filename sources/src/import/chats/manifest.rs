//! The list of an export's parts. It holds no chats itself, and its download links are never shown.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::import::{Entry, Sink};
use crate::json::{Json, Object};

const MAX_MIB: u64 = 32;
const WANTED: &[&str] = &["conversations", "projects", "memories"];

pub fn is_manifest(item: &Object) -> bool {
    item.objects("data_files").any(|file| file.has("category") && file.has("filename"))
        || item.has("export_files") && item.has("logical_files")
}

pub fn read(entry: &Entry, _: &mut dyn Sink) -> Result<()> {
    let mut missing = names_in(entry)?;
    missing.retain(|name| find(entry, name).is_none());
    let names = missing.join(", ");
    match missing.first() {
        None => Ok(()),
        Some(name) if name.ends_with(".zip") => bail!(
            "this is the manifest of a Claude.ai export, and its zips are not beside it; download \
             {names} from the links in it, in a browser that is signed in, put them in its folder \
             and import again"
        ),
        Some(_) => bail!("this ChatGPT export lacks {names}; import the whole zip"),
    }
}

/// What lies beside the manifest at `path`, and is meant when the person names only that.
pub fn parts_of(path: &Path) -> Vec<PathBuf> {
    let is_named_so = |entry: &Entry| entry.name().contains("manifest");
    let Some(entry) = Entry::on_disk(path).ok().filter(is_named_so) else { return Vec::new() };
    let names = names_in(&entry).unwrap_or_default();
    let found = names.iter().filter_map(|name| find(&entry, name));
    let mut parts: Vec<_> = found.map(|name| path.with_file_name(name)).collect();
    parts.dedup();
    parts
}

/// Of the parts that hold something to import.
fn names_in(entry: &Entry) -> Result<Vec<String>> {
    let text = entry.text(MAX_MIB)?;
    let manifest = Object::parse(&text).unwrap_or_default();
    let zips = manifest.objects("data_files").filter_map(|file| file.string("filename"));
    let shards = manifest.object("logical_files").object("conversations.json").get("files").items();
    let names = zips.chain(shards.map(Json::text).map(String::from));
    let is_wanted = |name: &String| WANTED.iter().any(|kind| name.starts_with(kind));
    Ok(names.filter(|name| is_wanted(name) && !name.contains(['/', '\\', ':'])).collect())
}

/// The part itself, or what a zip becomes when it is unpacked.
fn find(manifest: &Entry, name: &str) -> Option<String> {
    let mut places = vec![name.to_owned()];
    if let Some(folder) = name.strip_suffix(".zip") {
        places.push(folder.into());
        if let Some(kind) = folder.strip_suffix("-000") {
            places.extend([kind.into(), format!("{kind}.json")]);
        }
    }
    places.into_iter().find(|place| manifest.is_beside(place))
}
