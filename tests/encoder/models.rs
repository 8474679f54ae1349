//! The built-in engine with real weights.

use crosslore_encoder::{Bert, Encoder, Side};

use crate::support::encoder::{DEFAULT, fetched};

pub fn cosine(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

#[test]
fn both_models_find_what_shares_no_word_with_the_question() {
    let cases = [
        ("Which database stores customers?", "User records are kept in PostgreSQL."),
        ("When do we ship?", "Releases go out every Tuesday morning."),
        ("How should code be indented?", "Use tabs, never spaces."),
    ];
    for name in [DEFAULT, "intfloat/e5-small-v2"] {
        let bert = Bert::open(&fetched(name)).unwrap();
        let facts = bert.encode(&cases.map(|case| case.1), Side::Document, 64).unwrap();
        let questions = bert.encode(&cases.map(|case| case.0), Side::Query, 64).unwrap();
        for (index, question) in questions.iter().enumerate() {
            let score = |fact: &usize| cosine(question, &facts[*fact]);
            let best = (0..facts.len()).max_by(|left, right| score(left).total_cmp(&score(right)));
            assert_eq!(best, Some(index), "{name}");
        }
    }
}

#[test]
fn e5_gets_its_prefix_on_both_sides_and_the_default_model_none() {
    for (name, whole) in [("intfloat/e5-small-v2", "query: tabs"), (DEFAULT, "tabs")] {
        let bert = Bert::open(&fetched(name)).unwrap();
        let plain = bert.pooled(&[whole], 64).unwrap().remove(0);
        for side in [Side::Query, Side::Document] {
            let vector = bert.encode(&["tabs"], side, 64).unwrap().remove(0);
            assert!(cosine(&vector, &plain) / cosine(&plain, &plain).sqrt() > 0.99999, "{name}");
        }
    }
}
