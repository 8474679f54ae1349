//! Finds the prose in a prompt, leaving out fenced code, quoted lines and pasted output.

use std::ops::Range;

use super::lexicon::class::*;
use super::lexicon::listed;
use super::tokens::is_scrubbed;

/// A line of prose, or a paragraph that was wrapped over several.
#[derive(Debug)]
pub struct Block {
    pub span: Range<usize>,
    pub is_item: bool,
    /// Whether fenced or tagged text lies between it and the block before.
    pub follows_fence: bool,
}

pub struct Prose {
    pub blocks: Vec<Block>,
    /// Whether some of the prompt was left out as pasted.
    pub beside_paste: bool,
}

pub fn prose(prompt: &str) -> Prose {
    let lines = lines(prompt);
    let mut prose = Prose { blocks: Vec::new(), beside_paste: false };
    let (mut index, mut follows_fence) = (0, false);
    while let Some(span) = lines.get(index).cloned() {
        let line = &prompt[span.clone()];
        let follows = prose
            .blocks
            .last_mut()
            .filter(|last| index > 0 && last.span.end + 2 >= lines[index - 1].end);
        if let Some(closing) = closing_mark(line.trim()) {
            let length =
                lines[index + 1..].iter().position(|line| prompt[line.clone()].contains(&closing));
            match (follows, length) {
                // "Run the tests with:" and one fenced line are a single sentence.
                (Some(last), Some(1))
                    if closing == "```" && prompt[last.span.clone()].ends_with(':') =>
                {
                    last.span.end = lines[index + 2].end
                }
                _ => (prose.beside_paste, follows_fence) = (true, true),
            }
            index += length.map_or(lines.len(), |length| length + 1);
        } else if is_pasted(line) {
            prose.beside_paste = true;
        } else if !line.trim().is_empty() {
            let marker = marker_length(line);
            let is_item = !line[..marker].trim().is_empty();
            match follows {
                Some(last)
                    if !is_item && is_wrapped(&prompt[lines[index - 1].clone()], line.trim()) =>
                {
                    last.span.end = span.end
                }
                _ => prose.blocks.push(Block {
                    span: span.start + marker..span.end,
                    is_item,
                    follows_fence,
                }),
            }
            follows_fence = false;
            if hands_over(line) && index + 1 < lines.len() {
                prose.beside_paste = true;
                break;
            }
        }
        index += 1;
    }
    prose
}

/// Each line without its trailing blanks.
fn lines(prompt: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let spans = prompt.split_inclusive('\n').map(|line| {
        start += line.len();
        start - line.len()..start - line.len() + line.trim_end().len()
    });
    spans.collect()
}

/// Whether all that follows is somebody else's text, as after "Summarise this email:".
fn hands_over(line: &str) -> bool {
    const DOCUMENTS: [&str; 12] = [
        "article", "comment", "e-mail", "email", "issue", "letter", "message", "page", "post",
        "review", "thread", "ticket",
    ];
    let Some(line) = line.strip_suffix(':').map(str::to_lowercase) else { return false };
    let words: Vec<_> = line.split_whitespace().collect();
    let names_document = words
        .windows(2)
        .any(|pair| matches!(pair[0], "this" | "following") && DOCUMENTS.contains(&pair[1]));
    let asks_to_process = words
        .iter()
        .any(|word| word.starts_with("summari") || matches!(*word, "translate" | "proofread"));
    let is_reported =
        words.last().is_some_and(|word| matches!(*word, "says" | "said" | "wrote" | "writes"));
    (names_document || asks_to_process || is_reported) && !line.contains("remember")
}

/// What ends the fence or tagged block that this line opens.
fn closing_mark(line: &str) -> Option<String> {
    if let Some(fence) = ["```", "~~~", "\"\"\""].into_iter().find(|fence| line.starts_with(fence))
    {
        return (!line[fence.len()..].contains(fence)).then(|| fence.to_owned());
    }
    let tag = line.strip_prefix('<')?.strip_suffix('>')?;
    tag.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c)).then(|| format!("</{tag}>"))
}

/// Bytes of indentation and of a bullet, number or heading mark.
fn marker_length(line: &str) -> usize {
    let text = line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let unnumbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match text.len() - unnumbered.len() {
        0 => Some(text.trim_start_matches(['-', '*', '+', '•', '–', '#'])),
        1 | 2 => unnumbered.strip_prefix(['.', ')']),
        _ => None,
    };
    line.len() - rest.filter(|rest| rest.starts_with(' ')).map_or(text, str::trim_start).len()
}

/// Whether `next` carries on a sentence that `line` left open.
fn is_wrapped(line: &str, next: &str) -> bool {
    let last = listed(line.rsplit(' ').next().unwrap_or_default());
    let first = listed(next.split(' ').next().unwrap_or_default());
    let is_full = (68..=100).contains(&line.len())
        && line.ends_with(char::is_alphabetic)
        && first.has(PREPOSITION | HELPER | CONDITION);
    line.ends_with(',')
        || last.has(DETERMINER | MEANS | TO | BE | AND | REASON) && !last.has(POINTER)
        || first.has(REASON | OR)
        || is_full
}

/// Whether a line is output, code or a quotation, going by its form.
fn is_pasted(line: &str) -> bool {
    let text = line.trim();
    let first = text.split_whitespace().next().unwrap_or_default();
    let is_indented = (line.starts_with("    ") || line.starts_with('\t'))
        && marker_length(line) == line.len() - text.len();
    let is_tagged = text.starts_with(['[', '<']) && !is_scrubbed(first);
    is_indented
        || is_tagged
        || text.starts_with('"') && first.ends_with("\":")
        || text.starts_with([
            '>', '|', '{', '}', ']', '│', '╭', '╰', '├', '└', '⎿', '✗', '✖', '×', '✓', '✔', '❯',
            '●', '⏺', '⚠',
        ])
        || ["$ ", "//", "/*", "--", "@@", "+++", "= ", "E  "]
            .iter()
            .any(|start| text.starts_with(start))
            && !first.contains(char::is_alphabetic)
        || text.ends_with(['{', '}']) && !text.contains('/')
        || text.ends_with(");")
        || text[marker_length(text)..].contains("    ")
        || is_diagnostic(text)
}

/// A line from a compiler, linter, test runner or log: it opens with a level, a place or a time.
fn is_diagnostic(text: &str) -> bool {
    let is_level = |word: &str| {
        let name = word.split(['[', ':', '(']).next().unwrap_or(word).trim_end_matches('!');
        let is_shouted = matches!(
            name,
            "ERROR"
                | "ERR"
                | "WARN"
                | "INFO"
                | "DEBUG"
                | "FATAL"
                | "FAIL"
                | "FAILED"
                | "PASS"
                | "Traceback"
        );
        let is_label = word.ends_with(':')
            && (matches!(
                name,
                "error" | "warning" | "fatal" | "panic" | "hint" | "help" | "remote"
            ) || ["Error", "Exception", "Warning"]
                .iter()
                .any(|end| name.ends_with(end) && name != "Warning"));
        is_shouted || is_label
    };
    let is_place = |word: &str| {
        let mut parts = word.trim_end_matches([':', ',', ')']).split([':', '(', ',']);
        let file = parts.next().unwrap_or_default();
        let is_line =
            parts.next().is_some_and(|line| line.starts_with(|c: char| c.is_ascii_digit()));
        is_line
            && (file.contains('.') && word.ends_with(':')
                || file.starts_with(|c: char| c.is_ascii_digit())
                || parts.next().is_some())
    };
    let is_rule_code = |word: &str| {
        let digits =
            word.trim_end_matches(':').trim_start_matches(|c: char| c.is_ascii_uppercase());
        word.starts_with(|c: char| c.is_ascii_uppercase())
            && (3..=5).contains(&digits.len())
            && digits.bytes().all(|b| b.is_ascii_digit())
    };
    let mut words = text.split_whitespace();
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    is_level(first)
        || is_place(first)
        || is_rule_code(first) && first.ends_with(':')
        || second.len() > 2 && second != "error:" && second != "warning:" && is_level(second)
        || is_place(second) && !first.contains(char::is_lowercase)
}
