//! Ties facts to the names in them.

use std::collections::BTreeSet;

use anyhow::Result;

use super::mention::Form;
use super::{Mention, Symbol, file_name, key, mentions};
use crate::index::Index;
use crate::log::Body;
use crate::{Fact, Project, Store};

/// A name that more facts share than this is a topic, which search by words serves better.
pub(super) const MAX_FACTS_OF_A_NAME: usize = 24;

/// The mentions of code in a fact and its reason.
pub(super) fn names_in(body: &Body) -> impl Iterator<Item = Mention<'_>> {
    let texts = [&body.text].into_iter().chain(&body.why);
    texts.flat_map(|text| mentions(text)).filter(|mention| mention.form > Form::Plain)
}

impl Index {
    /// A trigger undoes this when the version is deleted.
    pub(crate) fn tie(&self, seq: i64, body: &Body) -> Result<()> {
        let names = names_in(body).map(|mention| mention.name);
        let files = body.paths.iter().map(|path| file_name(path)).filter(|name| !name.is_empty());
        let keys: BTreeSet<_> = names.chain(files).map(key).collect();
        keys.iter().try_for_each(|key| {
            self.run("INSERT INTO fact_names VALUES (?, ?)", (key, seq)).map(drop)
        })
    }

    pub(super) fn is_named_by_a_fact(&self, key: i64) -> Result<bool> {
        Ok(self.count("SELECT 1 FROM fact_names WHERE key = ?", [key])? > 0)
    }
}

impl Store {
    /// The definitions in this checkout that `fact` names.
    pub fn symbols_of(&self, project: &Project, fact: &Fact) -> Result<Vec<Symbol>> {
        self.read(|| {
            let is_ours = project.spaces().any(|space| space == fact.filing.space);
            let mut symbols = Vec::new();
            let Some(graph) = self.graph(&project.place.checkout)?.filter(|_| is_ours) else {
                return Ok(symbols);
            };
            for mention in names_in(&fact.filing.body) {
                for symbol in graph.meaning(&mention)?.symbols {
                    symbols.extend((!symbols.contains(&symbol)).then_some(symbol));
                }
            }
            Ok(symbols)
        })
    }

    /// The project's live facts that have this name, newest first, and one more than is useful.
    pub(super) fn facts_naming(&self, project: &Project, name: &str) -> Result<Vec<(i64, Body)>> {
        let sql = format!(
            "SELECT seq, body FROM fact_names CROSS JOIN versions USING (seq)
             WHERE key = ? AND {} AND status IN ('active', 'candidate') AND {}
             ORDER BY seq DESC LIMIT {MAX_FACTS_OF_A_NAME} + 1",
            project.holds(),
            self.unexpired()
        );
        let rows: Vec<(i64, String)> = self.index.rows(&sql, [key(name)], |row| row.try_into())?;
        rows.into_iter().map(|(seq, body)| Ok((seq, serde_json::from_str(&body)?))).collect()
    }
}
