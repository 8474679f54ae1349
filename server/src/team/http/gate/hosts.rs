//! Checks `Host` and `Origin`, so that no web page can use a browser to reach the server.
//!
//! A page can point a name of its own at any address, so names must be listed. An address as the
//! `Host` is safe, since a page's requests to it carry the page's `Origin`.

use std::net::IpAddr;
use std::str::FromStr;

use anyhow::{Context, Result};
use axum::extract::Request;
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{StatusCode, Uri, Version};

use crate::problem::Problem;

/// A name or an address, with no port.
#[derive(Clone, Debug, PartialEq)]
pub struct Host(String);

impl Host {
    fn of(authority: &Authority) -> Self {
        Self(authority.host().trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase())
    }

    fn address(&self) -> Option<IpAddr> {
        self.0.parse().ok()
    }

    fn is_loopback(&self) -> bool {
        self.0 == "localhost" || self.address().is_some_and(|address| address.is_loopback())
    }
}

/// It takes a whole URL too.
impl FromStr for Host {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let host = authority(text.trim().as_bytes()).map(|it| Self::of(&it));
        host.filter(|host| !host.0.is_empty() && !host.0.contains('*'))
            .context("give a whole name, such as memory.example.com")
    }
}

pub fn check(request: &Request, allowed: &[Host]) -> Result<(), Problem> {
    let headers = request.headers();
    let mut given: Vec<_> =
        headers.get_all(HOST).iter().map(|it| authority(it.as_bytes())).collect();
    given.extend(request.uri().authority().cloned().map(Some));
    let is_ours =
        |host: Host| host.is_loopback() || host.address().is_some() || allowed.contains(&host);
    // Load balancers probe with HTTP/1.0, which has no such header.
    let is_missing = given.is_empty() && request.version() != Version::HTTP_10;
    if is_missing || !given.iter().all(|it| it.as_ref().map(Host::of).is_some_and(is_ours)) {
        let message = "the server does not answer to the name in `Host`; its operator can add \
                       that name with `crosslore serve --allow-host NAME`";
        return Err(Problem::new(StatusCode::FORBIDDEN, "wrong_host", message).about("Host"));
    }
    let ours = given.into_iter().flatten().next();
    let is_friend = |origin: Authority| {
        let host = Host::of(&origin);
        let is_local = |ours: &Authority| host.is_loopback() && Host::of(ours).is_loopback();
        allowed.contains(&host) || ours.as_ref().is_some_and(|it| *it == origin || is_local(it))
    };
    if !headers.get_all(ORIGIN).iter().all(|it| authority(it.as_bytes()).is_some_and(is_friend)) {
        let message = "the server takes no requests from the site in `Origin`; leave that header \
                       out, or have the site's name added with `crosslore serve --allow-host NAME`";
        return Err(Problem::new(StatusCode::FORBIDDEN, "wrong_origin", message).about("Origin"));
    }
    Ok(())
}

fn authority(text: &[u8]) -> Option<Authority> {
    Uri::try_from(text).ok()?.into_parts().authority.filter(|it| !it.as_str().contains('@'))
}
