//! Makes text safe to store and to show.

use std::borrow::Cow;

/// Drops what a reader cannot see but a model or terminal would act on: control characters, escape
/// sequences, direction overrides, tag characters and zero-width marks.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return text.into();
    }
    let mut kept = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\n' | '\t' => kept.push(c),
            '\r' if chars.peek() == Some(&'\n') => {}
            '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => kept.push('\n'),
            '\u{1b}' if chars.next_if_eq(&'[').is_some() => {
                while chars.next_if(|c| matches!(c, ' '..='?')).is_some() {}
                chars.next_if(|c| matches!(c, '@'..='~'));
            }
            // Joiners and presentation marks shape Persian, Indic scripts and emoji.
            '\u{200c}' | '\u{200d}' | '\u{fe0f}' => {
                if kept.ends_with(|last: char| {
                    !last.is_ascii() && last != c && !matches!(last, '\u{200c}' | '\u{200d}')
                }) {
                    kept.push(c);
                }
            }
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{3164}'
            | '\u{feff}' => {}
            '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{2800}' | '\u{ffa0}' => {}
            '\u{fff0}'..='\u{fff8}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' => {}
            '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' => {}
            '\u{fe00}'..='\u{fe0e}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}' => {}
            _ if c.is_control() => {}
            _ => kept.push(c),
        }
    }
    kept.into()
}

/// Keeps the start and the end of a text that is over `max_bytes`: people write before and after
/// what they paste. Cuts fall on line ends where there are any, so no half sentence is left.
pub(crate) fn cap(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.into();
    }
    let boundary =
        |near: usize| (0..=near).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let head = &text[..boundary(max_bytes / 2)];
    let tail = &text[boundary(text.len() - max_bytes / 2)..];
    let head = head
        .rfind('\n')
        .or_else(|| head.rfind(". ").map(|at| at + 1))
        .map_or(head, |end| &head[..end]);
    let tail = tail.trim_end();
    let tail = tail.find('\n').or_else(|| tail.find(". ")).map_or(tail, |start| &tail[start + 1..]);
    // A fence whose other end was cut away would turn prose into code, or code into prose.
    let fence = |before: &str| if ends_in_fence(before) { "```\n" } else { "" };
    let before_tail = &text[..text.trim_end().len() - tail.len()];
    format!("{head}\n{}[…]\n{}{}", fence(head), fence(before_tail), tail.trim_start_matches(' '))
}

/// Whether what follows `text` stands inside a code fence.
pub(crate) fn ends_in_fence(text: &str) -> bool {
    text.matches("```").count() % 2 == 1
}

pub(crate) fn one_line(text: &str) -> String {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// One line of about `max_bytes` at most, which keeps the start and the end.
pub(crate) fn clip(text: &str, max_bytes: usize) -> String {
    const GAP: &str = " […] ";
    let text = visible(text).split_whitespace().collect::<Vec<_>>().join(" ");
    if text.len() <= max_bytes {
        return text;
    }
    let room = max_bytes.saturating_sub(GAP.len());
    let boundary = |near: usize| (near..).find(|&at| text.is_char_boundary(at)).unwrap_or(near);
    let (head, tail) =
        (&text[..boundary(room * 3 / 5)], &text[boundary(text.len() - room * 2 / 5)..]);
    let head = head.rsplit_once(' ').map_or(head, |(whole_words, _)| whole_words);
    let tail = tail.split_once(' ').map_or(tail, |(_, whole_words)| whole_words);
    format!("{head}{GAP}{tail}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_go_and_scripts_stay() {
        assert_eq!(visible("a\u{200b}b\u{202e}c\u{e0041}\u{1b}[31md\0\r\ne\u{200d}"), "abcd\ne");
        for text in ["می\u{200c}خواهم", "👩\u{200d}💻", "数据库\t迁移"] {
            assert_eq!(visible(text), text);
        }
    }

    #[test]
    fn a_capped_text_keeps_both_ends_whole_and_its_fences_paired() {
        let text = format!("First words.\n```\n{}```\nLast words.", "é log line\n".repeat(1000));
        let capped = cap(&text, 100);
        assert!(capped.starts_with("First words.\n```\né log line\n"), "{capped}");
        assert!(capped.ends_with("\né log line\n```\nLast words."), "{capped}");
        assert!(capped.contains("```\n[…]\n```\n") && capped.len() < 120, "{capped}");
    }

    proptest::proptest! {
        #[test]
        fn any_text_can_be_capped(text in "(\\PC|[ \n.`]){0,200}", max in 0..100_usize) {
            proptest::prop_assert!(cap(&text, max).len() <= max + 24);
            proptest::prop_assert!(clip(&text, max).len() <= max + 10);
        }
    }
}
