//! The ways in which configuration, code and prose lead from a label to its value.

use super::verdict::{Link, is_secret};
use super::{Label, Mention};
use crate::redact::scan::{after_word, head, is_base64url, is_one_of, run, skip_blanks};
use crate::redact::shape::Shape;
use crate::redact::value::Value;
use crate::redact::words::GRAMMAR;

const SIGNS: &[&str] =
    &["===", "==", ":=", "=>", "?=", "=", ":", "：", "->", "→", "- ", "— ", "– ", "| "];
#[rustfmt::skip]
const VERBS: &[&str] = &[
    "is", "was", "are", "'s", "’s", "will be", "should be", "must be", "set to", "changed to", "to",
    ", it's", ", its", ", it is", "value is", "value:",
    "ist", "lautet", "es", "est", "é", "è", "是", "为", "為", "は", "는", "это",
];
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "now", "still", "just", "always", "currently", "actually", "simply", "literally", "set to",
    "changed to", "this:", ":", "：",
];
/// Words that open an aside between a label and its verb: "the password for staging is".
#[rustfmt::skip]
const ASIDES: &[&str] = &[
    "for", "of", "to", "on", "in", "at", "i", "we", "you", "that", "here", "there", "(",
    "für", "de", "del", "du", "do", "da", "para", "pour", "от", "для",
];
const ASIDE_WORDS: usize = 7;
const SCHEMES: &[&str] = &["bearer", "basic", "token", "bot", "apikey", "api-key", "key", "oauth"];

/// The secret that a label leads to, if any.
pub(super) fn secret<'a>(mention: &Mention<'a>) -> Option<Value<'a>> {
    const WAYS: &[for<'a> fn(&Mention<'a>) -> Option<Value<'a>>] =
        &[several_words, with_user, assigned, in_markup, told, adjacent, told_first, in_pair];
    WAYS.iter().find_map(|way| way(mention))
}

fn judged<'a>(mention: &Mention, link: Link, text: &'a str) -> Option<Value<'a>> {
    Some(Value::read(text)).filter(|value| is_secret(mention.label, link, value))
}

/// What follows a label and the quotes, brackets or emphasis that close around it.
fn after_label<'a>(mention: &Mention<'a>) -> &'a str {
    let is_closer = |byte| b"\"'`*]\\".contains(&byte);
    if mention.after.starts_with("'s ") {
        return mention.after;
    }
    skip_blanks(&mention.after[run(head(mention.after, 4), is_closer)..])
}

/// `NAME=value`, `name: value`, `"name": "value"`, `name: Type = "value"`, `name = x || "value"`.
fn assigned<'a>(mention: &Mention<'a>) -> Option<Value<'a>> {
    let from = after_label(mention);
    let tight = after_word(from, SIGNS).filter(|_| !from.starts_with("::"))?;
    // In `**Password:** value` the emphasis closes after the sign.
    let rest = skip_blanks(tight.strip_prefix("** ").or(tight.strip_prefix("` ")).unwrap_or(tight));
    if let Some(rest) = after_word(rest.trim_start_matches(['"', '\'', '\\']), SCHEMES)
        .filter(|rest| rest.starts_with(' '))
    {
        return judged(mention, Link::Literal, skip_blanks(rest));
    }
    if let Some(line) = next_line(rest) {
        return judged(mention, Link::Adjacent, line)
            .filter(|value| !from.starts_with('=') || value.is_quoted);
    }
    let rest = after_type(rest).unwrap_or(rest);
    let rest =
        rest.strip_prefix(['b', 'r']).filter(|rest| rest.starts_with(['"', '\''])).unwrap_or(rest);
    let is_argument = mention.before.ends_with('(')
        || mention.before.ends_with(", ")
        || mention.before.ends_with('.');
    let is_setting =
        mention.after.starts_with('=') && rest.len() + 1 == mention.after.len() && !is_argument;
    let value = Value::read(rest);
    let link = match from.as_bytes() {
        _ if is_setting || value.is_quoted => Link::Literal,
        // A type in a declaration.
        _ if value.rest.starts_with(" = ") => return None,
        [b'=', ..] if is_argument && value.shape <= Shape::Word => Link::Adjacent,
        [b':' | b'=', ..] => Link::Stated,
        _ if from.starts_with('：') => Link::Stated,
        _ => Link::Adjacent,
    };
    if is_secret(mention.label, link, &value) {
        return Some(value);
    }
    let fallback = after_word(skip_blanks(value.rest), &["||", "??", "or"])?;
    judged(mention, Link::Stated, skip_blanks(fallback)).filter(|value| value.is_quoted)
}

fn after_type(text: &str) -> Option<&str> {
    let length = run(head(text, 32), |byte| is_base64url(byte) || b"&[]<>?".contains(&byte));
    text[length..].strip_prefix(" = ").filter(|rest| rest.starts_with(['"', '\'']))
}

/// The start of the next line of content, if this line ends or only opens a block.
fn next_line(text: &str) -> Option<&str> {
    let rest = &text[run(head(text, 2), |byte| b"|>-".contains(&byte))..];
    let line = rest.starts_with(['\n', '\r']).then(|| rest.trim_start())?;
    let fenced =
        line.strip_prefix("```").map(|rest| rest[run(head(rest, 12), is_base64url)..].trim_start());
    let line = fenced.unwrap_or(line);
    let name = run(head(line, 64), |byte| byte.is_ascii_uppercase() || byte == b'_');
    (!line[name..].starts_with('=')).then_some(line)
}

/// `<password>value`, `name="password" value="…"`, `set("password", "…")`, `setPassword("…")`,
/// and a Kubernetes `name:` with its `value:`.
fn in_markup<'a>(mention: &Mention<'a>) -> Option<Value<'a>> {
    if let Some(rest) = mention.after.strip_prefix('>') {
        let value = judged(mention, Link::Literal, rest.trim_start())?;
        return value.rest.trim_start().starts_with("</").then_some(value);
    }
    let rest = after_label(mention);
    if let Some(rest) = rest.strip_prefix([',', '(']).map(skip_blanks)
        && let Some(value) = judged(mention, Link::Adjacent, rest).filter(|value| value.is_quoted)
    {
        return Some(value);
    }
    let rest = rest.trim_start_matches([',', '>']).trim_start().trim_start_matches('"');
    let rest =
        after_word(rest, &["value=", "value:", "value\":", "android:value=", "</key><string>"])?;
    judged(mention, Link::Literal, skip_blanks(rest))
}

/// What follows the verb of "… is", "… for the staging db is now" or "… for admin:".
fn after_verb<'a>(mention: &Mention<'a>) -> impl Iterator<Item = &'a str> {
    let start = after_label(mention);
    let words = if after_word(start, ASIDES).is_some() { ASIDE_WORDS } else { 0 };
    let next_word = |&rest: &&'a str| {
        let word = &rest[..run(head(rest, 64), |byte| !byte.is_ascii_whitespace())];
        let word = word.strip_suffix(':').unwrap_or(word);
        let goes_on = !word.is_empty()
            && !word.ends_with(['.', ',', ';', '?', '!'])
            && !is_one_of(word, &["and", "but", "if", "when", "is"]);
        goes_on.then(|| skip_blanks(&rest[word.len()..]))
    };
    std::iter::successors(Some(start), next_word).take(words + 1).enumerate().filter_map(
        |(index, rest)| {
            let signs: &[&str] = if index > 0 { &[":", "= "] } else { &[] };
            let mut rest =
                skip_blanks(after_word(rest, VERBS).or_else(|| after_word(rest, signs))?);
            for _ in 0..2 {
                rest = after_word(rest, FILLERS).map_or(rest, skip_blanks);
            }
            Some(rest)
        },
    )
}

/// "The password is value".
fn told<'a>(mention: &Mention<'a>) -> Option<Value<'a>> {
    if mention.label == Label::Pass
        && after_word(after_label(mention), &["to", "in", "on"]).is_some()
    {
        return None;
    }
    after_verb(mention).find_map(|rest| {
        let between = &mention.after[..mention.after.len() - rest.len()];
        // "Send the password to bob" and "the password for staging: ask bob" name no password.
        let is_loose = is_object(mention)
            || between.trim_end().ends_with(" to")
            || between.contains(':') && !between.contains("is");
        match next_line(rest) {
            Some(line) => judged(mention, Link::Adjacent, line),
            None => judged(mention, if is_loose { Link::Adjacent } else { Link::Stated }, rest),
        }
    })
}

/// In "the problem with the password is …" the verb is not the password's.
fn is_object(mention: &Mention) -> bool {
    [" with the ", " about the ", " of the ", " for the "]
        .iter()
        .any(|end| mention.before.ends_with(end))
}

/// "The passphrase is several plain words", without quotes.
fn several_words<'a>(mention: &Mention<'a>) -> Option<Value<'a>> {
    if mention.label != Label::Passphrase {
        return None;
    }
    let rest = after_word(after_label(mention), SIGNS)
        .map(skip_blanks)
        .or_else(|| after_verb(mention).next())?;
    let phrase =
        rest[..run(head(rest, 256), |byte| byte.is_ascii_lowercase() || byte == b' ')].trim_end();
    let is_plain = |word| !is_one_of(word, GRAMMAR);
    (phrase.split(' ').count() >= 4 && phrase.split(' ').all(is_plain))
        .then(|| Value::exactly(phrase))
}

/// "With password value", `--password value`, `IDENTIFIED BY 'value'`, a `.netrc` line.
fn adjacent<'a>(mention: &Mention<'a>) -> Option<Value<'a>> {
    let rest = mention.after.trim_start_matches(['*', '`']);
    let value = Value::read(skip_blanks(rest));
    let is_joined = !rest.starts_with([' ', '\t']) && mention.name.is_ascii();
    if is_joined || matches!(mention.label, Label::Pin) {
        return None;
    }
    let is_netrc = mention.before.split_whitespace().nth_back(1) == Some("login")
        && mention.before.contains("machine ");
    let is_sql = value.is_quoted
        && (mention.name.contains(' ')
            || mention.name == "PASSWORD"
            || mention.before.ends_with("with "));
    let link = match mention.name {
        _ if is_netrc || is_sql => Link::Literal,
        _ if mention.before.ends_with("with ") && rest.starts_with(" `") => Link::Stated,
        name if name.starts_with("--") || name == "requirepass" => Link::Flag,
        _ if mention.label == Label::Pass && !mention.before.contains("user") => return None,
        _ => Link::Adjacent,
    };
    is_secret(mention.label, link, &value).then_some(value)
}

/// "Use value as the password", "value is the admin password".
fn told_first<'a>(mention: &Mention<'a>) -> Option<Value<'a>> {
    if matches!(mention.label, Label::Pass | Label::Pin | Label::Login)
        || !mention.before.ends_with(' ')
    {
        return None;
    }
    let mut words = mention.before.split_ascii_whitespace().rev().take(5);
    let mut between = 0;
    let verb = words.find(|word| {
        between += 1;
        is_one_of(word, &["as", "is", "for"]) || !word.bytes().all(is_base64url)
    })?;
    let is_linked = verb == "as" || between > 1 && matches!(verb, "is" | "for");
    let is_the_noun = !skip_blanks(mention.after).starts_with(char::is_alphabetic)
        || after_word(skip_blanks(mention.after), GRAMMAR).is_some();
    let word = words.next().filter(|_| is_linked && is_the_noun)?;
    judged(mention, Link::Adjacent, word).filter(|value| value.shape >= Shape::Mixed)
}

/// "Login admin / value", "credentials: admin:value", "log in as admin with value".
fn with_user<'a>(mention: &Mention<'a>) -> Option<Value<'a>> {
    const LEADS: &[&str] = &[":", "=", "with", "as", "using", "is", "are", "user"];
    let names_both = mention.before.ends_with(" and ") && mention.label == Label::Password;
    if mention.label != Label::Login && !names_both
        || !mention.after.starts_with([' ', ':', '=', '*'])
    {
        return None;
    }
    let direct = (0..2)
        .fold(after_label(mention), |rest, _| after_word(rest, LEADS).map_or(rest, skip_blanks));
    std::iter::once(direct).chain(after_verb(mention)).find_map(|rest| {
        let rest = rest.trim_start_matches(['`', '*', '"', '\'', ' ']);
        let user = run(head(rest, 64), |byte| is_base64url(byte) || b".@+".contains(&byte));
        let after_user = rest[user..].trim_start_matches(['`', '*', '"', '\'']);
        let joins: &[&str] =
            if names_both { &[" / ", " and "] } else { &[" / ", "/", ":", " with "] };
        let password = after_word(after_user, joins).filter(|_| user > 0)?;
        let value = Value::read(password);
        let is_path = !after_user.starts_with(' ')
            && value.shape < Shape::Random
            && value.text.contains(['/', '.', '-']);
        (!is_path
            && value.shape >= Shape::Mixed
            && is_secret(Label::Password, Link::Adjacent, &value))
        .then_some(value)
    })
}

/// `auth=("admin", "value")`, `BasicAuth("admin", "value")`.
fn in_pair<'a>(mention: &Mention<'a>) -> Option<Value<'a>> {
    let is_auth = mention.name.ends_with("auth") || mention.name.ends_with("Auth");
    let user = after_word(mention.after, &["(", "=(", " = ("])
        .filter(|_| is_auth || mention.label == Label::Login)?;
    let password = Value::read(skip_blanks(
        user[run(head(user, 64), |byte| !b",)".contains(&byte))..].strip_prefix(',')?,
    ));
    (password.is_quoted && is_secret(Label::Password, Link::Adjacent, &password))
        .then_some(password)
}
