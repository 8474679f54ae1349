//! HTTP: the routes, and what a request passes on its way to them.

mod events;
mod gate;
mod input;
mod listener;
mod mcp;
mod rest;
mod tools;
mod visit;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn_with_state;
use axum::routing::get;

use super::Node;
use super::problem::Problem;
pub use listener::{Settings, serve};

fn router(node: Arc<Node>) -> Router {
    let keyed = Router::new().merge(events::routes()).merge(rest::routes()).merge(mcp::routes());
    keyed
        .route_layer(from_fn_with_state(node, gate::admit))
        .route(
            "/openapi.json",
            get(([(CONTENT_TYPE, "application/json")], include_str!("openapi.json"))),
        )
        .fallback(async || Problem::not_found("there is no such route; /openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            let message = "this route takes another method; /openapi.json says which";
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", message)
        })
}
