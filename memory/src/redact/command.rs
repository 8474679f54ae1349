//! Passwords that only their program explains, such as the `-p` of `mysql`.

use super::Secret;
use super::cues::Cues;
use super::scan::{head, is_word_start, offset, places, tail};
use super::shape::Shape;
use super::value::Value;

enum Flag {
    /// `-p secret` or `-psecret`.
    Password(&'static str),
    /// Only `-psecret`: after a space comes something else, such as the database.
    Attached(&'static str),
    /// `-b file user secret`.
    AfterFileAndUser,
    /// `-u user:secret`.
    UserAndPassword(&'static [&'static str]),
}

static PROGRAMS: Cues<Flag> = Cues::new(&[
    ("mysql", Flag::Attached("-p")),
    ("mariadb", Flag::Attached("-p")),
    ("7z ", Flag::Attached("-p")),
    ("sshpass", Flag::Password("-p")),
    // docker, podman, helm registry, az, oc and others.
    ("login -", Flag::Password("-p")),
    ("docker login", Flag::Password("-p")),
    ("podman login", Flag::Password("-p")),
    ("registry login", Flag::Password("-p")),
    ("mongo", Flag::Password("-p")),
    ("twine", Flag::Password("-p")),
    ("redis-cli", Flag::Password("-a")),
    ("valkey-cli", Flag::Password("-a")),
    ("sqlcmd", Flag::Password("-P")),
    ("mosquitto_", Flag::Password("-P")),
    ("zip ", Flag::Password("-P")),
    ("unzip ", Flag::Password("-P")),
    ("htpasswd", Flag::AfterFileAndUser),
    ("ldap", Flag::Password("-w")),
    ("ssh-keygen", Flag::Password("-N")),
    ("gh secret set", Flag::Password("--body")),
    ("curl", Flag::UserAndPassword(&["-u", "-su", "--user", "-U", "--proxy-user"])),
    ("http ", Flag::UserAndPassword(&["-a", "--auth"])),
]);

/// How far after its program a flag is looked for.
const REACH: usize = 400;

/// Words after which the flags belong to another command.
const ENDS: &[&str] = &["|", "||", "&&", ";", "ssh", "scp", "mkdir"];

const NAME: &str = "a password in a command";

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    let piped = places(text, "sudo -S").filter_map(|at| echoed(&text[..at]));
    found.extend(piped.map(|value| Secret { span: value.span(text), name: NAME }));
    PROGRAMS.scan(text, |at, program, flag| {
        if !is_word_start(&text[..at]) {
            return None;
        }
        let (span, shape) = arguments(head(&text[at..], REACH))
            // A second mention of the program is a cue of its own.
            .take_while(|word| *word != program.trim_end())
            .find_map(|word| flag.value(text, word))
            .map(|value| (value.span(text), value.shape))?;
        let end = span.end;
        (shape != Shape::Harmless && !is_port(&text[span.clone()])).then(|| {
            found.push(Secret { span, name: NAME });
            end
        })
    });
}

/// What `echo value |`, at the end of `text`, pipes on.
fn echoed(text: &str) -> Option<Value<'_>> {
    let (_, rest) = tail(text, REACH).rsplit_once("echo ")?;
    Some(Value::read(rest))
        .filter(|value| value.rest.trim() == "|" && value.shape != Shape::Harmless)
}

/// The words of the command that `text` starts with, across continued lines.
fn arguments(text: &str) -> impl Iterator<Item = &str> {
    let mut breaks = text.match_indices('\n').map(|(at, _)| at);
    let end = breaks.find(|&at| !text[..at].trim_end().ends_with('\\')).unwrap_or(text.len());
    text[..end].split_ascii_whitespace().skip(1).take_while(|word| !ENDS.contains(word))
}

impl Flag {
    fn value<'a>(&self, text: &'a str, word: &str) -> Option<Value<'a>> {
        let after = |flag: &str| {
            let rest = word.starts_with(flag).then(|| &text[offset(text, word) + flag.len()..])?;
            let is_longer_flag = flag.starts_with("--") && !rest.starts_with([' ', '=']);
            (!is_longer_flag).then(|| rest.strip_prefix('=').unwrap_or(rest))
        };
        match self {
            Self::Attached(flag) => after(flag).map(Value::read),
            Self::Password(flag) => {
                after(flag).map(|rest| Value::read(rest.trim_start_matches(' ')))
            }
            Self::AfterFileAndUser => {
                let letters = word.strip_prefix('-').filter(|letters| letters.contains('b'))?;
                // With `-n` there is no file.
                let skipped = if letters.contains('n') { 1 } else { 2 };
                let password = arguments(head(&text[offset(text, word)..], REACH)).nth(skipped)?;
                Some(Value::read(&text[offset(text, password)..]))
            }
            Self::UserAndPassword(flags) => {
                let pair =
                    Value::read(flags.iter().find_map(|flag| after(flag))?.trim_start_matches(' '));
                pair.after_user(':')
            }
        }
    }
}

/// `-p 22` and `-p 3306:3306` are ports, whatever program was named earlier on the line.
fn is_port(value: &str) -> bool {
    value.rsplit(':').take(2).all(|part| part.parse::<u16>().is_ok())
}
