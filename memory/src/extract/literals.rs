//! Recognises what is typed for a machine: paths, URLs, numbers, identifiers and commands.

use super::lexicon;
use super::lexicon::class::*;
use super::tokens::{Token, class_at};

/// The class that a word's form gives it; none for a plain word.
pub fn class_of_word(word: &str) -> Class {
    let is_camel = word
        .as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    match () {
        () if word.bytes().all(|byte| byte.is_ascii_lowercase()) => Class::NONE,
        () if word.contains("://") || word.starts_with("www.") => URL,
        () if word.starts_with('-') || matches!(word, "&&" | "||" | "|") => FLAG,
        () if is_path(word) => PATH,
        () if word
            .trim_start_matches(['v', '~', '$', '#', '>', '<', '='])
            .starts_with(|c: char| c.is_ascii_digit()) =>
        {
            NUMBER
        }
        () if is_camel
            || word.contains(|c: char| c.is_ascii_punctuation() && !"'-".contains(c)) =>
        {
            NAME
        }
        () => Class::NONE,
    }
}

/// What a code span or a quotation holds.
pub fn class_of_span(inside: &str, marks: Class) -> Class {
    let inside = inside.trim();
    let first = inside.split_whitespace().next().unwrap_or_default();
    let listed = lexicon::listed(first);
    let is_name =
        |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=:".contains(c));
    let has_arguments = first.len() < inside.len();
    let reads_as_shell = marks == CODE
        && is_name(first)
        && !first.ends_with(':')
        && !inside.contains(['(', '{', ';']);
    match () {
        () if has_arguments && (listed.has(PROGRAM) || reads_as_shell) || is_script(first) => {
            COMMAND
        }
        () if has_arguments => Class::NONE,
        () => class_of_word(inside).without(FLAG) | listed.only(TOOL | PROCESS | MACHINE),
    }
}

/// The length of the command, typed without backticks, that starts at `at`.
pub fn command_at(tokens: &[Token], at: usize) -> Option<(usize, Class)> {
    let (program, arguments) = tokens[at..].split_first()?;
    let first = class_at(arguments, 0);
    let introduced = at > 0
        && (tokens[at - 1].is(MEANS | BE | COLON | USE)
            || matches!(&*tokens[at - 1].word, "run" | "runs" | "running" | "do" | "just"));
    let is_plain_word = program.is(PROGRAM) && !program.is(TOOL);
    let starts = match () {
        () if program.is(CODE | QUOTED) => false,
        () if is_plain_word => {
            first.has(FLAG)
                || introduced && !first.has(GRAMMAR | NUMBER)
                || first.has(SUBCOMMAND) && class_at(arguments, 1).has(FLAG | PATH)
        }
        () if program.is(PROGRAM) => {
            first.has(FLAG | NAME | PATH)
                || introduced && first.has(PROGRAM)
                || first.has(SUBCOMMAND) && (introduced || !first.has(PLURAL))
        }
        () => {
            is_script(&program.word)
                || first.has(FLAG)
                    && !program.is(GRAMMAR | PUNCTUATION | VERB | THIRD)
                    && arguments[0].word.len() > 1
        }
    };
    if !starts {
        return None;
    }
    let continues = |index: usize| {
        let (previous, token) = (&tokens[at + index], &arguments[index]);
        let takes_a_word = previous.is(FLAG) && previous.word != "."
            || previous.word == "run"
            || index == 0 && is_plain_word;
        token.is(LITERAL | SUBCOMMAND | QUOTED | PROGRAM)
            && !token.is(I | CODE)
            && (index == 0 || token.word != "just")
            || token.word == "--" && class_at(arguments, index + 1).has(LITERAL)
            || takes_a_word
                && !token.is(GRAMMAR | PUNCTUATION | THIRD | SCRUBBED | BRACKETED | FILLER)
    };
    let length = (0..arguments.len()).take_while(|&index| continues(index)).count();
    (length > 0 || is_script(&program.word)).then_some((length + 1, COMMAND))
}

fn is_script(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    word.ends_with(".sh")
        || (word.starts_with("./") || word.starts_with("bin/"))
            && !name.is_empty()
            && !name.contains('.')
}

/// Whether a word names a file or folder, rather than "and/or", "24/7" or "Node.js".
fn is_path(word: &str) -> bool {
    if !word.contains(char::is_alphabetic) || word.contains(['(', '=', '"']) {
        return false;
    }
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let has_extension =
        name.rsplit_once('.').is_some_and(|(_, end)| lexicon::listed(end).has(EXTENSION));
    let is_dotfile =
        name.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let is_known_file = matches!(
        name,
        "Makefile" | "Dockerfile" | "Justfile" | "Gemfile" | "Jenkinsfile" | "CODEOWNERS"
    );
    match word.split_once('/') {
        _ if lexicon::listed(&word.to_lowercase()).has(TOOL | PROCESS) && !is_known_file => false,
        _ if has_extension || is_dotfile || is_known_file => true,
        Some((first, rest)) => {
            name.is_empty()
                || rest.contains('/')
                || first.is_empty()
                || first.starts_with(['.', '~'])
                || lexicon::listed(first).has(FOLDER)
        }
        None => false,
    }
}

/// Whether a word such as "GitHub" names a well-known tool or service.
pub fn is_product(word: &str) -> bool {
    lexicon::listed(&word.to_lowercase()).has(TOOL)
}

/// The relative file and folder paths that a fact names, as written.
pub fn paths_in(text: &str) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for word in text.split(|c: char| c.is_whitespace() || "`\"'“”‘’,;，。".contains(c)) {
        let word =
            word.trim_start_matches(['(', '[']).trim_end_matches(['.', ':', '!', '?', ')', ']']);
        // "src/main.rs:12" names the file, and agents write a mention as "@src/main.rs".
        let path =
            word.trim_end_matches(|c: char| word.contains(':') && (c.is_ascii_digit() || c == ':'));
        let path = path.strip_prefix('@').filter(|rest| rest.contains('.')).unwrap_or(path);
        let is_host = path
            .split_once('/')
            .is_some_and(|(first, _)| first.trim_start_matches('.').contains('.'));
        let is_elsewhere =
            path.starts_with(['/', '\\', '~', '$', '%', '@', '-']) || path.contains(':') || is_host;
        let is_pattern = path.contains(['*', '<', '{'])
            || lexicon::listed(path.trim_start_matches('.')).has(EXTENSION) && path != ".env";
        if is_path(path) && !is_elsewhere && !is_pattern && !paths.iter().any(|known| known == path)
        {
            paths.push(path.to_owned());
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::paths_in;

    #[test]
    fn relative_paths_are_named_as_written() {
        let text = "Edit `src/main.rs:12`, db/migrate (not vendor/), ./run.sh, .env and the \
                    Makefile. See @docs/api.md.";
        assert_eq!(
            paths_in(text),
            ["src/main.rs", "db/migrate", "vendor/", "./run.sh", ".env", "Makefile", "docs/api.md"]
        );
    }

    #[test]
    fn other_words_with_slashes_and_dots_are_not_paths() {
        let text = "https://a.test/b.html a.test/b/c /etc/hosts ~/notes.md C:\\x\\y.txt and/or CI/CD 24/7 Node.js 1.2.3 \
                    feat/login @types/node *.rs .ts e.g.";
        assert_eq!(paths_in(text), [""; 0]);
    }
}
