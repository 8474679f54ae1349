//! Posts JSON to a model's API.

use std::time::Duration;

use serde_json::Value;
use ureq::{Agent, Timeout};

use super::{Cause, Failure};
use crate::web::{self, header};

const MAX_BODY_BYTES: u64 = 4 << 20;

pub struct Endpoint {
    pub base: String,
    pub key: Option<String>,
}

impl Endpoint {
    /// Takes `url` as people paste it: with or without `/v1`, or with the route after it.
    pub fn new(url: &str, key: Option<String>) -> Self {
        let url = url.trim_end_matches('/');
        let base = url.trim_end_matches("/chat/completions").trim_end_matches("/messages");
        let has_path = base.matches('/').count() > 2;
        Self { base: format!("{base}{}", if has_path { "" } else { "/v1" }), key }
    }

    pub fn post(
        &self,
        route: &str,
        headers: &[(&str, &str)],
        body: &Value,
        timeout: Duration,
    ) -> Result<Value, Failure> {
        let mut request = self.agent(timeout).post(format!("{}{route}", self.base));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let unanswered = |error| self.unanswered(error, timeout);
        let mut response =
            request.content_type("application/json").send(body.to_string()).map_err(unanswered)?;
        let bytes = response.body_mut().with_config().limit(MAX_BODY_BYTES).read_to_vec();
        let mut text = String::from_utf8_lossy(&bytes.map_err(unanswered)?).into_owned();
        let status = response.status();
        if status.is_success() {
            let fix = "check that model_url is the address of the API";
            let no_json =
                |_| Failure::new(Cause::Blocked, "the server did not answer in JSON", fix);
            return serde_json::from_str(&text).map_err(no_json);
        }

        // Some servers repeat a key that they refuse.
        if let Some(key) = &self.key {
            text = text.replace(key, "[redacted]");
        }
        let sign_in = "store a valid key with `crosslore config set model_key -`";
        let mut failure = Failure::of_error(Some(status.as_u16()), &message(&text), sign_in);
        if let Cause::Unavailable(_) = failure.cause {
            failure.cause = match header(response.headers(), "x-should-retry") {
                Some("false") => Cause::BadAnswer,
                _ => Cause::Unavailable(web::retry_after(response.headers())),
            };
        }
        Err(failure)
    }

    fn agent(&self, timeout: Duration) -> Agent {
        web::client(&self.base).timeout_global(Some(timeout)).build().new_agent()
    }

    fn unanswered(&self, error: ureq::Error, timeout: Duration) -> Failure {
        let what = format!("could not reach {}: {error}", self.base);
        let fix = match error {
            ureq::Error::Timeout(Timeout::Connect | Timeout::Resolve) => "check the network",
            ureq::Error::Timeout(_) => return Failure::late(timeout),
            ureq::Error::BodyExceedsLimit(_) => {
                return Failure::bad_answer("the answer is over 4 MiB");
            }
            _ if what.contains("certificate") => web::TRUST_FIX,
            _ => "check that the server runs, and that model_url is its address",
        };
        Failure::new(Cause::Unavailable(None), what, fix)
    }
}

/// The words and the names of an error. Its `code` is a string, a number or null, by the server.
fn message(body: &str) -> String {
    let error = serde_json::from_str::<Value>(body).unwrap_or_default()["error"].take();
    let mut names: Vec<_> = ["type", "code"].iter().filter_map(|key| error[key].as_str()).collect();
    names.dedup();
    match error["message"].as_str().or(error.as_str()) {
        Some(message) if names.is_empty() => message.into(),
        Some(message) => format!("{message} ({})", names.join(", ")),
        None => body.into(),
    }
}
