//! A team server in a throwaway home, and a client for its routes.

pub mod events;
mod machine;
mod node;
mod port;
mod postgres;

use serde_json::Value;

pub use self::postgres::Cluster;
use crate::support::Sandbox;
pub use machine::{Machine, sync_all};
pub use node::{Answer, Node};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Database {
    Sqlite,
    Postgres,
}

pub struct Team {
    pub node: Node,
    pub cluster: Option<Cluster>,
    /// The server's home. With PostgreSQL, its commands get `CROSSLORE_DB`.
    pub host: Sandbox,
}

impl Team {
    pub fn start(database: Database) -> Self {
        Self::start_with(database, Sandbox::new(), &[])
    }

    /// `args` are for `serve`.
    pub fn start_with(database: Database, mut host: Sandbox, args: &[&str]) -> Self {
        let cluster = (database == Database::Postgres).then(Cluster::start);
        host.variables.extend(cluster.iter().map(|cluster| ("CROSSLORE_DB", cluster.url().into())));
        Self { node: Node::start(&host, args), cluster, host }
    }

    /// What a command prints on the server's host.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        self.host.run(&self.host.home(), args)
    }

    #[track_caller]
    pub fn key(&self, project: &str, user: &str, role: &str) -> String {
        let args = ["key", "create", "--project", project, "--user", user, "--role", role];
        self.run(&args).trim().into()
    }

    pub fn get(&self, key: &str, path: &str) -> Answer {
        self.node.call("GET", path, Some(key), None)
    }

    pub fn post(&self, key: &str, path: &str, body: &Value) -> Answer {
        self.node.call("POST", path, Some(key), Some(body))
    }

    /// Changes the ledger behind the server's back.
    pub fn tamper(&self, sql: &str) {
        match &self.cluster {
            Some(cluster) => cluster.client().batch_execute(sql).unwrap(),
            None => {
                let file = self.host.data().join("team.db");
                rusqlite::Connection::open(file).unwrap().execute_batch(sql).unwrap();
            }
        }
    }
}
