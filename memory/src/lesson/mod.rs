//! Lessons from the work: a command fails, and a variant of it then succeeds.
//!
//! A lesson is made of the two commands alone, since what they printed is never a source.

mod command;

use command::Command;

use crate::{Draft, Kind, Scope, Status};

/// How many commands may lie between a failure and its remedy.
pub(crate) const REACH: usize = 6;

/// What `success` teaches, given the commands before it: newest first, each with whether it failed,
/// and none from before the last edit.
pub(crate) fn lesson(success: &str, earlier: &[(String, bool)]) -> Option<Draft> {
    if !earlier.iter().any(|(_, failed)| *failed) {
        return None;
    }
    let success = Command::parse(success).filter(Command::is_teachable)?;
    let mut first_try = None;
    for (line, failed) in earlier {
        let command = Command::parse(line);
        match command.as_ref().filter(|command| command.is_teachable()) {
            // The same command did better the second time, so something else was the remedy.
            Some(command) if *command == success => return None,
            Some(command) if *failed && success.is_variant_of(command) => {
                first_try = Some(command.clone())
            }
            _ if *failed || command.as_ref().is_some_and(Command::only_looks) => {}
            // It may have changed files, or installed what was missing.
            _ => break,
        }
    }
    let (failure, success) = first_try?.without_shared_targets(success);
    let text = format!("`{failure}` fails; run `{success}` instead");
    let is_about_my_machine = [" /", "`/", "=/", "~/"].iter().any(|mark| text.contains(mark));
    let scope = if is_about_my_machine { Scope::Personal } else { Scope::Project };
    Some(Draft {
        quote: text.clone(),
        text,
        why: None,
        kind: Kind::Command,
        scope,
        status: Status::Candidate,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `steps` end with a success; a step that begins with `!` failed.
    fn learnt(steps: &[&str]) -> Option<String> {
        let (success, earlier) = steps.split_last().unwrap();
        let earlier: Vec<_> = earlier
            .iter()
            .rev()
            .map(|step| (step.trim_start_matches('!').into(), step.starts_with('!')))
            .collect();
        lesson(success, &earlier).map(|draft| draft.text)
    }

    #[test]
    fn a_variant_that_works_is_a_lesson() {
        for (failure, success) in [
            ("sh check.sh", "APP_ENV=test sh check.sh"),
            ("npm test", "pnpm test"),
            ("npm test", "npm run test:unit"),
            ("python manage.py migrate", "python3 manage.py migrate"),
            ("pytest", "uv run pytest"),
            ("pytest -q", "python -m pytest -q"),
            ("cargo test", "cargo test --features fixtures"),
            ("docker-compose up -d", "docker compose up -d"),
            ("make test", "cd backend && make test"),
            ("gradle build", "./gradlew build"),
            ("npm install", "npm install --legacy-peer-deps"),
            ("mypy .", "source .venv/bin/activate && mypy ."),
            ("NODE_ENV=dev npm run e2e", "NODE_ENV=test npm run e2e"),
        ] {
            let expected = format!("`{failure}` fails; run `{success}` instead");
            assert_eq!(
                learnt(&[&format!("!{failure}"), "cat package.json | head", success]),
                Some(expected)
            );
        }
    }

    #[test]
    fn the_same_lesson_has_the_same_words_whatever_the_target_and_the_detours() {
        let expected = Some("`pytest` fails; run `uv run pytest` instead".into());
        assert_eq!(learnt(&["!pytest tests/a.py 2>&1", "uv run pytest tests/a.py 2>&1"]), expected);
        assert_eq!(
            learnt(&[
                "!cd /w/app && pytest b.py",
                "!python -m pytest b.py",
                "cd /w/app && uv run pytest b.py"
            ]),
            expected
        );
    }

    #[test]
    fn a_fix_a_narrower_run_a_hidden_failure_or_a_dropped_guard_is_no_lesson() {
        for steps in [
            &["!cargo test", "cargo test"][..],
            &["!cargo test", "sed -i s/a/b/ src/lib.rs", "cargo test --release"],
            &["!cargo test", "echo fix > src/lib.rs", "RUST_LOG=off cargo test --features x"],
            &["!npm test", "npm install", "npx jest"],
            &["!cargo test", "cargo test --verbose"],
            &["!cargo test", "cargo test parser"],
            &["!cargo test", "cargo build"],
            &["!cargo test", "cargo test --no-run"],
            &["!pytest", "pytest -k login"],
            &["!pytest tests/a.py", "pytest tests/b.py"],
            &["!npm test", "npm run lint"],
            &["!npm test", "npm test || true"],
            &["!npm test", "npm test 2>&1 | tail -20"],
            &["!npm test", "npm test -- -u"],
            &["!npm test", "npm --version"],
            &["!git commit -m x", "git commit -m x --no-verify"],
            &["!git push", "git push --force"],
            &["!make install", "sudo make install"],
            &["!curl https://a.test", "curl -k https://a.test"],
            &["!cat config.toml", "cat app.toml"],
            &["!./deploy.sh", "TOKEN=[redacted] ./deploy.sh"],
        ] {
            assert_eq!(learnt(steps), None, "{steps:?}");
        }
    }
}
