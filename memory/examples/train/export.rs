//! Writes turns as the judge sees them, for `judge.py`: one JSON object a line.

use crosslore_memory::{Judge, Reception, extract_with};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::corpus::{Claim, FOLDS, Origin, Turn};
use crate::regression::score;

/// Each claim's lean is by the scorer's `weights` that never saw its turn, as with a new prompt.
pub fn lines(turns: &[Turn], weights: &[Vec<f64>], [active, candidate]: [f64; 2]) -> String {
    let lines = turns.iter().filter_map(|turn| {
        let origin = match turn.origin {
            Origin::Real { random: true } => "random",
            Origin::Real { random: false } => "enriched",
            Origin::Mined => "mined",
            Origin::Invented if turn.told => "told",
            Origin::Invented if turn.fold == FOLDS => "passing",
            // It repeats a told turn.
            Origin::Invented => return None,
        };
        let claims = turn.claims.iter().map(|Claim { sample, is_fact }| {
            let lean =
                (score(&weights[turn.fold], &sample.features) - candidate) / (active - candidate);
            json!({
                "views": Judge::views(&turn.text, sample),
                "lean": (lean * 100.0).round() / 100.0,
                "is_open": sample.is_open,
                "may_be_active": sample.may_be_active,
                "is_fact": is_fact,
            })
        });
        let all_dropped = turn.claims.iter().map(|claim| (claim.sample.span.start, None)).collect();
        let by_rule = extract_with(&turn.text, Reception::WorkedOn, &all_dropped);
        let line = json!({
            "owner": turn.owner,
            "origin": origin,
            "has_fact": turn.has_fact,
            "by_rule": by_rule.iter().map(|draft| draft.status).min(),
            "claims": claims.collect::<Vec<_>>(),
        });
        Some(format!("{line}\n"))
    });
    lines.collect()
}

pub fn checksum(lines: &str) -> Vec<u8> {
    Sha256::digest(lines).to_vec()
}
