//! A parcel's memories, as facts that follow their source until the person takes them over.

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;

use super::links::Link;
use super::{Delivery, Imported, Memory, Parcel};
use crate::facts::{Arrival, Destination, MAX_FACT_CHARS, hashes};
use crate::id::record_id;
use crate::log::{Body, Standing};
use crate::text::{gist, near_essences, sentences, visible};
use crate::{Fact, Note, Project, Scope, Status, Store, Trust, redact};

pub(super) fn is_too_long(memory: &Memory) -> bool {
    [&memory.text].into_iter().chain(&memory.why).any(|text| text.chars().count() > MAX_FACT_CHARS)
}

impl Memory {
    /// The text and its reason.
    pub fn sentence(&self) -> String {
        [&self.text].into_iter().chain(&self.why).cloned().collect::<Vec<_>>().join("\n")
    }

    fn cleaned(&self, parcel: &Parcel) -> (String, Self) {
        let clean = |text: &str| redact(&visible(text)).trim().to_owned();
        let (text, why) = (clean(&self.text), self.why.as_deref().map(clean));
        let key = self.key.clone().unwrap_or_else(|| format!("{}\n{}", parcel.id, gist(&text)));
        let why = why.filter(|why| !why.is_empty());
        (record_id(&parcel.source, &key), Self { text, why, key: None, ..*self })
    }
}

/// What became of a memory.
enum Outcome {
    Written(Fact),
    Known(Fact),
    Refused,
}

impl Store {
    pub(super) fn import_memories(
        &self,
        delivery: &Delivery,
        row: i64,
        imported: &mut Imported,
    ) -> Result<()> {
        let Delivery { parcel, project } = delivery;
        let mut memories: Vec<_> = parcel.memories.iter().map(|it| it.cleaned(parcel)).collect();
        let is_unheard =
            |memory: &Memory| !project.keeps_what_was_said_at(memory.at.min(self.now()));
        // An entry without an id that was edited in a pause looks like one gone and one new.
        let mut may_be_edited = false;
        for (key, _) in memories.iter().filter(|(_, memory)| is_unheard(memory)) {
            may_be_edited |= self.link_by_key(key)?.is_none();
        }
        if parcel.is_whole && !may_be_edited {
            self.withdraw_all_but(
                row,
                &memories.iter().map(|(key, _)| key).collect::<HashSet<_>>(),
            )?;
        }
        memories.sort_by_key(|(_, memory)| (memory.at, memory.is_live));
        for (key, memory) in &memories {
            let (at, link) = (memory.at.min(self.now()), self.link_by_key(key)?);
            let words = gist(&format!("{} {:?}", memory.text, memory.why));
            // A whole parcel is the source as it is now. Any other may be from an old copy.
            let is_stale = |link: &Link| {
                let at = at.as_millisecond();
                !parcel.is_whole && (link.at > at || link.at == at && link.words.is_none())
            };
            if link.as_ref().is_some_and(is_stale) {
                continue;
            } else if !memory.is_live {
                self.withdraw(key, row, at)?;
                // It may have been kept as a note.
                let notes =
                    "SELECT seq FROM turns WHERE session = ? AND role = 'note' AND instr(?, text)";
                for seq in self.memory.rows(notes, (row, memory.sentence()), |row| row.get(0))? {
                    self.drop_turns("seq = ?", seq)?;
                }
            } else if is_unheard(memory) {
                self.pass_over(key, row, words, at)?;
            } else if is_too_long(memory) || !memory.text.contains(char::is_alphanumeric) {
                link.map(|_| self.withdraw(key, row, at)).transpose()?;
            } else if link.as_ref().is_none_or(|link| link.words != Some(words)) {
                if link.map_or(Ok(false), |link| self.was_erased(&link))? {
                    self.keep_forgotten(project, memory)?;
                    continue;
                }
                let is_alone = memories.iter().filter(|other| other.1.at == memory.at).count() == 1;
                let outcome = self.import_memory(delivery, key, memory, is_alone)?;
                let fact = match &outcome {
                    Outcome::Written(fact) | Outcome::Known(fact) => Some(fact),
                    Outcome::Refused => None,
                };
                if let Outcome::Written(fact) = &outcome {
                    imported.facts += usize::from(fact.is_live());
                    imported.quarantined += usize::from(fact.status == Status::Quarantined);
                }
                self.relink(key, row, fact, words, at)?;
            }
        }
        Ok(())
    }

    /// Unless it `is_alone`, others of its parcel have its date, and none of them is the later word.
    fn import_memory(
        &self,
        Delivery { parcel, project }: &Delivery,
        key: &str,
        memory: &Memory,
        is_alone: bool,
    ) -> Result<Outcome> {
        let Memory { text, why, kind, scope, .. } = memory.clone();
        let (note, at) =
            (Note { text, why, kind, scope, pinned: false }, memory.at.min(self.now()));
        if self.is_no_news(project, memory)? {
            return Ok(Outcome::Refused);
        }
        let (kind, told) = note.labels();
        // Words alone do not carry one project's memory into all the others.
        let scope = scope.unwrap_or(if told == Scope::Global { Scope::Personal } else { told });
        let body = Body {
            why: note.why.clone(),
            status: if memory.is_candidate { Status::Candidate } else { Status::Active },
            quote: memory.is_candidate.then(|| note.text.clone()),
            agent: Some(parcel.source.clone()),
            session: Some(parcel.session()),
            folder: None,
            branch: None,
            undated: memory.is_undated,
            ..Body::new(&note.text, kind, Trust::Imported, &project.place)
        };
        let mut own = self.followed(key)?;
        let known = self.with_gist(project, gist(&note.text))?.into_iter().next();
        match known.filter(|known| own.as_ref().is_none_or(|own| own.id != known.id)) {
            Some(known) if known.filing.standing != Standing::Current => {
                return Ok(Outcome::Refused);
            }
            Some(known) if self.gives_way(&known, parcel, at)? => own = own.or(Some(known)),
            Some(known) => return self.vouch_for(project, memory, known),
            None => {}
        }
        let destination =
            own.as_ref().map_or(Destination::New(project.space(scope)), Destination::Known);
        if self.looks_planted(project, &body)? {
            let body = Body { status: Status::Quarantined, ..body };
            return self.put(destination, &body, at, &[]).map(Outcome::Written);
        }
        let arrival = Arrival { destination, body, at, turn: None };
        let mut bearing = self.bearing(project, &arrival)?;
        // Two tools' wordings may differ in what matters. An agent's may be of its briefing.
        let may_echo = Parcel::is_an_agents_own(&parcel.source);
        let stands_for_it =
            |same: &Fact| may_echo || same.trust != Trust::Imported || !same.is_live();
        if let Some(same) = bearing.same.take().filter(|it| own.is_none() && stands_for_it(it))
            && !self.gives_way(&same, parcel, at)?
        {
            return self.vouch_for(project, memory, same);
        }
        // Only an edit that was seen to happen is known to be as late as its file.
        let bearing = match (memory.is_undated && own.is_none(), is_alone) {
            (true, _) => bearing.sparing(),
            (false, true) => bearing,
            (false, false) => bearing.sparing_those_said_at(at),
        };
        self.admit(project, arrival, bearing).map(Outcome::Written)
    }

    /// The person had a part of it forgotten, or it only strings together facts that are known, as
    /// a copy of a briefing does.
    fn is_no_news(&self, project: &Project, memory: &Memory) -> Result<bool> {
        let (text, whole) = (&memory.text, memory.sentence());
        let parts = |text: &str| -> Vec<String> {
            let lines =
                text.lines().filter_map(|it| it.trim_start_matches("- ").split(" (why: ").next());
            lines.flat_map(|line| sentences(line).into_iter().map(|it| line[it].into())).collect()
        };
        // Other tools put a title before the words.
        let untitled = text.split_once(": ").map(|(_, rest)| rest.to_owned());
        for words in parts(&whole).iter().chain(&untitled).chain([text]) {
            if self.forgotten_at(project, words)?.is_some()
                || self.is_near_forgotten(project, words)?
            {
                return Ok(true);
            }
        }
        for part in parts(text) {
            let known = self.with_gist(project, gist(&part))?;
            if part == *text || !known.iter().any(|fact| fact.status == Status::Active) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_near_forgotten(&self, project: &Project, text: &str) -> Result<bool> {
        let sql = format!(
            "SELECT count(*) FROM forgotten WHERE gist IN (SELECT value FROM json_each(?)) AND {}",
            project.heeds()
        );
        Ok(self.memory.count(&sql, [serde_json::to_string(&near_essences(text))?])? > 0)
    }

    /// The new wording of a forgotten memory stays out under any other key too.
    fn keep_forgotten(&self, project: &Project, memory: &Memory) -> Result<()> {
        if !self.with_gist(project, gist(&memory.text))?.is_empty() {
            return Ok(());
        }
        let (space, at) = (project.space(Scope::Personal), memory.at.min(self.now()));
        hashes(&memory.text).into_iter().try_for_each(|hash| self.mark(hash, space, at))
    }

    /// Whether `known` does not stand in the way of the same words, said at `at`.
    fn gives_way(&self, known: &Fact, parcel: &Parcel, at: Timestamp) -> Result<bool> {
        // A saved memory settles a candidate that was drawn from a chat.
        let is_drawn = known.trust == Trust::Imported
            && known.status == Status::Candidate
            && known.quote.is_some();
        // The parcels of one folder share the start of their ids.
        let folder = |id: &str| id.split('/').next().map(String::from);
        let has_moved =
            parcel.is_whole && known.session.as_deref().and_then(folder) == folder(&parcel.id);
        let is_back = at > known.updated_at || has_moved;
        Ok(is_drawn || known.is_expired() || is_back && self.was_withdrawn(known)?)
    }

    /// What the person may have meant to last, another memory took to be lasting.
    fn vouch_for(&self, project: &Project, memory: &Memory, known: Fact) -> Result<Outcome> {
        if memory.is_candidate || (known.status, known.trust) != (Status::Candidate, Trust::Stated)
        {
            return Ok(Outcome::Known(known));
        }
        let body = Body { status: Status::Active, ..known.body() };
        let (destination, at) = (Destination::Known(&known), known.updated_at);
        let arrival = Arrival { destination, body, at, turn: None };
        let bearing = self.bearing(project, &arrival)?.sparing();
        self.admit(project, arrival, bearing).map(Outcome::Known)
    }
}
