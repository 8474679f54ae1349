//! Times search, the timeline and the prompt hook with the default encoder: `cargo bench --bench search`.

#[path = "../tests/support/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod support;
mod timing;
mod year;

use anyhow::Result;
use serde_json::json;
use timing::Timings;
use year::Year;

const ROUNDS: usize = 100;

fn main() -> Result<()> {
    let year = Year::build(1)?;
    let (Year { sandbox, app, error, .. }, text) = (&year, |words| year.text(words));
    let mut timings = Timings::new(sandbox, app);
    for round in 0..ROUNDS {
        timings.floor();
        let mut prompt = |name, prompt: String| {
            let session = format!("{name} {round}");
            timings.hook(name, &json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": app, "prompt": prompt}))
        };
        prompt("prompt, 12 words", text(12));
        prompt("prompt, 300 words", text(300));
        assert!(prompt("prompt with a known error", format!("Why?\n{error}")).contains("Run next"));
        for (name, count) in
            [("search, 2 words", 2), ("search, 10 words", 10), ("search, 1,000 words", 1000)]
        {
            timings.run(name, &["search", "--everywhere", &text(count)]);
        }
        timings.run("search, punctuation", &["search", "--everywhere", "=>"]);
        timings.run("timeline", &["timeline"]);
        timings.run("timeline of a file", &["timeline", "--file", "src/part1.rs"]);
    }
    timings.print();
    Ok(())
}
