//! `PUT /update` and `DELETE /delete/{memory_id}`.

use anyhow::Result;
use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use crosslore_memory::team::Mirror;
use crosslore_memory::team::wire::Role;
use crosslore_memory::{Change, Fact, Kind, NotFound, Source};
use serde::Deserialize;
use serde_json::{Value, json};

use super::describe;
use super::fields::{check_fact, check_words, spelled};
use crate::problem::{Problem, as_refusal};
use crate::team::http::input::Body;
use crate::team::http::visit::Visit;
use crate::tools::outdates_reason;

/// A shorter one is a prefix, and a program must not change a fact by chance.
const MIN_ID_BYTES: usize = 8;

#[derive(Deserialize)]
pub struct Update {
    memory_id: Option<String>,
    id: Option<String>,
    text: Option<String>,
    memory: Option<String>,
    content: Option<String>,
    new_content: Option<String>,
    why: Option<String>,
    kind: Option<Kind>,
    pinned: Option<bool>,
}

pub async fn update(visit: Visit, Body(update): Body<Update>) -> Result<Json<Value>, Problem> {
    visit.require(Role::Writer)?;
    let Update { memory_id, id, text, memory, content, new_content, why, kind, pinned } = update;
    let missing = |field| Problem::invalid(field, format!("`{field}` is missing"));
    let (_, id) = spelled([("memory_id", memory_id), ("id", id)])?.ok_or(missing("memory_id"))?;
    let spellings =
        [("text", text), ("memory", memory), ("content", content), ("new_content", new_content)];
    let text = spelled(spellings)?;
    if text.is_none() && why.is_none() && kind.is_none() && pinned.is_none() {
        return Err(missing("text"));
    }
    let updated = visit.change(move |mirror| {
        text.iter().try_for_each(|(field, text)| check_fact(field, text))?;
        why.iter().try_for_each(|why| check_words("why", why))?;
        let (store, old, text) = (&mirror.store, find(mirror, &id)?, text.map(|it| it.1));
        let is_outdated = text.as_ref().is_some_and(|text| outdates_reason(&old, text));
        let change = Change { text, why: why.or(is_outdated.then(String::new)), kind, pinned };
        let (earlier, _) = store.succession(&old)?;
        let fact = store.update(&mirror.project, &old, &change, &Source::by_hand());
        let fact = fact.map_err(as_refusal)?;
        let losers = store.succession(&fact)?.0.into_iter().filter(|it| !earlier.contains(it));
        let mut result = describe(&fact);
        result["replaces"] = losers.map(|loser| loser.id).collect();
        Ok(result)
    });
    Ok(Json(updated.await?))
}

pub async fn delete(
    visit: Visit,
    id: Result<Path<String>, PathRejection>,
) -> Result<Json<Value>, Problem> {
    let (id, role) = (id.map(|Path(id)| id).unwrap_or_default(), visit.member.role);
    let deleted = visit.change(move |mirror| {
        let fact = find(mirror, &id)?;
        Ok((mirror.erase(role, &fact)?, fact.id))
    });
    let (erasure, id) = deleted.await?;
    let status = if erasure.erased.contains(&id) { "erased" } else { "retired" };
    let erased = erasure.erased.iter().map(|id| format!("{id} is erased."));
    let spared = erasure.spared.iter().map(|(id, author)| {
        format!(
            "{id} is retired, not erased: {author} wrote it, and only they or an admin may erase it."
        )
    });
    let message = erased.chain(spared).collect::<Vec<_>>().join(" ");
    Ok(Json(json!({"id": id, "status": status, "message": message})))
}

fn find(Mirror { store, project }: &Mirror, id: &str) -> Result<Fact> {
    match (id.len() >= MIN_ID_BYTES).then(|| store.fact(project, id)) {
        Some(Ok(fact)) if fact.id.eq_ignore_ascii_case(id) => Ok(fact),
        Some(Err(error)) if !error.is::<NotFound>() => Err(error),
        _ => {
            let message = "this project has no fact with that id; /list and /search give ids";
            Err(Problem::not_found(message).about("memory_id").into())
        }
    }
}
