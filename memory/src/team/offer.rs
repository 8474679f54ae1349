//! What a server asks of an event before it takes it.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::wire::{MAX_EVENT_BYTES, Offer, is_name};
use crate::facts::MAX_FACT_CHARS;
use crate::id::is_id;
use crate::log::{Action, Event, Foreign, Header};
use crate::vocabulary::vocabulary;

vocabulary! {
    /// What an event does to its fact.
    pub Effect as "effect" {
        Put = "put",
        Retract = "retract",
        Erase = "erase",
        Confirm = "confirm",
        /// It is from a later release.
        Other = "other",
    }
}

impl Effect {
    pub(super) fn of(action: Action) -> Self {
        match action {
            Action::Put => Self::Put,
            Action::Retract => Self::Retract,
            Action::Erase => Self::Erase,
            Action::Confirm => Self::Confirm,
            Action::Unknown => Self::Other,
        }
    }
}

/// An offer that is fit to store.
#[derive(Debug)]
pub struct Checked {
    pub offer: Offer,
    pub fact: String,
    pub effect: Effect,
}

impl Offer {
    /// For a shared space: every machine would take it.
    pub fn checked(self) -> Result<Checked> {
        let header = self.header(self.body.as_ref())?;
        let event = Event { header: self.header.clone(), body: self.body.clone() };
        if self.body.is_some() && header.action != Action::Unknown {
            ensure!(header.action == Action::Put, "only a put has a body");
            let body = event.parse_body().context("its body is not a fact")?;
            ensure!(!body.text.trim().is_empty(), "its text is empty");
            for (name, text) in [("text", Some(&body.text)), ("why", body.why.as_ref())] {
                let length = text.map_or(0, |text| text.chars().count());
                ensure!(
                    length <= MAX_FACT_CHARS,
                    "its {name} has {length} characters and the limit is {MAX_FACT_CHARS}"
                );
            }
        }
        Ok(self.with(header))
    }

    /// For a personal space, where only the header can be read.
    pub fn checked_sealed(self) -> Result<Checked> {
        let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=-_".contains(&byte);
        ensure!(
            self.body.iter().all(|body| body.bytes().all(is_base64)),
            "its body is not sealed, as all are in a personal space"
        );
        self.header(None).map(|header| self.with(header))
    }

    fn header(&self, body: Option<&String>) -> Result<Header> {
        let bytes = self.header.len() + self.body.as_ref().map_or(0, String::len);
        ensure!(bytes <= MAX_EVENT_BYTES, "it is over {} KiB", MAX_EVENT_BYTES >> 10);
        ensure!(self.author.as_deref().is_none_or(is_name), "its author is not a user's name");
        let foreign = Foreign {
            id: self.id.clone(),
            header: self.header.clone(),
            body: body.cloned(),
            author: self.author.clone().unwrap_or_default(),
            received_at: Timestamp::UNIX_EPOCH,
        };
        let header = foreign.event().parse_header().ok().context("its header cannot be read")?;
        let mut hashes = header.replaces.iter().chain(&header.body_hash);
        ensure!(
            is_id(&header.fact) && hashes.all(|id| is_id(id)),
            "its header holds text where an id belongs"
        );
        foreign.checked(&header.fact)
    }

    fn with(self, header: Header) -> Checked {
        Checked { offer: self, effect: Effect::of(header.action), fact: header.fact }
    }
}
