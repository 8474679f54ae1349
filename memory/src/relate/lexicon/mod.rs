//! What is known about words: their part in a statement, their synonyms and their rivals.

mod table;

const LISTS: &str =
    concat!(include_str!("grammar.txt"), include_str!("words.txt"), include_str!("rivals.txt"));

/// The heading that a word is listed under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Filler,
    The,
    A,
    Each,
    We,
    Pronoun,
    Be,
    Was,
    /// Its object is the choice: "we prefer X".
    Use,
    /// Says no more than "is": "lives in", "runs on".
    Link,
    Need,
    Not,
    May,
    With,
    In,
    To,
    From,
    By,
    For,
    Condition,
    Now,
    /// Announces that something else held before.
    Instead,
    Move,
    Replace,
    /// Ends something, unless it follows "is": "logs are deleted weekly".
    Drop,
    Gone,
    Rather,
    Successor,
    /// A plan, a trial or a hedge.
    Unsure,
    Also,
    And,
    Break,
    Number,
    Foreign,
    Generic,
    Bound,
    Attribute,
    Qualifier,
    Exception,
    Open,
    Word,
    Exclusive,
    Loose,
    Unit,
    Runner,
    Ecosystem,
}

#[rustfmt::skip]
const HEADINGS: &[(&str, Role)] = &[
    ("filler", Role::Filler), ("the", Role::The), ("a", Role::A), ("each", Role::Each),
    ("we", Role::We), ("pronoun", Role::Pronoun), ("be", Role::Be), ("was", Role::Was),
    ("use", Role::Use), ("link", Role::Link), ("need", Role::Need), ("not", Role::Not),
    ("may", Role::May), ("with", Role::With), ("in", Role::In), ("to", Role::To),
    ("from", Role::From), ("by", Role::By), ("for", Role::For), ("condition", Role::Condition),
    ("now", Role::Now), ("instead", Role::Instead), ("move", Role::Move),
    ("replace", Role::Replace), ("drop", Role::Drop), ("gone", Role::Gone),
    ("rather", Role::Rather), ("successor", Role::Successor), ("unsure", Role::Unsure),
    ("also", Role::Also), ("and", Role::And), ("break", Role::Break), ("number", Role::Number),
    ("foreign", Role::Foreign), ("generic", Role::Generic), ("bound", Role::Bound),
    ("attribute", Role::Attribute), ("qualifier", Role::Qualifier), ("exception", Role::Exception),
    ("open", Role::Open), ("word", Role::Word), ("exclusive", Role::Exclusive),
    ("loose", Role::Loose), ("unit", Role::Unit), ("runner", Role::Runner),
    ("ecosystem", Role::Ecosystem),
];

impl Role {
    /// Whether each line under the heading is a class of rivals.
    pub const fn is_class(self) -> bool {
        matches!(self, Self::Exclusive | Self::Loose | Self::Unit)
    }

    fn inflects(self) -> bool {
        use Role::*;
        matches!(
            self,
            Use | Link | Need | Generic | Bound | Attribute | Qualifier | Open | Word | Unit
        )
    }
}

/// A hash of a word or phrase, in which `-`, `_` and a space are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    pub const fn of(text: &str) -> Self {
        Self(0x9e37_79b9_7f4a_7c15).then(text)
    }

    pub const fn then(mut self, text: &str) -> Self {
        let (bytes, mut at) = (text.as_bytes(), 0);
        while at < bytes.len() {
            let byte = if matches!(bytes[at], b'-' | b' ') { b'_' } else { bytes[at] };
            self.0 = (self.0.rotate_left(23) ^ byte as u64).wrapping_mul(0x2545_f491_4f6c_dd1d);
            at += 1;
        }
        self
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub role: Role,
    /// Where the word's synonyms start in the lists.
    group: u16,
    classes: [Option<Class>; 3],
    pub is_runner: bool,
    /// Equal for the programs of one language.
    pub ecosystem: Option<u16>,
}

impl Entry {
    pub fn synonyms(self) -> impl Iterator<Item = &'static str> {
        LISTS[self.group.into()..]
            .split([' ', '\r', '\n'])
            .take(1)
            .flat_map(|group| group.split('|'))
    }

    /// The word that stands for all of its synonyms.
    pub fn head(self) -> &'static str {
        self.synonyms().next().unwrap_or_default()
    }

    pub fn classes(self) -> impl Iterator<Item = Class> {
        self.classes.into_iter().flatten()
    }
}

/// Values that compete for one role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    line: u16,
    pub is_exclusive: bool,
}

impl Class {
    fn halves(self) -> (&'static str, &'static str) {
        let line = LISTS[self.line.into()..].lines().next().unwrap_or_default();
        line.split_once(':').unwrap_or_default()
    }

    /// The words that name the role: "package", "manager".
    pub fn role_words(self) -> impl Iterator<Item = &'static str> {
        self.halves().0.split_ascii_whitespace()
    }

    pub fn members(self) -> impl Iterator<Item = &'static str> {
        self.halves().1.split_ascii_whitespace().filter_map(|group| group.split('|').next())
    }
}

/// Looks up a lower-case word, in any inflection.
pub fn word(word: &str) -> Option<Entry> {
    inflected(Key::of(""), word, &[])
}

/// Looks up lower-case words as one phrase, whose first or last word may be inflected.
pub fn phrase(words: &[&str]) -> Option<Entry> {
    let (last, others) = words.split_last()?;
    let start = others.iter().fold(Key::of(""), |key, word| key.then(word).then("_"));
    inflected(start, last, &[]).or_else(|| inflected(Key::of(""), words[0], &words[1..]))
}

fn inflected(before: Key, word: &str, after: &[&str]) -> Option<Entry> {
    let find = |key: Key| table::find(after.iter().fold(key, |key, word| key.then("_").then(word)));
    find(before.then(word)).or_else(|| {
        let found = bases(word).filter_map(|(stem, ending)| find(before.then(stem).then(ending)));
        found.into_iter().find(|entry| entry.role.inflects())
    })
}

/// What a word may be an inflection of, each as a stem and an ending.
fn bases(word: &str) -> impl Iterator<Item = (&str, &str)> {
    const ENDINGS: [(&str, &str); 8] = [
        ("s", ""),
        ("ies", "y"),
        ("es", ""),
        ("ied", "y"),
        ("ed", "e"),
        ("ed", ""),
        ("ing", "e"),
        ("ing", ""),
    ];
    let stems =
        ENDINGS.iter().filter_map(move |(ending, base)| Some((word.strip_suffix(ending)?, *base)));
    stems
        .flat_map(|(stem, base)| [(stem, base), (undoubled(stem), base)])
        .filter(|(stem, base)| stem.len() + base.len() >= 2)
}

fn undoubled(stem: &str) -> &str {
    match stem.as_bytes() {
        [.., a, b] if a == b && b"bdgmnprt".contains(b) => &stem[..stem.len() - 1],
        _ => stem,
    }
}

/// What a lower-case word means: equal for its synonyms and inflections.
pub fn sense(text: &str) -> Key {
    word(text).map_or_else(|| unlisted_sense(text), |entry| Key::of(entry.head()))
}

pub fn unlisted_sense(word: &str) -> Key {
    if let Some(stem) = word.strip_suffix("ies").or(word.strip_suffix("ied")) {
        return Key::of(stem).then("y");
    }
    let stems =
        ["ing", "ed", "es", "s", "e"].into_iter().filter_map(|ending| word.strip_suffix(ending));
    let stem = stems.into_iter().find(|stem| stem.len() >= 3 && !word.ends_with("ss"));
    Key::of(undoubled(stem.unwrap_or(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Words that `context` reads as a value or as grammar, by their neighbours.
    const TWO_WAY: [&str; 2] = ["go", "just"];

    #[test]
    fn no_word_is_hidden_by_an_earlier_listing() {
        let mut role = Role::Word;
        let mut hidden = Vec::new();
        for line in LISTS.lines().filter(|line| !line.starts_with('#')) {
            if let Some(name) = line.strip_prefix('[') {
                role = HEADINGS
                    .iter()
                    .find(|(heading, _)| *heading == name.trim_end_matches(']'))
                    .unwrap()
                    .1;
            } else if !matches!(role, Role::Runner | Role::Ecosystem) {
                for group in line.rsplit(':').take(1).flat_map(str::split_whitespace) {
                    let head = group.split('|').next().unwrap();
                    hidden.extend(group.split('|').filter(|listed| {
                        let entry = word(listed).unwrap();
                        let is_found =
                            entry.role == role || entry.role.is_class() && role.is_class();
                        !(is_found && entry.head() == head || TWO_WAY.contains(&head))
                    }));
                }
            }
        }
        assert_eq!(hidden, [""; 0]);
    }

    #[test]
    fn synonyms_and_inflections_share_a_sense() {
        assert_eq!(sense("deps"), sense("dependencies"));
        assert_eq!(sense("committing"), sense("commits"));
        assert_eq!(sense("k8s"), sense("kubernetes"));
        assert_ne!(sense("rails"), sense("rail"));
    }
}
