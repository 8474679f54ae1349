//! Real prompts, read by `crosslore extract` as turns that the agent worked on.

use serde::Deserialize;
use serde_json::json;

use crate::setup::Setup;
use crate::support::succeed;
use crate::{Row, Share, holds};

#[derive(Deserialize)]
pub struct Case {
    text: String,
    label: String,
    stratum: String,
    /// Picked out for being a fact, so it would inflate precision.
    mined: bool,
    facts: Vec<Expected>,
}

#[derive(Deserialize)]
struct Expected {
    keys: Vec<String>,
}

#[derive(Deserialize)]
struct Output {
    facts: Vec<Draft>,
}

#[derive(Deserialize)]
struct Draft {
    text: String,
    status: String,
}

pub fn rows(cases: &[Case], setup: Setup) -> Vec<Row> {
    let (sandbox, app) = setup.start();
    let input: String =
        cases.iter().map(|case| format!("{}\n", json!({"text": case.text}))).collect();
    let printed = succeed(sandbox.feed(&app, &["extract"], input));
    let outputs: Vec<Output> =
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(outputs.len(), cases.len());
    let score = |statuses: &[&str]| {
        let [mut precision, mut recall, mut alarms, mut found] = <[Share; 4]>::default();
        for (case, output) in cases.iter().zip(&outputs).filter(|(case, _)| case.label != "unsure")
        {
            let drafts = || output.facts.iter().filter(|draft| statuses.contains(&&*draft.status));
            let (is_flagged, is_fact) = (drafts().next().is_some(), case.label == "fact");
            if is_flagged && !case.mined {
                precision.count(is_fact);
            }
            if is_fact {
                recall.count(is_flagged);
            } else if case.stratum == "random" {
                alarms.count(is_flagged);
            }
            for fact in &case.facts {
                found.count(drafts().any(|draft| holds(&draft.text, &fact.keys)));
            }
        }
        [precision.to_string(), recall.to_string(), alarms.percent(), found.to_string()]
    };
    let [precision, recall, alarms, found] = score(&["active"]);
    let [_, wide_recall, wide_alarms, wide_found] = score(&["active", "candidate"]);
    vec![
        ("active: precision", ".70", precision),
        ("active: recall", ".35", recall),
        ("active: false alarms", "at most 1%", alarms),
        ("active: facts found with all their keys", "", found),
        ("with candidates: recall", ".65", wide_recall),
        ("with candidates: false alarms", "at most 10%", wide_alarms),
        ("with candidates: facts found with all their keys", "", wide_found),
    ]
}
