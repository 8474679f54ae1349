//! Carries one channel's events to and from its server.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use crosslore_memory::team::Channel;
use crosslore_memory::team::wire::{
    Head, MAX_EVENTS, Numbered, Offer, Outcome, Page, Push, Receipts, is_name,
};
use serde::Serialize;

use super::seal::Seal;
use super::{Client, Error, Membership};

/// Under the 1 MB that proxies often allow, also once it is escaped or sealed.
const MAX_PUSH_BYTES: usize = 512 << 10;
/// In one transaction: hooks wait for it, and a session's start can stop after it.
const EVENTS_AT_ONCE: usize = 100;
/// Between two of those, so that a hook that waits gets the lock.
const PAUSE: Duration = Duration::from_millis(3);
/// Two are usual. More are for refusals, and for what is written meanwhile.
const MAX_ROUNDS: usize = 20;

/// What a sync did.
#[derive(Default, Serialize)]
pub struct Tally {
    pub sent: usize,
    pub received: usize,
    /// Facts.
    pub erased: usize,
}

pub(super) struct Line<'a> {
    pub channel: Channel<'a>,
    client: &'a Client,
    seal: Option<Seal>,
}

impl<'a> Line<'a> {
    pub fn new(channel: Channel<'a>, client: &'a Client, membership: &Membership) -> Result<Self> {
        Ok(Self { seal: membership.seal(channel.scope)?, channel, client })
    }

    /// Pulls before each push, so that nothing is sent of a fact that was erased meanwhile.
    pub fn exchange(&mut self, tally: &mut Tally) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            self.pull(tally, None)?;
            let mut offers = self.channel.outbox()?;
            if self.seal.is_some() && self.channel.head()?.seq == 0 {
                offers.push(Seal::greeting());
            }
            if offers.is_empty() {
                return Ok(());
            }
            offers.chunks(MAX_EVENTS).try_for_each(|offers| self.push(offers, tally))?;
        }
        bail!("there was still more to send after {MAX_ROUNDS} rounds; sync again")
    }

    /// Up to the server's head, or as far as it gets by `deadline`.
    pub fn pull(&mut self, tally: &mut Tally, deadline: Option<Instant>) -> Result<()> {
        let mut rounds = 0;
        loop {
            let mut head = self.channel.head()?;
            let Some(page) = self.page_after(&head)? else {
                rounds += 1;
                ensure!(rounds < MAX_ROUNDS, "the server's history changes from call to call");
                self.channel.rewind()?;
                continue;
            };
            ensure!(
                page.member.project_id == self.channel.terms.member.project_id,
                "the server now takes this key for another project; run `crosslore join` again"
            );
            self.channel.terms.member = page.member;
            for events in page.events.chunks(EVENTS_AT_ONCE) {
                let next = end_of(&head, events)?;
                let taken = match &self.seal {
                    None => self.channel.take(&head, &next, events),
                    Some(seal) => {
                        let events: Vec<_> = events.iter().filter_map(|it| seal.open(it)).collect();
                        self.channel.take(&head, &next, &events)
                    }
                }?;
                (tally.received, tally.erased) =
                    (tally.received + taken.events, tally.erased + taken.erased);
                head = next;
                if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                    return Ok(());
                }
                if events.len() == EVENTS_AT_ONCE {
                    thread::sleep(PAUSE);
                }
            }
            if head.seq >= page.head.seq {
                return Ok(());
            }
            ensure!(!page.events.is_empty(), broken_at(head.seq + 1));
        }
    }

    /// Whether the server's chain, link by link from its start, leads to what this machine saw.
    pub fn has_same_past(&self) -> Result<bool> {
        let (seen, mut head) = (self.channel.head()?, Head::default());
        while head.seq < seen.seq {
            let mut events = self.page_after(&head)?.map_or(Vec::new(), |page| page.events);
            events.retain(|event| event.seq <= seen.seq);
            match end_of(&head, &events) {
                Ok(next) if !events.is_empty() => head = next,
                _ => return Ok(false),
            }
        }
        Ok(head == seen)
    }

    /// None if the server's history does not hold `head`.
    fn page_after(&self, Head { seq, chain }: &Head) -> Result<Option<Page>> {
        let tag = self.seal.as_ref().map(|seal| format!("&personal={}", seal.tag));
        let route = format!("/v1/events?after={seq}&chain={chain}{}", tag.unwrap_or_default());
        match self.client.get(&route) {
            Err(Error::Refused { status: 409, .. }) if *seq > 0 => Ok(None),
            page => Ok(Some(page?)),
        }
    }

    fn push(&self, offers: &[Offer], tally: &mut Tally) -> Result<()> {
        let size = |offer: &Offer| offer.header.len() + offer.body.as_ref().map_or(0, String::len);
        let mut halve =
            || offers.chunks(offers.len().div_ceil(2)).try_for_each(|half| self.push(half, tally));
        if offers.len() > 1 && offers.iter().map(size).sum::<usize>() > MAX_PUSH_BYTES {
            return halve();
        }
        let (route, events) = match &self.seal {
            None => ("/v1/events".into(), offers.to_vec()),
            Some(seal) => (
                format!("/v1/events?personal={}", seal.tag),
                offers.iter().map(|offer| seal.close(offer)).collect::<Result<_>>()?,
            ),
        };
        let receipts: Receipts = match self.client.post(&route, Push { events }) {
            Err(Error::Refused { status: 413, cause, .. })
                if cause.field.as_deref() != Some("personal") =>
            {
                return match offers {
                    [offer] => self.channel.note_refusal(offer, Outcome::Invalid, &cause.message),
                    _ => halve(),
                };
            }
            receipts => receipts?,
        };
        for (offer, receipt) in offers.iter().zip(receipts.results) {
            match receipt.status {
                Outcome::Stored => tally.sent += usize::from(*offer != Seal::greeting()),
                Outcome::Known => {}
                outcome => {
                    let reason = self.client.tame(&receipt.reason.unwrap_or_default());
                    self.channel.note_refusal(offer, outcome, &reason)?;
                }
            }
        }
        Ok(())
    }
}

/// The head after `events`, if each is the next link.
fn end_of(head: &Head, events: &[Numbered]) -> Result<Head> {
    events.iter().try_fold(head.clone(), |head, event| {
        ensure!(event.follows(&head) && is_name(&event.author), broken_at(head.seq + 1));
        Ok(event.head())
    })
}

fn broken_at(seq: i64) -> String {
    format!(
        "the server's chain breaks at event {seq}, so nothing from there on is taken; ask its \
         admin to run `crosslore verify`"
    )
}
