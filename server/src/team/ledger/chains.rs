//! The heads of the chains: one for each space, and one for each audit trail.

use anyhow::{Context, Result};
use crosslore_memory::team::wire::Head;

use super::sql::{Row, Sql, values};

pub fn head(sql: &mut dyn Sql, name: &str) -> Result<Head> {
    let query = "SELECT seq, chain FROM chains WHERE name = $1";
    Ok(sql.row(query, &values![name], read)?.unwrap_or_default())
}

/// The head, which no other transaction can move until this one ends.
pub fn lock(sql: &mut dyn Sql, name: &str) -> Result<Head> {
    let query = "INSERT INTO chains (name, seq, chain) VALUES ($1, 0, '')
                 ON CONFLICT (name) DO UPDATE SET seq = chains.seq RETURNING seq, chain";
    sql.row(query, &values![name], read)?.context("a chain could not be locked")
}

pub fn advance(sql: &mut dyn Sql, name: &str, head: &Head) -> Result<()> {
    let query = "UPDATE chains SET seq = $1, chain = $2 WHERE name = $3";
    sql.run(query, &values![head.seq, &head.chain, name])
}

fn read(row: &mut Row) -> Result<Head> {
    Ok(Head { seq: row.integer()?, chain: row.text()? })
}
