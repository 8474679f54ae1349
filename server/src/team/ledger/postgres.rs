//! The ledger in PostgreSQL, which any number of nodes share.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use postgres::types::{ToSql, Type};
use postgres::{Client, Config};
use r2d2::Pool;
use r2d2_postgres::PostgresConnectionManager;
use rustls::{ClientConfig, RootCertStore};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::sql::{Database, Row, Sql, Unreachable, Value, Work, transact, values};

const MAX_CONNECTIONS: u32 = 10;
const PATIENCE: Duration = Duration::from_secs(5);
/// Any number will do, as long as all nodes agree.
const SCHEMA_LOCK: i64 = 0x6372_6f73_736c_6f72;

pub struct Postgres(Pool<PostgresConnectionManager<MakeRustlsConnect>>);

impl Postgres {
    pub fn open(url: &str) -> Result<Self> {
        let mut config: Config = url.parse().context("the database's URL cannot be read")?;
        config.connect_timeout(PATIENCE).application_name("crosslore");
        let tls = tls()?;
        // The pool would only say that it timed out.
        config.connect(tls.clone()).map_err(explain)?;
        let pool = Pool::builder()
            .max_size(MAX_CONNECTIONS)
            .min_idle(Some(1))
            .connection_timeout(PATIENCE)
            .build_unchecked(PostgresConnectionManager::new(config, tls));
        Ok(Self(pool))
    }
}

fn tls() -> Result<MakeRustlsConnect> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok(MakeRustlsConnect::new(config.with_root_certificates(roots).with_no_client_auth()))
}

impl Database for Postgres {
    fn read(&self, work: Work) -> Result<()> {
        work(&mut *self.0.get().context(Unreachable)?)
    }

    fn write(&self, work: Work) -> Result<()> {
        // The server's own defaults may be laxer, or stricter than the row locks expect.
        let begin = "BEGIN ISOLATION LEVEL READ COMMITTED";
        transact(&mut *self.0.get().context(Unreachable)?, begin, work)
    }

    fn lock_schema(&self, sql: &mut dyn Sql) -> Result<()> {
        sql.run("SELECT 1::BIGINT FROM pg_advisory_xact_lock($1)", &values![SCHEMA_LOCK])
    }

    fn purge(&self) -> Result<()> {
        Ok(())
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

/// A database's details are left out, since they quote the row.
fn explain(error: postgres::Error) -> anyhow::Error {
    let Some(refusal) = error.as_db_error() else { return anyhow!(error).context(Unreachable) };
    let error = anyhow!("PostgreSQL said: {}", refusal.message());
    // Connections, rollbacks, resources and shutdowns.
    let passes =
        ["08", "40", "53", "57"].iter().any(|class| refusal.code().code().starts_with(class));
    if passes { error.context(Unreachable) } else { error }
}
