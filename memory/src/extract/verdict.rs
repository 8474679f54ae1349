//! Decides whether a claim is kept: by rule where the case is clear, and otherwise by its score.

use std::collections::BTreeMap;

use super::claims::{Claim, FAINT};
use super::evidence::FIRM;
use super::lexicon::class::*;
use super::scorer::{Model, Setting};
use super::shape::Shape;
use super::syntax::Form;
use super::{LONGEST_FACT, Reception};
use crate::Status;

/// More prose than this, in bytes, is usually a pasted plan or review, full of "never" and "must".
/// The scorer was trained on nothing so long.
const DOCUMENT: usize = 2000;
/// The weight that a claim in a document needs, beside its score, to be active.
const EMPHATIC: i32 = 90;
/// The weight that makes a claim a candidate whatever its score, if the agent only acknowledged it.
const PLAUSIBLE: i32 = 15;

/// Statuses that take the place of the scorer's, by where their claims start.
pub type Overrides = BTreeMap<usize, Option<Status>>;

/// The status of each claim, or none if it is dropped.
pub fn decide(
    claims: &[Claim],
    reception: Reception,
    beside_paste: bool,
    overrides: &Overrides,
) -> Vec<Option<Status>> {
    let is_document = is_document(claims);
    let setting = Setting::of(claims, beside_paste);
    let mut statuses: Vec<Option<Status>> = Vec::with_capacity(claims.len());
    for (at, claim) in claims.iter().enumerate() {
        let rate = |told| {
            let status = Model::SHIPPED.rate(&setting.features(at, told), told)?;
            Some(if may_be_active(claim, told) { status } else { Status::Candidate })
        };
        let candidate_if = |is_met: bool| is_met.then_some(Status::Candidate);
        let status = match reception {
            _ if is_demanded(claim) => candidate_if(claim.dangles()).or(Some(Status::Active)),
            _ if !is_eligible(claim) => None,
            Reception::Acknowledged if is_document => rate(false),
            _ if is_document => rate(false)
                .filter(|&status| status == Status::Active)
                .map(|status| candidate_if(claim.weight < EMPHATIC).unwrap_or(status)),
            Reception::Acknowledged if claim.is_succession && claim.weight >= FIRM => {
                Some(Status::Active)
            }
            Reception::Acknowledged => rate(true).or(candidate_if(claim.weight >= PLAUSIBLE)),
            Reception::Unknown if !setting.asks && !is_branch_rule(claim) => {
                rate(false).or_else(|| candidate_if(rate(true).is_some()))
            }
            _ if is_branch_rule(claim) => rate(false).map(|_| Status::Active),
            _ => overrides.get(&claim.text.start).copied().unwrap_or_else(|| rate(false)),
        };
        // The scorer sees only the pronoun in "It's behind the VPN", so that follows its subject.
        let follows = claim.borrowed.is_some() && may_be_active(claim, false);
        let lender = statuses.last().copied().flatten().filter(|_| follows);
        statuses.push(status.map(|own| lender.map_or(own, |lender| lender.min(own))));
    }
    statuses
}

pub fn is_document(claims: &[Claim]) -> bool {
    claims.iter().map(|claim| claim.text.len()).sum::<usize>() > DOCUMENT
}

/// Whether no rule speaks for an eligible claim.
pub fn is_open(claim: &Claim) -> bool {
    !is_demanded(claim) && !is_branch_rule(claim)
}

fn is_demanded(claim: &Claim) -> bool {
    claim.head.is_dictated() || claim.corrects_unnamed()
}

/// Whether a claim could be a fact at all, whatever it is about.
pub fn is_eligible(claim: &Claim) -> bool {
    let (clause, words) = (&claim.head.clause, claim.head.clause.tokens);
    let is_scrap = claim.rest.is_empty()
        && (clause.form == Form::Opener || words.len() == 1 && words[0].word.is_ascii());
    claim.text.len() <= LONGEST_FACT
        && claim.stands_alone()
        && !matches!(claim.head.shape, Shape::Question | Shape::Quotation)
        && !claim.classes.has(SCRUBBED)
        && !words.iter().any(|word| word.is(PASSING) && word.is(ADVERB))
        && !is_scrap
}

/// A guess or a supposition is never active. Beside a task, neither is a claim that the rules speak
/// against.
pub fn may_be_active(claim: &Claim, told: bool) -> bool {
    !claim.head.clause.has(HEDGE) && (told && !claim.head.is_embedded || claim.weight >= FAINT)
}

/// "Work on branches, not main" scores like the many one-off orders about branches.
fn is_branch_rule(claim: &Claim) -> bool {
    claim.head.shape == Shape::Method && claim.weight >= FIRM && claim.classes.has(BRANCHING)
}
