//! The REST API, for programs that keep no store of their own.

mod add;
mod change;
mod fields;
mod read;

use axum::Router;
use axum::routing::{delete, get, post, put};
use crosslore_memory::Fact;
use serde_json::{Value, json};

pub fn routes() -> Router {
    Router::new()
        .route("/add", post(add::add))
        .route("/search", post(read::search))
        .route("/list", get(read::list))
        .route("/briefing", get(read::briefing))
        .route("/update", put(change::update))
        .route("/delete/{memory_id}", delete(change::delete))
}

/// `memory` is what mem0's clients read, and `text` what crosslore prints elsewhere.
fn describe(fact: &Fact) -> Value {
    json!({
        "id": fact.id, "memory": fact.text, "text": fact.text, "why": fact.why, "kind": fact.kind,
        "status": fact.status, "trust": fact.trust, "pinned": fact.pinned, "author": fact.author,
        "agent": fact.agent, "created_at": fact.created_at, "updated_at": fact.updated_at,
    })
}
