//! MCP over Streamable HTTP. No session is kept, so any node can answer any request.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::header::{ACCEPT, CONTENT_TYPE, USER_AGENT};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use crosslore_memory::team::wire::MAX_REQUEST_BYTES;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::de::IgnoredAny;

use super::tools::Shared;
use super::visit::Visit;
use crate::mcp::{Server, label};
use crate::problem::Problem;

pub fn routes() -> Router {
    Router::new().route("/mcp", post(answer))
}

async fn answer(visit: Visit, mut request: Request) -> Response {
    let headers = request.headers();
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let agent = header("x-crosslore-agent").map(label);
    let product = header(USER_AGENT.as_str()).and_then(|it| it.split(['/', ' ']).next()).map(label);
    let shared = Shared { visit, agent, product, problem: Arc::default() };
    let problem = Arc::clone(&shared.problem);

    // The gate has checked Host and Origin, as it does for every route.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .disable_allowed_origins()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES);
    let server = move || Ok(Server(shared.clone()));
    let service = StreamableHttpService::new(server, Arc::<NeverSessionManager>::default(), config);
    // As on every route, JSON comes and goes whatever the headers say.
    request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    let both = HeaderValue::from_static("application/json, text/event-stream");
    request.headers_mut().insert(ACCEPT, both);
    let mut response = service.handle(request).await.map(Body::new);
    if response.status().is_client_error() {
        return refusal(response).await;
    }
    // A tool's failure comes with status 200, and the gate logs and audits it all the same.
    if let Some(problem) = problem.get() {
        response.extensions_mut().insert(problem.clone());
    }
    response
}

/// The gate audits a `Problem`. The library words some of its refusals as plain text.
async fn refusal(response: Response) -> Response {
    let (mut head, body) = response.into_parts();
    let body = to_bytes(body, MAX_REQUEST_BYTES).await.unwrap_or_default();
    let problem = Problem::new(head.status, "protocol", String::from_utf8_lossy(&body));
    if serde_json::from_slice::<IgnoredAny>(&body).is_err() {
        return problem.into_response();
    }
    head.extensions.insert(problem);
    Response::from_parts(head, body.into())
}
