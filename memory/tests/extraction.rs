//! The extractor: floors on model-labelled cases, then its promises one by one.

use crosslore_memory::Reception::{Acknowledged, Unknown, WorkedOn};
use crosslore_memory::{Draft, Kind, Reception, Scope, Status, extract};
use proptest::prelude::*;
use serde::Deserialize;

const STATED: &str = include_str!("cases/stated.jsonl");
const FURTHER: &str = include_str!("cases/stated_further.jsonl");
const FRESH: &str = include_str!("cases/stated_fresh.jsonl");
const PAIRS: &str = include_str!("cases/pairs.jsonl");

#[derive(Deserialize)]
struct Case {
    text: String,
    /// Empty for a look-alike.
    facts: Vec<Expected>,
}

#[derive(Deserialize)]
struct Expected {
    keys: Vec<String>,
    why_keys: Vec<String>,
}

#[derive(Debug)]
struct Score {
    active: f64,
    found: f64,
    reason_kept: f64,
    false_alarms: f64,
}

fn holds(text: &str, keys: &[String]) -> bool {
    let plain = |text: &str| text.to_lowercase().replace(['\'', '’'], "");
    keys.iter().all(|key| plain(text).contains(&plain(key)))
}

fn share(outcomes: &[bool]) -> f64 {
    outcomes.iter().filter(|&&passed| passed).count() as f64 / outcomes.len() as f64
}

fn is_active(draft: &Draft) -> bool {
    draft.status == Status::Active
}

fn score(cases: &str, reception: Reception) -> Score {
    let (mut active, mut found, mut reasons, mut alarms) = (vec![], vec![], vec![], vec![]);
    for case in cases.lines().map(|line| serde_json::from_str::<Case>(line).unwrap()) {
        let drafts = extract(&case.text, reception);
        if case.facts.is_empty() {
            alarms.push(drafts.iter().any(is_active));
        }
        for fact in &case.facts {
            let draft = drafts.iter().find(|draft| holds(&draft.text, &fact.keys));
            found.push(draft.is_some());
            active.push(draft.is_some_and(is_active));
            if let Some(Draft { text, why, .. }) = draft.filter(|_| !fact.why_keys.is_empty()) {
                reasons.push(holds(
                    &format!("{text} {}", why.as_deref().unwrap_or_default()),
                    &fact.why_keys,
                ));
            }
        }
    }
    let score = Score {
        active: share(&active),
        found: share(&found),
        reason_kept: share(&reasons),
        false_alarms: share(&alarms),
    };
    println!("{reception:?}: {score:.3?}");
    score
}

/// The active facts of a prompt, each as "text" or "text | reason".
fn facts(prompt: &str, reception: Reception) -> Vec<String> {
    let line = |draft: Draft| {
        draft.why.map_or(draft.text.clone(), |why| format!("{} | {why}", draft.text))
    };
    extract(prompt, reception).into_iter().filter(is_active).map(line).collect()
}

#[track_caller]
fn assert_told(cases: &[(&str, &[&str])]) {
    for (prompt, expected) in cases {
        assert_eq!(facts(prompt, Acknowledged), *expected, "{prompt}");
    }
}

#[track_caller]
fn assert_kept_whole(prompts: &[&str]) {
    for prompt in prompts {
        assert_told(&[(prompt, &[prompt])]);
    }
}

#[track_caller]
fn assert_nothing(prompts: &[&str]) {
    for prompt in prompts {
        assert_eq!(extract(prompt, Acknowledged), [], "{prompt}");
    }
}

#[test]
fn floors_hold_for_turns_that_were_acknowledged() {
    for (cases, active, alarms) in [(STATED, 0.95, 0.04), (FURTHER, 0.9, 0.04), (FRESH, 0.8, 0.15)]
    {
        let score = score(cases, Acknowledged);
        assert!(
            score.active >= active && score.found >= 0.9 && score.reason_kept >= 0.9,
            "{score:?}"
        );
        assert!(score.false_alarms <= alarms, "{score:?}");
    }
}

#[test]
fn floors_hold_for_turns_that_were_worked_on() {
    for (cases, active, alarms) in [(STATED, 0.85, 0.02), (FURTHER, 0.75, 0.02), (FRESH, 0.6, 0.08)]
    {
        let score = score(cases, WorkedOn);
        assert!(
            score.active >= active && score.found >= 0.85 && score.false_alarms <= alarms,
            "{score:?}"
        );
    }
}

#[test]
fn nearly_every_turn_of_a_pair_yields_exactly_one_fact() {
    let pairs = PAIRS.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let turns = pairs.flat_map(|pair| {
        ["first", "second"].map(|turn| facts(pair[turn].as_str().unwrap(), Acknowledged))
    });
    assert!(share(&turns.map(|facts| facts.len() == 1).collect::<Vec<_>>()) >= 0.97);
}

#[test]
fn a_briefing_beside_a_task_comes_out_whole_whatever_the_agent_did() {
    let prompt = "We use pnpm, and tests run with `pnpm test:unit`. We chose SQLite because it needs no server. \
                  The e2e suite hangs unless Redis is running. Never push to main. Now add a login page.";
    let expected = [
        "We use pnpm",
        "tests run with `pnpm test:unit`",
        "We chose SQLite | it needs no server",
        "The e2e suite hangs unless Redis is running",
        "Never push to main",
    ];
    for reception in [Acknowledged, WorkedOn, Unknown] {
        assert_eq!(facts(prompt, reception), expected);
    }
}

#[test]
fn branch_rules_are_facts_in_any_mood() {
    assert_kept_whole(&[
        "Work on feature branches, not main",
        "Create a branch for every change",
        "Open PRs against develop",
        "Only merge to main through a PR",
        "No direct commits to main",
        "Commit to a branch, never to main",
        "branch names look like feat/abc-123",
        "Branch rule: never push to main, always branch off develop",
    ]);
}

#[test]
fn a_branch_rule_is_active_beside_a_task() {
    let prompt = "Work on feature branches, not main. Add the export.";
    assert_eq!(facts(prompt, WorkedOn), ["Work on feature branches, not main"]);
}

#[test]
fn a_plain_statement_is_only_a_candidate_once_the_agent_works_on_it() {
    let status = |reception| extract("Sensor readings arrive in millivolts.", reception)[0].status;
    assert_eq!((status(Acknowledged), status(WorkedOn)), (Status::Active, Status::Candidate));
}

#[test]
fn negations_conditions_and_contrasts_stay_with_their_fact() {
    assert_kept_whole(&[
        "we use pnpm, not npm",
        "we use bun, don't use npm",
        "no default exports in library code",
        "Never use unwrap. Except in tests",
        "we use npm but not in the docs site",
        "In CI we use Postgres and the tests run with make ci",
        "If you change the schema, regenerate the client with `prisma generate`",
    ]);
    assert_told(&[
        ("On Windows:\n- paths are case-insensitive", &["On Windows: paths are case-insensitive"]),
        (
            "Things to avoid:\n- use lodash for everything",
            &["Things to avoid: use lodash for everything"],
        ),
    ]);
}

#[test]
fn changes_are_kept_whole() {
    assert_kept_whole(&[
        "we moved from pnpm to bun",
        "the port is 4000 now",
        "we no longer use Redis",
        "we renamed the default branch, it's main now",
        "scratch that, the proxy listens on 8088 now",
        "Correction: the workers run on Ubuntu 24.04",
        "forget what I said about quotes, we use double quotes",
        "Vagrant is gone, we use devcontainers",
        "the payments suite is no longer flaky",
    ]);
}

#[test]
fn a_correction_that_names_no_subject_is_only_a_candidate() {
    let drafts = extract("scratch that, it's 5173 now", Acknowledged);
    let drafts: Vec<_> = drafts.iter().map(|draft| (&*draft.text, draft.status)).collect();
    assert_eq!(drafts, [("scratch that, it's 5173 now", Status::Candidate)]);
}

#[test]
fn a_request_to_write_down_a_rule_dictates_it() {
    for prompt in [
        "add to CLAUDE.md that the header is sticky",
        "update the agents file to say the header is sticky",
        "create a rule that specifies that the header is sticky",
    ] {
        assert_eq!(facts(prompt, WorkedOn), ["the header is sticky"], "{prompt}");
    }
}

#[test]
fn commands_are_never_cut() {
    assert_told(&[
        (
            "tests run with cargo test --all && cargo clippy -- -D warnings, and lint is go vet ./...",
            &[
                "tests run with cargo test --all && cargo clippy -- -D warnings",
                "lint is go vet ./...",
            ],
        ),
        (
            "build with docker build -t app . and push with make push",
            &["build with docker build -t app .", "push with make push"],
        ),
        (
            "The suite is `pytest -k 'a and not b'; echo done`.",
            &["The suite is `pytest -k 'a and not b'; echo done`"],
        ),
        (
            "Run the tests with:\r\n```sh\r\nmake check\r\n```\r\n",
            &["Run the tests with: `make check`"],
        ),
    ]);
}

#[test]
fn the_reason_is_kept_apart_wherever_it_stands() {
    assert_told(&[
        ("We use uv (because pip is slow).", &["We use uv | pip is slow"]),
        (
            "Since the vendor API is slow, we cache responses.",
            &["we cache responses | the vendor API is slow"],
        ),
        (
            "Jest was too slow, so we switched to Vitest.",
            &["we switched to Vitest | Jest was too slow"],
        ),
        (
            "We decided on SQLite. The reason is that it needs no server.",
            &["We decided on SQLite | it needs no server"],
        ),
        (
            "never edit src/gen/, protoc overwrites it",
            &["never edit src/gen/ | protoc overwrites it"],
        ),
    ]);
}

#[test]
fn a_quote_holds_its_own_fact_and_reason_only() {
    let drafts = extract(
        "btw we use pnpm, and we chose Hono because it is small. Add a route.",
        Acknowledged,
    );
    let quotes: Vec<_> = drafts.iter().map(|draft| &*draft.quote).collect();
    assert_eq!(quotes, ["we use pnpm", "we chose Hono because it is small"]);
}

#[test]
fn a_missing_subject_comes_from_the_turn_or_the_fact_is_left_out() {
    assert_told(&[
        (
            "Staging is on Fly. It's behind the VPN.",
            &["Staging is on Fly", "Staging is behind the VPN"],
        ),
        (
            "we use pnpm and run the tests with `pnpm test`",
            &["we use pnpm", "we run the tests with `pnpm test`"],
        ),
    ]);
    assert_nothing(&[
        "It only accepts connections from the VPN.",
        "They are stored in S3.",
        "That runs nightly.",
        "yes, always do that",
        "never do that again",
        "Never commit it.",
    ]);
}

#[test]
fn remember_that_yields_a_fact_in_many_languages() {
    for (prompt, fact) in [
        ("Remember that the button should be blue.", "the button should be blue"),
        ("The demo is on Thursday. Please remember that.", "The demo is on Thursday"),
        ("Recuerda que usamos pnpm porque es rápido.", "usamos pnpm | es rápido"),
        ("Lembre-se de que usamos pnpm", "usamos pnpm"),
        ("Souviens-toi qu’on utilise pnpm.", "on utilise pnpm"),
        ("Bitte merk dir, dass wir pnpm nutzen.", "wir pnpm nutzen"),
        ("Ricorda che usiamo pnpm", "usiamo pnpm"),
        ("Pamiętaj, że używamy pnpm.", "używamy pnpm"),
        ("Запомни: мы используем pnpm", "мы используем pnpm"),
        ("请记住，我们使用 pnpm。", "我们使用 pnpm"),
        ("pnpm を使うことを覚えておいて。", "pnpm を使う"),
        ("우리는 pnpm을 쓴다는 것을 기억해 줘", "우리는 pnpm을 쓴다"),
    ] {
        assert_eq!(facts(prompt, WorkedOn), [fact]);
    }
    assert_nothing(&["do you remember what we use?", "¿Recuerdas que usamos pnpm?"]);
}

#[test]
fn chatter_guesses_and_limits_on_this_step_yield_nothing() {
    assert_nothing(&[
        "",
        "thanks",
        "continue",
        "running the tests now",
        "perhaps the cache is to blame",
        "don't commit yet",
        "for now, use sqlite for the tests",
    ]);
}

#[test]
fn pastes_and_quotations_yield_nothing() {
    assert_nothing(&[
        "```\nWe use pnpm.\nNever push to main.\n```",
        "```\nWe use pnpm in a fence that is never closed.",
        "> We always deploy on Fridays.",
        "<notes>\nWe use pnpm.\n</notes>",
        "warning: imports must never be relative",
        "their readme says we use pnpm",
    ]);
}

#[test]
fn a_long_pasted_plan_makes_no_active_fact() {
    let plan: String = (0..40)
        .map(|step| format!("Never log the payload of stage{step} without the tenant id.\n"))
        .collect();
    assert_eq!(facts(&plan, WorkedOn), [""; 0]);
}

#[test]
fn a_scrubbed_clause_yields_nothing_and_spares_its_neighbour() {
    assert_told(&[
        ("we use pnpm, the db password is [redacted]", &["we use pnpm"]),
        ("[forgotten]. Tests run with `make check`.", &["Tests run with `make check`"]),
    ]);
    assert_nothing(&["Remember that the key is [redacted]", "Recuerda que la clave es [redacted]"]);
}

#[test]
fn facts_get_a_kind_and_a_scope() {
    for (prompt, kind, scope) in [
        ("Never push to main.", Kind::Convention, Scope::Project),
        ("Tests run with `make check`.", Kind::Command, Scope::Project),
        ("We chose Hono because it is small.", Kind::Decision, Scope::Project),
        ("The build fails unless TZ is set.", Kind::Gotcha, Scope::Project),
        ("Staging runs Postgres 16.", Kind::Environment, Scope::Project),
        ("I'm on Windows 11.", Kind::Environment, Scope::Personal),
        ("My laptop has 8 GB of RAM.", Kind::Environment, Scope::Personal),
        ("I prefer early returns.", Kind::Preference, Scope::Personal),
        ("In all my projects, I prefer tabs.", Kind::Preference, Scope::Global),
    ] {
        let labels: Vec<_> =
            extract(prompt, Acknowledged).iter().map(|draft| (draft.kind, draft.scope)).collect();
        assert_eq!(labels, [(kind, scope)], "{prompt}");
    }
}

#[test]
fn a_turn_yields_at_most_twenty_facts_and_no_repeat() {
    let many: String = (0..30).map(|n| format!("We use tool{n}. ")).collect();
    assert_eq!(extract(&many, Acknowledged).len(), 20);
    assert_told(&[("\u{feff}We use pnpm.\r\n\r\nwe use pnpm", &["We use pnpm"])]);
}

/// Real words and marks in any order reach far more of the parser than random characters do.
fn word_soup() -> impl Strategy<Value = String> {
    let words = "we|I|it|it's|they|the|use|tests|run|is|never|always|not|no|don't|and|but|so|because|since|if|to|with|that|\
                 remember|can you|please|btw|rules|pnpm test|`make`|./x.sh|(because é)|[redacted]|记住|recuerda que|İ|\
                 .|,|:|;|?|-|`|```|(|)|\"|'|’|**|\n|\n- |\r\n";
    let word = prop_oneof![9 => prop::sample::select(words.split('|').collect::<Vec<_>>()).prop_map(String::from), 1 => ".{0,4}"];
    prop::collection::vec((word, prop::sample::select(&[" ", " ", " ", ""][..])), 0..24)
        .prop_map(|words| words.iter().flat_map(|(word, gap)| [word.as_str(), gap]).collect())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(4000))]

    #[test]
    fn any_text_yields_only_quotes_from_itself(prompt in prop_oneof![word_soup(), "(?s).{0,80}"]) {
        for draft in extract(&prompt, Acknowledged) {
            prop_assert!(!draft.quote.is_empty() && prompt.contains(&draft.quote));
            prop_assert!(!draft.text.is_empty() && !draft.text.contains('\n') && !draft.text.contains("[redacted]"));
            prop_assert!(draft.why.is_none_or(|why| !why.is_empty()));
        }
    }
}
