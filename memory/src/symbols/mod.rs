//! The symbol graph: what each checkout defines, what uses what, and which facts name it.
//!
//! Facts and code meet only by name, on read. So a fact is tied as soon as it is saved, and the
//! same fact can lead to different code in two checkouts.

mod graph;
mod links;
mod mention;
mod neighbours;
mod outline;
mod presence;
mod resolve;
mod sources;
mod ties;
mod update;

use graph::Graph;
pub use graph::Symbol;
pub use links::Link;
pub(crate) use mention::{Mention, code_in, mentions};
pub use outline::{Definition, Language, Outline, Relation, SymbolKind, Use};
pub(crate) use presence::Presence;
pub use update::SymbolCounts;

pub(crate) const SCHEMA: &str = include_str!("schema.sql");

/// Stands for a name in the tables. 47 bits fit in six bytes.
fn key(name: &str) -> i64 {
    (crate::id::short_hash(name.as_bytes()) >> 17) as i64
}

fn full_name(qualifier: &str, name: &str) -> String {
    format!("{}.{name}", qualifier.to_lowercase())
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The words of a text that could be names in code.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_name(c)).filter(|word| word.starts_with(|c: char| !c.is_numeric()))
}

/// CJK is left out, because prose in those scripts puts no space around a name.
fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() && !crate::text::is_cjk(c) || matches!(c, '_' | '$')
}

/// It has several words, as no word of prose has: `retry_payment`, `retryPayment`, `HTTPServer`.
fn is_compound(name: &str) -> bool {
    let bytes = name.as_bytes();
    let has_hump = |pair: &[u8]| !pair[0].is_ascii_uppercase() && pair[1].is_ascii_uppercase();
    // "URLs" is a plural.
    let ends_acronym = |run: &[u8]| {
        run[..2].iter().all(u8::is_ascii_uppercase) && run[2..].iter().all(u8::is_ascii_lowercase)
    };
    name.contains('_') || bytes.windows(2).any(has_hump) || bytes.windows(4).any(ends_acronym)
}
