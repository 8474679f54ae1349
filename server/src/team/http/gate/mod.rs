//! What a request passes on its way in: [`watch`] on every route, and then [`admit`] where it takes
//! a key, or [`pace`] where it does not.

mod body;
mod hosts;
mod rate;
mod refusals;
mod report;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use crosslore_memory::team::wire::{API_VERSION, MAX_REQUEST_BYTES, Member};

use super::Settings;
use super::listener::Peer;
use super::metrics::Metrics;
use super::visit::{Visit, blocking};
use crate::dashboard::request::MAX_FORM_BYTES;
use crate::problem::Problem;
use crate::team::Node;
pub use hosts::Host;
use rate::Rate;
use refusals::Refusals;
pub use report::{Attempt, watch};

pub struct Gate {
    pub node: Arc<Node>,
    pub metrics: Metrics,
    hosts: Vec<Host>,
    timeout: Duration,
    /// By the key's id.
    members: Rate<String>,
    /// It counts only requests with no good key, so those behind one proxy cannot block members.
    strangers: Rate<IpAddr>,
    refusals: Refusals,
}

/// On a response: whose key the request had, and whether its body was read.
#[derive(Clone, Default)]
pub struct Admission {
    pub member: Option<Member>,
    pub is_read: bool,
}

impl Gate {
    pub fn new(node: Arc<Node>, settings: &Settings) -> Self {
        Self {
            node,
            metrics: Metrics::new(),
            hosts: settings.hosts.clone(),
            timeout: settings.timeout,
            members: Rate::new(settings.rate, "for each key"),
            strangers: Rate::new(settings.keyless_rate, "without a good key"),
            refusals: Refusals::new(),
        }
    }

    pub fn pace_member(&self, member: &Member) -> Result<(), Problem> {
        self.members.check(&member.key)
    }

    pub fn pace_stranger(&self, peer: &Peer) -> Result<(), Problem> {
        self.strangers.check(&peer.address)
    }

    /// A form is read before its sender is known, so it has a lower limit.
    pub async fn receive_form(&self, body: Body) -> Result<Body, Problem> {
        body::receive(body, MAX_FORM_BYTES, self.timeout).await
    }

    /// For now and then, and for the end.
    pub fn tidy(&self) -> Result<()> {
        self.members.forget_the_quiet();
        self.strangers.forget_the_quiet();
        self.refusals.record_counts(&self.node.ledger)
    }
}

pub async fn admit(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Response {
    let ((mut parts, body), mut admission) = (request.into_parts(), Admission::default());
    let unauthorized = |code, message| {
        let problem = || Problem::new(StatusCode::UNAUTHORIZED, code, message);
        gate.pace_stranger(&peer).err().unwrap_or_else(problem)
    };
    let answer = async {
        let key = bearer(&parts.headers).ok_or_else(|| {
            unauthorized("no_key", "send a key in the header `Authorization: Bearer KEY`")
        })?;
        let node = Arc::clone(&gate.node);
        let found = peer.seat.keep_during(blocking(move || node.ledger.member(&key))).await?;
        let (member, is_revoked) = found.ok_or_else(|| {
            let message = "this server does not know the key; check it, or ask an admin for one";
            unauthorized("unknown_key", message)
        })?;
        admission.member = Some(member.clone());
        if is_revoked {
            let message = "the key was revoked; ask an admin for a new one";
            return Err(unauthorized("revoked_key", message));
        }
        gate.pace_member(&member)?;
        check_version(&parts.headers)?;
        let body = body::receive(body, MAX_REQUEST_BYTES, gate.timeout).await?;
        admission.is_read = true;
        parts.extensions.insert(Visit { node: Arc::clone(&gate.node), member });
        Ok(peer.seat.keep_during(next.run(Request::from_parts(parts, body))).await)
    };
    let answer = answer.await;
    (Extension(admission), answer).into_response()
}

pub async fn pace(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    gate.pace_stranger(&peer)?;
    Ok(next.run(request).await)
}

fn bearer(headers: &HeaderMap) -> Option<String> {
    let (scheme, key) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| key.trim().into())
}

fn check_version(headers: &HeaderMap) -> Result<(), Problem> {
    if headers.get("x-api-version").is_none_or(|version| version == API_VERSION) {
        return Ok(());
    }
    let message =
        format!("this server does not know that X-Api-Version; send {API_VERSION}, or none");
    Err(Problem::new(StatusCode::BAD_REQUEST, "unknown_version", message).about("X-Api-Version"))
}
