//! HTTP: the routes, and what a request passes on its way to them.

mod admin;
mod dashboard;
mod events;
mod gate;
mod health;
mod input;
mod listener;
mod mcp;
mod metrics;
mod rest;
mod serve;
mod tools;
mod visit;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn_with_state;
use axum::routing::get;

use crate::problem::Problem;
use gate::Gate;
pub use gate::Host;
pub use serve::{Settings, serve};

fn router(gate: &Arc<Gate>) -> Router {
    let keyed = Router::new()
        .merge(events::routes())
        .merge(admin::routes())
        .merge(rest::routes())
        .merge(mcp::routes());
    let description = ([(CONTENT_TYPE, "application/json")], include_str!("openapi.json"));
    keyed
        .route_layer(from_fn_with_state(Arc::clone(gate), gate::admit))
        .route(
            "/openapi.json",
            get(description).route_layer(from_fn_with_state(Arc::clone(gate), gate::pace)),
        )
        .merge(dashboard::routes(Arc::clone(gate)))
        .merge(health::routes(Arc::clone(gate)))
        .fallback(async || Problem::not_found("there is no such route; /openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            let message = "this route takes another method; /openapi.json says which";
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", message)
        })
        .layer(from_fn_with_state(Arc::clone(gate), gate::watch))
}
