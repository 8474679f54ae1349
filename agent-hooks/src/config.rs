//! The user's settings, in `config.toml` in the data folder. A secret has a file of its own there.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use crosslore_memory::{create_private_folder, find_secret};
use toml_edit::DocumentMut;

use crate::encoder::Choice;
use crate::home::{Home, expand_tilde};
use crate::terminal::read_text;

pub struct Setting {
    pub key: &'static str,
    pub about: &'static str,
    default: Value,
}

#[derive(Clone, Copy)]
enum Value {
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

const MAX_TEXT_BYTES: usize = 4096;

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

    fn has_key(&self, key: &str) -> bool {
        key.replace('-', "_").eq_ignore_ascii_case(self.key)
    }

    /// Takes `off`, `no` and the like, as people type them. Text that is refused is not repeated,
    /// since it may be a key in the wrong place.
    fn parse(&self, typed: &str) -> Result<toml::Value> {
        let word = typed.trim().to_lowercase();
        match (self.default, word.as_str()) {
            (Value::Switch(_), "true" | "on" | "yes" | "1") => Ok(true.into()),
            (Value::Switch(_), "false" | "off" | "no" | "0") => Ok(false.into()),
            (Value::Switch(_), _) => bail!("{} is true or false, not {typed:?}", self.key),
            (Value::Number(_, least, most), _) => match word.replace([',', '_'], "").parse::<i64>()
            {
                Ok(number) if (least..=most).contains(&number) => Ok(number.into()),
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

/// The settings that are valid, and what is wrong with the rest.
#[derive(Default)]
pub struct Config {
    folder: PathBuf,
    values: toml::Table,
    pub faults: Vec<String>,
}

impl Config {
    pub fn path(home: &Home) -> PathBuf {
        home.folder().join("config.toml")
    }

    /// Never fails: a hook goes on with the default for whatever is wrong.
    pub fn load(home: &Home) -> Self {
        let mut config = Self { folder: home.folder().into(), ..Self::default() };
        let mut blame = |error: anyhow::Error| {
            config.faults.push(format!("{}: {error:#}", Self::path(home).display()))
        };
        let table = read(home).and_then(|text| {
            text.parse::<toml::Table>().map_err(|error| syntax_error(&text, error.span()))
        });
        for (key, value) in table.map_err(&mut blame).unwrap_or_default() {
            let typed = value.as_str().map_or_else(|| value.to_string(), String::from);
            match Setting::named(&key).and_then(|setting| Ok((setting.key, setting.parse(&typed)?)))
            {
                Ok((key, value)) => drop(config.values.insert(key.into(), value)),
                Err(error) => blame(error),
            }
        }
        config
    }

    pub fn get(&self, setting: &Setting) -> toml::Value {
        self.values.get(setting.key).cloned().unwrap_or(match setting.default {
            Value::Switch(on) => on.into(),
            Value::Number(number, ..) => number.into(),
            Value::Choice(words) => words[0].into(),
            Value::Secret if self.folder.join(setting.key).exists() => "(set)".into(),
            Value::Text(..) | Value::Secret => "".into(),
        })
    }

    pub fn text(&self, setting: &Setting) -> Option<&str> {
        self.values.get(setting.key)?.as_str().filter(|text| !text.is_empty())
    }

    /// The path that a setting names, with `~` for the user's home.
    pub fn file(&self, setting: &Setting) -> Option<PathBuf> {
        self.text(setting).map(|path| expand_tilde(path.into()))
    }

    pub fn secret(&self, setting: &Setting) -> Result<Option<String>> {
        let path = self.folder.join(setting.key);
        let text = path.exists().then(|| read_text(&path)).transpose();
        let text = text.with_context(|| format!("could not read {}", path.display()))?;
        Ok(text.map(|text| text.trim().into()))
    }

    pub fn is_on(&self, setting: &Setting) -> bool {
        self.get(setting).as_bool() == Some(true)
    }

    pub fn number(&self, setting: &Setting) -> usize {
        self.get(setting).as_integer().unwrap_or(0) as usize
    }

    /// Writes one setting, or removes it, and keeps the rest of the file.
    pub fn set(home: &Home, setting: &Setting, typed: Option<&str>) -> Result<()> {
        if setting.is_secret() {
            return set_secret(&home.folder().join(setting.key), typed.map(str::trim));
        }
        let value = typed.map(|typed| setting.parse(typed)).transpose()?;
        let path = Self::path(home);
        let text = read(home)?;
        let parsed = text.parse::<DocumentMut>().map_err(|error| syntax_error(&text, error.span()));
        let mut document = parsed.with_context(|| path.display().to_string())?;
        let key = document
            .iter()
            .map(|(key, _)| key)
            .find(|key| setting.has_key(key))
            .unwrap_or(setting.key)
            .to_owned();
        match value {
            None => drop(document.remove(&key)),
            Some(value) => {
                let mut value: toml_edit::Value = value.to_string().parse()?;
                if let Some(old) = document.get(&key).and_then(|old| old.as_value()) {
                    *value.decor_mut() = old.decor().clone();
                }
                document[&key] = toml_edit::value(value);
            }
        }
        replace_file(&path, &document.to_string())
    }
}

/// Writes the whole file or none of it, for its owner alone.
pub fn replace_file(path: &Path, text: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = path.canonicalize().unwrap_or(path.into());
        let folder = path.parent().unwrap_or(&path);
        create_private_folder(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("could not write {}", path.display()))
}

fn set_secret(path: &Path, secret: Option<&str>) -> Result<()> {
    match secret {
        Some("") => bail!("the key is empty, so nothing was changed"),
        Some(secret) => {
            ensure!(is_key(secret), "that is not a key: it has spaces or unusual characters");
            replace_file(path, secret)
        }
        None if path.exists() => {
            fs::remove_file(path).with_context(|| format!("could not remove {}", path.display()))
        }
        None => Ok(()),
    }
}

/// Whether `text` can go in a header.
pub fn is_key(text: &str) -> bool {
    (1..=MAX_TEXT_BYTES).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic())
}

fn read(home: &Home) -> Result<String> {
    match read_text(&Config::path(home)) {
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Ok(String::new())
        }
        text => text.context("could not read the settings"),
    }
}

fn syntax_error(text: &str, span: Option<std::ops::Range<usize>>) -> anyhow::Error {
    let line =
        text.bytes().take(span.map_or(0, |span| span.start)).filter(|&byte| byte == b'\n').count()
            + 1;
    anyhow::anyhow!(
        "line {line} is not valid TOML; write each setting once, as in `notices = false`"
    )
}
