//! The facts of an imagined project: does search find the right one, and the prompt hook offer it?

use serde::Deserialize;
use serde_json::json;

use crate::method::{METHODS, Passage, rankings};
use crate::share;
use crate::support::{Chat, Sandbox, succeed};

#[derive(Deserialize)]
pub struct Cases {
    docs: Vec<Doc>,
    queries: Vec<Query>,
    /// Prompts that no fact bears on.
    silent: Vec<String>,
}

#[derive(Deserialize)]
struct Doc {
    id: String,
    text: String,
}

#[derive(Deserialize)]
struct Query {
    text: String,
    answer: String,
    r#type: String,
}

/// `real` are prompts from other projects, which a fact seldom bears on.
pub fn print(name: &str, Cases { docs, queries, silent }: &Cases, real: &[String]) {
    let sandbox = Sandbox::new().with_encoder();
    let folder = sandbox.repository("project");
    let texts: Vec<_> = docs.iter().map(|doc| doc.text.as_str()).collect();
    succeed(sandbox.feed(&folder, &["add", "-"], texts.join("\n")));
    assert_eq!(sandbox.facts(&folder).len(), docs.len());
    sandbox.run(&folder, &["reindex"]);
    let answer = |query: &Query| &docs.iter().find(|doc| doc.id == query.answer).unwrap().text;

    let all: Vec<_> =
        texts.iter().map(|&text| Passage { text: text.into(), session: None }).collect();
    let asked: Vec<_> = queries.iter().map(|query| query.text.as_str()).collect();
    println!(
        "| `{name}` | Paraphrase first / in top 5 | Identifier first | Task prompt first |\n|---|---|---|---|"
    );
    for (method, found) in METHODS.iter().zip(rankings(&sandbox, &folder, "facts", &all, &asked)) {
        let hit_at =
            |kind: &str, top| {
                let of_kind = queries.iter().zip(&found).filter(|(query, _)| query.r#type == kind);
                share(of_kind.map(|(query, found)| {
                    found.iter().take(top).any(|hit| hit.text == *answer(query))
                }))
            };
        println!(
            "| {method} | {:.2} / {:.2} | {:.2} | {:.2} |",
            hit_at("paraphrase", 1),
            hit_at("paraphrase", 5),
            hit_at("identifier", 1),
            hit_at("question", 1)
        );
    }

    let recalled = |prompt: &str| {
        let output =
            Chat::new(&sandbox, &folder).hook("UserPromptSubmit", json!({"prompt": prompt}));
        let context =
            output["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default();
        context.contains("<crosslore-recall>").then(|| context.to_owned())
    };
    println!(
        "\n| Prompt hook | Right fact offered | Silent when none applies | Silent on {} real prompts |\n|---|---|---|---|",
        real.len()
    );
    for (encoder, setting) in [
        ("With the encoder", &["unset", "encoder"][..]),
        ("By words alone", &["set", "encoder", "off"]),
    ] {
        sandbox.run(&folder, &[&["config"], setting].concat());
        let tasks = queries.iter().filter(|query| query.r#type == "question");
        let offered =
            share(tasks.map(|query| {
                recalled(&query.text).is_some_and(|text| text.contains(answer(query)))
            }));
        let silence = |prompts: &[String]| match prompts {
            [] => "not run".into(),
            _ => format!("{:.2}", share(prompts.iter().map(|prompt| recalled(prompt).is_none()))),
        };
        println!("| {encoder} | {offered:.2} | {} | {} |", silence(silent), silence(real));
    }
    println!();
}
