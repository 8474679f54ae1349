//! The routes that machines sync through.

use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use crosslore_memory::team::Checked;
use crosslore_memory::team::wire::{
    Head, MAX_EVENTS, Member, Offer, Origin, Outcome, Page, Push, Receipt, Receipts, Role, Tags,
};
use serde::Deserialize;

use super::input::{Body, Parameters};
use super::visit::Visit;
use crate::problem::Problem;
use crate::team::ledger::{Space, Submission};

/// For one member in one project. Each personal code takes two.
const MAX_PERSONAL_SPACES: usize = 32;

pub fn routes() -> Router {
    Router::new()
        .route("/v1/me", get(async |visit: Visit| Json(visit.member)))
        .route("/v1/events", get(pull).post(push))
        .route("/v1/personal", get(tags))
        .route("/v1/origin", post(origin))
}

#[derive(Deserialize)]
struct Position {
    #[serde(default)]
    after: u64,
    #[serde(default)]
    chain: String,
    personal: Option<String>,
}

impl Position {
    fn space(&self, member: &Member) -> Result<Space, Problem> {
        match &self.personal {
            None => Ok(Space::shared(&member.project_id)),
            Some(tag) => check_hash("personal", tag).map(|()| Space::personal(member, tag)),
        }
    }
}

async fn pull(
    visit: Visit,
    Parameters(position): Parameters<Position>,
) -> Result<Json<Page>, Problem> {
    let space = position.space(&visit.member)?;
    let after = Head { seq: position.after.try_into().unwrap_or(i64::MAX), chain: position.chain };
    let page = visit.run(move |node, _| node.ledger.page(&space, &after)).await?;
    let (events, head) = page.ok_or_else(|| {
        let message = "the server's history is not the one that you saw: it was restored from a \
                       backup, or rewritten; pull again from 0";
        Problem::new(StatusCode::CONFLICT, "diverged", message)
    })?;
    Ok(Json(Page { events, head, member: visit.member }))
}

async fn push(
    visit: Visit,
    Parameters(position): Parameters<Position>,
    body: Result<Body<Push>, Problem>,
) -> Result<Json<Receipts>, Problem> {
    let space = position.space(&visit.member)?;
    if space.is_shared() {
        visit.require(Role::Writer)?;
    }
    let Body(Push { events }) = body?;
    if events.len() > MAX_EVENTS {
        let message = format!("a push holds at most {MAX_EVENTS} events; send them in several");
        return Err(Problem::too_large("events", message));
    }
    let results = visit.run(move |node, member| {
        if let Some(tag) = position.personal {
            let tags = node.ledger.tags(member)?;
            if tags.len() >= MAX_PERSONAL_SPACES && !tags.contains(&tag) {
                let message = format!("you have {MAX_PERSONAL_SPACES} personal spaces here, which is the limit; use a code that you have");
                return Err(Problem::too_large("personal", message).into());
            }
        }
        let events = events.into_iter().map(|offer| checked(offer, &space)).collect();
        node.push(&space, Submission { member: member.clone(), events })
    });
    Ok(Json(Receipts { results: results.await? }))
}

fn checked(offer: Offer, space: &Space) -> Result<Checked, Receipt> {
    let id = offer.id.chars().take(64).collect();
    let checked = if space.is_shared() { offer.checked() } else { offer.checked_sealed() };
    checked.map_err(|error| Receipt {
        id,
        status: Outcome::Invalid,
        reason: Some(error.to_string()),
    })
}

async fn tags(visit: Visit) -> Result<Json<Tags>, Problem> {
    Ok(Json(Tags { tags: visit.run(|node, member| node.ledger.tags(member)).await? }))
}

async fn origin(
    visit: Visit,
    body: Result<Body<Origin>, Problem>,
) -> Result<Json<Origin>, Problem> {
    visit.require(Role::Writer)?;
    let Body(Origin { origin }) = body?;
    check_hash("origin", &origin)?;
    let origin = visit.run(move |node, member| node.ledger.set_origin(member, &origin)).await?;
    Ok(Json(Origin { origin }))
}

fn check_hash(field: &str, hash: &str) -> Result<(), Problem> {
    if (16..=64).contains(&hash.len()) && hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(());
    }
    Err(Problem::invalid(field, format!("`{field}` must be 16 to 64 hex digits")))
}
