//! The user's settings, in `config.toml` in the data folder. A secret has a file of its own there.

mod settings;

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use toml_edit::DocumentMut;

pub use settings::*;

use crate::home::{Home, expand_tilde, replace_file};
use crate::terminal::read_text;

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
        let text = read(home).map_err(&mut blame).unwrap_or_default();
        let table = text.parse::<toml::Table>().unwrap_or_else(|error| {
            blame(syntax_error(&text, error.span()));
            sound_lines(&text)
        });
        for (key, value) in table {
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
        replace_file(&path, &as_it_was_saved(&path, &document.to_string()))
    }
}

/// With the byte order mark and the line ends of the file at `path`, which the parser drops.
fn as_it_was_saved(path: &Path, text: &str) -> String {
    const MARK: &str = "\u{feff}";
    let saved = fs::read_to_string(path).unwrap_or_default();
    let mark = if saved.starts_with(MARK) { MARK } else { "" };
    let line_end = if saved.contains("\r\n") { "\r\n" } else { "\n" };
    format!("{mark}{}", text.replace('\n', line_end))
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
        text => Ok(text
            .context("could not read the settings")?
            .replace("\r\n", "\n")
            .replace('\r', "\n")),
    }
}

/// So that one bad line does not undo the others. It ends at a header, and leaves out repeated keys.
fn sound_lines(text: &str) -> toml::Table {
    let lines = text.lines().take_while(|line| !line.trim_start().starts_with('['));
    let all: Vec<_> = lines.filter_map(|line| line.parse::<toml::Table>().ok()).flatten().collect();
    let is_single = |key: &str| all.iter().filter(|other| other.0 == key).count() == 1;
    all.iter().filter(|(key, _)| is_single(key)).cloned().collect()
}

fn syntax_error(text: &str, span: Option<std::ops::Range<usize>>) -> anyhow::Error {
    let line =
        text.bytes().take(span.map_or(0, |span| span.start)).filter(|&byte| byte == b'\n').count()
            + 1;
    anyhow::anyhow!(
        "line {line} is not valid TOML; write each setting once, as in `notices = false`"
    )
}
