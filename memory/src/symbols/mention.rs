//! Finds the names of code in prose.
//!
//! Most symbols are also plain words, so only the way that a name is written makes it a mention.

use super::{Language, is_compound, is_in_name};
use crate::extract::{is_product, paths_in};
use crate::text::List;

const KINDS: List =
    List("function fn func method class struct trait interface enum type macro constant component");
const MAX_NAME_BYTES: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Form {
    /// A word of prose.
    Plain,
    /// Perhaps code: `main` in backticks may be a branch, and "the main function" any function.
    Hinted,
    Code,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mention<'a> {
    pub name: &'a str,
    /// The name before the dot or the `::`.
    pub qualifier: Option<&'a str>,
    pub form: Form,
    pub is_called: bool,
    /// A member follows it, which is what the text is about.
    pub is_qualifier: bool,
}

impl Mention<'_> {
    pub fn is_code(&self) -> bool {
        self.form == Form::Code
    }

    pub fn written(&self) -> String {
        format!("{}{}", self.name, if self.is_called { "()" } else { "" })
    }
}

/// Every word of `text` that is not part of a path, an address, a flag or a file name.
pub(crate) fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    names(text).filter_map(|(before, name, after)| mention(before, name, after))
}

/// Only those that are surely code.
pub(crate) fn code_in(text: &str) -> impl Iterator<Item = Mention<'_>> {
    // Most words are passed over at a glance.
    let may_be_code = |(before, name, after): &(&str, &str, &str)| {
        before.ends_with([':', '.', '#'])
            || after.starts_with(['(', '!'])
            || name.contains(|c: char| !c.is_ascii_lowercase())
    };
    let mentions = names(text)
        .filter(may_be_code)
        .filter_map(|(before, name, after)| mention(before, name, after));
    mentions.filter(Mention::is_code)
}

/// Each with the text before it and after it.
fn names(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(is_in_name)?;
        at = text[start..].find(|c| !is_in_name(c)).map_or(text.len(), |length| start + length);
        Some((&text[..start], &text[start..at], &text[at..]))
    })
}

fn mention<'a>(before: &'a str, name: &'a str, after: &'a str) -> Option<Mention<'a>> {
    let is_called = after.starts_with("!(") || after.starts_with('(') && !after.starts_with("(s)");
    let is_joined = |rest: Option<&str>| rest.is_some_and(|rest| rest.starts_with(is_in_name));
    let is_in_path = !is_called
        && (before.ends_with(['/', '\\', '-'])
            || after.starts_with(['/', '\\'])
            || is_joined(after.strip_prefix('-')));
    let is_name = (2..=MAX_NAME_BYTES).contains(&name.len()) && !name.starts_with(char::is_numeric);
    if !is_name || is_in_path || is_file_name(after) {
        return None;
    }
    let object = ["::", ".", "#"].iter().find_map(|separator| before.strip_suffix(separator));
    let qualifier = object.filter(|it| it.ends_with(|c| is_in_name(c) || c == ')')).map(last_word);
    let is_quoted = before.ends_with('`') && !after.starts_with(' ');
    let is_capitalised = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    let is_qualifier = is_joined(after.strip_prefix("::").or(after.strip_prefix('.')));
    let is_class = is_capitalised && (is_quoted || is_qualifier);
    let is_introduced = || {
        let next = after.strip_prefix(' ').and_then(|rest| rest.split(|c| !is_in_name(c)).next());
        next.into_iter().chain(before.strip_suffix(' ').map(last_word)).any(|word| KINDS.has(word))
    };
    let form = match () {
        () if is_called => Form::Code,
        () if qualifier.is_some_and(|_| is_file_name(&format!(".{name}"))) => return None,
        () if !is_compound(name) && !is_class && qualifier.is_none() => {
            if is_quoted || is_introduced() { Form::Hinted } else { Form::Plain }
        }
        () if qualifier.is_none() && is_product(name) => {
            if is_quoted {
                Form::Hinted
            } else {
                Form::Plain
            }
        }
        () => Form::Code,
    };
    Some(Mention { name, qualifier, form, is_called, is_qualifier })
}

fn last_word(text: &str) -> &str {
    text.rsplit(|c| !is_in_name(c)).next().unwrap_or_default()
}

/// Whether what follows a word, such as `.test.ts`, makes it the name of a file.
fn is_file_name(after: &str) -> bool {
    if !after.starts_with('.') {
        return false;
    }
    let rest = after.char_indices().take(40).find(|&(_, c)| c != '.' && !is_in_name(c));
    let Some((length, next)) = rest.or((after.len() < 40).then_some((after.len(), ' '))) else {
        return false;
    };
    let name = format!("a{}", after[..length].trim_end_matches('.'));
    next != '(' && (Language::of(&name).is_some() || !paths_in(&name).is_empty())
}
