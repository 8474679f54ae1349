//! A server's address and a key for it, as people paste them.

use std::fmt;

use anyhow::{Context, Result, ensure};
use crosslore_memory::find_secret;
use crosslore_memory::team::wire::KEY_PREFIX;
use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use super::pasted;
use crate::config::is_key;
use crate::terminal::read_secret;
use crate::web;

const KEY_VARIABLE: &str = "CROSSLORE_KEY";

/// An address that a key may be sent to, with no slash at its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Server(String);

impl Server {
    /// Without a scheme it is HTTPS, or HTTP on loopback. What is refused is not repeated, since
    /// it may hold a key.
    pub fn parse(typed: &str, allows_http: bool) -> Result<Self> {
        const SHAPE: &str = "the server's address is a URL such as https://memory.example.com";
        let typed = typed.trim();
        ensure!(
            !typed.contains(['@', '?', '#'])
                && !typed.contains(KEY_PREFIX)
                && find_secret(typed).is_none(),
            "{SHAPE}, with no key, user or query in it; the key is asked for, or read from \
             {KEY_VARIABLE}"
        );
        let (scheme, rest) = typed.split_once("://").unwrap_or(("", typed));
        let url: Uri = format!("http://{rest}").parse().ok().context(SHAPE)?;
        let host = url.host().filter(|host| !host.is_empty()).context(SHAPE)?;
        let authority = url.authority().context(SHAPE)?.as_str();
        ensure!(authority == host || url.port().is_some(), "{SHAPE}, and its port is 1 to 65535");
        let scheme = match scheme.to_lowercase() {
            none if none.is_empty() => if web::is_loopback(&url) { "http" } else { "https" }.into(),
            scheme => scheme,
        };
        ensure!(scheme == "http" || scheme == "https", SHAPE);
        ensure!(
            scheme == "https" || allows_http || web::is_loopback(&url),
            "plain HTTP would show the key and the facts to the network on the way to {host}; use \
             https://, or pass --allow-http if you trust that network"
        );
        let path = url.path().trim_end_matches('/');
        Ok(Self(format!("{scheme}://{}{path}", authority.to_lowercase())))
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// It has neither `Debug` nor `Display`, so that it is not printed by accident.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Key(String);

impl Key {
    /// From `CROSSLORE_KEY`, else asked for, or read from a pipe.
    pub fn ask() -> Result<Self> {
        match Self::from_environment()? {
            Some(key) => Ok(key),
            None => Self::parse(&read_secret().context("could not read the key")?),
        }
    }

    pub fn from_environment() -> Result<Option<Self>> {
        pasted::from_variable(KEY_VARIABLE, Self::parse)
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Another service's key, pasted by mistake, is not sent anywhere.
    pub fn parse(typed: &str) -> Result<Self> {
        let key = pasted::bare(typed);
        ensure!(!key.is_empty(), "no key was given; set {KEY_VARIABLE}, or run this in a terminal");
        ensure!(
            key.starts_with(KEY_PREFIX) && is_key(key),
            "that is not a team's key, which is one word that begins with {KEY_PREFIX}; an admin \
             makes one with `crosslore key create`"
        );
        Ok(Self(key.into()))
    }
}
