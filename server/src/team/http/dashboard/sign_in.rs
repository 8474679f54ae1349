//! Trades a key for a cookie, and ends that cookie.

use anyhow::Result;
use axum::Extension;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use crate::dashboard::parts::{bare_document, callout, logo, sentence_of};
use crate::dashboard::request::{Link, Request};
use crate::dashboard::response::{self, redirect, with_cookie};
use crate::problem::Problem;
use crate::team::Ledger;
use crate::team::http::gate::Admission;
use crate::team::ledger::LOGIN_SECONDS;

/// Browsers send a host's cookies to all its ports.
fn name(request: &Request) -> String {
    let port = request.header("host").and_then(|host| host.rsplit_once(':')?.1.parse::<u16>().ok());
    port.map_or("crosslore-team".into(), |port| format!("crosslore-team-{port}"))
}

pub fn cookie(request: &Request) -> Option<&str> {
    request.cookie(&name(request)).filter(|cookie| !cookie.is_empty())
}

/// For a browser that is not signed in to the project that it asks for.
pub fn demand(request: &Request) -> Result<Response> {
    if request.is_change {
        let message =
            "you are signed out, so nothing was changed; copy what you typed, and sign in";
        return Err(unauthorized("no_key", message).into());
    }
    Ok(redirect(&Link::to("sign-in").with("back", request.here())))
}

pub fn answer(ledger: &Ledger, request: &Request, admission: &mut Admission) -> Result<Response> {
    if !request.is_change {
        return Ok(response::html(StatusCode::OK, page(request, None)));
    }
    if request.is_from_another_site() {
        return Err(Problem::forbidden("sign in on this page, not through another site").into());
    }
    let (member, is_revoked) = ledger.member(request.field("key").trim())?.ok_or_else(|| {
        unauthorized(
            "unknown_key",
            "this server does not know the key; check it, or ask an admin for one",
        )
    })?;
    admission.member = Some(member.clone());
    if is_revoked {
        return Err(
            unauthorized("revoked_key", "the key was revoked; ask an admin for a new one").into()
        );
    }
    let cookie = ledger.sign_in(&member, cookie(request).unwrap_or_default())?;
    // A proxy ends TLS, so only the browser can tell.
    let is_secure = request.header("origin").is_some_and(|origin| origin.starts_with("https:"));
    let secure = if is_secure { "; Secure" } else { "" };
    // Lax, so that a teammate's link to a fact opens it.
    let cookie =
        format!("{}={cookie}; SameSite=Lax; Max-Age={LOGIN_SECONDS}{secure}", name(request));
    let back = request.back().unwrap_or_else(|| Link::to("")).with("project", &member.project_id);
    Ok(with_cookie(&cookie, redirect(&back)))
}

pub fn leave(ledger: &Ledger, request: &Request) -> Result<Response> {
    ledger.sign_out(cookie(request).unwrap_or_default())?;
    Ok(with_cookie(&format!("{}=; Max-Age=0", name(request)), redirect(&Link::to("sign-in"))))
}

/// The gate logs and audits `problem`.
pub fn refusal(request: &Request, problem: Problem) -> Response {
    let response = response::html(problem.status, page(request, Some(&problem)));
    (Extension(problem), response).into_response()
}

fn unauthorized(code: &'static str, message: &str) -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, code, message)
}

fn page(request: &Request, problem: Option<&Problem>) -> Markup {
    let body = html! {
        main.door {
            form.card #sign-in method="post" action=(Link::to("sign-in")) data-plain {
                (logo())
                h1 { "Sign in to your team's memory" }
                @if let Some(problem) = problem {
                    #problem role="alert" { (callout("bad", sentence_of(&problem.message))) }
                }
                input type="hidden" name="back" value=[request.back()];
                label for="key" { "Your key" }
                input #key type="password" name="key" required autofocus autocomplete="current-password";
                button.button.primary { "Sign in" }
                p.aside { "It opens one project, within your role. An admin makes one with " code { "crosslore key create" } "." }
            }
        }
    };
    bare_document("Sign in", body)
}
