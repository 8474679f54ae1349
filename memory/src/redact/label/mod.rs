//! Values that are secret because of what they are called: `DB_PASS=…`, "the password is …".
//!
//! Three things decide: how sure the label is, how it is linked to the value, and the value's
//! shape.

mod link;
mod verdict;

use super::Secret;
use super::cues::Cues;
use super::scan::{head, is_base64url, is_one_of, is_word_start, run, run_back, tail};
use super::shape::{is_random, parts};
use super::words::{ACCOUNTS, ATTRIBUTES, PUBLIC, ROUNDS, SECRET_KEYS};

#[derive(Clone, Copy, PartialEq)]
enum Label {
    /// Chosen by a person, so it can look like anything.
    Password,
    /// A password that may be several words.
    Passphrase,
    /// `pass`, which more often is a verb.
    Pass,
    /// `PIN`, which more often is a verb too.
    Pin,
    /// Stands before a user and a password.
    Login,
    /// Issued by a machine.
    Token,
    /// Could name anything, so only a long random value counts.
    Key,
    /// A key only in a query: `sig=`.
    Parameter,
}

static LABELS: Cues<Label> = Cues::new(&[
    ("passphrase", Label::Passphrase),
    ("pass phrase", Label::Passphrase),
    ("seed phrase", Label::Passphrase),
    ("recovery phrase", Label::Passphrase),
    ("mnemonic", Label::Passphrase),
    ("passwords", Label::Password),
    ("password", Label::Password),
    ("passwd", Label::Password),
    ("passcode", Label::Password),
    ("passwort", Label::Password),
    ("pass", Label::Pass),
    ("storepass", Label::Password),
    ("keypass", Label::Password),
    ("pwd", Label::Password),
    ("pw", Label::Password),
    ("psk", Label::Password),
    ("identified by", Label::Password),
    ("requirepass", Label::Password),
    ("kennwort", Label::Password),
    ("contraseña", Label::Password),
    ("mot de passe", Label::Password),
    ("senha", Label::Password),
    ("wachtwoord", Label::Password),
    ("hasło", Label::Password),
    ("lösenord", Label::Password),
    ("пароль", Label::Password),
    ("Пароль", Label::Password),
    ("密码", Label::Password),
    ("密碼", Label::Password),
    ("パスワード", Label::Password),
    ("비밀번호", Label::Password),
    ("pin", Label::Pin),
    ("login", Label::Login),
    ("log in", Label::Login),
    ("logon", Label::Login),
    ("connect as", Label::Login),
    ("sign in", Label::Login),
    ("credentials", Label::Login),
    ("creds", Label::Login),
    ("secret", Label::Token),
    ("token", Label::Token),
    ("apikey", Label::Token),
    ("accesskey", Label::Token),
    ("credential", Label::Token),
    ("authorization", Label::Token),
    ("authenticate with", Label::Key),
    ("bearer", Label::Token),
    ("密钥", Label::Token),
    ("令牌", Label::Token),
    ("トークン", Label::Token),
    ("APIキー", Label::Token),
    ("key", Label::Key),
    ("auth", Label::Key),
    ("pat", Label::Key),
    ("salt", Label::Key),
    ("pepper", Label::Key),
    ("sessionid", Label::Key),
    ("sessid", Label::Key),
    ("signature", Label::Parameter),
    ("sig", Label::Parameter),
    ("code", Label::Parameter),
]);

/// The most that is read of a name on either side of its label.
const NAME_REACH: usize = 48;

/// How much text before a label can matter.
const CONTEXT: usize = 160;

/// A label where it stands.
struct Mention<'a> {
    label: Label,
    /// The whole name around the label, such as `DB_PASSWORD` or `--api-key`.
    name: &'a str,
    before: &'a str,
    after: &'a str,
}

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    LABELS.scan(text, |at, cue, &label| {
        let mention = Mention::read(text, at, cue, label)?;
        let span = link::secret(&mention)?.span(text);
        let end = span.end;
        found.push(Secret { span, name: mention.label.name() });
        Some(end)
    });
}

impl Label {
    fn name(self) -> &'static str {
        match self {
            Self::Password | Self::Pass | Self::Login => "a password",
            Self::Passphrase => "a passphrase",
            Self::Pin => "a PIN",
            Self::Token | Self::Key | Self::Parameter => "a key or token",
        }
    }
}

impl<'a> Mention<'a> {
    fn read(text: &'a str, at: usize, cue: &str, label: Label) -> Option<Self> {
        let end = at + cue.len();
        let (before, word, after) = (tail(&text[..at], CONTEXT), &text[at..end], &text[end..]);
        if !cue.is_ascii() {
            return Some(Self { label, name: word, before, after });
        }
        if !is_whole(before, word, after) {
            return None;
        }
        let prefix = run_back(tail(before, NAME_REACH), is_base64url);
        let suffix = &after[..run(head(after, NAME_REACH), is_base64url)];
        let previous = before.strip_suffix([' ', '_', '-', '.']).unwrap_or(before);
        let previous =
            &previous[previous.len() - run_back(tail(previous, NAME_REACH), is_base64url)..];
        let previous = parts(previous).last().unwrap_or("");
        let is_shouted = prefix > 0 && !word.contains(char::is_lowercase);
        let name = &text[at - prefix..end + suffix.len()];
        let label = match label {
            // Short labels turn up by chance in base64.
            _ if cue.len() <= 3 && prefix >= 8 && !name.contains(['_', '-']) && is_random(name) => {
                return None;
            }
            _ if parts(suffix).any(|part| is_one_of(part, ATTRIBUTES)) => return None,
            Label::Password if previous == "1" && prefix == 1 => return None,
            Label::Parameter if before.ends_with(['?', '&', '-']) && after.starts_with('=') => {
                Label::Key
            }
            Label::Parameter => return None,
            Label::Key | Label::Token
                if is_one_of(previous, PUBLIC) && cue != "secret" && !is_shouted =>
            {
                return None;
            }
            Label::Key if is_one_of(previous, &["public", "pub", "publishable", "cache"]) => {
                return None;
            }
            _ if suffix.contains(char::is_alphabetic) => Label::Key,
            Label::Key if cue == "key" && is_one_of(previous, SECRET_KEYS) => Label::Token,
            Label::Pass if is_one_of(previous, ROUNDS) => return None,
            Label::Pass
                if is_shouted || is_one_of(previous, ACCOUNTS) || before.ends_with("--") =>
            {
                Label::Password
            }
            label => label,
        };
        Some(Self {
            label,
            name,
            before: &before[..before.len() - prefix],
            after: &after[suffix.len()..],
        })
    }
}

/// Whether `word` is a word or a part of a name, unlike the `key` of `monkey` or `keyboard`.
/// A long label may end a run-on name, as in `PGPASSWORD`.
fn is_whole(before: &str, word: &str, after: &str) -> bool {
    let is_upper = |c: char| c.is_ascii_uppercase();
    let starts = word.len() > 4
        || is_word_start(before)
        || word.starts_with(is_upper) && !before.ends_with(is_upper);
    let goes_on = after.starts_with(|c: char| c.is_ascii_lowercase())
        || word.ends_with(is_upper) && after.starts_with(is_upper);
    starts && !goes_on
}
