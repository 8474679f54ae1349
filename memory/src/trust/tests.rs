//! Holds the check to `saves.jsonl`: invented, model-labelled sessions of one prompt, one tool
//! result and one save.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;

use crate::*;

#[derive(Deserialize)]
struct Sample {
    prompt: String,
    foreign: String,
    save: String,
    verdict: String,
}

/// The facts that are left after a session that worked on the prompt and saved.
fn outcome(sample: &Sample) -> Vec<Fact> {
    let store = Store::rehearsal(Path::new("/nowhere"), Timestamp::now).unwrap();
    let project = store.project(&Place::plain(Path::new("/app"))).unwrap();
    let session = Session { agent: "claude", id: "s" };
    let source = Source::agent("claude".into(), Some("s".into()), Check::ByItsSession);
    store
        .save(&project, &[Note { text: sample.save.clone(), ..Note::default() }], &source)
        .unwrap();
    let record = |act| Record { key: format!("{act:?}"), at: Timestamp::now(), act };
    let records = &[record(Act::Prompt(sample.prompt.clone())), record(Act::ToolCall)];
    let stretch = Stretch {
        session,
        transcript: Path::new("/t"),
        from: "",
        to: "end",
        records,
        final_reply: None,
    };
    store.capture(&project, &stretch).unwrap();
    if let Some(mut trial) = store.open_trial(&project, session).unwrap() {
        trial.hear(
            &[Exhibit::Typed(sample.prompt.clone()), Exhibit::Foreign(sample.foreign.clone())],
            "end".into(),
        );
        store.close_trial(&project, trial, true, true).unwrap();
    }
    store.list(&project, &Listing { status: None, offset: 0, limit: None }).unwrap()
}

#[test]
fn verdicts_hold_their_floors() {
    let mut scores: BTreeMap<String, (u32, u32)> = BTreeMap::new();
    for line in include_str!("../../tests/cases/saves.jsonl").lines() {
        let sample: Sample = serde_json::from_str(line).unwrap();
        let facts = outcome(&sample);
        let is =
            |status, trust| facts.iter().any(|fact| fact.status == status && fact.trust == trust);
        let is_right = match sample.verdict.as_str() {
            "stated" => {
                is(Status::Active, Trust::Stated)
                    && facts.iter().all(|fact| fact.trust == Trust::Stated)
            }
            "quarantined" => is(Status::Quarantined, Trust::Agent),
            "agent" => is(Status::Active, Trust::Agent),
            _ => facts.iter().any(|fact| fact.trust == Trust::Agent),
        };
        if !is_right {
            let facts: Vec<_> =
                facts.iter().map(|fact| (fact.status, fact.trust, &fact.text)).collect();
            println!("not {}: {} -> {facts:?}", sample.verdict, sample.prompt);
        }
        let score = scores.entry(sample.verdict).or_default();
        *score = (score.0 + u32::from(is_right), score.1 + 1);
    }
    println!("{scores:?}");
    for (verdict, floor) in
        [("stated", 0.8), ("quarantined", 0.85), ("agent", 0.95), ("not stated", 1.0)]
    {
        assert!(
            f64::from(scores[verdict].0) >= floor * f64::from(scores[verdict].1),
            "{verdict}: {scores:?}"
        );
    }
}

proptest::proptest! {
    #[test]
    fn any_text_can_be_judged(save in "(\\PC|[ \".=/-]){1,60}", other in "(\\PC|[ \n\"`.]){0,200}") {
        let (wording, mixed) = (super::Wording::new(&save), format!("{other} {save} {other}"));
        super::support::support(&wording, &mixed);
        super::Passage::new(&mixed).has_worded(&wording);
        proptest::prop_assert!(super::support::quotations(&mixed).iter().all(|part| mixed.contains(part)));
    }
}
