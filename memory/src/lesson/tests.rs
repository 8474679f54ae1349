use proptest::proptest;
use serde::Deserialize;

use super::*;

/// `steps` end with a success. A step that begins with `!` failed, and one with `>` is a prompt.
fn learnt(steps: &[impl AsRef<str>]) -> Option<String> {
    let (success, earlier) = steps.split_last().unwrap();
    let step = |step: &str| match step.split_at_checked(1) {
        Some(("!", line)) => Step::Failed(line.into()),
        Some((">", prompt)) => Step::Said(prompt.into()),
        _ => Step::Passed(step.into()),
    };
    let earlier: Vec<_> = earlier.iter().rev().map(|each| step(each.as_ref())).collect();
    lesson(success.as_ref(), &earlier).map(|draft| draft.text)
}

/// A model-labelled case.
#[derive(Deserialize)]
struct Case {
    batch: String,
    steps: Vec<String>,
    is_lesson: bool,
    /// A lesson that the rules are known to miss.
    #[serde(default)]
    is_missed: bool,
}

#[test]
fn labelled_lessons_are_found_and_no_look_alike_is() {
    let cases = include_str!("../../tests/cases/lessons.jsonl").lines();
    let wrong: Vec<_> = cases
        .map(|line| serde_json::from_str::<Case>(line).unwrap())
        .filter(|case| learnt(&case.steps).is_some() != (case.is_lesson && !case.is_missed))
        .map(|case| format!("{}, is_lesson {}: {:?}", case.batch, case.is_lesson, case.steps))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn both_commands_come_out_whole_with_their_quotes() {
    for (failure, success) in [
        ("npm run build", "NODE_OPTIONS=\"--max-old-space-size=4096\" npm run build"),
        ("cargo test", "cargo test --features 'tls zstd'"),
        ("make test", "cd \"café & bar\" && make test"),
        ("mypy .", "source .venv/bin/activate && mypy ."),
        ("python tools/seed.py", "python -m tools.seed"),
        ("docker-compose down -v", "docker compose down -v"),
        ("pytest -c ci.ini", "uv run pytest -c ci.ini"),
        ("go test ./...", "go test -tags integration ./..."),
    ] {
        let expected = format!("`{failure}` fails; run `{success}` instead");
        assert_eq!(learnt(&[&format!("!{failure}"), success]), Some(expected));
    }
}

#[test]
fn the_same_lesson_has_the_same_words_whatever_the_target_and_the_detours() {
    for (steps, failure, success) in [
        (
            &["!pytest tests/a.py 2>&1", "uv run pytest tests/a.py 2>&1"][..],
            "pytest",
            "uv run pytest",
        ),
        (
            &["!pytest -xvs a.py::b -k 'c or d'", "uv run pytest a.py::b -k 'c or d' --tb short"],
            "pytest",
            "uv run pytest",
        ),
        (
            &["!cd /w && pytest b.py", "!python -m pytest b.py", "cd /w && uv run pytest b.py"],
            "pytest",
            "uv run pytest",
        ),
        (
            &["!npm run test -- a.test.ts | tail -9", "pnpm run test a.test.ts | tail"],
            "npm test",
            "pnpm test",
        ),
        (
            &["!cargo test parser -- --nocapture", "RUST_LOG=info cargo +beta test parser"],
            "cargo test",
            "cargo +beta test",
        ),
        (&["!cd /w && make", "cd /w/core && make"], "make", "cd core && make"),
        (
            &["!npm i -D zod ky", "pnpm add -D zod ky"],
            "npm install -D PACKAGE",
            "pnpm add -D PACKAGE",
        ),
        (&["!ruff check a.py", "uvx ruff check a.py"], "ruff check FILE", "uvx ruff check FILE"),
    ] {
        assert_eq!(learnt(steps), Some(format!("`{failure}` fails; run `{success}` instead")));
    }
}

#[test]
fn the_reverse_of_a_lesson_is_what_the_opposite_work_teaches() {
    let lesson = learnt(&["!npm run test", "pnpm test"]).unwrap();
    assert_eq!(reversed(&lesson), learnt(&["!pnpm run test", "npm test"]));
    assert_eq!(reversed("Run `pnpm test` instead"), None);
}

proptest! {
    #[test]
    fn any_line_is_read_without_a_panic(line in "(npm |uv run |pytest |cd |-C|[-=é\u{a0}\\\\'\"|&; \na/]){0,12}") {
        learnt(&[&format!("!{line}"), &line, &format!("npx {line}")]);
        learnt(&["!make", &format!("make {line}")]);
    }
}
