//! Facts from the messages that a program sends to a server. No message is stored, only events.

use anyhow::Result;
use jiff::Timestamp;

use crate::capture::{NewTurn, relayed_prompts};
use crate::facts::{Arrival, Destination};
use crate::id::new_fact_id;
use crate::log::{Body, Standing};
use crate::text::{gist, visible};
use crate::{Act, Fact, Note, Project, Record, Session, Status, Store, Trust};

/// Of a fact's text, and of its reason.
pub const MAX_FACT_CHARS: usize = crate::facts::MAX_FACT_CHARS;
/// What facts name as their agent.
const AGENT: &str = "api";
/// Stands for a message while its sightings are compared. No stored turn has it.
const PASSING_TURN: i64 = 0;

pub enum Message {
    User(String),
    Assistant(String),
    /// A tool's result. It shows only that the assistant set to work.
    Tool,
}

/// Messages that are ready to be added. Making one is the slow part, and needs no store.
pub struct Intake {
    at: Option<Timestamp>,
    content: Content,
}

enum Content {
    Extracted { session: String, prompts: Vec<NewTurn> },
    Verbatim(Vec<(Note, Trust)>),
}

/// A fact that messages led to.
pub struct Added {
    pub fact: Fact,
    /// False if it was only said again.
    pub is_new: bool,
    /// The facts that it has retired.
    pub replaces: Vec<String>,
}

/// `text` without what a fact never holds: hidden characters, and blanks at its ends.
pub fn as_stored(text: &str) -> String {
    visible(text).trim().into()
}

impl Intake {
    /// The lasting facts in what the user said. Calls that share a `session` are one conversation.
    pub fn extracted(
        messages: Vec<Message>,
        session: Option<String>,
        at: Option<Timestamp>,
    ) -> Result<Self> {
        let session = session.map_or_else(new_fact_id, Ok)?;
        let record = |message| {
            let act = match message {
                Message::User(text) => Act::Prompt(text),
                Message::Assistant(text) => Act::Reply(text),
                Message::Tool => Act::ToolCall,
            };
            Record { key: String::new(), at: Timestamp::UNIX_EPOCH, act }
        };
        let records: Vec<_> = messages.into_iter().map(record).collect();
        let prompts = relayed_prompts(Session { agent: AGENT, id: &session }, &records);
        Ok(Self { at, content: Content::Extracted { session, prompts } })
    }

    /// How many facts extraction has found.
    pub fn drafts(&self) -> usize {
        let Content::Extracted { prompts, .. } = &self.content else { return 0 };
        prompts.iter().map(|prompt| prompt.sightings.len()).sum()
    }

    /// Each text as one fact. The assistant's have an agent's trust.
    pub fn verbatim(messages: Vec<Message>, at: Option<Timestamp>) -> Result<Self> {
        let notes = messages.into_iter().filter_map(|message| {
            let (text, trust) = match message {
                Message::User(text) => (text, Trust::Stated),
                Message::Assistant(text) => (text, Trust::Agent),
                Message::Tool => return None,
            };
            Some(Note { text, ..Note::default() }.checked().map(|note| (note, trust)))
        });
        Ok(Self { at, content: Content::Verbatim(notes.collect::<Result<_>>()?) })
    }
}

impl Store {
    /// Adds it in one transaction. Each fact comes back once, as it stands at the end.
    pub fn take_in(&self, project: &Project, intake: &Intake) -> Result<Vec<Added>> {
        self.write(|| {
            // A date in the future would outrank everything said until then.
            let at = intake.at.map_or(self.now(), |at| at.min(self.now()));
            let before = self.memory.value("SELECT max(seq) FROM events", ())?.unwrap_or(0);
            let mut ids = Vec::new();
            match &intake.content {
                Content::Extracted { session, prompts } => {
                    let session = Session { agent: AGENT, id: session };
                    for prompt in prompts {
                        let prompt = NewTurn { at, ..prompt.clone() };
                        ids.extend(self.learn_in_passing(project, session, &prompt)?);
                    }
                }
                Content::Verbatim(notes) => {
                    for (note, trust) in notes {
                        ids.extend(self.keep_verbatim(project, note, *trust, at)?);
                    }
                }
            }
            let mut added: Vec<Added> = Vec::new();
            for id in ids {
                let is_listed = added.iter().any(|added| added.fact.id == id);
                let Some(fact) = self.with_id(project, &id)?.pop().filter(|_| !is_listed) else {
                    continue;
                };
                let is_new = fact.filing.seq > before;
                let losers = if is_new { self.replaced_by(&fact)? } else { Vec::new() };
                let replaces = losers.into_iter().map(|loser| loser.id).collect();
                added.push(Added { fact, is_new, replaces });
            }
            Ok(added)
        })
    }

    /// The ids of the facts that `prompt` says.
    fn learn_in_passing(
        &self,
        project: &Project,
        session: Session,
        prompt: &NewTurn,
    ) -> Result<Vec<String>> {
        let announcement = self.announcement(project, prompt)?;
        for sighting in prompt.sightings.iter().chain(&announcement) {
            if !self.stays_forgotten(project, &sighting.draft.text, sighting.trust, prompt.at)? {
                self.learn(project, session, (PASSING_TURN, prompt.at), sighting)?;
            }
        }
        let sql = "SELECT fact FROM sightings WHERE turn = ? ORDER BY start";
        let ids = self.memory.rows(sql, [PASSING_TURN], |row| row.get(0))?;
        self.memory.run("DELETE FROM sightings WHERE turn = ?", [PASSING_TURN])?;
        Ok(ids)
    }

    /// It does not ask what the note corrects, which is what makes it cheap.
    fn keep_verbatim(
        &self,
        project: &Project,
        note: &Note,
        trust: Trust,
        at: Timestamp,
    ) -> Result<Option<String>> {
        if self.stays_forgotten(project, &note.text, trust, at)? {
            return Ok(None);
        }
        let (kind, scope) = note.labels();
        let agent = (trust == Trust::Agent).then(|| AGENT.into());
        let body = Body { agent, ..Body::new(&note.text, kind, trust, &project.place) };
        let known = self.with_gist(project, gist(&note.text))?.into_iter().next();
        let (destination, body) = match &known {
            Some(known) if known.status == Status::Active && known.trust >= trust => {
                if trust == Trust::Stated {
                    self.confirm(known, at)?;
                }
                return Ok(Some(known.id.clone()));
            }
            // A retirement is undone only by the person, and only by later words.
            Some(known) if trust < Trust::Stated || at < self.changed_at(known)? => {
                return Ok(Some(known.id.clone()));
            }
            Some(known) if known.filing.standing == Standing::Current => {
                let (why, kind, pinned) = (known.why.clone(), known.kind, known.pinned);
                (Destination::Known(known), Body { why, kind, pinned, ..body })
            }
            _ => (Destination::New(project.space(scope)), body),
        };
        let arrival = Arrival { destination, body, at, turn: None };
        Ok(Some(self.admit(project, arrival, Default::default())?.id))
    }

    /// For the person to say it again afterwards is to mean it.
    fn stays_forgotten(
        &self,
        project: &Project,
        text: &str,
        trust: Trust,
        at: Timestamp,
    ) -> Result<bool> {
        let forgotten_at = self.forgotten_at(project, text)?;
        Ok(forgotten_at.is_some_and(|then| trust < Trust::Stated || at <= then))
    }
}
