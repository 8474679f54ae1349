//! Saves a fact as it is given.

use anyhow::{Result, bail, ensure};

use super::{Arrival, Destination, Fact};
use crate::extract::classify;
use crate::log::{Body, Standing};
use crate::text::{gist, visible};
use crate::{Check, Kind, Place, Project, Scope, Status, Store, Trust, find_secret};

/// The limit on a fact's text, and on its reason.
pub(crate) const MAX_FACT_CHARS: usize = 2000;

/// A fact to save. A kind or scope that is left out is told from the text.
#[derive(Clone, Debug, Default)]
pub struct Note {
    pub text: String,
    pub why: Option<String>,
    pub kind: Option<Kind>,
    pub scope: Option<Scope>,
    pub pinned: bool,
}

/// Who saves or changes a fact.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) trust: Trust,
    pub(crate) agent: Option<String>,
    pub(crate) session: Option<String>,
    pub(crate) check: Check,
}

impl Source {
    /// The person, outside any session.
    pub fn by_hand() -> Self {
        Self { trust: Trust::Stated, agent: None, session: None, check: Check::IfHooksRun }
    }

    pub fn agent(name: String, session: Option<String>, check: Check) -> Self {
        Self { trust: Trust::Agent, agent: Some(name), session, check }
    }

    pub(super) fn body(&self, text: &str, kind: Kind, place: &Place) -> Body {
        Body {
            agent: self.agent.clone(),
            session: self.session.clone(),
            ..Body::new(text, kind, self.trust, place)
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saved {
    pub fact: Fact,
    /// False if the store had this fact already.
    pub is_new: bool,
}

impl Store {
    /// Saves each note, all in one transaction: if one is refused, none is saved. The person's are
    /// active at once, and an agent's may be held for a [`Check`].
    pub fn save(&self, project: &Project, notes: &[Note], source: &Source) -> Result<Vec<Saved>> {
        self.save_all(project, notes, source, true)
    }

    /// Saves the person's notes without asking what they correct, which in bulk would be slow.
    pub fn load(&self, project: &Project, notes: &[Note]) -> Result<Vec<Saved>> {
        self.save_all(project, notes, &Source::by_hand(), false)
    }

    fn save_all(
        &self,
        project: &Project,
        notes: &[Note],
        source: &Source,
        corrects: bool,
    ) -> Result<Vec<Saved>> {
        let notes: Vec<_> = notes.iter().map(Note::checked).collect::<Result<_>>()?;
        self.write(|| {
            notes.iter().map(|note| self.save_one(project, note, source, corrects)).collect()
        })
    }

    fn save_one(
        &self,
        project: &Project,
        note: &Note,
        source: &Source,
        corrects: bool,
    ) -> Result<Saved> {
        let (kind, scope) = note.labels();
        let known = self.with_gist(project, gist(&note.text))?.into_iter().find(|known| {
            known.filing.standing == Standing::Current
                && note.scope.is_none_or(|scope| scope == known.scope)
        });
        let body = Body {
            why: note.why.clone(),
            pinned: note.pinned,
            ..source.body(&note.text, kind, &project.place)
        };
        let destination =
            known.as_ref().map_or(Destination::New(project.space(scope)), Destination::Known);
        let mut arrival = Arrival { destination, body, at: self.now(), turn: None };
        if source.trust < Trust::Stated {
            return self.save_for_agent(project, arrival, source);
        }
        if let Some(known) = &known {
            let Body { why, pinned, .. } = arrival.body;
            let (why, kind, pinned) = (
                why.or(known.why.clone()),
                note.kind.unwrap_or(known.kind),
                pinned || known.pinned,
            );
            arrival.body = Body {
                why,
                kind,
                pinned,
                status: Status::Active,
                trust: source.trust,
                ..known.body()
            };
            if known.status == Status::Active && arrival.body == known.body() {
                self.confirm(known, self.now())?;
                return Ok(Saved { fact: known.clone(), is_new: false });
            }
        }
        let bearing = if corrects { self.bearing(project, &arrival)? } else { Default::default() };
        Ok(Saved { fact: self.admit(project, arrival, bearing)?, is_new: known.is_none() })
    }

    /// An agent that repeats a fact, perhaps from its briefing, adds nothing to it.
    fn save_for_agent(
        &self,
        project: &Project,
        arrival: Arrival,
        source: &Source,
    ) -> Result<Saved> {
        self.refuse_if_forgotten(project, &arrival.body.text)?;
        let known = match arrival.destination {
            Destination::Known(known) => Some(known.clone()).filter(|known| !known.is_expired()),
            Destination::New(_) => {
                self.bearing(project, &arrival)?.same.filter(|same| same.status == Status::Active)
            }
        };
        let Some(known) = known else {
            return Ok(Saved {
                fact: self.hold(project, arrival.destination, arrival.body, source, None)?,
                is_new: true,
            });
        };
        let fact = match (known.status, known.trust) {
            (Status::Retired, _) => bail!(
                "fact {} says this and was retired; the user can bring it back with `crosslore \
                 retire --undo {0}`",
                known.id
            ),
            (Status::Candidate, Trust::Stated) if source.check.holds() => self.hold(
                project,
                Destination::New(known.filing.space),
                arrival.body,
                source,
                None,
            )?,
            // The very words of the person, which the agent takes to be lasting.
            (Status::Candidate, Trust::Stated) => {
                let body = Body { status: Status::Active, ..known.body() };
                let arrival = Arrival {
                    destination: Destination::Known(&known),
                    body,
                    at: known.updated_at,
                    turn: None,
                };
                let bearing = self.bearing(project, &arrival)?;
                self.admit(project, arrival, bearing)?
            }
            (Status::Candidate, Trust::Agent) => {
                self.hold(project, Destination::Known(&known), arrival.body, source, None)?
            }
            _ => known,
        };
        Ok(Saved { fact, is_new: false })
    }

    pub(super) fn refuse_if_forgotten(&self, project: &Project, text: &str) -> Result<()> {
        ensure!(
            self.forgotten_at(project, text)?.is_none(),
            "the user had this fact forgotten; only they can bring it back, with `crosslore add`"
        );
        Ok(())
    }
}

impl Note {
    pub(crate) fn labels(&self) -> (Kind, Scope) {
        let (kind, scope) = classify(&self.text);
        let scope = match self.kind {
            None | Some(Kind::Environment) => scope,
            Some(_) if scope == Scope::Global => scope,
            Some(Kind::Preference) => Scope::Personal,
            Some(_) => Scope::Project,
        };
        (self.kind.unwrap_or(kind), self.scope.unwrap_or(scope))
    }

    /// The note as it would be saved, or the reason why it cannot be.
    pub fn checked(&self) -> Result<Self> {
        Ok(Self {
            text: checked_text(&self.text)?,
            why: checked_reason(self.why.as_deref())?,
            ..self.clone()
        })
    }
}

pub(super) fn checked_text(text: &str) -> Result<String> {
    let text = checked("text", text)?;
    ensure!(!text.is_empty(), "the text is empty; give the fact as one sentence");
    Ok(text)
}

pub(super) fn checked_reason(why: Option<&str>) -> Result<Option<String>> {
    Ok(why.map(|why| checked("reason", why)).transpose()?.filter(|why| !why.is_empty()))
}

fn checked(part: &str, text: &str) -> Result<String> {
    let length = text.chars().count();
    ensure!(
        length <= MAX_FACT_CHARS,
        "the {part} has {length} characters and the limit is {MAX_FACT_CHARS}; save it as several \
         short facts"
    );
    let text = visible(text);
    if let Some(secret) = find_secret(&text) {
        bail!(
            "refused: the {part} holds {secret}, and secrets are never stored; say where it is \
             kept, or write a variable such as $DB_PASSWORD"
        );
    }
    Ok(text.trim().into())
}
