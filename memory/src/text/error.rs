//! The words by which an error message is known again, wherever and whenever it is printed.

use super::{List, is_stop_word};
use crate::Role;

/// What marks a line of a prompt as an error message, in lower case.
const SIGNS: [&str; 6] = ["error:", "error[", "error ts", "exception:", "fatal:", "panic:"];
/// Words that any failure may print.
const COMMONPLACE: List = List(
    "bash code command err error errors exit exited fail failed failure failures fatal line passed \
     process sh status test tests uncaught zsh",
);
const MAX_LINE_BYTES: usize = 300;
/// An error that says less could be any error.
const LEAST_LETTERS: usize = 12;

/// The telling words of the error that a turn met: a command printed it, or the person pasted it.
pub(crate) fn error_words(role: Role, text: &str, error: Option<&str>) -> Option<String> {
    let pasted = || text.lines().find_map(from_the_sign).filter(|_| role == Role::Prompt);
    let words = telling_words(error.or_else(pasted)?);
    let letters: usize = words.iter().map(String::len).sum();
    (words.len() >= 2 && letters >= LEAST_LETTERS).then(|| words.join(" "))
}

/// The rest of `line`, from the word that marks it as an error.
fn from_the_sign(line: &str) -> Option<&str> {
    let lower = line.contains([':', '[']).then(|| line.to_ascii_lowercase())?;
    let sign = SIGNS.iter().filter_map(|sign| lower.find(sign)).min()?;
    let before = line[..sign].trim_end_matches(|c: char| c.is_alphanumeric());
    Some(&line[before.len()..]).filter(|rest| rest.len() <= MAX_LINE_BYTES)
}

/// The words of `line`, less what changes between runs: folders, positions, times and ids.
pub(crate) fn telling_words(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    for chunk in line.to_lowercase().split_whitespace() {
        let name = chunk.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(chunk);
        let is_address = ["localhost:", ".1:", ".0:", "::"].iter().any(|host| name.contains(host));
        let pieces: Vec<_> =
            name.split(|c: char| !c.is_alphanumeric()).filter(|piece| !piece.is_empty()).collect();
        for (place, &word) in pieces.iter().enumerate() {
            let is_port = is_address && place + 1 == pieces.len();
            let is_status = pieces.len() == 1 && word.len() == 3 && word.starts_with(['4', '5']);
            let is_id = word.len() > 6 && word.matches(char::is_numeric).count() >= 3;
            let is_steady = word.starts_with(char::is_alphabetic) && !is_id || is_port || is_status;
            if is_steady && !is_stop_word(word) && !COMMONPLACE.has(word) {
                words.push(word.to_owned());
            }
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_changes_between_runs_is_left_out() {
        let words = |error| error_words(Role::Command, "make", Some(error));
        for (error, telling) in [
            ("/home/a/src/db.ts:12:5 - error TS2345: bad argument", "db ts ts2345 bad argument"),
            ("12:00:01 Error: connect ECONNREFUSED 127.0.0.1:5432", "connect econnrefused 5432"),
            ("fatal: bad object 9fceb02d0ae5 in pack (HTTP 502)", "bad object pack http 502"),
        ] {
            assert_eq!(words(error).as_deref(), Some(telling));
        }
        for vague in ["Command failed with exit code 1", "2 tests failed", "make: *** Error 2", ""]
        {
            assert_eq!(words(vague), None, "{vague}");
        }
    }

    #[test]
    fn only_a_prompt_is_read_for_a_pasted_error() {
        let text = "it broke\nI get KeyError: 'DATABASE_URL'\nwhy?";
        assert_eq!(error_words(Role::Prompt, text, None).unwrap(), "keyerror database url");
        assert_eq!(error_words(Role::Reply, text, None), None);
        assert_eq!(error_words(Role::Prompt, "improve the error handling here", None), None);
    }
}
