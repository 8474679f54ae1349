//! Redaction, on cases whose secrets are filled in at test time so that none is ever committed.

use std::borrow::Cow;

use crosslore_memory::{find_secret, redact};
use proptest::prelude::*;
use serde::Deserialize;

const SEEDS: u64 = 300;
const LISTED: &str = include_str!("cases/secrets.jsonl");
const FURTHER: &str = include_str!("cases/secrets_further.jsonl");

#[derive(Deserialize)]
struct Case {
    text: String,
    secret: bool,
    /// Secrets that are written out in the text, since people choose words and not noise.
    #[serde(default)]
    gone: Vec<String>,
}

/// SplitMix64, so that a seed fills a case the same way everywhere.
struct Filler(u64);

impl Filler {
    fn pick(&mut self, alphabet: &str, length: usize) -> String {
        let mut next = || {
            self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
            let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
            (mixed ^ (mixed >> 31)) % alphabet.len() as u64
        };
        (0..length).map(|_| char::from(alphabet.as_bytes()[next() as usize])).collect()
    }

    /// A value for `uuid` or `alphabet:length`. Anything else is not a placeholder.
    fn value(&mut self, placeholder: &str) -> Option<String> {
        const ALNUM: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
        const HEX: &str = "0123456789abcdef";
        if placeholder == "uuid" {
            let [a, b, c, d, e] = [8, 4, 3, 3, 12].map(|length| self.pick(HEX, length));
            return Some(format!("{a}-{b}-4{c}-{}{d}-{e}", self.pick("89ab", 1)));
        }
        let (name, length) = placeholder.split_once(':')?;
        let alphabet = match name {
            "alnum" => ALNUM.to_owned(),
            "upper" => format!("{}234567", &ALNUM[..26]),
            "lower" => ALNUM[26..].to_owned(),
            "digits" => ALNUM[52..].to_owned(),
            "hex" => HEX.to_owned(),
            "b64" => format!("{ALNUM}+/"),
            "b64url" => format!("{ALNUM}-_"),
            "pw" => format!("{ALNUM}!#%*+-_"),
            _ => return None,
        };
        Some(self.pick(&alphabet, length.parse().ok()?))
    }
}

/// The text with its placeholders filled, and what they were filled with.
fn fill(template: &str, seed: u64) -> (String, Vec<String>) {
    let mut filler = Filler(seed);
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap().to_owned();
    let mut values = Vec::new();
    for piece in pieces {
        match piece.split_once('}').and_then(|(name, rest)| Some((filler.value(name)?, rest))) {
            Some((value, rest)) => {
                text.extend([&value, rest]);
                values.push(value);
            }
            None => text.extend(["{", piece]),
        }
    }
    (text, values)
}

impl Case {
    /// What redaction made of the text, if that is wrong.
    fn fault(&self, seed: u64) -> Option<String> {
        let (text, values) = fill(&self.text, seed);
        let redacted = redact(&text);
        let leaks =
            |value: &String| (8..=value.len()).any(|end| redacted.contains(&value[end - 8..end]));
        let is_right = if self.secret {
            find_secret(&text).is_some()
                && !values.iter().any(leaks)
                && !self.gone.iter().any(|word| redacted.contains(word))
                && redacted != "[redacted]"
        } else {
            find_secret(&text).is_none() && matches!(redacted, Cow::Borrowed(_))
        };
        (!is_right).then(|| format!("{:?}, seed {seed}: {redacted:?}", self.text))
    }
}

fn cases(lines: &str) -> impl Iterator<Item = Case> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn assert_all_pass(lines: &str) {
    let first_fault = |case: Case| {
        let seeds = if fill(&case.text, 0).1.is_empty() { 1 } else { SEEDS };
        (0..seeds).find_map(|seed| case.fault(seed))
    };
    let faults: Vec<_> = cases(lines).filter_map(first_fault).collect();
    assert!(faults.is_empty(), "{} cases fail:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn listed_secrets_go_and_their_look_alikes_stay() {
    assert_all_pass(LISTED);
}

#[test]
fn further_secrets_go_and_their_look_alikes_stay() {
    assert_all_pass(FURTHER);
}

#[test]
fn only_the_secret_is_taken_out() {
    for (template, expected) in [
        ("the password is {alnum:12}, user is admin", "the password is [redacted], user is admin"),
        ("A=1\r\nDB_PASS={alnum:12}\r\nB=2", "A=1\r\nDB_PASS=[redacted]\r\nB=2"),
        (r#"{"token":"{hex:32}","ttl":5}"#, r#"{"token":"[redacted]","ttl":5}"#),
        ("redis://me:a@{alnum:9}@cache:6379/0", "redis://me:[redacted]@cache:6379/0"),
        ("/feed?api_key={hex:32}&day=1", "/feed?api_key=[redacted]&day=1"),
        ("Cookie: sid={hex:32}; theme=dark", "Cookie: sid=[redacted]; theme=dark"),
        ("mysql -uroot -p{alnum:10} shop", "mysql -uroot -p[redacted] shop"),
        ("密码是{alnum:12}，别外传", "密码是[redacted]，别外传"),
        ("Use ghp_{alnum:36}.", "Use [redacted]."),
        ("token={alnum:900} is long", "token=[redacted] is long"),
        (
            "a\n-----BEGIN PRIVATE KEY-----\n{b64:64}\nAb==\n-----END PRIVATE KEY-----\nb",
            "a\n[redacted]\nb",
        ),
        ("-----BEGIN PRIVATE KEY-----\n{b64:64}\nwe use pnpm", "[redacted]\nwe use pnpm"),
    ] {
        assert_eq!(redact(&fill(template, 1).0), expected);
    }
}

#[test]
fn the_first_secret_is_named_as_exactly_as_possible() {
    for (template, name) in [
        ("GH_TOKEN=ghp_{alnum:36}", "a GitHub token"),
        ("pw: {alnum:12} and ghp_{alnum:36}", "a password"),
        ("clk_{alnum:32}", "a crosslore key"),
        ("postgres://app:{alnum:12}@db/app", "a password in a URL"),
    ] {
        assert_eq!(find_secret(&fill(template, 1).0), Some(name));
    }
}

/// A scanner that read to the end of the text for each cue would take hours here.
#[test]
fn floods_of_one_cue_are_got_through() {
    #[rustfmt::skip]
    let cues = [
        "a", " ", "\"", "://", "://a:@", "password=", "password=$", "password: \"", "token ", "sk-",
        "eyJ", "cookie", "cookie:a=", "curl -u ", "BEGIN PRIVATE KEY", "Private-Lines:", "密码",
    ];
    for cue in cues {
        let text = cue.repeat(300_000 / cue.len());
        assert_eq!(find_secret(&redact(&text)), None, "{cue}");
    }
}

/// Pieces of the cases, glued together with any characters between them.
fn near_secrets() -> impl Strategy<Value = String> {
    let texts = cases(LISTED).chain(cases(FURTHER)).map(|case| fill(&case.text, 0).0);
    let piece =
        (prop::sample::select(texts.collect::<Vec<_>>()), 0..40_usize, 0..200_usize, "(?s).{0,2}");
    let piece = piece.prop_map(|(text, skip, take, glue)| {
        text.chars().skip(skip).take(take).chain(glue.chars()).collect::<String>()
    });
    prop::collection::vec(piece, 1..6).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn any_text_is_clean_after_one_redaction(text in prop_oneof![any::<String>(), near_secrets()]) {
        let once = redact(&text);
        prop_assert_eq!(find_secret(&text).is_some(), once != text);
        prop_assert!(matches!(redact(&once), Cow::Borrowed(_)));
    }
}
