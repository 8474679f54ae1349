//! Floors on model-labelled pairs. Run with `--nocapture` to see the figures.

use rusqlite::Connection;
use serde::Deserialize;

use crate::relate::Relation::{self, *};
use crate::relate::Statement;
use crate::{Reception, extract};

const PAIRS: &str = include_str!("../../../tests/cases/pairs.jsonl");
const FURTHER: &str = include_str!("../../../tests/cases/pairs_further.jsonl");
const STATED: &str = include_str!("../../../tests/cases/stated.jsonl");
const RECALL: &str = include_str!("../../../tests/cases/recall.json");

#[derive(Deserialize)]
struct Pair {
    first: String,
    second: String,
    relation: String,
    explicit: bool,
}

#[derive(Deserialize)]
struct Text {
    text: String,
}

#[derive(Debug)]
struct Score {
    announced: f64,
    unannounced: f64,
    merged: f64,
    /// Of the pairs that can both hold.
    lost: f64,
    flagged: f64,
}

fn pairs(cases: &str) -> impl Iterator<Item = Pair> {
    cases.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn as_typed(text: &str) -> Vec<Statement> {
    vec![Statement::new(text, None)]
}

fn extracted(turn: &str) -> Vec<Statement> {
    let drafts = extract(turn, Reception::Acknowledged);
    drafts.iter().map(|draft| Statement::new(&draft.text, draft.why.as_deref())).collect()
}

fn score(cases: &str, read: fn(&str) -> Vec<Statement>) -> Score {
    let judge = |pair: Pair| {
        let (first, second) = (read(&pair.first), read(&pair.second));
        let relations = first.iter().flat_map(|old| second.iter().map(|new| new.relation_to(old)));
        (pair, Relation::gravest(relations))
    };
    let judged: Vec<_> = pairs(cases).map(judge).collect();
    let share = |label: &str, explicit: bool, counts: fn(Relation) -> bool| {
        let group =
            judged.iter().filter(|(pair, _)| pair.relation == label && pair.explicit == explicit);
        group.clone().filter(|(_, relation)| counts(*relation)).count() as f64
            / group.count() as f64
    };
    let retires = |relation| matches!(relation, Replaces { .. });
    let score = Score {
        announced: share("replaces", true, retires),
        unannounced: share("replaces", false, retires),
        merged: share("same", false, |relation| relation == Same),
        lost: share("coexists", false, |relation| matches!(relation, Same | Replaces { .. })),
        flagged: share("coexists", false, |relation| relation == Conflicts),
    };
    println!("{score:.2?}");
    score
}

#[test]
fn extracted_pairs_are_related() {
    let score = score(PAIRS, extracted);
    assert!(
        score.announced >= 0.8 && score.unannounced >= 0.85 && score.merged >= 0.6,
        "{score:?}"
    );
    assert!(score.lost == 0.0 && score.flagged <= 0.05, "{score:?}");
}

#[test]
fn further_pairs_are_related() {
    let score = score(FURTHER, as_typed);
    assert!(
        score.announced >= 0.85 && score.unannounced >= 0.9 && score.merged >= 0.9,
        "{score:?}"
    );
    assert!(score.lost == 0.0 && score.flagged <= 0.04, "{score:?}");
}

#[test]
fn further_pairs_survive_extraction() {
    let score = score(FURTHER, extracted);
    assert!(
        score.announced >= 0.6 && score.unannounced >= 0.7 && score.merged >= 0.75,
        "{score:?}"
    );
    assert!(score.lost <= 0.01, "{score:?}");
}

#[test]
fn bundles_and_mentions_are_nearly_all_flagged() {
    let bundles: Vec<_> = pairs(FURTHER).filter(|pair| pair.relation == "conflicts").collect();
    let missed =
        bundles.iter().filter(|pair| super::relation(&pair.first, &pair.second) != Conflicts);
    assert!(bundles.len() >= 30 && missed.count() <= 1);
}

#[test]
fn the_facts_of_one_project_are_independent() {
    #[derive(Deserialize)]
    struct Recall {
        docs: Vec<Text>,
    }
    let docs = serde_json::from_str::<Recall>(RECALL).unwrap().docs;
    let turns = STATED.lines().map(|line| serde_json::from_str::<Text>(line).unwrap());
    let sets: [Vec<_>; 2] = [
        docs.iter().flat_map(|doc| as_typed(&doc.text)).collect(),
        turns.flat_map(|turn| extracted(&turn.text)).collect(),
    ];
    for facts in sets {
        let pairs = facts.iter().flat_map(|old| facts.iter().map(move |new| (old, new)));
        let related =
            pairs.filter(|(old, new)| old.text != new.text && new.relation_to(old) != Independent);
        let related: Vec<_> = related.map(|(old, new)| (&old.text, &new.text)).collect();
        println!("{} facts, {} related pairs", facts.len(), related.len());
        assert!(facts.len() >= 80 && related.len() <= 2, "{related:#?}");
    }
}

#[test]
fn neighbour_words_find_every_related_fact() {
    let index = Connection::open_in_memory().unwrap();
    index
        .execute_batch(
            "CREATE VIRTUAL TABLE facts USING fts5 (words, tokenize = 'porter unicode61')",
        )
        .unwrap();
    for Pair { first, second, .. } in pairs(PAIRS).chain(pairs(FURTHER)) {
        if super::relation(&first, &second) != Independent {
            index.execute("REPLACE INTO facts (rowid, words) VALUES (1, ?)", [&first]).unwrap();
            let words = Statement::new(&second, None).neighbour_words();
            let query = format!("\"{}\"", words.join("\" OR \""));
            let mut search =
                index.prepare_cached("SELECT 1 FROM facts WHERE facts MATCH ?").unwrap();
            assert!(search.exists([query]).unwrap(), "{words:?} miss {first:?}");
        }
    }
}
