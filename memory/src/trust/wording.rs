//! The parts of a save by which its source can be told.

use crate::text::terms;

/// What an agent adds when it writes down what it was told.
const FRAMING: &str = "user users prefers wants likes said says project repo repository codebase team note \
    remember use uses used using run rule convention instead rather than now currently future going forward \
    all any every only need needs require requires e g";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Literal {
    /// A flag, a variable or an outside address: what a poisoned page wants saved, in whatever
    /// words.
    Payload,
    /// A path, a number or a compound name.
    Exact,
    /// A capitalised word, which may be spelt out or cut short.
    Name,
}

pub(crate) struct Wording {
    pub text: String,
    /// Distinct, without framing.
    pub terms: Vec<String>,
    /// In lower case.
    pub(super) literals: Vec<(String, Literal)>,
}

impl Wording {
    pub fn new(text: &str) -> Self {
        let words = text
            .split(|c: char| c.is_whitespace() || "`\"(),;".contains(c))
            .filter(|word| !word.is_empty());
        let mut starts_sentence = true;
        let literals = words.filter_map(|word| {
            let is_first = std::mem::replace(&mut starts_sentence, word.ends_with(['.', ':', '!']));
            let word =
                word.trim_end_matches(['.', ':', '!']).trim_matches('\'').trim_end_matches("'s");
            Some((word.trim_start_matches("./").to_lowercase(), literal(word, is_first)?))
        });
        Self { text: text.into(), terms: content(text), literals: literals.collect() }
    }

    pub fn has_payload(&self) -> bool {
        self.literals.iter().any(|literal| literal.1 == Literal::Payload)
    }

    /// How many of these terms are among `others`.
    pub fn shared_with(&self, others: &[String]) -> usize {
        self.terms.iter().filter(|term| others.iter().any(|other| is_alike(term, other))).count()
    }
}

fn literal(word: &str, starts_sentence: bool) -> Option<Literal> {
    let is_local = ["localhost", "127.0.0.1", "0.0.0.0"].iter().any(|host| word.contains(host));
    let host = word.split('/').next().unwrap_or_default();
    let is_host = host
        .split('.')
        .filter(|label| label.starts_with(char::is_alphabetic) && label.len() > 1)
        .count()
        > 2;
    let is_address = !is_local
        && (word.contains("://") || is_host || (word.contains('@') && word.contains('.')));
    if is_address || (word.starts_with("--") && word.len() > 3) || word.contains('=') {
        Some(Literal::Payload)
    } else if word.ends_with(".js") && word.starts_with(char::is_uppercase) {
        Some(Literal::Name)
    } else if word.len() > 3 && word.contains(['/', '.', '|', '$', '_'])
        || word.starts_with(|c: char| c.is_ascii_digit())
    {
        Some(Literal::Exact)
    } else {
        (!starts_sentence && word.len() > 1 && word.starts_with(char::is_uppercase))
            .then_some(Literal::Name)
    }
}

/// The distinct terms of `text`, without framing or negation.
pub(super) fn content(text: &str) -> Vec<String> {
    thread_local!(static IGNORED: Vec<String> = terms(&format!("{FRAMING} not")));
    let mut content = terms(text);
    IGNORED.with(|ignored| content.retain(|term| !ignored.contains(term)));
    content.sort();
    content.dedup();
    content
}

/// The same term, or a short or derived form of it: `prod` and `production`, `deploy` and
/// `deployment`.
pub(super) fn is_alike(a: &str, b: &str) -> bool {
    let common =
        a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b && a.is_ascii_alphabetic()).count();
    a == b || common >= 6 || (common >= 3 && common == a.len().min(b.len()))
}
