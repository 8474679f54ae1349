use std::io::ErrorKind;
use std::net::TcpListener;
use std::num::{NonZeroU16, NonZeroU32};
use std::time::Duration;

use anyhow::{Result, anyhow};
use crosslore_server::team::{Host, Ledger, Node, Settings, serve};

use crate::admin::database_url;
use crate::config::Config;
use crate::encoder;
use crate::home::Home;
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Arguments {
    /// The address and port; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878")]
    listen: String,
    /// A postgres:// URL [default: CROSSLORE_DB, or SQLite in the data folder]
    #[arg(long, value_name = "URL")]
    db: Option<String>,
    /// A name that clients reach the server by; addresses and localhost need none
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<Host>,
    /// Requests a second for each key
    #[arg(long, value_name = "N", default_value = "10000")]
    rate_limit: NonZeroU32,
    /// Requests a second without a good key, for each address
    #[arg(long, value_name = "N", default_value = "100")]
    keyless_rate_limit: NonZeroU32,
    /// How long a client may be idle or stall
    #[arg(long, value_name = "SECONDS", default_value = "15")]
    timeout: NonZeroU16,
    /// Past this many, the connection that has waited longest is closed
    #[arg(long, value_name = "N", default_value = "4096")]
    max_connections: NonZeroU16,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let listener = bind(&arguments.listen)?;
    let ledger = Ledger::open(home.folder(), database_url(arguments.db.as_deref()).as_deref())?;
    let mut warnings = Vec::new();
    let encoder = encoder::open(home, &Config::load(home)).inspect_err(|absent| {
        warnings.push(format!("search is by words only: {absent}, then restart the server"));
    });
    if !listener.local_addr()?.ip().is_loopback() {
        warnings.push("keys reach this server unencrypted; put a TLS proxy before it".into());
    }
    let node = Node::new(ledger, home.folder(), encoder.ok().map(Into::into))?;
    let settings = Settings {
        hosts: arguments.allow_host.into_iter().chain(arguments.listen.parse().ok()).collect(),
        rate: arguments.rate_limit,
        keyless_rate: arguments.keyless_rate_limit,
        timeout: Duration::from_secs(arguments.timeout.get().into()),
        // The databases need files too.
        connections: usize::from(arguments.max_connections.get()).min(most_files() / 2),
        warnings,
    };
    serve(node, listener, &settings, |url| {
        say!("{url}");
        Ok(())
    })
}

fn bind(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => {
            anyhow!("{address} is in use; stop what listens there, or choose another with --listen")
        }
        _ => anyhow!(
            "could not listen on {address}: {error}; give --listen an address of this machine and \
             a port, such as 127.0.0.1:7878"
        ),
    })
}

/// How many files the process may open, once it has asked for all that it can have.
fn most_files() -> usize {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let limit = getrlimit(Resource::Nofile);
        let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
        if let Some(files) = getrlimit(Resource::Nofile).current {
            return files.try_into().unwrap_or(usize::MAX);
        }
    }
    usize::MAX
}
