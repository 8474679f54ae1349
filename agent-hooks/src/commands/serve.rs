use std::net::TcpListener;

use anyhow::{Context, Result};
use crosslore_server::team::{Ledger, Node, Settings, serve};

use crate::config::Config;
use crate::encoder;
use crate::home::Home;
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Arguments {
    /// The address and port; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878")]
    listen: String,
    #[command(flatten)]
    database: Database,
}

#[derive(clap::Args)]
pub struct Database {
    /// A postgres:// URL [default: CROSSLORE_DB, or SQLite in the data folder]
    #[arg(long, value_name = "URL")]
    db: Option<String>,
}

impl Database {
    pub fn open(&self, home: &Home) -> Result<Ledger> {
        let url = self.db.clone().or_else(|| std::env::var("CROSSLORE_DB").ok());
        Ledger::open(home.folder(), url.as_deref().filter(|url| !url.is_empty()))
    }
}

pub fn run(home: &Home, Arguments { listen, database }: Arguments) -> Result<()> {
    let encoder = encoder::open(home, &Config::load(home)).ok();
    let node = Node::new(database.open(home)?, home.folder(), encoder.map(Into::into))?;
    let listener = TcpListener::bind(&listen)
        .with_context(|| format!("could not listen on {listen}; choose another with --listen"))?;
    say!("http://{}", listener.local_addr()?);
    serve(node, Settings { listener })
}
