//! `POST /search`, `GET /list` and `GET /briefing`.

use axum::Json;
use crosslore_memory::{Found, Listing, Query, Status};
use serde::Deserialize;
use serde_json::{Value, json};

use super::describe;
use super::fields::count;
use crate::problem::Problem;
use crate::team::briefing;
use crate::team::http::input::{Body, Parameters};
use crate::team::http::visit::Visit;

const HITS: usize = 10;
const MAX_HITS: usize = 100;
const PAGE: usize = 100;
const MAX_PAGE: usize = 1000;

#[derive(Deserialize)]
pub struct Search {
    query: String,
    limit: Option<f64>,
    top_k: Option<f64>,
}

pub async fn search(visit: Visit, Body(search): Body<Search>) -> Result<Json<Value>, Problem> {
    if search.query.trim().is_empty() {
        return Err(Problem::invalid("query", "`query` is empty; give a few words to look for"));
    }
    let limit = count("limit", search.limit, 1)?.or(count("top_k", search.top_k, 1)?);
    let limit = limit.unwrap_or(HITS).min(MAX_HITS);
    let hits = visit.read(move |mirror| {
        let (text, project) = (&search.query, Some(&mirror.project));
        mirror.store.search(&Query { text, facts: true, project, limit, ..Query::default() })
    });
    let results = hits.await?.into_iter().filter_map(|hit| {
        let Found::Fact { fact, .. } = hit.found else { return None };
        let mut result = describe(&fact);
        result["score"] = hit.score.into();
        Some(result)
    });
    Ok(Json(json!({"results": results.collect::<Vec<_>>()})))
}

#[derive(Deserialize)]
pub struct Page {
    limit: Option<f64>,
    offset: Option<f64>,
    #[serde(default)]
    status: Shown,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Shown {
    #[default]
    Active,
    Candidate,
    Retired,
    All,
}

pub async fn list(
    visit: Visit,
    Parameters(page): Parameters<Page>,
) -> Result<Json<Value>, Problem> {
    let limit = count("limit", page.limit, 1)?.unwrap_or(PAGE).min(MAX_PAGE);
    let offset = count("offset", page.offset, 0)?.unwrap_or(0);
    let status = match page.status {
        Shown::Active => Some(Status::Active),
        Shown::Candidate => Some(Status::Candidate),
        Shown::Retired => Some(Status::Retired),
        Shown::All => None,
    };
    // One more tells whether another page follows.
    let listing = Listing { status, offset, limit: Some(limit + 1) };
    let facts = visit.read(move |mirror| mirror.store.list(&mirror.project, &listing)).await?;
    let next_offset = (facts.len() > limit).then(|| offset + limit);
    let results: Vec<_> = facts.iter().take(limit).map(describe).collect();
    Ok(Json(
        json!({"results": results, "limit": limit, "offset": offset, "next_offset": next_offset}),
    ))
}

pub async fn briefing(visit: Visit) -> Result<Json<Value>, Problem> {
    let member = visit.member.clone();
    let text = visit
        .read(move |mirror| briefing::fitting(&mirror.store, &mirror.project, &member, usize::MAX));
    Ok(Json(json!({"project": visit.member.project, "briefing": text.await?.unwrap_or_default()})))
}
