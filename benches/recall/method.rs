//! The ways to search that are compared.

use std::cmp::Reverse;
use std::path::Path;

use serde::Deserialize;

use crate::support::{Sandbox, succeed};

pub const METHODS: [&str; 5] = ["Plain scan", "BM25", "Vectors", "RRF of those two, k=5", "Hybrid"];
const DEPTH: usize = 50;

#[derive(Clone, Deserialize, PartialEq)]
pub struct Passage {
    pub text: String,
    pub session: Option<String>,
}

/// For each method and then each query, what it found, best first. `all` is what `corpus` holds.
pub fn rankings(
    sandbox: &Sandbox,
    folder: &Path,
    corpus: &str,
    all: &[Passage],
    queries: &[&str],
) -> [Vec<Vec<Passage>>; 5] {
    let search = |by: &[&str]| -> Vec<Vec<Passage>> {
        let limit = DEPTH.to_string();
        let args = [&["search", "-", "--json", "--in", corpus, "--limit", &limit], by].concat();
        let answers = succeed(sandbox.feed(folder, &args, queries.join("\n")));
        assert_eq!(answers.lines().count(), queries.len());
        answers.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let (words, meaning) = (search(&["--by", "words"]), search(&["--by", "meaning"]));
    let fused = words.iter().zip(&meaning).map(|(words, meaning)| fuse([words, meaning])).collect();
    [queries.iter().map(|query| scan(all, query)).collect(), words, meaning, fused, search(&[])]
}

/// As grep would: by how many of the query's words of four letters or more a passage contains.
fn scan(all: &[Passage], query: &str) -> Vec<Passage> {
    let query = query.to_lowercase();
    let words: Vec<_> =
        query.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() >= 4).collect();
    let count = |text: String| words.iter().filter(|word| text.contains(*word)).count();
    let mut found: Vec<_> =
        all.iter().map(|passage| (count(passage.text.to_lowercase()), passage)).collect();
    found.sort_by_key(|found| Reverse(found.0));
    found
        .into_iter()
        .take_while(|found| found.0 > 0)
        .take(DEPTH)
        .map(|found| found.1.clone())
        .collect()
}

fn fuse(lists: [&Vec<Passage>; 2]) -> Vec<Passage> {
    let mut fused: Vec<(f64, &Passage)> = Vec::new();
    for (rank, passage) in lists.into_iter().flat_map(|list| (1..).zip(list)) {
        let score = 1.0 / f64::from(5 + rank);
        match fused.iter_mut().find(|known| known.1 == passage) {
            Some(known) => known.0 += score,
            None => fused.push((score, passage)),
        }
    }
    fused.sort_by(|a, b| b.0.total_cmp(&a.0));
    fused.into_iter().map(|(_, passage)| passage.clone()).collect()
}
