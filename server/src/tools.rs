//! The memory tools. Their arguments and results are a superset of Headroom's.

use anyhow::{Result, bail, ensure};
use crosslore_memory::{
    Change, Fact, Found, Happening, Hit, Listing, NotFound, Note, Project, Query, Scope, Status,
    Store, Timeline, Trust,
};
use serde_json::{Value, json};

use crate::arguments::{Arguments, parse_since};
use crate::host::{Caller, Surroundings, TimelineRequest};

const ID: &[&str] = &["memory_id", "id"];
const MAX_FACTS_PER_SAVE: usize = 100;
/// Of a turn in a result, so that one search cannot flood the context.
const MAX_TURN_CHARS: usize = 600;
const MAX_PROMPT_CHARS: usize = 200;

/// One call of a tool.
pub struct Call<'a> {
    pub surroundings: &'a dyn Surroundings,
    pub caller: &'a Caller,
    pub store: &'a Store,
    pub project: &'a Project,
    pub arguments: &'a Arguments,
}

pub type Tool = fn(Call) -> Result<Value>;

pub fn definitions() -> Vec<Value> {
    serde_json::from_str(include_str!("tools.json")).expect("tools.json is a list")
}

pub fn named(name: &str) -> Option<Tool> {
    Some(match name {
        "memory_save" => save,
        "memory_search" => search,
        "memory_update" => update,
        "memory_delete" => delete,
        "memory_list" => list,
        "memory_briefing" => briefing,
        "memory_timeline" => timeline,
        _ => return None,
    })
}

#[cfg(feature = "team")]
pub fn writes(name: &str) -> bool {
    matches!(name, "memory_save" | "memory_update" | "memory_delete")
}

/// Without a project, these would misfile a fact or pass for the whole of the memory.
pub fn needs_project(name: &str, arguments: &Arguments) -> Result<bool> {
    Ok(match name {
        "memory_save" => arguments.word("scope")? != Some(Scope::Global),
        _ => matches!(name, "memory_list" | "memory_timeline"),
    })
}

fn save(Call { surroundings, caller, store, project, arguments }: Call) -> Result<Value> {
    let mut texts = arguments.texts("facts")?;
    // Beside a list of facts, Headroom's callers give their summary as the content.
    if texts.is_empty() {
        texts.push(arguments.required(&["content", "text"])?);
    }
    ensure!(
        texts.len() <= MAX_FACTS_PER_SAVE,
        "one call saves at most {MAX_FACTS_PER_SAVE} facts; make several calls"
    );
    let (why, kind, scope) =
        (arguments.text(&["why"])?, arguments.word("kind")?, arguments.word("scope")?);
    let notes: Vec<_> = texts
        .into_iter()
        .map(|text| Note { text, why: why.clone(), kind, scope, pinned: false })
        .collect();
    let saved = store.save(project, &notes, &surroundings.source(caller, project))?;
    let ids: Vec<_> = saved.iter().map(|saved| saved.fact.id.as_str()).collect();
    let mut result = json!({"status": "saved", "memory_id": ids[0], "memory_ids": ids, "content": saved[0].fact.text});
    if saved.iter().any(|saved| saved.is_new) {
        let new: Vec<_> =
            saved.iter().filter(|saved| saved.is_new).map(|saved| saved.fact.id.as_str()).collect();
        result["undo"] = format!("crosslore forget {}", new.join(" ")).into();
    } else {
        result["note"] = "This was known already.".into();
    }
    if let Some(fact) =
        saved.iter().map(|saved| &saved.fact).find(|fact| fact.status != Status::Active)
    {
        result["note"] = holdup(store, fact)?.into();
    }
    Ok(result)
}

/// Why other sessions are not told of `fact` yet.
fn holdup(store: &Store, fact: &Fact) -> Result<&'static str> {
    Ok(if store.is_held(fact)? {
        "It is checked against this session when the turn ends, and then briefed to later sessions."
    } else {
        "It is not briefed until the user accepts it with `crosslore review`."
    })
}

fn search(Call { surroundings, store, project, arguments, .. }: Call) -> Result<Value> {
    let (facts, history) = match arguments.text(&["in"])?.as_deref() {
        None => (true, true),
        Some("facts") => (true, false),
        Some("history") => (false, true),
        Some(other) => bail!("`in` is facts or history, not {other:?}"),
    };
    let limit = arguments.count(&["top_k", "limit"], 1..=50)?.unwrap_or(10);
    let text = &arguments.required(&["query"])?;
    let hits = store.search(&Query {
        text,
        facts,
        history,
        project: Some(project),
        limit,
        ..Query::default()
    })?;
    let mut memories = Vec::new();
    for hit in &hits {
        let reopen = hit.found.session().map(|session| surroundings.reopen(store, session));
        memories.push(describe_hit(hit, reopen.transpose()?.flatten()));
    }
    let mut result = json!({"status": "found", "count": memories.len(), "memories": memories});
    if store.awaits_vectors()? {
        result["note"] =
            "Part of the memory is not embedded yet, and was searched by words only.".into();
    }
    Ok(result)
}

fn update(Call { surroundings, caller, store, project, arguments }: Call) -> Result<Value> {
    let (id, text) = (arguments.required(ID)?, arguments.required(&["new_content", "content"])?);
    let old = store.fact(project, &id)?;
    let why = arguments.text(&["why"])?.or(outdates_reason(&old, &text).then(String::new));
    let fact = store.update(
        project,
        &old,
        &Change { text: Some(text), why, ..Change::default() },
        &surroundings.source(caller, project),
    )?;
    let is_proposal = fact.id != old.id && old.trust > Trust::Agent;
    let status = if is_proposal { "proposed" } else { "updated" };
    let mut result = json!({"status": status, "memory_id": fact.id, "why": fact.why});
    if is_proposal {
        result["note"] =
            "The user stated the old fact. This replaces it only with their words behind it."
                .into();
    } else if fact.status != Status::Active {
        result["note"] = holdup(store, &fact)?.into();
    }
    Ok(result)
}

/// A reason outlives a refinement, but not a change of mind.
pub fn outdates_reason(old: &Fact, text: &str) -> bool {
    !text.to_lowercase().contains(old.text.to_lowercase().trim_end_matches('.'))
}

fn delete(Call { surroundings, caller, store, project, arguments }: Call) -> Result<Value> {
    let id = arguments.required(ID)?;
    let fact = match store.fact(project, &id) {
        Err(error) if error.is::<NotFound>() => {
            return Ok(json!({"status": "not_found", "memory_id": id}));
        }
        found => found?,
    };
    store.retire_for(project, &fact, &surroundings.source(caller, project))?;
    Ok(
        json!({"status": "deleted", "memory_id": fact.id, "undo": format!("crosslore retire --undo {}", fact.id)}),
    )
}

fn list(Call { store, project, arguments, .. }: Call) -> Result<Value> {
    let limit = Some(arguments.count(&["limit"], 1..=100)?.unwrap_or(10));
    let offset = arguments.count(&["offset"], 0..=usize::MAX)?.unwrap_or(0);
    let facts = store.list(project, &Listing { status: Some(Status::Active), offset, limit })?;
    let memories: Vec<_> = facts.iter().map(describe_fact).collect();
    Ok(json!({"status": "ok", "count": memories.len(), "memories": memories}))
}

fn briefing(Call { surroundings, caller, store, project, .. }: Call) -> Result<Value> {
    let text = surroundings.briefing(caller, store, project)?;
    let note = match text.as_deref() {
        None => Some("The user has turned briefings off. memory_search still works."),
        Some("") => Some("There is nothing to tell yet."),
        Some(_) => None,
    };
    let mut result =
        json!({"status": "ok", "project": project.name, "briefing": text.unwrap_or_default()});
    if let Some(note) = note {
        result["note"] = note.into();
    }
    Ok(result)
}

fn timeline(Call { surroundings, store, project, arguments, .. }: Call) -> Result<Value> {
    let request = TimelineRequest {
        file: arguments.text(&["file", "path"])?,
        agent: arguments.text(&["agent"])?,
        since: arguments.text(&["since"])?.as_deref().map(parse_since).transpose()?,
        limit: arguments.count(&["limit"], 1..=200)?.unwrap_or(30),
    };
    let Timeline { mut moments, earlier, .. } = surroundings.timeline(store, project, &request)?;
    for moment in &mut moments {
        if let Happening::Session { goal: Some(typed), .. }
        | Happening::Touch { prompt: Some(typed), .. } = &mut moment.what
            && let Some((end, _)) = typed.char_indices().nth(MAX_PROMPT_CHARS)
        {
            typed.replace_range(end.., "…");
        }
    }
    Ok(json!({"status": "ok", "count": moments.len(), "earlier": earlier, "timeline": moments}))
}

fn describe_fact(fact: &Fact) -> Value {
    json!({
        "id": fact.id, "type": "fact", "content": fact.text, "why": fact.why, "kind": fact.kind,
        "status": fact.status, "trust": fact.trust, "stale": fact.stale, "created_at": fact.created_at,
        "author": fact.author,
    })
}

fn describe_hit(hit: &Hit, reopen: Option<String>) -> Value {
    let mut memory = match &hit.found {
        Found::Fact { fact, .. } => describe_fact(fact),
        Found::Turn(turn) => json!({
            "id": turn.id, "type": "turn", "content": hit.excerpt(MAX_TURN_CHARS, str::to_owned), "role": turn.role,
            "outdated": turn.outdated, "created_at": turn.at,
        }),
    };
    memory["score"] = ((hit.score * 100.0).round() / 100.0).into();
    if let Some(via) = &hit.via {
        memory["via"] = via.as_str().into();
    }
    if let Some(file) = &hit.file {
        memory["file"] = file.as_str().into();
    }
    let page = if let Found::Turn(turn) = &hit.found { turn.page } else { None };
    let origin = [
        ("agent", json!(hit.found.session().map(|session| session.agent))),
        ("reopen", json!(reopen)),
        ("title", json!(hit.origin.title)),
        ("link", json!(hit.origin.link)),
        ("page", json!(page)),
    ];
    for (name, value) in origin.into_iter().filter(|(_, value)| !value.is_null()) {
        memory[name] = value;
    }
    memory["entities"] = json!([]);
    memory
}
