//! Tells the metrics, the log and the audit log how each request went.

use std::sync::Arc;
use std::time::Instant;

use axum::Extension;
use axum::body::HttpBody;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONNECTION;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::refusals::Refusal;
use super::{Admission, Gate, hosts};
use crate::problem::Problem;
use crate::team::http::health;
use crate::team::http::listener::Peer;
use crate::team::ledger::{Actor, Trail};
use crate::team::log::{self, Level};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "DELETE", "HEAD", "OPTIONS", "PATCH"];

/// What a request was for, where its route does not say.
#[derive(Clone)]
pub struct Attempt(pub &'static str);

pub async fn watch(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Response {
    let (started, has_body) = (Instant::now(), !request.body().is_end_stream());
    // The route's pattern, since a path is the client's own text.
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    let method = label(request.method());
    let mut response = match hosts::check(&request, &gate.hosts) {
        Ok(()) => next.run(request).await,
        Err(problem) => problem.into_response(),
    };
    let Admission { member, is_read } = response.extensions_mut().remove().unwrap_or_default();
    if has_body && !is_read {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    let (status, time) = (response.status(), started.elapsed());
    let problem = response.extensions_mut().remove::<Problem>();
    gate.metrics.note(method, &route, status, problem.as_ref().map(|it| it.code), time);

    let level = match &problem {
        None if health::ROUTES.contains(&route.as_str()) => return response,
        None => Level::Info,
        Some(problem) if problem.status.is_server_error() => Level::Error,
        // A stray request for no route was refused nothing.
        Some(it) if member.is_none() && is_stray(it.status) => return response,
        Some(Problem { code, .. }) => {
            let (trail, actor) = match &member {
                Some(member) => (Trail::of_project(&member.project_id), member.into()),
                None => (Trail::of_server(), Actor::stranger()),
            };
            let (refusal, route) = (
                Refusal { trail, actor, code },
                match response.extensions().get() {
                    Some(Attempt(attempt)) => format!("dashboard, {attempt}"),
                    None => format!("{method} {route}"),
                },
            );
            if !gate.refusals.is_notable(&refusal) {
                return response;
            }
            let record = move || gate.refusals.record(&gate.node.ledger, refusal, &route);
            let _ = tokio::task::spawn_blocking(record).await;
            Level::Warn
        }
    };
    let (key, project) = member.map(|it| (it.key, it.project_id)).unzip();
    let (code, detail) = problem.map(|it| (it.code, it.detail)).unzip();
    let fields = json!({
        "method": method, "route": route, "status": status.as_u16(), "peer": peer.address,
        "ms": time.as_micros() as f64 / 1e3, "key_id": key, "project_id": project, "code": code,
        "detail": detail,
    });
    log::write(level, "request", fields);
    response
}

fn is_stray(status: StatusCode) -> bool {
    matches!(status, StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED)
}

fn label(method: &Method) -> &'static str {
    METHODS.into_iter().find(|known| *known == method).unwrap_or("other")
}
