//! The user's settings, in `config.toml` in the data folder.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use crosslore_memory::create_private_folder;
use toml_edit::DocumentMut;

use crate::home::Home;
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
}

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
pub const SETTINGS: &[Setting] = &[NOTICES, INJECT, BRIEFING_TOKENS];

impl Setting {
    pub fn named(key: &str) -> Result<&'static Self> {
        SETTINGS.iter().find(|setting| setting.has_key(key)).with_context(|| {
            let keys: Vec<_> = SETTINGS.iter().map(|setting| setting.key).collect();
            format!("{key:?} is not a setting; the settings are: {}", keys.join(", "))
        })
    }

    fn has_key(&self, key: &str) -> bool {
        key.replace('-', "_").eq_ignore_ascii_case(self.key)
    }

    /// Takes `off`, `no` and the like, as people type them.
    fn parse(&self, typed: &str) -> Result<toml::Value> {
        let word = typed.trim().to_lowercase();
        match (self.default, word.as_str()) {
            (Value::Switch(_), "true" | "on" | "yes" | "1") => Ok(true.into()),
            (Value::Switch(_), "false" | "off" | "no" | "0") => Ok(false.into()),
            (Value::Switch(_), _) => bail!("{} is true or false, not {typed:?}", self.key),
            (Value::Number(_, least, most), _) => match word.parse::<i64>() {
                Ok(number) if (least..=most).contains(&number) => Ok(number.into()),
                _ => bail!("{} is a whole number from {least} to {most}, not {typed:?}", self.key),
            },
        }
    }
}

/// The settings that are valid, and what is wrong with the rest.
#[derive(Default)]
pub struct Config {
    values: toml::Table,
    pub faults: Vec<String>,
}

impl Config {
    pub fn path(home: &Home) -> PathBuf {
        home.folder().join("config.toml")
    }

    /// Never fails: a hook goes on with the default for whatever is wrong.
    pub fn load(home: &Home) -> Self {
        let mut config = Self::default();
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
        })
    }

    pub fn is_on(&self, setting: &Setting) -> bool {
        self.get(setting).as_bool() == Some(true)
    }

    pub fn number(&self, setting: &Setting) -> usize {
        self.get(setting).as_integer().unwrap_or(0) as usize
    }

    /// Writes one setting, or removes it, and keeps the rest of the file.
    pub fn set(home: &Home, setting: &Setting, typed: Option<&str>) -> Result<()> {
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
        let write = || -> io::Result<()> {
            create_private_folder(home.folder())?;
            let path = path.canonicalize().unwrap_or(path.clone());
            let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(home.folder()))?;
            file.write_all(document.to_string().as_bytes())?;
            file.persist(path)?;
            Ok(())
        };
        write().with_context(|| format!("could not write {}", path.display()))
    }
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
