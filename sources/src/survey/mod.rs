//! Finds all that can be imported from a path that the person named.

mod ignored;
mod sieve;

use std::io;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::discover::{Discovery, Found, recognise, walk};
use crate::import::{self, Entry, Export, unpack, unsupported};
use crate::private::is_private;
use crate::reader::READERS;
use crate::sqlite::MAGIC;

/// Tools leave these in the folders that they fill.
const MARKS_OF_A_CACHE: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
const ONLY_GEMS: &str =
    "holds Gemini's Gems and no chats; in Takeout, tick My Activity > Gemini Apps";

#[derive(Debug, Default)]
pub struct Survey {
    pub transcripts: Discovery,
    pub exports: Vec<Export>,
    /// Each error names its file.
    pub unreadable: Vec<anyhow::Error>,
    /// What was left out on purpose, in words for the user.
    pub notes: Vec<String>,
}

/// A file of no known format is an error when `path` names it, and is passed over in a folder or zip.
pub fn survey(path: &Path) -> Result<Survey> {
    let context = || format!("could not read {}", path.display());
    let metadata = path.metadata().with_context(context)?;
    ensure!(
        !is_private(path),
        "{} may hold an account or a key, so it is never read",
        path.display()
    );
    let (mut survey, mut others) = (Survey::default(), Vec::new());
    if metadata.is_dir() {
        let is_cache = |folder: &Path| MARKS_OF_A_CACHE.iter().any(|it| folder.join(it).is_file());
        survey.transcripts = walk(path, |entry| match entry.is_dir() {
            true if entry != path && is_cache(entry) => Ok(Some(Vec::new())),
            true => recognise(entry),
            false => survey.sort(entry, &mut others),
        });
    } else {
        ensure!(metadata.is_file(), "{} is a pipe or a device; save it as a file", path.display());
        let Some(found) = survey.sort(path, &mut others).with_context(context)? else {
            survey.exports.push(named_document(&others[0])?);
            return Ok(survey);
        };
        survey.transcripts.found = found;
    }
    let is_zip = metadata.is_file() && !others.is_empty();
    let has_gems = others.iter().any(is_gems);
    let (documents, notes) = sieve::sift(others, path, &survey.transcripts);
    survey.exports.extend(documents);
    survey.notes = notes;
    let is_index = |export: &Export| export.entry.name() == "archive_browser.html";
    if has_gems && survey.exports.iter().all(is_index) && survey.transcripts.found.is_empty() {
        bail!("{} {ONLY_GEMS}", path.display());
    }
    if is_zip && survey.exports.is_empty() && survey.unreadable.is_empty() {
        survey.unreadable.push(nothing_in(path));
    }
    Ok(survey)
}

impl Survey {
    /// The sessions in `file`, or nothing if it is no export, zip or transcript. What may be a
    /// document goes to `others`.
    fn sort(&mut self, file: &Path, others: &mut Vec<Entry>) -> Result<Option<Vec<Found>>> {
        let entry = Entry::on_disk(file)?;
        if let Some(export) = Export::of(&entry) {
            self.exports.push(export);
        } else if let Some(members) = unpack(&entry) {
            others.extend(members.is_empty().then(|| entry.without_head()));
            for member in members {
                match member.map(|member| (Export::of(&member), member)) {
                    Ok((Some(export), _)) => self.exports.push(export),
                    Ok((None, member)) => match check_unknown(&member) {
                        Ok(()) => others.push(member.without_head()),
                        Err(error) => self.unreadable.push(error),
                    },
                    Err(error) => self.unreadable.push(error),
                }
            }
        } else {
            let found = recognise(file)?;
            others.extend(found.is_none().then(|| entry.without_head()));
            return Ok(found);
        }
        Ok(Some(Vec::new()))
    }
}

/// A member of a zip may be of no known format only because it is damaged.
fn check_unknown(member: &Entry) -> Result<()> {
    let name = member.name();
    if member.head().is_empty() || name.ends_with(".json") || name.ends_with(".html") {
        let read = member.with_bytes(|bytes| Ok(io::copy(bytes, &mut io::sink())?));
        read.with_context(|| member.location().to_owned())?;
    }
    Ok(())
}

/// Of the product that Takeout calls "Gemini".
fn is_gems(entry: &Entry) -> bool {
    ["gemini_gems_data.html", "gemini_scheduled_actions_data.html"].contains(&&*entry.name())
}

/// Any text will do, since the person asked for it.
fn named_document(entry: &Entry) -> Result<Export> {
    let name = entry.location();
    ensure!(entry.size() > 0, "{name} is empty; save or export it again");
    let has_table = |table: &&str| entry.head().contains(&format!("CREATE TABLE {table} "));
    ensure!(
        !entry.head().starts_with(MAGIC)
            || !["spaces", "events", "forgotten"].iter().all(has_table),
        "{name} is a store or a backup of crosslore's; `crosslore backup --restore FILE` puts it in \
         the place of this store, and to merge two stores, import what `crosslore export` writes"
    );
    ensure!(!is_gems(entry), "{name} {ONLY_GEMS}");
    if let Some(document) = Export::document(entry) {
        return Ok(document);
    }
    if let Some(extension) = unsupported(entry.path()) {
        bail!("{name}: crosslore cannot read the .{extension} format; {}", sieve::CONVERT);
    }
    let mut accepted: Vec<_> =
        READERS.iter().map(|it| it.accepts()).chain(import::accepted()).collect();
    accepted.dedup();
    bail!(
        "{name} is in an unknown format; give one of these, or a folder or zip that holds them:\n  {}",
        accepted.join("\n  ")
    )
}

fn nothing_in(zip: &Path) -> anyhow::Error {
    anyhow!(
        "{} holds no export or document that crosslore can read; if it holds agents' transcripts, \
         unpack it and import the folder",
        zip.display()
    )
}
