//! Serves the pages to the one person whose store it is.
//!
//! Other users of the machine can reach loopback too. So a browser gets in only with the token in
//! the printed address, which works once, and from then on with the cookie that it got for it.

use std::net::TcpListener;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use axum::Router;
use axum::http::StatusCode;
use axum::response::Response;

use super::pages::{self, health};
use super::parts::document;
use super::request::{Request, Visitor, is_same_secret};
use super::response::{guarded, html, redirect, with_cookie};
use super::{Checks, Choice, Site, View, act, assets, show, show_refusal};
use crate::problem::{Problem, as_refusal};
use crate::secret::random;

/// The machine whose store is shown. A project is named by its [`Choice::key`].
pub trait Owner: Send + Sync + 'static {
    /// The project that `ui` was started in comes first.
    fn projects(&self) -> Vec<Choice>;

    /// With `searches`, the store gets its encoder.
    fn open(&self, project: &Choice, searches: bool) -> Result<Opened>;

    fn health(&self, project: &Choice) -> Vec<Checks>;

    /// Facts have changed that a team may be due.
    fn after_change(&self);

    /// An address that signs in one browser: the first, and then another whenever one is used.
    fn announce(&self, address: &str, is_first: bool) -> Result<()>;
}

pub type Opened = Box<dyn Site>;

struct Local<O> {
    owner: O,
    port: u16,
    token: Mutex<String>,
    cookie: String,
}

/// Runs until the process is ended.
pub fn serve_local(owner: impl Owner, listener: TcpListener) -> Result<()> {
    let (port, token) = (listener.local_addr()?.port(), random(16)?);
    let local = Arc::new(Local { owner, port, token: token.clone().into(), cookie: random(32)? });
    local.owner.announce(&local.address(&token), true)?;
    let router = Router::new().fallback(async move |request: axum::extract::Request| {
        let (parts, body) = request.into_parts();
        let request = match Request::read(parts, body).await {
            Ok(request) => request,
            Err(problem) => return guarded((problem.status, problem.message)),
        };
        let answer = tokio::task::spawn_blocking(move || local.admit(request)).await;
        answer.unwrap_or_else(|_| guarded((StatusCode::INTERNAL_SERVER_ERROR, "the page failed")))
    });
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        Ok(axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await?)
    })
}

impl<O: Owner> Local<O> {
    fn address(&self, token: &str) -> String {
        format!("http://127.0.0.1:{}/?token={token}", self.port)
    }

    fn admit(&self, request: Request) -> Response {
        // Any port, since one may be forwarded. Any other name may be a web page's own.
        let host = request.header("host").unwrap_or_default();
        let name = host.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(':');
        let is_ours = matches!(name.unwrap_or(host), "127.0.0.1" | "localhost" | "[::1]")
            && request.header("origin").is_none_or(|origin| origin == format!("http://{host}"));
        if !is_ours {
            let message = "This dashboard answers only its own pages, at 127.0.0.1 or localhost.\n";
            return guarded((StatusCode::FORBIDDEN, message));
        }
        // Browsers send a host's cookies to all its ports.
        let name = format!("crosslore-{}", self.port);
        if request.cookie(&name).is_some_and(|cookie| is_same_secret(cookie, &self.cookie)) {
            return self.answer(request);
        }
        if !request.is_change && self.spend(request.field("token")) {
            let cookie = format!("{name}={}; SameSite=Strict", self.cookie);
            return with_cookie(&cookie, self.answer(request));
        }
        let message = "Open the last address that `crosslore ui` printed. Each one works once.\n";
        guarded((StatusCode::UNAUTHORIZED, message))
    }

    fn spend(&self, given: &str) -> bool {
        let mut token = self.token.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(next) = random(16).ok().filter(|_| is_same_secret(given, &token)) else {
            return false;
        };
        *token = next;
        // With nobody left to tell, this browser is still let in.
        let _ = self.owner.announce(&self.address(&token), false);
        true
    }

    fn answer(&self, request: Request) -> Response {
        if let Some(file) = assets::serve(&request) {
            return file;
        }
        let choices = self.owner.projects();
        let named = choices.iter().find(|choice| choice.key == request.field("project")).cloned();
        let is_known = named.is_some();
        let (project, csrf) =
            (named.unwrap_or(choices[0].clone()), Visitor::csrf_for(&self.cookie));
        let visitor = Visitor { request, project, choices, member: None, csrf };
        let unknown = || Problem::not_found("that project is paused, or its folder is gone").into();
        let answer = if is_known { self.carry_out(&visitor) } else { Err(unknown()) };
        answer.unwrap_or_else(|error| {
            let problem = told(error);
            html(problem.status, document(&visitor, pages::problem(&visitor, &problem)))
        })
    }

    fn carry_out(&self, visitor: &Visitor) -> Result<Response> {
        visitor.check_csrf()?;
        let Visitor { request, project, .. } = visitor;
        if request.segments() == ["health"] {
            let page = health::page(visitor, &self.owner.health(project));
            return Ok(html(StatusCode::OK, document(visitor, page)));
        }
        let searches = request.given("q").is_some() || request.segments() == ["ask"];
        let site = self.owner.open(project, searches)?;
        let view = View { visitor, site: &*site };
        if !request.is_change {
            return Ok(html(StatusCode::OK, document(visitor, show(view)?)));
        }
        let outcome = act(view).map_err(told);
        self.owner.after_change();
        Ok(match outcome {
            Ok(next) => redirect(&next),
            Err(problem) => html(problem.status, document(visitor, show_refusal(view, &problem))),
        })
    }
}

/// The owner may read what a team's server would keep for its log.
fn told(error: anyhow::Error) -> Problem {
    let problem = Problem::from(as_refusal(error));
    Problem { message: problem.detail.clone().unwrap_or(problem.message), ..problem }
}
