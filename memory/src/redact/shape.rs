//! Judges how much a value looks like a secret, whatever its label.

use super::REDACTED;
use super::scan::{is_base64, is_base64url, is_dotted, is_hex, is_one_of, run};
use super::words::{CODE, KEYWORDS, PLACEHOLDERS, STAND_INS, TERMS};

/// From the least to the most suspect.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shape {
    /// Nothing, a reference, a placeholder, a type, a path or a technical term.
    Harmless,
    /// Words with spaces between them.
    Phrase,
    /// Words joined as in code: `user_id`, `form.field`, `read-only`.
    Name,
    Word,
    Number,
    /// Letters with digits, symbols or odd capitals: `hunter2`.
    Mixed,
    /// Made by a machine.
    Random,
}

/// Below this length, chance makes too many names look random.
const RANDOM_LENGTH: usize = 12;

impl Shape {
    pub(super) fn of(value: &str) -> Self {
        let bare = value.trim_matches(['!', '*', '_', '(']);
        let has = |class: fn(char) -> bool| bare.contains(class);
        let is_one_case = !has(char::is_uppercase) || !has(char::is_lowercase);
        if is_boast(value) {
            Self::Mixed
        } else if is_reference(value)
            || is_placeholder(value)
            || is_location(value)
            || is_code(bare)
            || value.ends_with('(')
        {
            Self::Harmless
        } else if value.contains(' ') {
            Self::Phrase
        } else if bare.bytes().all(|byte| byte.is_ascii_digit()) {
            Self::Number
        } else if value.len() >= RANDOM_LENGTH && is_random(value) {
            Self::Random
        } else if bare.chars().all(char::is_alphabetic)
            && (is_one_case || !bare.chars().skip(1).any(char::is_uppercase))
        {
            Self::Word
        } else if bare.chars().all(|c| c.is_alphabetic() || "_-./'’".contains(c))
            && (is_one_case || is_capitalised_name(bare))
        {
            Self::Name
        } else {
            Self::Mixed
        }
    }
}

/// `MySecretPassword` is made of programmers' words, but is what people choose.
fn is_boast(value: &str) -> bool {
    value.bytes().all(is_base64url)
        && value.contains(char::is_lowercase)
        && parts(value).nth(2).is_some()
        && parts(value).any(|part| is_one_of(part, &["my", "super", "top", "very"]))
        && parts(value).any(|part| part.eq_ignore_ascii_case("secret"))
}

fn is_capitalised_name(value: &str) -> bool {
    !value.chars().all(char::is_alphabetic)
        && is_made_of_words(value)
        && parts(value).all(|part| part.bytes().any(is_vowel) && part.len() > 2)
}

/// Whether at least a third of the letters and digits would be a surprise in a name: a change of
/// case or class, a rare letter, a third consonant. Names have about a fifth, tokens two thirds.
pub(super) fn is_random(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    if value.len() >= 16 && digits > 0 && value.bytes().all(|byte| is_hex(byte) || byte == b'-') {
        return true;
    }
    let (mut total, mut surprises, mut consonants) = (0, 0, 0);
    let mut before = [b' '; 2];
    for byte in value.bytes() {
        consonants = if byte.is_ascii_alphabetic() && !is_vowel(byte) { consonants + 1 } else { 0 };
        let is_surprise = match (before[0], before[1], byte) {
            (_, b'a'..=b'z', b'A'..=b'Z')
            | (b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z')
            | (_, b'a'..=b'z' | b'A'..=b'Z', b'0'..=b'9')
            | (_, b'0'..=b'9', b'a'..=b'z' | b'A'..=b'Z') => true,
            _ => consonants >= 3 || b"jqxz".contains(&byte.to_ascii_lowercase()),
        };
        total += usize::from(byte.is_ascii_alphanumeric());
        surprises += usize::from(is_surprise);
        before = [before[1], byte];
    }
    surprises * 3 >= total.max(1)
}

fn is_vowel(byte: u8) -> bool {
    b"aeiouy".contains(&byte.to_ascii_lowercase())
}

pub(super) fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// `xxxx`, `****` or `0000`, perhaps after a prefix.
pub(super) fn is_masked(value: &str) -> bool {
    let masks = value.bytes().filter(|byte| b"xX*0".contains(byte)).count();
    masks * 4 >= value.len() * 3
}

/// The words of a name in any convention: `dbHost`, `DB_HOST` and `DBHost` all have two.
pub(super) fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphanumeric()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let capitals = run(rest, |byte| byte.is_ascii_uppercase());
            let small = run(&rest[capitals..], |byte| byte.is_ascii_lowercase());
            let length = match (capitals, small) {
                (0, 0) => run(rest, |byte| byte.is_ascii_digit()),
                (2.., 1..) => capitals - 1,
                _ => capitals + small,
            };
            let part;
            (part, rest) = rest.split_at(length);
            (length > 0).then_some(part)
        })
    })
}

fn is_made_of_words(name: &str) -> bool {
    let is_word = |part: &str| match part.len() {
        1 => false,
        2 | 3 => part.bytes().all(|byte| byte.is_ascii_alphabetic()),
        _ => part.bytes().any(is_vowel),
    };
    name.bytes().all(|byte| is_dotted(byte) || byte == b'/')
        && parts(name).all(is_word)
        && (name.len() < RANDOM_LENGTH || !is_random(name))
}

/// A variable or a template field: `$NAME`, `${name}`, `%NAME%`, `{{ name }}`, `<name>`.
fn is_reference(value: &str) -> bool {
    let is_name = |name: &str| {
        let is_one_case = !name.contains(char::is_lowercase) || !name.contains(char::is_uppercase);
        name.bytes().all(is_dotted) && (is_one_case || is_made_of_words(name))
    };
    let first_name = |text: &'_ str| {
        is_name(text.split([' ', '}', ']', '>', ':', '/', '[', '(', '!']).next().unwrap_or(text))
    };
    match value.as_bytes() {
        [b'$' | b'#' | b'%' | b'{', b'{', ..]
        | [b'$' | b'%', b'(', ..]
        | [b'<', b'%' | b'<', ..] => true,
        [b'$' | b'{' | b'<' | b'[', ..] => first_name(&value[1..]),
        [b'%', .., b'%'] => is_name(&value[1..value.len() - 1]),
        [b'&' | b'*' | b':' | b'@' | b'!', ..] => is_code(&value[1..]),
        [b'-', b'-', ..] => is_made_of_words(value),
        _ => value.starts_with(REDACTED),
    }
}

fn is_placeholder(value: &str) -> bool {
    value.chars().filter(|c| c.is_alphanumeric()).count() < 3
        || is_masked(value)
        || value.ends_with("***") && !is_random(value)
        || value.contains("...")
        || value.ends_with("xxxx")
        || value.ends_with("XXXX")
        || is_one_of(value, STAND_INS)
        || parts(value).any(|part| is_one_of(part, PLACEHOLDERS))
            && is_made_of_words(&value.replace(' ', "_"))
}

/// A path, a file name or an address.
fn is_location(value: &str) -> bool {
    const FILES: &[&str] = &[
        "env", "json", "yaml", "yml", "toml", "txt", "pem", "key", "md", "ts", "tsx", "js", "py",
        "rs", "go", "sh", "html",
    ];
    let is_file = value.rsplit_once('.').is_some_and(|(_, ending)| FILES.contains(&ending));
    let is_rooted = ["~/", "./", "../", "C:\\", "arn:"].iter().any(|root| value.starts_with(root));
    let is_absolute = value.starts_with('/')
        && value.bytes().all(|b| is_dotted(b) || b == b'/')
        && !is_random(value);
    let is_url = value
        .split_once("://")
        .is_some_and(|(_, rest)| !(rest.bytes().all(is_base64) && is_random(rest)));
    is_file || is_rooted || is_absolute || is_url
}

fn is_code(value: &str) -> bool {
    is_one_of(value, KEYWORDS)
        || is_term(value)
        || is_figure(value)
        || is_expression(value)
        || is_variable(value)
}

/// `argon2id`, also in a compound such as `sha256-hashed`.
fn is_term(value: &str) -> bool {
    let is_listed = |piece| is_one_of(piece, TERMS);
    let pieces = || value.split(['-', '_', '\'']);
    is_listed(value)
        || pieces().any(is_listed)
            && pieces()
                .all(|piece| is_listed(piece) || piece.bytes().all(|b| b.is_ascii_lowercase()))
}

/// A version, or a number with its unit: `v2.1`, `256-bit`.
fn is_figure(value: &str) -> bool {
    if let Some(version) = value.strip_prefix('v') {
        return version.contains('.') && version.split('.').all(|part| part.parse::<u16>().is_ok());
    }
    let (number, unit) = value.split_at(run(value, |byte| byte.is_ascii_digit()));
    let is_word =
        unit.starts_with('-') && !unit.contains(char::is_uppercase) && is_made_of_words(unit);
    (1..=4).contains(&number.len())
        && (is_word || is_one_of(unit, &["ms", "min", "bit", "bits", "chars"]))
}

/// A call, an index, a generic type or a module path.
fn is_expression(value: &str) -> bool {
    let (name, rest) = value.split_at(run(value, is_dotted));
    let last = name.rsplit('.').next().unwrap_or(name);
    ["(", "[", "<", "::", "!(", "?."].iter().any(|opening| rest.starts_with(opening))
        && (last.len() > 2 && is_made_of_words(last)
            || name.split('.').any(is_term)
            || !name.is_empty() && rest.starts_with("::"))
}

/// A name of several words, one of which programmers favour: `dbPassword`, `S3_SECRET`.
fn is_variable(name: &str) -> bool {
    let is_constant = name.contains('_') && !name.contains(char::is_lowercase);
    name.bytes().all(is_dotted)
        && parts(name).nth(1).is_some()
        && parts(name).any(|part| is_one_of(part, CODE))
        && (is_constant || is_made_of_words(name) || name.contains('.') && !is_random(name))
}
