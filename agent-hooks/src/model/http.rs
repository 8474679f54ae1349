//! Posts JSON to a model's API. TLS is set up here and nowhere sooner.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use ureq::http::{HeaderMap, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy, Timeout};

use super::{Cause, Failure};

const MAX_BODY_BYTES: u64 = 4 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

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
                _ => Cause::Unavailable(retry_after(response.headers())),
            };
        }
        Err(failure)
    }

    fn agent(&self, timeout: Duration) -> Agent {
        let url = self.base.parse::<Uri>().unwrap_or_default();
        let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
        // The system's roots, or those of SSL_CERT_FILE and SSL_CERT_DIR.
        let roots = rustls_native_certs::load_native_certs().certs;
        let roots: Vec<_> = roots.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&roots))
            .unversioned_rustls_crypto_provider(Arc::new(
                rustls::crypto::aws_lc_rs::default_provider(),
            ));
        Agent::config_builder()
            .tls_config(tls.build())
            .proxy(Proxy::try_from_env().filter(|_| !is_local))
            .http_status_as_error(false)
            // A redirect would take the key and the conversation to a host that nobody chose.
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_global(Some(timeout))
            .user_agent(concat!("crosslore/", env!("CARGO_PKG_VERSION")))
            .build()
            .new_agent()
    }

    fn unanswered(&self, error: ureq::Error, timeout: Duration) -> Failure {
        let what = format!("could not reach {}: {error}", self.base);
        let fix = match error {
            ureq::Error::Timeout(Timeout::Connect | Timeout::Resolve) => "check the network",
            ureq::Error::Timeout(_) => return Failure::late(timeout),
            ureq::Error::BodyExceedsLimit(_) => {
                return Failure::bad_answer("the answer is over 4 MiB");
            }
            _ if what.contains("certificate") => {
                "if its issuer is your own, name it in SSL_CERT_FILE"
            }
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

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds = |name| Duration::try_from_secs_f64(header(headers, name)?.parse().ok()?).ok();
    let until_date = || {
        let parser = jiff::fmt::rfc2822::DateTimeParser::new();
        let date = parser.parse_timestamp(header(headers, "retry-after")?).ok()?;
        date.duration_since(Timestamp::now()).try_into().ok()
    };
    seconds("retry-after-ms").map(|wait| wait / 1000).or(seconds("retry-after")).or_else(until_date)
}
