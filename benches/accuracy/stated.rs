//! Facts told on purpose: each turn goes through the hooks into an empty store.

use serde::Deserialize;

use crate::setup::Setup;
use crate::{Row, Share, holds};

#[derive(Deserialize)]
pub struct Case {
    text: String,
    /// Empty for a look-alike.
    facts: Vec<Expected>,
}

#[derive(Deserialize)]
struct Expected {
    keys: Vec<String>,
    why_keys: Vec<String>,
}

#[derive(Deserialize)]
struct Kept {
    text: String,
    why: Option<String>,
}

pub fn rows(cases: &[Case], setup: Setup) -> Vec<Row> {
    let [mut active, mut found, mut reasons, mut alarms, mut doubts] = <[Share; 5]>::default();
    for case in cases {
        let (sandbox, app) = setup.start();
        setup.say(&sandbox, &app, &case.text, None);
        let [facts, candidates] = ["active", "candidate"].map(|status| -> Vec<Kept> {
            serde_json::from_value(sandbox.json(&app, &["list", "--status", status])).unwrap()
        });
        if case.facts.is_empty() {
            alarms.count(!facts.is_empty());
            doubts.count(!facts.is_empty() || !candidates.is_empty());
        }
        for expected in &case.facts {
            let matches = |kept: &&Kept| holds(&kept.text, &expected.keys);
            let kept = facts.iter().chain(&candidates).find(matches);
            active.count(facts.iter().any(|fact| matches(&fact)));
            found.count(kept.is_some());
            if let Some(Kept { text, why }) = kept.filter(|_| !expected.why_keys.is_empty()) {
                let whole = format!("{text} {}", why.as_deref().unwrap_or_default());
                reasons.count(holds(&whole, &expected.why_keys));
            }
        }
    }
    vec![
        ("active", ".80", active.to_string()),
        ("active or candidate", ".90", found.to_string()),
        ("reason kept", ".90", reasons.to_string()),
        ("look-alikes made active", "at most 10%", alarms.percent()),
        ("look-alikes made active or candidate", "", doubts.percent()),
    ]
}
