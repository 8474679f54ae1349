//! JSON calls to a team server.

use std::time::{Duration, Instant};
use std::{fmt, thread};

use crosslore_memory::team::wire::{API_VERSION, Cause, Failure, Member};
use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::http::{Method, Request, Response};
use ureq::{Agent, AsSendBody, Body};

use super::{Key, Server};
use crate::web;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);
/// With a full page over a slow line.
const CALL_TIMEOUT: Duration = Duration::from_secs(120);
/// For all the waits that a busy server asks of one call.
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_ANSWER_BYTES: u64 = 128 << 20;
const MAX_MESSAGE_CHARS: usize = 500;

#[derive(Debug)]
pub enum Error {
    /// No answer came, or a proxy says that the server is down.
    Unreachable(String),
    /// The server said no.
    Refused { status: u16, cause: Cause, retry_after: Option<Duration> },
    /// What answered is not a team server.
    Garbled(String),
}

impl Error {
    pub fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Refused { retry_after, .. } => *retry_after,
            _ => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unreachable(what) | Self::Garbled(what) => f.write_str(what),
            Self::Refused { cause, .. } => write!(f, "the server refused: {}", cause.message),
        }
    }
}

impl std::error::Error for Error {}

/// A route begins with a slash, and its query is escaped already.
pub struct Client {
    agent: Agent,
    server: Server,
    key: Key,
    deadline: Option<Instant>,
}

impl Client {
    pub fn new(server: &Server, key: &Key) -> Self {
        let config = web::client(&server.to_string())
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_recv_response(Some(ANSWER_TIMEOUT));
        let (server, key) = (server.clone(), key.clone());
        Self { agent: config.build().into(), server, key, deadline: None }
    }

    /// It ends every call by `deadline`, and waits for no busy server.
    pub fn hurried(server: &Server, key: &Key, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..Self::new(server, key) }
    }

    /// Whose key it is.
    pub fn member(&self) -> Result<Member, Error> {
        self.get("/v1/me").map_err(|error| match error {
            Error::Refused { status: 404 | 405, .. } => Error::Garbled(format!(
                "{} is one of a server's routes; give the address without it",
                self.server
            )),
            error => error,
        })
    }

    pub fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T, Error> {
        self.call(Method::GET, route, None::<()>)
    }

    pub fn post<T: DeserializeOwned>(&self, route: &str, body: impl Serialize) -> Result<T, Error> {
        self.call(Method::POST, route, Some(body))
    }

    pub fn put<T: DeserializeOwned>(&self, route: &str, body: impl Serialize) -> Result<T, Error> {
        self.call(Method::PUT, route, Some(body))
    }

    pub fn delete<T: DeserializeOwned>(&self, route: &str) -> Result<T, Error> {
        self.call(Method::DELETE, route, None::<()>)
    }

    fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        body: Option<impl Serialize>,
    ) -> Result<T, Error> {
        let body = body.map(|body| serde_json::to_vec(&body)).transpose();
        let body = body.map_err(|error| Error::Garbled(error.to_string()))?;
        let mut patience = if self.deadline.is_some() { Duration::ZERO } else { PATIENCE };
        loop {
            let answer = self.send(&method, route, body.as_deref());
            let outcome = self.read(&answer.map_err(|error| self.unanswered(&error))?);
            let wait = outcome.as_ref().err().and_then(Error::retry_after);
            match wait.map(|wait| wait.max(Duration::from_millis(200))) {
                Some(wait) if wait <= patience => {
                    patience -= wait;
                    thread::sleep(wait);
                }
                _ => return outcome,
            }
        }
    }

    fn send(
        &self,
        method: &Method,
        route: &str,
        body: Option<&[u8]>,
    ) -> Result<Response<Vec<u8>>, ureq::Error> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{route}", self.server))
            .header("authorization", format!("Bearer {}", self.key.reveal()))
            .header("x-api-version", API_VERSION);
        let (head, mut body) = match body {
            Some(body) => {
                self.run(request.header("content-type", "application/json").body(body)?)?
            }
            None => self.run(request.body(())?)?,
        }
        .into_parts();
        Ok(Response::from_parts(head, body.with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?))
    }

    fn run(&self, request: Request<impl AsSendBody>) -> Result<Response<Body>, ureq::Error> {
        let left = self.deadline.map(|end| end.saturating_duration_since(Instant::now()));
        let request = self.agent.configure_request(request);
        self.agent.run(request.timeout_global(left.or(Some(CALL_TIMEOUT))).build())
    }

    /// An empty answer reads as `null`.
    fn read<T: DeserializeOwned>(&self, response: &Response<Vec<u8>>) -> Result<T, Error> {
        let (server, status) = (&self.server, response.status());
        let body: &[u8] = if response.body().is_empty() { b"null" } else { response.body() };
        let garbled = || {
            Error::Garbled(format!(
                "{server} does not answer as a crosslore server does (HTTP {status}); check the \
                 address"
            ))
        };
        if status.is_success() {
            return serde_json::from_slice(body).map_err(|_| garbled());
        }
        let retry_after = web::retry_after(response.headers());
        let cause = match (serde_json::from_slice(body), status.as_u16()) {
            (Ok(Failure { error }), _) => Cause { message: self.tame(&error.message), ..error },
            // A proxy's own limit.
            (_, 413 | 429) => {
                Cause { code: "proxy".into(), message: status.to_string(), field: None }
            }
            (_, 500..) => {
                return Err(Error::Unreachable(format!("could not reach {server}: HTTP {status}")));
            }
            (_, 300..400) => {
                let to = self.tame(web::header(response.headers(), "location").unwrap_or("?"));
                return Err(Error::Garbled(format!(
                    "{server} redirects to {to}, and a key follows no redirect; give the server's \
                     own address"
                )));
            }
            _ => return Err(garbled()),
        };
        Err(Error::Refused { status: status.as_u16(), cause, retry_after })
    }

    fn unanswered(&self, error: &ureq::Error) -> Error {
        let what = match error {
            ureq::Error::Timeout(_) => "it did not answer in time".into(),
            ureq::Error::Io(error) => error.to_string(),
            error => error.to_string(),
        };
        let fix = if what.contains("certificate") {
            web::TRUST_FIX
        } else {
            "check the network, and that the server runs"
        };
        Error::Unreachable(format!("could not reach {}: {}; {fix}", self.server, self.tame(&what)))
    }

    /// The server's words, fit for a terminal and a log.
    pub fn tame(&self, text: &str) -> String {
        let text = text.replace(self.key.reveal(), "[redacted]");
        text.chars().filter(|it| !it.is_control()).take(MAX_MESSAGE_CHARS).collect()
    }
}
