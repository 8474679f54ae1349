//! The team server that `install --remote` points an agent's tools at.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crosslore_installer::Remote;
use crosslore_memory::team::wire::Member;

use crate::home::Home;
use crate::team::{Client, Error, Key, Membership, Server};

const ROUTE: &str = "/mcp";
const TIMEOUT: Duration = Duration::from_secs(5);

/// The server at `url`, or else the one that this project has joined, and whose key it is.
pub fn choose(home: &Home, url: Option<&str>, allows_http: bool) -> Result<(Remote, Member)> {
    let named = url.map(|url| server_of(url, allows_http)).transpose()?;
    let has_own_key = named.is_some() && Key::from_environment()?.is_some();
    let joined = joined(home)?
        .filter(|it| !has_own_key && named.as_ref().is_none_or(|named| *named == it.server));
    let (server, key, known) = match joined {
        Some(Membership { server, key, member, .. }) => (server, key, Some(member)),
        None => {
            let advice = "this project has joined no team; give the server, as in `--remote \
                          https://memory.example.com`, or run `crosslore join URL` first";
            (named.context(advice)?, Key::ask()?, None)
        }
    };
    let member = match (ask(&server, &key), known) {
        (Err(Error::Unreachable(_)), Some(known)) => known,
        (answer, _) => answer?,
    };
    Ok((Remote { url: format!("{server}{ROUTE}"), key: key.reveal().into() }, member))
}

/// Asks the server whose key an agent has. The agent sends it there too, so plain HTTP will do.
pub fn member(Remote { url, key }: &Remote) -> Result<Member> {
    Ok(ask(&server_of(url, true)?, &Key::parse(key)?)?)
}

pub fn describe(remote: &Remote, Member { project, user, role, .. }: &Member) -> String {
    let words = format!("{}, for the project {project} as {user} ({role})", remote.url);
    words.chars().filter(|it| !it.is_control()).collect()
}

fn ask(server: &Server, key: &Key) -> Result<Member, Error> {
    Client::hurried(server, key, Instant::now() + TIMEOUT).member()
}

fn server_of(url: &str, allows_http: bool) -> Result<Server> {
    let url = url.trim().trim_end_matches('/');
    Server::parse(
        url.strip_suffix(ROUTE).filter(|it| !it.ends_with(":/")).unwrap_or(url),
        allows_http,
    )
}

fn joined(home: &Home) -> Result<Option<Membership>> {
    // A dry run on a new machine makes no store.
    if !Membership::file(home).exists() {
        return Ok(None);
    }
    let (store, project) = home.here()?;
    Membership::of(home, &store, &project)
}
