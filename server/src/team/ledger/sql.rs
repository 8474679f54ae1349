//! The little that the ledger asks of a database: text, integers and `$1` for a parameter.

use anyhow::{Context, Result, bail};

/// Both databases take more parameters than so many rows have.
const ROWS_AT_ONCE: usize = 100;

#[derive(Clone, Debug)]
pub enum Value {
    /// As a parameter, only for a column of text.
    Null,
    Integer(i64),
    Text(String),
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<Option<&str>> for Value {
    fn from(text: Option<&str>) -> Self {
        text.map_or(Self::Null, Self::from)
    }
}

macro_rules! values {
    ($($value:expr),* $(,)?) => { [$($crate::team::ledger::sql::Value::from($value)),*] };
}
pub(crate) use values;

/// Its columns are taken one after the other.
pub struct Row(std::vec::IntoIter<Value>);

impl Row {
    pub fn new(values: Vec<Value>) -> Self {
        Self(values.into_iter())
    }

    pub fn text(&mut self) -> Result<String> {
        self.optional_text()?.context("a column of the ledger is empty")
    }

    pub fn integer(&mut self) -> Result<i64> {
        self.optional_integer()?.context("a column of the ledger is empty")
    }

    pub fn optional_text(&mut self) -> Result<Option<String>> {
        match self.0.next() {
            Some(Value::Text(text)) => Ok(Some(text)),
            Some(Value::Null) => Ok(None),
            _ => bail!("a column of the ledger is not text"),
        }
    }

    pub fn optional_integer(&mut self) -> Result<Option<i64>> {
        match self.0.next() {
            Some(Value::Integer(number)) => Ok(Some(number)),
            Some(Value::Null) => Ok(None),
            _ => bail!("a column of the ledger is not a number"),
        }
    }
}

/// A connection.
pub trait Sql {
    fn query(&mut self, sql: &str, values: &[Value]) -> Result<Vec<Row>>;

    /// Runs statements that take no parameters.
    fn script(&mut self, sql: &str) -> Result<()>;
}

impl dyn Sql + '_ {
    pub fn run(&mut self, sql: &str, values: &[Value]) -> Result<()> {
        self.query(sql, values).map(drop)
    }

    pub fn rows<T>(
        &mut self,
        sql: &str,
        values: &[Value],
        read: impl FnMut(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.query(sql, values)?.iter_mut().map(read).collect()
    }

    pub fn row<T>(
        &mut self,
        sql: &str,
        values: &[Value],
        read: impl FnOnce(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.query(sql, values)?.first_mut().map(read).transpose()
    }

    /// `into` is a table and its columns.
    pub fn insert<const N: usize>(&mut self, into: &str, rows: &[[Value; N]]) -> Result<()> {
        rows.chunks(ROWS_AT_ONCE).try_for_each(|rows| {
            let tuples: Vec<_> = (0..rows.len()).map(|row| tuple(row * N, N)).collect();
            self.run(
                &format!("INSERT INTO {into} VALUES {}", tuples.join(", ")),
                rows.as_flattened(),
            )
        })
    }
}

/// `($4, $5)` for two parameters after three.
pub fn tuple(after: usize, count: usize) -> String {
    let names: Vec<_> = (after + 1..=after + count).map(|number| format!("${number}")).collect();
    format!("({})", names.join(", "))
}

pub type Work<'a> = Box<dyn FnOnce(&mut dyn Sql) -> Result<()> + 'a>;

pub trait Database: Send + Sync {
    /// Each statement sees all that was committed before it.
    fn read(&self, work: Work) -> Result<()>;

    /// Runs `work` in a transaction, which is on disk when this returns.
    fn write(&self, work: Work) -> Result<()>;

    /// Begins a transaction whose statements all see one moment.
    fn begin_snapshot(&self) -> &'static str;

    /// Keeps other nodes from changing the tables until the transaction ends.
    fn lock_schema(&self, sql: &mut dyn Sql) -> Result<()>;

    /// Takes erased text out of the files, as far as a client can.
    fn purge(&self) -> Result<()>;

    /// Whether a purge may be owed.
    fn is_soiled(&self) -> bool;
}

/// Rolls back if `work` fails or panics.
pub fn transact(sql: &mut dyn Sql, begin: &str, work: Work) -> Result<()> {
    let run = || sql.script(begin).and_then(|()| work(sql));
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run))
        .unwrap_or_else(|_| bail!("a transaction panicked"))
        .and_then(|()| sql.script("COMMIT"));
    outcome.inspect_err(|_| drop(sql.script("ROLLBACK")))
}
