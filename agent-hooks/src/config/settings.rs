//! Each setting, with its default and the values that it takes.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use crosslore_memory::find_secret;

use crate::encoder::Choice;

pub struct Setting {
    pub key: &'static str,
    pub about: &'static str,
    pub(super) default: Value,
}

#[derive(Clone, Copy)]
pub(super) enum Value {
    Switch(bool),
    /// A value, with the least and the most that it may be.
    Number(i64, i64, i64),
    /// One of these words; by default, the first.
    Choice(&'static [&'static str]),
    /// A line that is empty by default, with what it must be and a test for that.
    Text(&'static str, fn(&str) -> bool),
    /// Never shown, and never in `config.toml`.
    Secret,
}

pub(super) const MAX_TEXT_BYTES: usize = 4096;

pub const NOTICES: Setting = Setting {
    key: "notices",
    about: "Show a line when a session starts or a fact is saved",
    default: Value::Switch(true),
};
pub const INJECT: Setting = Setting {
    key: "inject",
    about: "Brief agents; if false, they can only search",
    default: Value::Switch(true),
};
pub const BRIEFING_TOKENS: Setting = Setting {
    key: "briefing_tokens",
    about: "The size of a briefing, 200 to 2250",
    default: Value::Number(800, 200, 2250),
};
pub const AGENT_MEMORIES: Setting = Setting {
    key: "agent_memories",
    about: "Take in what Claude Code and Codex write to their own memories",
    default: Value::Switch(true),
};
pub const MAX_HISTORY_DAYS: i64 = 36_500;
pub const HISTORY_DAYS: Setting = Setting {
    key: "history_days",
    about: "Remove turns after this many days, or never if 0; facts stay",
    default: Value::Number(0, 0, MAX_HISTORY_DAYS),
};
pub const SHARE: Setting = Setting {
    key: "share",
    about: "What a team gets: all project facts, or those you have written or reviewed",
    default: Value::Choice(&["all", "reviewed"]),
};
pub const ENCODER: Setting = Setting {
    key: "encoder",
    about: "Search by meaning with: a model on the hub, a folder, fastembed:NAME, or off",
    default: Value::Text(Choice::SHAPE, |text| Choice::parse(text).is_some()),
};
pub const ENCODER_RUNTIME: Setting = Setting {
    key: "encoder_runtime",
    about: "The path of ONNX Runtime's library, for a fastembed model",
    default: Value::Text("a whole path", is_whole_path),
};
pub const MODEL: Setting = Setting {
    key: "model",
    about: "Send conversations to a model: off, claude, codex, anthropic, openai or ollama",
    default: Value::Choice(&["off", "claude", "codex", "anthropic", "openai", "ollama"]),
};
pub const MODEL_NAME: Setting = Setting {
    key: "model_name",
    about: "Which of the provider's models",
    default: Value::Text("a model's name", |name| !name.starts_with('-')),
};
pub const MODEL_URL: Setting = Setting {
    key: "model_url",
    about: "The API's address, if not the provider's usual one",
    default: Value::Text("an address such as http://localhost:8080/v1, with no key in it", is_url),
};
pub const MODEL_KEY: Setting = Setting {
    key: "model_key",
    about: "The API's key; `crosslore config set model_key -` asks for it",
    default: Value::Secret,
};
pub const MODEL_KEY_VARIABLE: Setting = Setting {
    key: "model_key_variable",
    about: "Or the variable that holds the key",
    default: Value::Text("a variable's name in capitals, such as OPENAI_API_KEY", |name| {
        name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
    }),
};
pub const MODEL_PROGRAM: Setting = Setting {
    key: "model_program",
    about: "The path of claude or codex, if it is not on PATH",
    default: Value::Text("a whole path", is_whole_path),
};
pub const MODEL_DAILY_TOKENS: Setting = Setting {
    key: "model_daily_tokens",
    about: "The most to spend in a day",
    default: Value::Number(200_000, 1000, 1_000_000_000),
};
pub const MODEL_INPUT_TOKENS: Setting = Setting {
    key: "model_input_tokens",
    about: "The most to send in a call, 1000 to 100000",
    default: Value::Number(3000, 1000, 100_000),
};
pub const MODEL_TIMEOUT: Setting = Setting {
    key: "model_timeout",
    about: "Seconds to wait for an answer, 1 to 600",
    default: Value::Number(120, 1, 600),
};
pub const SETTINGS: &[Setting] = &[
    NOTICES,
    INJECT,
    BRIEFING_TOKENS,
    AGENT_MEMORIES,
    HISTORY_DAYS,
    SHARE,
    ENCODER,
    ENCODER_RUNTIME,
    MODEL,
    MODEL_NAME,
    MODEL_URL,
    MODEL_KEY,
    MODEL_KEY_VARIABLE,
    MODEL_PROGRAM,
    MODEL_DAILY_TOKENS,
    MODEL_INPUT_TOKENS,
    MODEL_TIMEOUT,
];

fn is_whole_path(path: &str) -> bool {
    path.starts_with("~/") || Path::new(path).is_absolute()
}

fn is_url(text: &str) -> bool {
    let is_web = |url: ureq::http::Uri| matches!(url.scheme_str(), Some("http" | "https"));
    text.parse().is_ok_and(is_web) && !text.contains(['@', '?', '#'])
}

impl Setting {
    pub fn named(key: &str) -> Result<&'static Self> {
        SETTINGS.iter().find(|setting| setting.has_key(key)).with_context(|| {
            let keys: Vec<_> = SETTINGS.iter().map(|setting| setting.key).collect();
            format!("{key:?} is not a setting; the settings are: {}", keys.join(", "))
        })
    }

    pub fn is_secret(&self) -> bool {
        matches!(self.default, Value::Secret)
    }

    pub(super) fn has_key(&self, key: &str) -> bool {
        key.replace('-', "_").eq_ignore_ascii_case(self.key)
    }

    /// Takes `off`, `no` and the like, as people type them. Text that is refused is not repeated,
    /// since it may be a key in the wrong place.
    pub(super) fn parse(&self, typed: &str) -> Result<toml::Value> {
        let word = typed.trim().to_lowercase();
        match (self.default, word.as_str()) {
            (Value::Switch(_), "true" | "on" | "yes" | "1") => Ok(true.into()),
            (Value::Switch(_), "false" | "off" | "no" | "0") => Ok(false.into()),
            (Value::Switch(_), _) => bail!("{} is true or false, not {typed:?}", self.key),
            (Value::Number(_, least, most), _) => match whole_number(&word) {
                Some(number) if (least..=most).contains(&number) => Ok(number.into()),
                _ => bail!("{} is a whole number from {least} to {most}, not {typed:?}", self.key),
            },
            (Value::Choice(["off", ..]), "" | "false" | "no" | "none") => Ok("off".into()),
            (Value::Choice(words), word) if words.contains(&word) => Ok(word.into()),
            (Value::Choice(words), _) => bail!("{} is one of: {}", self.key, words.join(", ")),
            (Value::Text(shape, is_valid), _) => {
                let text = typed.trim();
                let is_line = text.len() <= MAX_TEXT_BYTES && !text.contains(char::is_control);
                let is_fit = is_line && is_valid(text) && find_secret(text).is_none();
                ensure!(text.is_empty() || is_fit, "{} is {shape}", self.key);
                Ok(text.into())
            }
            (Value::Secret, _) => bail!(
                "{0} does not belong in this file; remove it, and run `crosslore config set {0} -`",
                self.key
            ),
        }
    }
}

/// Takes `1,500`, but not `1,5`.
fn whole_number(typed: &str) -> Option<i64> {
    let groups: Vec<_> = typed.split([',', '_']).collect();
    groups[1..].iter().all(|group| group.len() == 3).then(|| groups.concat().parse().ok())?
}
