//! Picks the one line of a failed command's output that is kept.

/// Signs of a cause, in lower case. The first line with a sign of the earliest group wins.
const SIGNS: [&[&str]; 2] = [
    &["error:", "error[", "exception:", "fatal:", "err_", "not found", "no such", "denied"],
    &["error", "err!", "cannot", "could not", "invalid", "missing", "must", "panic", "fail"],
];

/// A line that is one word of this length may be part of a key, and alone it cannot be told as one.
const BLOB_BYTES: usize = 40;

/// The line that best says what went wrong, else the last. It is whole: cutting it here could
/// leave half a secret that redaction would not know.
pub fn most_telling(output: &str) -> String {
    let output = without_escapes(output);
    let lines = || {
        let is_blob =
            |line: &str| line.len() >= BLOB_BYTES && line.is_ascii() && !line.contains(' ');
        output.split(['\n', '\r']).map(str::trim).filter(move |l| !l.is_empty() && !is_blob(l))
    };
    let shows = |line: &str, signs: &[&str]| {
        let line = line.to_ascii_lowercase();
        !line.starts_with("warn") && signs.iter().any(|sign| line.contains(sign))
    };
    let telling = SIGNS.iter().find_map(|signs| lines().find(|line| shows(line, signs)));
    telling.or_else(|| lines().next_back()).unwrap_or_default().to_owned()
}

/// Drops a terminal's colour and cursor sequences.
fn without_escapes(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |plain, piece| {
        plain + piece.split_once(|c| matches!(c, '@'..='~')).map_or("", |(_, rest)| rest)
    })
}

#[cfg(test)]
mod tests {
    use super::most_telling;

    #[test]
    fn the_cause_is_preferred_to_the_noise_around_it() {
        for (output, line) in [
            ("Compiling thiserror\n\x1b[1;31merror\x1b[0m: no `x`\nfailed\n", "error: no `x`"),
            ("Traceback:\n  raise KeyError(k)\nKeyError: 'DB'\n", "KeyError: 'DB'"),
            ("warning: a not found\r\n2 tests failed\r\ndone\r\n", "2 tests failed"),
            ("starting\nset APP_ENV first\n\n", "set APP_ENV first"),
            ("key:\nAAAAfailAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n", "key:"),
            ("", ""),
        ] {
            assert_eq!(most_telling(output), line);
        }
    }
}
