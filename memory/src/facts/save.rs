//! Saves a fact as it is given.

use anyhow::{Result, bail, ensure};

use super::Fact;
use crate::extract::{classify, paths_in};
use crate::log::{Body, Standing};
use crate::text::{gist, visible};
use crate::{Kind, Project, Scope, Status, Store, Trust, find_secret};

/// The limit on a fact's text, and on its reason.
const MAX_FACT_CHARS: usize = 2000;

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
    pub trust: Trust,
    pub agent: Option<String>,
    pub session: Option<String>,
}

impl Source {
    /// The person, outside any session.
    pub fn by_hand() -> Self {
        Self { trust: Trust::Stated, agent: None, session: None }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saved {
    pub fact: Fact,
    /// False if the store had this wording already.
    pub is_new: bool,
}

impl Store {
    /// Saves each note as an active fact, all in one transaction: if one is refused, none is saved.
    pub fn save(&self, project: &Project, notes: &[Note], source: &Source) -> Result<Vec<Saved>> {
        let notes: Vec<_> = notes.iter().map(Note::checked).collect::<Result<_>>()?;
        self.write(|| notes.iter().map(|note| self.save_one(project, note, source)).collect())
    }

    fn save_one(&self, project: &Project, note: &Note, source: &Source) -> Result<Saved> {
        let gist = gist(&note.text);
        if source.trust < Trust::Stated && self.forgotten_at(project, gist)?.is_some() {
            bail!(
                "the user had this fact forgotten; only they can bring it back, with `crosslore add`"
            );
        }
        let known = self.with_gist(project, gist)?.into_iter().find(|known| {
            known.filing.standing == Standing::Current
                && note.scope.is_none_or(|scope| scope == known.scope)
        });
        let Some(known) = known else {
            let (kind, scope) = classify(&note.text);
            let body = Body {
                text: note.text.clone(),
                why: note.why.clone(),
                kind: note.kind.unwrap_or(kind),
                status: Status::Active,
                trust: source.trust,
                pinned: note.pinned,
                quote: None,
                paths: paths_in(&note.text),
                agent: source.agent.clone(),
                session: source.session.clone(),
            };
            let by_kind = note.kind.filter(|_| scope != Scope::Global).map(|kind| match kind {
                Kind::Preference => Scope::Personal,
                Kind::Environment => scope,
                _ => Scope::Project,
            });
            let space = project.space(note.scope.or(by_kind).unwrap_or(scope));
            return Ok(Saved { fact: self.create(space, &body, self.now())?, is_new: true });
        };
        // An agent that repeats a fact, perhaps from its briefing, adds nothing to it.
        if source.trust < known.trust && known.status == Status::Active {
            return Ok(Saved { fact: known, is_new: false });
        }
        ensure!(
            source.trust == Trust::Stated || known.status != Status::Retired,
            "fact {} says this and was retired; the user can bring it back with `crosslore retire --undo {0}`",
            known.id
        );
        let body = Body {
            why: note.why.clone().or(known.why.clone()),
            kind: note.kind.unwrap_or(known.kind),
            status: Status::Active,
            trust: source.trust.max(known.trust),
            pinned: note.pinned || known.pinned,
            ..known.body()
        };
        let fact =
            if body == known.body() { known } else { self.revise(&known, &body, self.now())? };
        Ok(Saved { fact, is_new: false })
    }
}

impl Note {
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
        "the {part} has {length} characters and the limit is {MAX_FACT_CHARS}; save it as several short facts"
    );
    let text = visible(text);
    if let Some(secret) = find_secret(&text) {
        bail!(
            "refused: the {part} holds {secret}, and secrets are never stored; say where it is kept, or write a variable such as $DB_PASSWORD"
        );
    }
    Ok(text.trim().into())
}
