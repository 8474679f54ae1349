//! Cuts a text into words, phrases and literals, and tells what type of value each could be.

use super::lexicon::{self, Class, Entry, Key, Role};
use crate::text::is_cjk;

const LONGEST_PHRASE: usize = 4;

/// The type of value that a token's spelling suggests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Word,
    /// Listed in a class of rivals.
    Member,
    /// Capitalised, quoted or spelt like an identifier.
    Name,
    /// A count, port or version, or an amount with its unit.
    Number,
    /// A time between repeats.
    Period,
    Clock,
    Region,
    Host,
    Path,
    Command,
}

#[derive(Clone, Debug)]
pub struct Token {
    /// In lower case.
    pub text: String,
    pub role: Role,
    pub form: Form,
    /// Equal for tokens that mean the same.
    pub sense: Key,
    /// What the lists say of the word, of a number's unit, or of a command's program.
    pub entry: Option<Entry>,
}

impl Token {
    pub fn word(word: &str) -> Self {
        single(word, word, true)
    }

    fn listed(text: String, entry: Entry) -> Self {
        let (role, form) = match entry.role {
            role if role.is_class() => (Role::Word, Form::Member),
            Role::Runner | Role::Ecosystem => (Role::Word, Form::Word),
            Role::Number => (Role::Word, Form::Number),
            role => (role, Form::Word),
        };
        Self { text, role, form, sense: Key::of(entry.head()), entry: Some(entry) }
    }

    /// A literal means only itself, to the letter.
    fn literal(typed: &str, form: Form) -> Self {
        let exact = typed.trim_end_matches('/').replace('-', "\u{1}").replace(' ', "\u{2}");
        let text = typed.to_lowercase();
        let program = text.split(' ').next().filter(|_| form == Form::Command);
        let entry = program.and_then(lexicon::word);
        Self { text, role: Role::Word, form, sense: Key::of(&exact), entry }
    }

    pub fn classes(&self) -> impl Iterator<Item = Class> {
        self.entry
            .filter(|_| !matches!(self.form, Form::Command | Form::Word))
            .into_iter()
            .flat_map(Entry::classes)
    }

    pub fn is_in(&self, class: Class) -> bool {
        self.classes().any(|own| own == class)
    }

    pub fn unit(&self) -> Option<Entry> {
        self.entry.filter(|entry| entry.role == Role::Unit)
    }

    /// Whether the token is in a class of rivals whose role is named first by `role`.
    pub fn is_a(&self, role: &str) -> bool {
        self.classes().any(|class| class.role_words().next() == Some(role))
    }

    /// How many classes of tools that exclude each other the token is in.
    pub fn roles(&self) -> usize {
        self.classes().filter(|class| class.is_exclusive).count()
    }

    pub fn is_weekday(&self) -> bool {
        self.is_a("day")
    }

    /// "Short", "public", "enabled".
    pub fn is_quality(&self) -> bool {
        self.classes().any(|class| class.role_words().next().is_none())
    }

    pub fn is_amount(&self) -> bool {
        matches!(self.form, Form::Number | Form::Period | Form::Clock)
    }

    /// Whether the token says something of its own, rather than joining those that do.
    pub fn is_content(&self) -> bool {
        use Role::*;
        matches!(
            self.role,
            Word | Generic | Bound | Attribute | Qualifier | Exception | Open | Foreign
        )
    }
}

/// A run of characters between spaces, or a code span.
struct Piece<'a> {
    typed: &'a str,
    plain: String,
    is_quoted: bool,
}

pub fn tokenize(text: &str) -> Vec<Token> {
    let pieces = pieces(text);
    let words: Vec<_> = pieces.iter().map(|piece| piece.plain.as_str()).collect();
    let mut tokens = Vec::with_capacity(pieces.len());
    let mut at = 0;
    while let Some(piece) = pieces.get(at) {
        let phrase = (2..=LONGEST_PHRASE.min(words.len() - at))
            .rev()
            .filter(|_| !piece.is_quoted)
            .find_map(|length| Some((length, lexicon::phrase(&words[at..at + length])?)));
        let length = match phrase {
            Some((length, entry)) => {
                tokens.push(Token::listed(words[at..at + length].join(" "), entry));
                length
            }
            None => {
                read(piece, &mut tokens);
                1
            }
        };
        at += length;
    }
    super::context::settle(tokens)
}

fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let quoted = matches!(first, '`' | '"').then(|| rest[1..].split_once(first)).flatten();
        let (typed, after) = quoted.unwrap_or_else(|| rest.split_at(piece_length(rest, first)));
        let is_quoted = quoted.is_some();
        let bare = if is_quoted {
            typed.trim()
        } else {
            typed.trim_matches(['\'', '‘', '’', '“', '”', '`', '"'])
        };
        if !bare.is_empty() {
            let mut plain = bare.to_lowercase();
            plain.retain(|c| !matches!(c, '\'' | '’'));
            pieces.push(Piece { typed: bare, plain, is_quoted });
        }
        rest = after.trim_start();
    }
    pieces
}

fn piece_length(text: &str, first: char) -> usize {
    let ends = |c: char| c.is_whitespace() || is_cjk(c) || "`—，。、".contains(c);
    let run = &text[..text.find(ends).unwrap_or(text.len())];
    let mut word = run.trim_end_matches([',', '.', ';', ':', '!', '?']);
    if !word.contains('(') {
        word = word.trim_end_matches(')');
    }
    if word.is_empty() || first == '(' { first.len_utf8() } else { word.len() }
}

fn read(piece: &Piece, tokens: &mut Vec<Token>) {
    let Piece { typed, plain, is_quoted } = piece;

    match plain.as_str() {
        _ if *is_quoted => tokens.push(quoted(piece)),
        "," | ";" | "." | ":" | "!" | "?" | "(" | ")" | "-" | "--" | "—" | "–" | "。" | "，" =>
        {
            tokens.push(Token { role: Role::Break, ..Token::literal(typed, Form::Word) });
        }
        "->" | "→" | "=>" => tokens.push(Token::word("to")),
        "&" | "+" => tokens.push(Token::word("and")),
        "=" => tokens.push(Token::word("is")),
        "w/" => tokens.push(Token::word("with")),
        "im" | "youre" => tokens.extend(["we", "are"].map(Token::word)),
        "were" if typed.len() > 4 || tokens.last().is_none_or(|last| !last.is_content()) => {
            tokens.extend(["we", "are"].map(Token::word));
        }
        "thats" | "theyre" => tokens.extend(["it", "is"].map(Token::word)),
        "its" if typed.len() > 3 || tokens.last().is_none_or(|last| last.role == Role::Break) => {
            tokens.extend(["it", "is"].map(Token::word));
        }
        _ => {
            let owner = typed.strip_suffix("'s").or(typed.strip_suffix("’s"));
            let plain = owner.map_or(plain.as_str(), |_| plain.strip_suffix('s').unwrap_or(plain));
            let opens = tokens.last().is_none_or(|last| last.text == ".");
            tokens.push(single(owner.unwrap_or(typed), plain, opens));
        }
    }
}

fn quoted(Piece { typed, plain, .. }: &Piece) -> Token {
    if typed.contains(' ') {
        return Token::literal(typed, Form::Command);
    }
    match single(typed, plain, true) {
        token if token.form == Form::Word => Token::literal(typed, Form::Name),
        token => token,
    }
}

fn single(typed: &str, plain: &str, opens_sentence: bool) -> Token {
    if let Some(entry) = lexicon::word(plain) {
        return Token::listed(plain.into(), entry);
    }
    if let Some(number) = number(plain) {
        return number;
    }
    if let Some(form) = literal_form(typed) {
        return Token::literal(typed, form);
    }
    let is_name = !opens_sentence && typed.starts_with(char::is_uppercase);
    let form = if is_name { Form::Name } else { Form::Word };
    Token {
        text: plain.into(),
        role: Role::Word,
        form,
        sense: lexicon::unlisted_sense(plain),
        entry: None,
    }
}

/// "8080", "v1.2", "85%", "30s", "02:00", "3pm".
fn number(plain: &str) -> Option<Token> {
    let bare = plain.trim_start_matches(['v', ':', '~', '^', '$', '€', '£', '>', '<', '=']);
    if !bare.starts_with(|c: char| c.is_ascii_digit()) || bare.matches('.').count() > 2 {
        return None;
    }
    let digits = bare.find(|c: char| !c.is_ascii_digit() && !".,:".contains(c));
    let (digits, suffix) = bare.split_at(digits.unwrap_or(bare.len()));
    if matches!(suffix, "am" | "pm")
        || suffix.is_empty() && digits.find(':').is_some_and(|at| at <= 2)
    {
        return Some(Token::clock(digits, suffix));
    }
    let form = Form::Number;
    let token = Token::literal(plain.trim_start_matches(['v', ':']), form);
    match lexicon::word(suffix.trim_start_matches('-')).filter(|entry| entry.role == Role::Unit) {
        Some(unit) => {
            Some(Token::literal(&plain[..plain.len() - suffix.len()], form).counted_in(unit))
        }
        None => matches!(suffix, "" | "+" | "k" | "x").then_some(token),
    }
}

impl Token {
    /// A time of day, on the 24-hour clock whichever way it was typed.
    pub fn clock(time: &str, half: &str) -> Self {
        let (hour, minutes) = time.split_once([':', '.']).unwrap_or((time, "00"));
        let text = match (hour.parse::<u8>(), half) {
            (Ok(hour), "am") => format!("{:02}:{minutes}", hour % 12),
            (Ok(hour), "pm") => format!("{}:{minutes}", hour % 12 + 12),
            _ => format!("{hour:0>2}:{minutes}"),
        };
        Self::literal(&text, Form::Clock)
    }

    pub fn counted_in(self, unit: Entry) -> Self {
        Self { sense: self.sense.then(" ").then(unit.head()), entry: Some(unit), ..self }
    }

    /// Joins a program to its arguments, as if they were in a code span.
    pub fn command(words: &[Self]) -> Self {
        let words: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
        Self::literal(&words.join(" "), Form::Command)
    }
}

fn literal_form(typed: &str) -> Option<Form> {
    const DOMAINS: &str =
        "com org net io dev app ai co cloud internal local test example lan corp de uk eu";
    let has_digit = typed.contains(|c: char| c.is_ascii_digit());
    let host = typed.split(['/', ':']).next().unwrap_or_default();
    let ending =
        host.rsplit_once('.').filter(|(name, _)| !name.is_empty()).map(|(_, ending)| ending);
    let is_host = host == "localhost"
        || ending.is_some_and(|ending| {
            DOMAINS.split(' ').any(|domain| domain == ending)
                || host.parse::<std::net::Ipv4Addr>().is_ok()
        });
    let is_region = has_digit
        && typed.split_once('-').is_some_and(|(area, _)| {
            matches!(area, "us" | "eu" | "ap" | "sa" | "ca" | "af" | "europe" | "asia")
        });
    let is_identifier = has_digit
        || typed.starts_with('-')
        || typed.contains(|c: char| c.is_ascii_punctuation() && !"-'".contains(c))
        || typed.starts_with(char::is_lowercase) && typed.contains(char::is_uppercase);
    match () {
        () if typed.contains("://") || is_host => Some(Form::Host),
        () if typed.contains('/')
            || ending.is_some() && !typed.contains(['(', '='])
            || typed.starts_with('.') =>
        {
            Some(Form::Path)
        }
        () if is_region => Some(Form::Region),
        () => is_identifier.then_some(Form::Name),
    }
}
