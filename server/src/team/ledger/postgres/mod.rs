//! The ledger in PostgreSQL, which any number of nodes share.

mod address;
mod tls;

use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use postgres::types::{ToSql, Type};
use postgres::{Client, Config};
use r2d2::Pool;
use r2d2_postgres::PostgresConnectionManager;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::sql::{Database, Row, Sql, Value, Work, transact, values};
use crate::problem::Unreachable;

const MAX_CONNECTIONS: u32 = 10;
const PATIENCE: Duration = Duration::from_secs(5);
/// After so long, a database that has vanished from the network is given up.
const SILENCE: Duration = Duration::from_secs(20);
/// Any number will do, as long as all nodes agree.
const SCHEMA_LOCK: i64 = 0x6372_6f73_736c_6f72;
/// The server's own defaults may be laxer, or stricter than the row locks expect. These settings
/// end with the transaction, so they hold behind a pooler too. The timeouts keep a node that hangs
/// from holding up the others.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = '30s'; SET LOCAL idle_in_transaction_session_timeout = '20s';
    SELECT set_config('synchronous_commit', 'on', true)
    WHERE current_setting('synchronous_commit') <> 'remote_apply'";

pub struct Postgres(Pool<PostgresConnectionManager<MakeRustlsConnect>>);

impl Postgres {
    pub fn open(url: &str) -> Result<Self> {
        let (mut config, tls) = address::parse(url)?;
        config.connect_timeout(*config.get_connect_timeout().unwrap_or(&PATIENCE));
        config.keepalives_idle(PATIENCE).keepalives_interval(PATIENCE).tcp_user_timeout(SILENCE);
        config.application_name("crosslore");
        try_out(config.clone(), tls.connector.clone()).with_context(|| {
            let place = address::place(&config);
            format!("could not use PostgreSQL at {place} (check that it runs, and the URL)")
        })?;
        let pool = Pool::builder()
            .max_size(MAX_CONNECTIONS)
            .min_idle(Some(1))
            .connection_timeout(PATIENCE)
            .build_unchecked(PostgresConnectionManager::new(config, tls.connector));
        Ok(Self(pool))
    }
}

/// The pool would only say that it timed out. The client would wait for ever on a port that
/// accepts and never answers.
fn try_out(config: Config, tls: MakeRustlsConnect) -> Result<()> {
    let (sender, outcome) = mpsc::channel();
    let patience = PATIENCE + *config.get_connect_timeout().unwrap_or(&PATIENCE);
    let ask = move || config.connect(tls)?.query_typed("SHOW server_encoding", &[])?[0].try_get(0);
    std::thread::spawn(move || sender.send(ask()));
    let outcome = outcome.recv_timeout(patience).ok().context("it gave no answer")?;
    let encoding: String = outcome.map_err(cause)?;
    ensure!(
        ["UTF8", "SQL_ASCII"].contains(&encoding.as_str()),
        "the database's encoding is {encoding}; make one with `createdb -E UTF8 -T template0`"
    );
    Ok(())
}

impl Database for Postgres {
    fn read(&self, work: Work) -> Result<()> {
        work(&mut *self.0.get().context(Unreachable)?)
    }

    fn write(&self, work: Work) -> Result<()> {
        transact(&mut *self.0.get().context(Unreachable)?, BEGIN, work)
    }

    fn begin_snapshot(&self) -> &'static str {
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    }

    fn lock_schema(&self, sql: &mut dyn Sql) -> Result<()> {
        sql.run("SELECT 1::BIGINT FROM pg_advisory_xact_lock($1)", &values![SCHEMA_LOCK])
    }

    fn purge(&self) -> Result<()> {
        Ok(())
    }

    fn is_soiled(&self) -> bool {
        false
    }
}

impl Sql for Client {
    fn query(&mut self, sql: &str, values: &[Value]) -> Result<Vec<Row>> {
        // With their types given, a statement takes one round trip and leaves nothing behind.
        let typed = values.iter().map(|value| -> (&(dyn ToSql + Sync), Type) {
            match value {
                Value::Null => (&None::<&str>, Type::TEXT),
                Value::Integer(number) => (number, Type::INT8),
                Value::Text(text) => (text, Type::TEXT),
            }
        });
        let rows = self.query_typed(sql, &typed.collect::<Vec<_>>()).map_err(explain)?;
        let read = |row: &postgres::Row| {
            (0..row.len()).map(|column| value_of(row, column)).collect::<Result<_>>().map(Row::new)
        };
        rows.iter().map(read).collect()
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.batch_execute(sql).map_err(explain)
    }
}

fn value_of(row: &postgres::Row, column: usize) -> Result<Value> {
    let value = match *row.columns()[column].type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(column)?.map(Value::Integer),
        _ => row.try_get::<_, Option<String>>(column)?.map(Value::Text),
    };
    Ok(value.unwrap_or(Value::Null))
}

fn explain(error: postgres::Error) -> anyhow::Error {
    // Connections, standbys, rollbacks, resources, locks and shutdowns.
    let passing = ["08", "25006", "25P03", "40", "53", "55P03", "57"];
    let passes =
        error.code().is_none_or(|code| passing.iter().any(|it| code.code().starts_with(it)));
    if passes { cause(error).context(Unreachable) } else { cause(error) }
}

/// A database's details are left out, since they quote the row.
fn cause(error: postgres::Error) -> anyhow::Error {
    match error.as_db_error() {
        Some(refusal) => anyhow!("PostgreSQL said: {}", refusal.message()),
        None => error.into(),
    }
}
