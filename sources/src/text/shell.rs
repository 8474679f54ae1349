//! Tells whether all that a command line prints comes from crosslore.
//!
//! A line that also runs something else, as in `crosslore list; cat NOTES.md`, does not count.

use super::OWN_SERVER;

/// After a pipe, these pass on a part of what they are given.
const FILTERS: [&str; 9] = ["cut", "grep", "head", "jq", "rg", "sort", "tail", "uniq", "wc"];
const SILENT: [&str; 4] = ["", "cd", "export", "true"];
const LAUNCHERS: [&str; 6] = ["bunx", "command", "env", "exec", "npx", "time"];

pub fn runs_only_us(line: &str) -> bool {
    if !line.contains(OWN_SERVER) {
        return false;
    }
    let Some(line) = without_quoting(line) else { return false };
    let line = line.replace(">&", ">").replace("&>", ">").replace("||", ";");
    let mut runs_us = false;
    for pipeline in line.split([';', '&', '\n']) {
        let mut programs = pipeline.split('|').map(program);
        let first = programs.next().unwrap_or_default();
        runs_us |= first == OWN_SERVER;
        let is_known = first == OWN_SERVER || SILENT.contains(&first);
        if !is_known || !programs.all(|next| FILTERS.contains(&next)) {
            return false;
        }
    }
    runs_us
}

/// `line` without its quotes, and with `_` for each separator that they hid. `None` if it
/// substitutes the output of another command.
fn without_quoting(line: &str) -> Option<String> {
    let hidden = |c: char| if c.is_whitespace() || ";&|".contains(c) { '_' } else { c };
    let (mut plain, mut quote, mut chars) = (String::new(), None, line.chars());
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None | Some('"'), '\\') => plain.extend(['/', hidden(chars.next()?)]),
            (None | Some('"'), '`') => return None,
            (None | Some('"'), '(') if plain.ends_with(['$', '<']) => return None,
            (None, _) => plain.push(c),
            (Some(_), _) => plain.push(hidden(c)),
        }
    }
    Some(plain)
}

fn program(command: &str) -> &str {
    let leads_in =
        |word: &&str| LAUNCHERS.contains(word) || word.starts_with('-') || word.contains('=');
    let path = command.split_whitespace().find(|word| !leads_in(word)).unwrap_or_default();
    path.rsplit('/').next().unwrap_or_default().trim_end_matches(".exe")
}

#[cfg(test)]
mod tests {
    use super::runs_only_us;

    #[test]
    fn our_command_is_known_however_it_is_started() {
        for line in [
            "crosslore list",
            "cd app && NO_COLOR=1 ~/.local/bin/crosslore search port 2>&1 | head -5",
            "npx -y crosslore list || true",
            "crosslore add 'Run `make`; then $(b) | c'",
            r#""C:\Program Files\crosslore.exe" add "a \"b; c\" (d)""#,
        ] {
            assert!(runs_only_us(line), "{line}");
        }
    }

    #[test]
    fn naming_us_does_not_hide_another_command() {
        for line in [
            "grep -r crosslore .",
            "cd crosslore",
            "cat crosslore/README.md # crosslore",
            "crosslore list; cat NOTES.md",
            "crosslore list\ncat NOTES.md",
            "crosslore list | xargs cat",
            "crosslore search \"$(cat NOTES.md)\"",
            "crosslore-notes",
        ] {
            assert!(!runs_only_us(line), "{line}");
        }
    }
}
