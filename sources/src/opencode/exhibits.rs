//! What the parts of OpenCode's messages showed the model.

use crosslore_memory::Exhibit;

use super::parts;
use super::progress::{Author, Part};
use super::templates::Templates;
use crate::exhibits::{Origin, typed};
use crate::json::Object;
use crate::text;

/// Tools whose results repeat what the agent wrote or the person answered.
const ECHOING: &[&str] = &[
    "apply_patch",
    "edit",
    "invalid",
    "multiedit",
    "patch",
    "question",
    "todoread",
    "todowrite",
    "write",
];

pub fn of(part: &Part, templates: &Templates) -> Vec<Exhibit> {
    let mut exhibits: Vec<_> = parts::acts(part, templates).into_iter().filter_map(typed).collect();
    let (data, has_typed) = (&part.data, !exhibits.is_empty());
    match &*data.text("type") {
        "text" if part.author == Author::User && !is_notice(data) => {
            let text = data.text("text");
            if has_typed {
                exhibits.extend(text::insertions(&text));
            } else if text::starts_with_any(&text, &["<path>", "<file>"]) {
                exhibits.extend(text::foreign(&text));
            } else {
                exhibits.extend(text::injected(&text));
            }
        }
        // A result that holds an answer or a refusal only quotes the person.
        "tool" if !has_typed => exhibits.extend(result(data)),
        _ => {}
    }
    exhibits
}

/// The client's own words, and text that the model is not sent.
fn is_notice(part: &Object) -> bool {
    part.flag("ignored")
        || parts::announces_shell_escape(part)
        || part.object("metadata").flag("compaction_continue")
        || (part.flag("synthetic") && part.text("text").starts_with("Called the Read tool with"))
}

fn result(part: &Object) -> Option<Exhibit> {
    let state = part.object("state");
    let origin = match &*part.text("tool") {
        "bash" => Origin::of_command(&state.object("input").text("command")),
        tool if parts::is_ours(tool) => Origin::Ours,
        tool if ECHOING.contains(&tool) => Origin::Echo,
        _ => Origin::Foreign,
    };
    // A command that was stopped leaves what it printed in `metadata`.
    let printed = || state.object("metadata").string("output");
    origin.exhibit(&state.string("output").or_else(printed).or_else(|| state.string("error"))?)
}
