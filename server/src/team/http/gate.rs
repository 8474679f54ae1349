//! Finds out whose request it is, and puts refusals in the audit log.

use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use crosslore_memory::team::wire::API_VERSION;

use super::visit::{Visit, blocking};
use crate::team::Node;
use crate::team::ledger::{Actor, Deed, Trail};
use crate::team::problem::Problem;

pub async fn admit(State(node): State<Arc<Node>>, mut request: Request, next: Next) -> Response {
    let path = request.extensions().get().map_or("", MatchedPath::as_str);
    let route = format!("{} {path}", request.method());
    let (mut trail, mut actor) = (Trail::of_server(), Actor::stranger());
    let answer = async {
        let (asked, key) = (Arc::clone(&node), bearer(request.headers())?);
        let (member, is_revoked) =
            blocking(move || asked.ledger.member(&key)).await?.ok_or_else(|| {
                unauthorized(
                    "unknown_key",
                    "this server does not know the key; check it, or ask an admin for one",
                )
            })?;
        (trail, actor) = (Trail::of_project(&member.project_id), Actor::from(&member));
        if is_revoked {
            return Err(unauthorized(
                "revoked_key",
                "the key was revoked; ask an admin for a new one",
            ));
        }
        check_version(request.headers())?;
        request.extensions_mut().insert(Visit { node: Arc::clone(&node), member });
        Ok(next.run(request).await)
    };
    let response = answer.await.into_response();
    let problem = response.extensions().get::<Problem>();
    if let Some(problem) = problem.filter(|problem| problem.status.is_client_error()) {
        let deed = Deed { actor, action: "refused", subject: format!("{route}: {}", problem.code) };
        let _ = blocking(move || node.ledger.record(&trail, &[deed])).await;
    }
    response
}

fn bearer(headers: &HeaderMap) -> Result<String, Problem> {
    let value = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    match value.and_then(|value| value.split_once(' ')) {
        Some((scheme, key)) if scheme.eq_ignore_ascii_case("bearer") => Ok(key.trim().into()),
        _ => Err(unauthorized("no_key", "send a key in the header `Authorization: Bearer KEY`")),
    }
}

fn check_version(headers: &HeaderMap) -> Result<(), Problem> {
    if headers.get("x-api-version").is_none_or(|version| version == API_VERSION) {
        return Ok(());
    }
    let message =
        format!("this server does not know that X-Api-Version; send {API_VERSION}, or none");
    Err(Problem::new(StatusCode::BAD_REQUEST, "unknown_version", message).about("X-Api-Version"))
}

fn unauthorized(code: &'static str, message: &str) -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, code, message)
}
