//! A parcel's memories, as facts that follow their source until the person takes them over.

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;

use super::{Delivery, Imported, Memory};
use crate::facts::{Arrival, Destination, MAX_FACT_CHARS};
use crate::id::record_id;
use crate::log::{Body, Standing};
use crate::text::{gist, sentences, visible};
use crate::{Fact, Note, Project, Status, Store, Trust, redact};

pub(super) fn is_too_long(memory: &Memory) -> bool {
    [&memory.text].into_iter().chain(&memory.why).any(|text| text.chars().count() > MAX_FACT_CHARS)
}

impl Store {
    pub(super) fn import_memories(
        &self,
        delivery: &Delivery,
        row: i64,
        imported: &mut Imported,
    ) -> Result<()> {
        let Delivery { parcel, project } = delivery;
        let clean = |text: &str| redact(&visible(text)).trim().to_owned();
        let mut notes = Vec::new();
        for memory in parcel.memories.iter().filter(|memory| !is_too_long(memory)) {
            let (text, why) = (clean(&memory.text), memory.why.as_deref().map(clean));
            let own_key = || format!("{}\n{}", parcel.id, gist(&text));
            let key = record_id(&parcel.source, &memory.key.clone().unwrap_or_else(own_key));
            let why = why.filter(|why| !why.is_empty());
            notes.push((
                key,
                Note { text, why, kind: memory.kind, scope: memory.scope, pinned: false },
                memory,
            ));
        }
        if parcel.is_whole {
            let kept: HashSet<_> = notes.iter().map(|(key, ..)| key).collect();
            let sql = "SELECT key FROM imported WHERE session = ?";
            for key in self.memory.rows(sql, [row], |row| row.get::<_, String>(0))? {
                if !kept.contains(&key) {
                    self.withdraw(project, &key)?;
                    self.memory.run("DELETE FROM imported WHERE key = ?", [&key])?;
                }
            }
        }
        notes.sort_by_key(|(_, _, memory)| memory.at);
        for (key, note, memory) in &notes {
            let (at, words) =
                (memory.at.min(self.now()), gist(&format!("{} {:?}", note.text, note.why)));
            let sql = "SELECT gist = ? OR at > ? FROM imported WHERE key = ?";
            let is_old_news =
                self.memory.value(sql, (words, at.as_millisecond(), key))? == Some(true);
            if !memory.is_live {
                self.withdraw(project, key)?;
            } else if !is_old_news && note.text.contains(char::is_alphanumeric) {
                let Some((fact, is_new)) =
                    self.import_note(delivery, key, note, at, memory.is_candidate)?
                else {
                    continue;
                };
                imported.facts += usize::from(is_new && fact.is_live());
                let sql = "INSERT OR REPLACE INTO imported (key, session, fact, gist, at) VALUES (?, ?, ?, ?, ?)";
                self.memory.run(sql, (key, row, &fact.id, words, at.as_millisecond()))?;
            }
        }
        Ok(())
    }

    /// The fact that says it, and whether that was written now.
    fn import_note(
        &self,
        Delivery { parcel, project }: &Delivery,
        key: &str,
        note: &Note,
        at: Timestamp,
        is_candidate: bool,
    ) -> Result<Option<(Fact, bool)>> {
        let texts = [&note.text].into_iter().chain(&note.why);
        let parts = texts.flat_map(|text| sentences(text).into_iter().map(|part| &text[part]));
        for words in parts.chain([note.text.as_str()]) {
            if self.forgotten_at(project, words)?.is_some() {
                return Ok(None);
            }
        }
        if !project.keeps_what_was_said_at(at) {
            return Ok(None);
        }
        let (kind, scope) = note.labels();
        let body = Body {
            why: note.why.clone(),
            agent: Some(parcel.source.clone()),
            session: Some(parcel.session()),
            status: if is_candidate { Status::Candidate } else { Status::Active },
            quote: is_candidate.then(|| note.text.clone()),
            folder: None,
            branch: None,
            ..Body::new(&note.text, kind, Trust::Imported, &project.place)
        };
        let known = self.with_gist(project, gist(&note.text))?.into_iter().next();
        // A saved memory settles a candidate that was drawn from a chat.
        let (known, drawn) = match known {
            Some(fact) if is_drawn(&fact) => (None, Some(fact)),
            known => (known, None),
        };
        let own = self.followed(project, key)?.or(drawn);
        let is_other = |known: &Fact| own.as_ref().is_none_or(|own| own.id != known.id);
        let destination =
            own.as_ref().map_or(Destination::New(project.space(scope)), Destination::Known);
        let arrival = Arrival { destination, body, at, turn: None };
        if let Some(known) = known.filter(is_other)
            && !self.has_lapsed(&known, at)?
        {
            self.withdraw(project, key)?;
            return Ok(Some((known, false)));
        }
        let mut bearing = self.bearing(project, &arrival)?;
        Ok(Some(match bearing.same.take().filter(|same| own.is_none() && !is_drawn(same)) {
            Some(same) => (same, false),
            None => (self.admit(project, arrival, bearing)?, true),
        }))
    }

    /// Whether `known` does not stand in the way of the same words, said at `at`.
    fn has_lapsed(&self, known: &Fact, at: Timestamp) -> Result<bool> {
        let is_gone = known.status == Status::Retired || known.filing.standing != Standing::Current;
        let links =
            self.memory.count("SELECT count(*) FROM imported WHERE fact = ?", [&known.id])?;
        let was_withdrawn = known.trust == Trust::Imported && is_gone && links == 0;
        Ok(known.status == Status::Filed
            || known.is_expired()
            || was_withdrawn && self.changed_at(known)? < at)
    }

    /// The live fact that only this memory says, unless the person has taken it over.
    fn followed(&self, project: &Project, key: &str) -> Result<Option<Fact>> {
        let sql = "SELECT fact FROM imported AS own WHERE key = ?
                   AND NOT EXISTS (SELECT 1 FROM imported WHERE fact = own.fact AND key != own.key)";
        let Some(id) = self.memory.value::<String>(sql, [key])? else { return Ok(None) };
        let is_followed =
            |fact: &Fact| fact.trust == Trust::Imported && fact.is_live() && !fact.pinned;
        Ok(self.with_id(project, &id)?.into_iter().find(is_followed))
    }

    fn withdraw(&self, project: &Project, key: &str) -> Result<()> {
        self.followed(project, key)?.map_or(Ok(()), |fact| self.retract(&fact))
    }
}

fn is_drawn(fact: &Fact) -> bool {
    let is_current = fact.filing.standing == Standing::Current;
    is_current
        && fact.trust == Trust::Imported
        && fact.status == Status::Candidate
        && fact.quote.is_some()
}
