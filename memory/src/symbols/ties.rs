//! Ties facts to the names in them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::graph::PLACE_BITS;
use super::mention::Form;
use super::{Mention, Symbol, file_name, key, mentions};
use crate::files::AT_OR_UNDER;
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
            let is_ours = project.has(fact);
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

    /// The `seq` of each fact that names a definition in the file or folder `path`.
    pub(crate) fn facts_naming_symbols_in(
        &self,
        project: &Project,
        path: &str,
    ) -> Result<Vec<i64>> {
        let sql = format!(
            "SELECT DISTINCT seq FROM source_files AS file
             CROSS JOIN symbols ON symbols.id BETWEEN file.id << {PLACE_BITS} AND ((file.id + 1) << {PLACE_BITS}) - 1
             CROSS JOIN fact_names USING (key)
             WHERE file.checkout = (SELECT id FROM checkouts WHERE path = ?2) AND {AT_OR_UNDER}"
        );
        let checkout = project.place.checkout.to_string_lossy();
        let mut found = Vec::new();
        for seq in self.index.rows(&sql, [path, &checkout], |row| row.get::<_, i64>(0))? {
            if let Some(fact) = self.fact_at(seq)? {
                let symbols = self.symbols_of(project, &fact)?;
                let is_there =
                    symbols.iter().any(|symbol| Path::new(&symbol.path).starts_with(path));
                found.extend(is_there.then_some(seq));
            }
        }
        Ok(found)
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
