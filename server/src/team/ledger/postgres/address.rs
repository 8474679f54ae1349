//! Reads a database's URL. No error repeats it, since it may hold a password.

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;
use postgres::Config;
use postgres::config::Host;

use super::tls::Tls;

const SHAPE: &str = "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE";

pub fn parse(url: &str) -> Result<(Config, Tls)> {
    let (scheme, rest) = url.trim().split_once("://").unwrap_or_default();
    ensure!(
        ["postgres", "postgresql"].iter().any(|known| known.eq_ignore_ascii_case(scheme)),
        "the database must be given as a URL; {SHAPE}, or give none to use SQLite"
    );
    // People leave an @ in a password unescaped, and the rest of it would be taken for the host.
    let (user, rest) = match rest.rsplit_once('@') {
        Some((user, rest)) => (user.replace('@', "%40") + "@", rest),
        None => (String::new(), rest),
    };
    let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
    // The client's own parser knows no way to verify a server.
    let mut options: Vec<_> = query.split('&').filter(|option| !option.is_empty()).collect();
    let mut take = |name: &str| {
        let value = options.extract_if(.., |it| it.starts_with(name)).last()?;
        Some(percent_decode_str(&value[name.len()..]).decode_utf8_lossy().into_owned())
    };
    let tls = Tls::new(take("sslmode=").as_deref(), take("sslrootcert=").as_deref())?;
    let mut config: Config = format!("postgres://{user}{place}?{}", options.join("&"))
        .parse()
        .with_context(|| format!("the database's URL cannot be read; {SHAPE}"))?;
    ensure!(!config.get_hosts().is_empty(), "the database's URL names no host; {SHAPE}");
    config.ssl_mode(tls.mode);
    Ok((config, tls))
}

/// Where the database is, for a message.
pub fn place(config: &Config) -> String {
    let port = config.get_ports().first().unwrap_or(&5432);
    match config.get_hosts().first() {
        Some(Host::Tcp(host)) => format!("{host}, port {port}"),
        _ => "its socket".into(),
    }
}
