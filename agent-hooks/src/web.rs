//! What every HTTP request has in common. TLS is set up here and nowhere sooner.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use ureq::config::ConfigBuilder;
use ureq::http::{HeaderMap, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Proxy};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// For an error about a certificate.
pub const TRUST_FIX: &str = "if its issuer is your own, name it in SSL_CERT_FILE";

/// A client for `url`, with the system's roots and the user's proxy.
pub fn client(url: &str) -> ConfigBuilder<AgentScope> {
    let url = url.parse::<Uri>().unwrap_or_default();
    let is_local = is_loopback(&url);
    let is_plain = is_local && url.scheme_str() == Some("http");
    // Or those of SSL_CERT_FILE and SSL_CERT_DIR.
    let roots = if is_plain { Vec::new() } else { rustls_native_certs::load_native_certs().certs };
    let roots: Vec<_> = roots.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&roots))
        .unversioned_rustls_crypto_provider(
            Arc::new(rustls::crypto::aws_lc_rs::default_provider()),
        );
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(Proxy::try_from_env().filter(|_| !is_local))
        .http_status_as_error(false)
        // A redirect could take a key and a conversation to a host that nobody chose.
        .max_redirects(0)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .user_agent(concat!("crosslore/", env!("CARGO_PKG_VERSION")))
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds = |name| Duration::try_from_secs_f64(header(headers, name)?.parse().ok()?).ok();
    let until_date = || {
        let parser = jiff::fmt::rfc2822::DateTimeParser::new();
        let date = parser.parse_timestamp(header(headers, "retry-after")?).ok()?;
        date.duration_since(Timestamp::now()).try_into().ok()
    };
    seconds("retry-after-ms").map(|wait| wait / 1000).or(seconds("retry-after")).or_else(until_date)
}

pub fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|it: IpAddr| it.is_loopback())
}
