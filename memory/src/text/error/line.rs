//! Picks the one line of a failed command's output, or of a paste, that says what went wrong.

use crate::text::visible;

/// Signs of a cause, in lower case. The first line with a sign of the earliest group wins.
const SIGNS: [&[&str]; 3] = [
    &[
        "error:",
        "error[",
        "error ts",
        "exception:",
        "fatal:",
        "panic:",
        "panicked at",
        "rejected]",
        "err_",
        "not found",
        "no such",
        "denied",
    ],
    &["failed ", "fail:"],
    &["error", "err!", "cannot", "could not", "invalid", "missing", "must", "panic", "fail"],
];
/// What tools print around any failure.
const BANNERS: [&str; 6] = [
    "===",
    "aborting due to",
    "could not compile",
    "failed to push some refs",
    "test failed, to rerun",
    "test result:",
];
/// How a line begins that handles an error, in code or in prose, and reports none.
const HANDLERS: [&str; 9] =
    ["#", "//", "catch", "except", "on ", "raise", "return", "throw", "} catch"];

/// A line that is one word of this length may be part of a key, and alone it cannot be told as one.
const BLOB_BYTES: usize = 40;

/// The line that best says what went wrong, else the last. It is whole: cutting it here could
/// leave half a secret that redaction would not know.
pub fn error_line(output: &str) -> String {
    let output = visible(output);
    let lines = lines_of(&output);
    let first = |signs, is_banner| {
        lines.iter().position(|line| shows(line, signs) && shows(line, &BANNERS) == is_banner)
    };
    let found = [false, true]
        .iter()
        .find_map(|&is_banner| SIGNS.iter().find_map(|signs| first(signs, is_banner)));
    found.or(lines.len().checked_sub(1)).map(|at| message(&lines[at..])).unwrap_or_default()
}

/// The same of a prompt, which seldom holds an error: only what is sure to be one.
pub(super) fn pasted_error_line(prompt: &str) -> Option<String> {
    let lines = lines_of(prompt);
    let is_report = |line: &&str| {
        let is_handler =
            |start: &&str| line.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
        line.contains(':')
            && shows(line, SIGNS[0])
            && !shows(line, &BANNERS)
            && !HANDLERS.iter().any(is_handler)
    };
    let line = message(&lines[lines.iter().position(is_report)?..]);
    // What the person typed before it is not part of it.
    let sign =
        ["error", "exception"].iter().filter_map(|sign| line.to_ascii_lowercase().find(sign)).min();
    Some(line[line[..sign.unwrap_or(0)].trim_end_matches(char::is_alphanumeric).len()..].into())
}

fn lines_of(output: &str) -> Vec<&str> {
    let is_blob = |line: &str| line.len() >= BLOB_BYTES && line.is_ascii() && !line.contains(' ');
    output.lines().map(str::trim).filter(|line| !line.is_empty() && !is_blob(line)).collect()
}

fn shows(line: &str, signs: &[&str]) -> bool {
    let line = line.to_ascii_lowercase();
    !line.starts_with("warn") && signs.iter().any(|sign| line.contains(sign))
}

/// The first of `lines`, unless it is Rust's, which says on the next line what or where.
fn message(lines: &[&str]) -> String {
    match *lines {
        [first, next, ..] if first.contains("panicked at") && first.ends_with(':') => next.into(),
        [first, next, ..] if next.starts_with("--> ") => format!("{first} {next}"),
        _ => lines[0].into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_preferred_to_the_noise_around_it() {
        for (output, line) in [
            ("Compiling thiserror\n\x1b[1;31merror\x1b[0m: no `x`\nfailed\n", "error: no `x`"),
            ("Traceback:\n  raise KeyError(k)\nKeyError: 'DB'\n", "KeyError: 'DB'"),
            ("warning: a not found\r\n2 tests failed\r\ndone\r\n", "2 tests failed"),
            ("starting\nset APP_ENV first\n\n", "set APP_ENV first"),
            ("key:\nAAAAfailAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n", "key:"),
            (
                "thread 'a' panicked at a.rs:1:5:\nno port\nerror: test failed, to rerun pass",
                "no port",
            ),
            (
                "error[E0308]: mismatched types\n  --> a.rs:3:5\n",
                "error[E0308]: mismatched types --> a.rs:3:5",
            ),
            ("=== FAILURES ===\nFAILED a.py::test_sum\n=== 1 failed ===", "FAILED a.py::test_sum"),
            (
                "! [rejected] main (fetch first)\nerror: failed to push some refs",
                "! [rejected] main (fetch first)",
            ),
            ("error: could not compile `a`\nbye", "error: could not compile `a`"),
            ("", ""),
        ] {
            assert_eq!(error_line(output), line);
        }
    }

    #[test]
    fn a_prompt_holds_an_error_only_if_it_reports_one() {
        assert_eq!(
            pasted_error_line("it broke\nI get KeyError: 'DB'\nwhy?").unwrap(),
            "KeyError: 'DB'"
        );
        assert_eq!(
            pasted_error_line("zsh: command not found: uv").unwrap(),
            "zsh: command not found: uv"
        );
        for prompt in
            ["add a not found page", "On error: show a toast", "except ValueError: return 0"]
        {
            assert_eq!(pasted_error_line(prompt), None, "{prompt}");
        }
    }
}
