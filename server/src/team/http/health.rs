//! The routes for whoever runs the server. They take no key, and tell nothing about a team.

use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn_with_state;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use prometheus_client::encoding::prometheus_text;
use serde_json::{Value, json};

use super::gate::{Gate, pace};
use super::visit::blocking;
use crate::problem::{Problem, Unreachable};

pub const ROUTES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];
/// A probe gets its answer before it gives up itself.
const PATIENCE: Duration = Duration::from_secs(2);

/// No rate limit applies to the probes, since a flood of other requests must not make a node look dead.
pub fn routes(gate: Arc<Gate>) -> Router {
    let [health, readiness, counts] = ROUTES;
    Router::new()
        .route(counts, get(metrics))
        .route_layer(from_fn_with_state(Arc::clone(&gate), pace))
        .route(health, get(async || Json(json!({"status": "ok"}))))
        .route(readiness, get(ready))
        .with_state(gate)
}

async fn ready(State(gate): State<Arc<Gate>>) -> Result<Json<Value>, Problem> {
    let node = Arc::clone(&gate.node);
    let answer = tokio::time::timeout(PATIENCE, blocking(move || node.ledger.ping())).await;
    answer.map_err(|_| anyhow!("it gave no answer in time").context(Unreachable))??;
    let search = if gate.node.has_encoder() { "words and meaning" } else { "words" };
    Ok(Json(json!({"status": "ready", "search": search})))
}

async fn metrics(State(gate): State<Arc<Gate>>) -> impl IntoResponse {
    ([(CONTENT_TYPE, prometheus_text::CONTENT_TYPE)], gate.metrics.text())
}
