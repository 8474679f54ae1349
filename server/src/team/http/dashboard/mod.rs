//! The dashboard of a team: a browser signs in with a key, and sees its project within its role.

mod audit;
mod keys;
mod rules;
mod sign_in;
mod site;

use std::sync::Arc;

use anyhow::Result;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use crosslore_memory::team::wire::Member;

use super::gate::{Admission, Attempt, Gate};
use super::listener::Peer;
use super::visit::blocking;
use crate::dashboard::pages::{self, editor::require_writer, health};
use crate::dashboard::parts::{Page, document};
use crate::dashboard::request::{Request, Visitor};
use crate::dashboard::response::{html, redirect};
use crate::dashboard::{Choice, View, act, assets, show, show_refusal};
use crate::problem::{Problem, as_refusal};
use crate::team::{Authority, Node};
use site::Shared;

const PATHS: [&str; 2] = ["/", "/ui/{*page}"];

const ATTEMPTS: &str = "accept audit edit forget keep-both keep-version new pin prefer restore retire \
                        revoke keys rules sign-in undo unpin";

pub fn routes(gate: Arc<Gate>) -> Router {
    let [first, others] = PATHS;
    Router::new().route(first, get(enter)).route(others, get(enter).post(enter)).with_state(gate)
}

async fn enter(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    request: axum::extract::Request,
) -> Result<Response, Problem> {
    let (parts, body) = request.into_parts();
    let request = Request::read(parts, gate.receive_form(body).await?).await?;
    if let Some(file) = assets::serve(&request) {
        return gate.pace_stranger(&peer).map(|()| file);
    }
    let seat = Arc::clone(&peer.seat);
    let answer = blocking(move || {
        let mut admission = Admission { member: None, is_read: true };
        let response = admit(&gate, &peer, &request, &mut admission)
            .unwrap_or_else(|error| sign_in::refusal(&request, error.into()));
        Ok((Extension(admission), attempt(&request).map(Extension), response).into_response())
    });
    seat.keep_during(answer).await
}

/// In our own words, since a path is the client's text.
fn attempt(request: &Request) -> Option<Attempt> {
    let segments = request.segments();
    let mut known = ATTEMPTS.split(' ').filter(|word| segments.contains(word));
    known.next().map(Attempt)
}

fn admit(
    gate: &Gate,
    peer: &Peer,
    request: &Request,
    admission: &mut Admission,
) -> Result<Response> {
    if request.segments() == ["sign-in"] {
        gate.pace_stranger(peer)?;
        return sign_in::answer(&gate.node.ledger, request, admission);
    }
    let cookie = sign_in::cookie(request);
    let members = cookie.map(|it| gate.node.ledger.signed_in(it)).transpose()?.unwrap_or_default();
    let is_named = |it: &&Member| request.given("project").is_none_or(|id| id == it.project_id);
    let Some((cookie, member)) = cookie.zip(members.iter().find(is_named)) else {
        gate.pace_stranger(peer)?;
        return sign_in::demand(request);
    };
    admission.member = Some(member.clone());
    let choice = |member: &Member| Choice {
        key: member.project_id.clone(),
        name: member.project.clone(),
        place: format!("{}, as {}", member.workspace, member.user),
    };
    let visitor = Visitor {
        request: request.clone(),
        project: choice(member),
        choices: members.iter().map(choice).collect(),
        member: Some(member.clone()),
        csrf: Visitor::csrf_for(cookie),
    };
    let outcome = || {
        gate.pace_member(member)?;
        visitor.check_csrf()?;
        answer(&gate.node, &visitor, member)
    };
    Ok(outcome().unwrap_or_else(|error| {
        let problem = error.into();
        refused(&visitor, pages::problem(&visitor, &problem), problem)
    }))
}

fn answer(node: &Node, visitor: &Visitor, member: &Member) -> Result<Response> {
    let (request, ledger, has_encoder) = (&visitor.request, &node.ledger, node.has_encoder());
    let admin = || Authority::of(member);
    match (&request.segments()[..], request.is_change) {
        (["sign-out"], true) => sign_in::leave(ledger, request),
        (["health"], false) => {
            Ok(shown(visitor, health::page(visitor, &site::health(node, member)?)))
        }
        (["keys", rest @ ..], _) => keys::answer(ledger, &admin()?, visitor, member, rest),
        (["rules"], _) => rules::answer(ledger, &admin()?, visitor, member),
        (["audit"], false) => audit::answer(ledger, &admin()?, visitor),
        (_, false) => node.read(member, |mirror| {
            Ok(shown(
                visitor,
                show(View { visitor, site: &Shared { mirror, member, has_encoder } })?,
            ))
        }),
        (_, true) => change(node, visitor, member),
    }
}

fn change(node: &Node, visitor: &Visitor, member: &Member) -> Result<Response> {
    require_writer(visitor)?;
    let (has_encoder, own) = (node.has_encoder(), (visitor.clone(), member.clone()));
    let outcome = node.change(member, move |mirror| {
        let (visitor, member) = &own;
        act(View { visitor, site: &Shared { mirror, member, has_encoder } }).map_err(as_refusal)
    });
    let problem = match outcome {
        Ok(next) => return Ok(redirect(&next)),
        Err(error) => Problem::from(error),
    };
    let page = node.read(member, |mirror| {
        Ok(show_refusal(View { visitor, site: &Shared { mirror, member, has_encoder } }, &problem))
    })?;
    Ok(refused(visitor, page, problem))
}

fn shown(visitor: &Visitor, page: Page) -> Response {
    html(StatusCode::OK, document(visitor, page))
}

/// The gate logs and audits `problem`.
fn refused(visitor: &Visitor, page: Page, problem: Problem) -> Response {
    let response = html(problem.status, document(visitor, page));
    (Extension(problem), response).into_response()
}
