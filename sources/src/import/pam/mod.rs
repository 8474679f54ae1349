//! Portable Agent Memory 1.0, as its Python SDK and its browser extension write it.

mod entries;
mod hashes;
mod writer;

use anyhow::{Context, Result, ensure};

pub use writer::PamWriter;

use super::{Entry, Format, Sink};
use crate::json::{Json, Object};
use entries::Parcels;
use hashes::Dialect;

/// The SDK reads 50.
const MAX_MIB: u64 = 64;
const LISTS: [&str; 5] = ["episodic", "semantic", "procedural", "working", "identity"];
/// The tag of an entry that crosslore wrote, whose other tags say what PAM has no field for.
const OUR_TAG: &str = "crosslore";

pub struct Pam;

impl Format for Pam {
    fn accepts(&self) -> &'static str {
        "Portable Agent Memory (.pam, .pam.cbor)"
    }

    /// With its keys in another order, the head may hold nothing but entries.
    fn recognises(&self, entry: &Entry) -> bool {
        let head = entry.head();
        let has = |parts: &[&str]| parts.iter().all(|part| head.contains(part));
        let is_json = head.trim_start().starts_with('{')
            && (has(&["\"pam_version\""])
                || has(&["\"source_agent\"", "\"episodic\""])
                || has(&["\"parent_ids\"", "\"blake3:"])
                || has(&["\"sha256:"]) && entry.name().ends_with(".pam"));
        is_json || (has(&["pam_version"]) || has(&["parent_ids", "blake3:"])) && is_cbor(entry)
    }

    fn read(&self, entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
        let text = if is_cbor(entry) {
            from_cbor(&entry.bytes(MAX_MIB)?)?
        } else {
            entry.text(MAX_MIB)?
        };
        let file = Object::parse(&text).context(DAMAGED)?;
        let version = file.string("pam_version").or(file.string("version")).unwrap_or("1".into());
        ensure!(
            version.split('.').next() == Some("1"),
            "it is in version {version:.20} of Portable Agent Memory, and only 1 is known; upgrade crosslore"
        );
        let checked: Vec<_> =
            each_entry(&file).map(|(list, _, item)| hashes::check(list, item)).collect();
        match file.string("root_hash") {
            Some(root) => ensure!(
                Dialect::of(&root).root_of(checked.iter().map(|it| it.id.as_str()).collect())
                    == root,
                "its root hash does not match, so entries were added, removed or replaced after it \
                 was written; nothing of it was imported. Export it again"
            ),
            None => sink.note(&format!(
                "{} has no root hash, so only its entries were checked.",
                entry.location()
            )),
        }
        let mut parcels = Parcels::new(&file, entry);
        for ((list, place, item), checked) in each_entry(&file).zip(checked) {
            if checked.is_intact {
                parcels.add(list, &checked.id, &item.object());
            } else {
                sink.skip(&format!(
                    "{list} entry {place} ({:.19}) does not match its hash: it was tampered with, or damaged",
                    checked.id
                ));
            }
        }
        parcels.finish().try_for_each(|parcel| sink.take(parcel))
    }
}

const DAMAGED: &str = "it is cut off or damaged, so its hashes cannot be checked; export it again";

/// With its list, and its place in that from 1.
fn each_entry<'a>(file: &Object<'a>) -> impl Iterator<Item = (&'static str, usize, Json<'a>)> {
    let items =
        |list| (1..).zip(file.get(list).items()).map(move |(place, item)| (list, place, item));
    LISTS.into_iter().flat_map(items)
}

/// It begins with a map.
fn is_cbor(entry: &Entry) -> bool {
    let mut first = [0];
    entry.with_bytes(|bytes| Ok(bytes.read_exact(&mut first)?)).is_ok()
        && matches!(first, [0xa0..=0xbf])
}

fn from_cbor(bytes: &[u8]) -> Result<String> {
    let value: serde_json::Value = ciborium::from_reader(bytes).ok().context(DAMAGED)?;
    Ok(value.to_string())
}
