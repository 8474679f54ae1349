//! Tells whether a command failed. In `cargo test | tail` the exit code is that of `tail`.

use super::error_line;
use crate::lesson::only_looks;
use crate::text::visible;

/// How test runners and build tools begin the line that says that they failed.
const VERDICTS: &[&str] = &[
    "--- FAIL: ",
    "BUILD FAILED",
    "ELIFECYCLE",
    "FAIL\t",
    "FAIL ",
    "FAILED (",
    "[INFO] BUILD FAILURE",
    "error: could not compile",
    "error: test failed",
    "make: *** ",
    "npm ERR! ",
    "npm error ",
    "test result: FAILED",
];

/// The line that says why `command` failed, or nothing if it passed.
pub fn failure_of(
    command: &str,
    exit_code: i64,
    output: impl FnOnce() -> String,
) -> Option<String> {
    if exit_code != 0 {
        return Some(error_line(&output()));
    }
    let (run, _) = command.split_once('|').filter(|(_, rest)| !rest.starts_with('|'))?;
    let output = output();
    // A log that is only shown tells of some other run.
    let shows_log = || {
        only_looks(run)
            || run
                .split_whitespace()
                .any(|word| matches!(word.trim_start_matches('-'), "log" | "logs" | "log-failed"))
    };
    (visible(&output).lines().any(is_verdict) && !shows_log()).then(|| error_line(&output))
}

fn is_verdict(line: &str) -> bool {
    let line = line.trim_start_matches(|c: char| c.is_whitespace() || c == '=');
    let count =
        ["Tests:", "Tests"].iter().find_map(|label| line.strip_prefix(label)).unwrap_or(line);
    let counts_failures = count.trim_start().split_once(' ').is_some_and(|(count, rest)| {
        let outcome = rest.split([' ', ',']).next();
        count.parse::<u32>().is_ok_and(|count| count > 0)
            && matches!(outcome, Some("failed" | "failing"))
    });
    counts_failures || VERDICTS.iter().any(|verdict| line.starts_with(verdict))
}

#[cfg(test)]
mod tests {
    use super::failure_of;

    #[test]
    fn a_runners_verdict_is_believed_over_the_exit_code_of_a_pipe() {
        let fails = |command, output: &str| failure_of(command, 0, || output.into()).is_some();
        for output in
            ["=== 2 failed, 9 passed in 1s ===", "Tests:   1 failed, 2 total", "FAIL\tapp"]
        {
            assert!(fails("make test 2>&1 | tail -20", output), "{output}");
            for command in
                ["make test", "make test || true", "cat out.txt | tail", "gh run view --log | tail"]
            {
                assert!(!fails(command, output), "{command}");
            }
        }
        for output in
            ["test result: ok. 3 passed; 0 failed", "0 failed", "retries a failed call ... ok"]
        {
            assert!(!fails("make test | tail", output), "{output}");
        }
    }
}
