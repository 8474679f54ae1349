//! Decides whether a claim is kept, given the turn around it and what the agent did next.

use super::Reception;
use super::claims::Claim;
use super::evidence::{FIRM, total};
use super::lexicon::class::*;
use super::shape::Shape;
use super::syntax::Form;
use crate::Status;

/// How far under the bar a claim may fall and still be a candidate.
const DOUBT: i32 = 20;

/// More prose than this, in bytes, is usually a pasted plan or review, full of "never" and "must".
const DOCUMENT: usize = 2000;

/// What the turn as a whole says about its claims.
pub struct Setting {
    /// The weight at which a claim is active.
    bar: i32,
    /// How many claims read as facts on their own.
    firm: usize,
    /// Whether the turn reports a fault or specifies a feature.
    is_about_task: bool,
}

impl Setting {
    pub fn of(claims: &[Claim], reception: Reception, beside_paste: bool) -> Self {
        let asks = claims.iter().any(|claim| claim.head.shape.asks() && claim.weight < FIRM);
        let is_document = claims.iter().map(|claim| claim.text.len()).sum::<usize>() > DOCUMENT;
        let bar = match (reception, asks || beside_paste) {
            (Reception::Acknowledged, _) if is_document => 40,
            _ if is_document => 90,
            (Reception::Acknowledged, false) => 10,
            (Reception::Acknowledged, true) => 20,
            (Reception::Unknown, false) => 25,
            (Reception::WorkedOn, false) => 40,
            (Reception::Unknown, true) => 40,
            (Reception::WorkedOn, true) => 45,
        };
        let is_fault_or_spec = |claim: &Claim| {
            claim.weight < 0
                && matches!(claim.head.clause.form, Form::Statement { .. })
                && claim.classes.has(TROUBLE | SHOULD | SCREEN)
        };
        let firm = claims.iter().filter(|claim| claim.weight >= FIRM + 10).count();
        Self { bar, firm, is_about_task: claims.iter().any(is_fault_or_spec) }
    }

    pub fn status(&self, claim: &Claim) -> Option<Status> {
        if claim.head.is_dictated() {
            return Some(if claim.dangles() { Status::Candidate } else { Status::Active });
        }
        let is_plain = matches!(
            claim.head.shape,
            Shape::Description | Shape::Requirement | Shape::Method | Shape::Prohibition
        );
        let neighbours = self.firm - usize::from(claim.weight >= FIRM + 10);
        let cues = [
            // Facts come in company: someone who states one is often briefing the agent.
            (neighbours > 0 && claim.weight > 0, 10),
            (neighbours > 1 && claim.weight > 0, 10),
            (is_plain && self.is_about_task, -10),
            (is_plain && claim.is_complaint, -15),
        ];
        let weight = claim.weight + total(&cues);
        match () {
            () if claim.dangles() => None,
            () if weight >= self.bar => Some(Status::Active),
            () if weight >= (self.bar - DOUBT).max(5) => Some(Status::Candidate),
            () => None,
        }
    }
}
