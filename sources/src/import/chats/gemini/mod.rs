//! Gemini, from Google Takeout's "My Activity": one entry for each prompt, as JSON or as a page.

mod date;
mod html;
mod log;
mod page;

use anyhow::Result;
use jiff::Timestamp;

pub use page::{is_page, read as read_page};

use crate::import::stream::{Layout, each_object};
use crate::import::{Entry, Sink};
use crate::json::{Json, Object};
use log::Log;

pub const SOURCE: &str = "gemini-apps";
const LAYOUT: Layout = Layout { lists: &[], marks: &["header"] };
const CHAT_ADDRESS: &str = "https://gemini.google.com/app/";

struct Activity {
    at: Timestamp,
    /// What was done, in the account's language, and then the prompt.
    title: String,
    answer: String,
    chat: Option<String>,
    /// Each attachment's name, and its file in the export.
    files: Vec<(String, String)>,
}

/// Of any product.
pub fn is_activity(item: &Object) -> bool {
    ["header", "title", "time"].iter().all(|field| item.has(field))
        && (item.has("products") || is_gemini(&item.text("header")))
}

pub fn read_json(entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
    let mut log = Log::new(entry)?;
    let outcome = each_object(entry, LAYOUT, sink, |item, sink| {
        if !is_gemini(&item.text("header")) && !is_gemini(&item.get("products").joined(" ")) {
            return Ok(());
        }
        let (Some(at), Some(title)) = (item.time("time"), item.string("title")) else {
            super::skip(item, "has no time or no title", sink);
            return Ok(());
        };
        // Nothing says which of several drafts was chosen.
        let drafts = item.objects("safeHtmlItem").map(|draft| html::text(&draft.text("html")));
        let answer = drafts.collect::<Vec<_>>().join("\n\n");
        let mut links = item.objects("details").map(|detail| detail.text("url"));
        let chat = links.find_map(|link| chat_in(&link)).or(chat_in(&item.text("titleUrl")));
        log.add(Activity { at, title, answer, chat, files: files_of(item) })
    });
    log.deliver(sink).and(outcome)
}

/// Only the brand is the same in every language. A site's address is the header of a visit to it.
fn is_gemini(product: &str) -> bool {
    product.contains("Gemini") && !product.contains('.') || product == "Bard"
}

fn chat_in(text: &str) -> Option<String> {
    let (_, rest) = text.split_once(CHAT_ADDRESS)?;
    let id = rest.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    (!id.is_empty()).then(|| id.into())
}

fn files_of(item: &Object) -> Vec<(String, String)> {
    let listed = item.get("attachedFiles").items().chain([item.get("imageFile")]).map(Json::text);
    let mut files: Vec<_> = listed.filter(|file| !file.is_empty()).collect();
    files.sort();
    files.dedup();
    let name_of = |file: &str| {
        let subtitle = item.objects("subtitles").find(|subtitle| subtitle.text("url") == file)?;
        Some(subtitle.string("name")?.trim_start_matches('-').trim().to_owned())
    };
    files.iter().map(|file| (name_of(file).unwrap_or(file.to_string()), file.to_string())).collect()
}
