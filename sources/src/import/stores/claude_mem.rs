//! claude-mem: a model's notes on tool use. They are history, and no standing facts.

use crosslore_memory::{Parcel, Role};

use super::row::{Row, Session, lines};
use super::{Table, Tool};

/// The agent's own id first. Old files have the later names.
const IDS: &[&str] =
    &["content_session_id", "claude_session_id", "memory_session_id", "sdk_session_id"];
const SUMMARY: &[&str] =
    &["request", "investigated", "learned", "completed", "next_steps", "notes"];

pub(super) const TOOL: Tool = Tool {
    source: "claude-mem",
    signs: &[&[IDS[0]], &[IDS[1]], &[IDS[2]], &[IDS[3]]],
    lists: &["observations", "sessions", "summaries", "prompts"],
    tables: &[
        Table {
            name: "observations",
            columns: "memory_session_id sdk_session_id project merged_into_project type title \
                      subtitle narrative text facts concepts files_read files_modified created_at \
                      created_at_epoch",
            marks: &["type", "narrative", "text", "facts"],
            read: observation,
            ..Table::PLAIN
        },
        Table {
            name: "session_summaries",
            columns: "memory_session_id sdk_session_id project merged_into_project request \
                      investigated learned completed next_steps notes created_at created_at_epoch",
            marks: SUMMARY,
            read: summary,
            ..Table::PLAIN
        },
        Table {
            name: "user_prompts",
            columns: "content_session_id claude_session_id prompt_text created_at created_at_epoch",
            marks: &["prompt_text"],
            read: prompt,
            ..Table::PLAIN
        },
        Table {
            name: "sdk_sessions",
            columns: "content_session_id claude_session_id memory_session_id sdk_session_id \
                      project platform_source custom_title",
            marks: IDS,
            ids: IDS,
            ..Table::PLAIN
        },
    ],
    ..Tool::PLAIN
};

fn observation(row: &Row) -> Option<Parcel> {
    if row.text("type") == "sensitive" {
        return None;
    }
    let prose = ["title", "subtitle", "narrative", "text"].map(|column| row.text(column).into());
    let lists = [("Concepts", "concepts"), ("Read", "files_read"), ("Changed", "files_modified")];
    let lists = lists.map(|(label, column)| labelled(label, &row.list(column).join(", ")));
    history(row, Role::Note, &lines(prose.into_iter().chain(row.list("facts")).chain(lists)))
}

fn summary(row: &Row) -> Option<Parcel> {
    let parts = SUMMARY.iter().map(|column| labelled(&column.replace('_', " "), &row.text(column)));
    history(row, Role::Note, &lines(parts))
}

fn prompt(row: &Row) -> Option<Parcel> {
    (!row.session(IDS).is_captured).then(|| history(row, Role::Prompt, &row.text("prompt_text")))?
}

fn history(row: &Row, role: Role, text: &str) -> Option<Parcel> {
    let session = row.session(IDS);
    let project = row.first(&["merged_into_project", "project"]).or(session.project.clone());
    let mut parcel = row.parcel_of(&session, project.as_deref().map(repository));
    if is_of(&session, project.as_deref()) {
        parcel.id = session.id;
    }
    row.history(parcel, role, row.at(&["created_at_epoch", "created_at"]), text)
}

fn is_of(session: &Session, project: Option<&str>) -> bool {
    project.is_some() && session.project.as_deref().map(repository) == project.map(repository)
}

/// A worktree is called `repository/worktree`.
fn repository(project: &str) -> String {
    project.split('/').next().filter(|name| !name.is_empty()).unwrap_or(project).into()
}

fn labelled(label: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{label}: {text}") }
}
