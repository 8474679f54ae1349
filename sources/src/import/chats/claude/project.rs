//! A project. Its instructions hold only there, so they are history, and no fact for every agent.

use crosslore_memory::{Message, Parcel, Role};

use super::SOURCE;
use crate::import::Entry;
use crate::import::chats::attachment::Attachments;
use crate::import::chats::chat;
use crate::json::Object;

pub fn is_project(item: &Object) -> bool {
    let is_own = |field| item.get(field).size() > 0;
    item.has("uuid") && (is_own("is_starter_project") || is_own("docs") && is_own("name"))
}

pub fn parcel(entry: &Entry, item: &Object) -> Parcel {
    let id = item.text("uuid");
    let link = Some(format!("https://claude.ai/project/{id}"));
    let mut parcel = chat(SOURCE, &id, item.string("name"), link);
    // Claude.ai puts its own guide into every account.
    if item.flag("is_starter_project") {
        return parcel;
    }
    let at = item.time("updated_at").or(item.time("created_at")).unwrap_or(entry.modified());
    for (field, label) in [("description", "About"), ("prompt_template", "Instructions for")] {
        let note = |text| format!("{label} the project {}: {text}", item.text("name"));
        parcel.messages.extend(item.string(field).map(|it| Message::new(Role::Note, at, note(it))));
    }
    let mut attachments = Attachments::new(entry);
    for doc in item.objects("docs") {
        let at = doc.time("created_at").unwrap_or(at);
        parcel.messages.push(attachments.with_text(
            at,
            &doc.text("filename"),
            &doc.text("content"),
        ));
    }
    parcel
}
