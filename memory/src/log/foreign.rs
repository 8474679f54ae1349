//! An event that another store wrote. It cannot be edited, so it is taken as it is or not at all.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Deserializer, Map, Value};

use super::{Action, Body, Event, Header};
use crate::id::{is_id, sha256_hex};
use crate::redact::find_any_secret;
use crate::text::visible;

/// Of a header or a body. The longest that is written here has a tenth of it.
const MAX_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Foreign {
    pub id: String,
    pub header: String,
    pub body: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub author: String,
    /// A fact expires so long after this.
    pub received_at: Timestamp,
}

impl Foreign {
    pub fn event(&self) -> Event {
        Event { header: self.header.clone(), body: self.body.clone() }
    }

    /// Its header, if it is an event of `fact`, is as it was written, and may be stored.
    pub fn checked(&self, fact: &str) -> Result<Header> {
        let event = self.event();
        let parts = || [&self.header, &self.author].into_iter().chain(&self.body);
        ensure!(parts().all(|part| part.len() <= MAX_BYTES), "it is over {} KiB", MAX_BYTES >> 10);
        ensure!(event.id() == self.id, "its header was edited");
        let header = event.parse_header().ok().context("its header cannot be read")?;
        ensure!(header.fact == fact && is_id(fact), "it is of another fact");
        if let Some(body) = &self.body {
            ensure!(header.body_hash == Some(sha256_hex(body.as_bytes())), "its body was edited");
            ensure!(header.action != Action::Erase, "it is an erasure with a body");
        }
        refuse_secret(&self.author)?;
        refuse_secrets_in(&self.header, &header)?;
        let Some(json) = &self.body else { return Ok(header) };
        let body = event.parse_body();
        refuse_secrets_in(json, &body)?;
        for body in body.iter() {
            let Body { why, quote, agent, session, folder, branch, paths, conflicts, .. } = body;
            let told = [why, quote, agent, session, folder, branch].into_iter().flatten();
            let mut told = told.chain(paths).chain(conflicts).chain([&body.text, &self.author]);
            ensure!(told.all(|text| visible(text) == **text), "it holds hidden characters");
        }
        Ok(header)
    }
}

/// Looks at every string of `json`, also one that a repeated key hides from a parser. A field that
/// `known` lacks is read with its name, which may be all that gives a password away.
fn refuse_secrets_in(json: &str, known: &impl Serialize) -> Result<()> {
    let fields: Map<_, _> = serde_json::from_str(json).ok().context("it is not JSON")?;
    let mut rest = json;
    while let Some(start) = rest.find('"') {
        let mut strings = Deserializer::from_str(&rest[start..]).into_iter::<String>();
        refuse_secret(&strings.next().context("it is not JSON")??)?;
        rest = &rest[start + strings.byte_offset()..];
    }
    let known = serde_json::to_value(known)?;
    for (name, value) in fields.into_iter().filter(|field| field.0 != "salt") {
        if known.get(&name).is_none() {
            refuse_secret(&Value::from_iter([(name, value)]).to_string())?;
        }
    }
    Ok(())
}

fn refuse_secret(text: &str) -> Result<()> {
    match find_any_secret(text) {
        Some(secret) => bail!("it holds {secret}, and secrets are never stored"),
        None => Ok(()),
    }
}
