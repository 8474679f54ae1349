//! Memorix: typed observations, long-term memories, and a summary of each session.

use crosslore_memory::{Kind, Memory, Parcel, Role, Scope};

use super::row::{Row, Session, kind_of, lines, titled};
use super::{Table, Tool};

/// These types tell of what happened, and not of what holds.
const EVENTS: &[&str] = &["probe", "session-request", "what-changed"];
const TIMES: &[&str] = &["updatedAt", "createdAt"];

pub(super) const TOOL: Tool = Tool {
    source: "memorix",
    signs: &[&["entityName", "type"], &["projectId", "startedAt", "summary"]],
    lists: &["observations", "sessions"],
    tables: &[
        Table {
            name: "observations",
            columns: "id entityName type title narrative facts filesModified createdAt updatedAt \
                      projectId sessionId status admissionState visibility",
            marks: &["entityName", "narrative"],
            read: observation,
            ..Table::PLAIN
        },
        Table {
            name: "long_term_memories",
            columns: "id title content factsJson scope originProjectId supersededBy state \
                      createdAt updatedAt",
            marks: &["factsJson"],
            read: long_term,
            ..Table::PLAIN
        },
        Table {
            name: "sessions",
            columns: "id projectId startedAt endedAt summary",
            marks: &["startedAt"],
            read: summary,
            ..Table::PLAIN
        },
    ],
    ..Tool::PLAIN
};

fn observation(row: &Row) -> Option<Parcel> {
    let is_live = row.first(&["status"]).is_none_or(|status| status == "active");
    if is_live && matches!(&*row.text("admissionState"), "candidate" | "ephemeral") {
        return None;
    }
    let parcel = row.parcel_of(&row.session(&["sessionId"]), row.first(&["projectId"]));
    let (title, narrative, facts) = (row.text("title"), row.text("narrative"), row.list("facts"));
    let whole = titled(&title, &lines([narrative.to_string()].into_iter().chain(facts.clone())));
    let is_event = EVENTS.contains(&&*row.text("type"));
    let text = lines(
        [whole].into_iter().chain(row.list("filesModified").into_iter().filter(|_| is_event)),
    );
    if is_event && is_live {
        return row.history(parcel, Role::Note, row.at(TIMES), &text);
    }
    // Ids count from 1 in every store.
    let key = row.first(&["id"]).map(|id| format!("{id}\n{:?}", row.at(&["createdAt"])));
    let key = key.map(|key| format!("{key}\n{}", row.text("projectId")));
    let kind = kind_of(&row.text("type"));
    let memory = match kind {
        Some(Kind::Decision) if !facts.is_empty() => Memory {
            why: row.first(&["narrative"]),
            ..row.memory(key, row.at(TIMES), &titled(&title, &lines(facts)))
        },
        _ => row.memory(key, row.at(TIMES), &text),
    };
    let scope = (row.text("visibility") == "personal").then_some(Scope::Personal);
    Some(Parcel { memories: vec![Memory { kind, scope, is_live, ..memory }], ..parcel })
}

fn long_term(row: &Row) -> Option<Parcel> {
    let is_live = match &*row.text("state") {
        "candidate" => return None,
        "archived" | "superseded" => false,
        _ => row.first(&["supersededBy"]).is_none(),
    };
    let is_everywhere = matches!(&*row.text("scope"), "user" | "global");
    let project = row.first(&["originProjectId"]).filter(|_| !is_everywhere);
    let parcel = row.parcel_of(&Session { id: "long-term".into(), ..Session::default() }, project);
    let body = lines([row.text("content").into()].into_iter().chain(row.list("factsJson")));
    let key = row.first(&["id"]).map(|id| format!("{}\n{id}", parcel.id));
    let memory = row.memory(key, row.at(TIMES), &titled(&row.text("title"), &body));
    Some(Parcel { memories: vec![Memory { is_live, ..memory }], ..parcel })
}

fn summary(row: &Row) -> Option<Parcel> {
    let parcel = row.parcel_of(&row.session(&["id"]), row.first(&["projectId"]));
    row.history(parcel, Role::Note, row.at(&["endedAt", "startedAt"]), &row.text("summary"))
}
