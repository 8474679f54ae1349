//! What the `encoder` setting can name.

use std::fmt;
use std::path::PathBuf;

use crate::config::{self, Config};
use crate::home::expand_tilde;

pub const DEFAULT: &str = "sentence-transformers/all-MiniLM-L6-v2";
const MAX_NAME_BYTES: usize = 96;

#[derive(Clone, PartialEq)]
pub enum Choice {
    Off,
    Hub(String),
    Folder(PathBuf),
    Fastembed(String),
}

impl Choice {
    pub const SHAPE: &str = "a model's name such as intfloat/e5-small-v2, a folder's whole path, \
                             fastembed:NAME, or off";

    pub fn of(config: &Config) -> Self {
        config.text(&config::ENCODER).and_then(Self::parse).unwrap_or_default()
    }

    pub fn parse(typed: &str) -> Option<Self> {
        let typed = typed.trim();
        let path = expand_tilde(typed.into());
        if path.is_absolute() {
            return Some(Self::Folder(path.components().collect()));
        }
        let name = typed.trim_start_matches("https://huggingface.co/").trim_end_matches('/');
        let (owner, short) = DEFAULT.split_once('/')?;
        match (name.to_lowercase().as_str(), name.split_once(':')) {
            ("off" | "false" | "no" | "none", _) => Some(Self::Off),
            ("on" | "true" | "yes" | "default", _) => Some(Self::default()),
            _ if [DEFAULT, short].iter().any(|it| it.eq_ignore_ascii_case(name)) => {
                Some(Self::default())
            }
            (_, Some((engine, name))) if engine.eq_ignore_ascii_case("fastembed") => {
                is_name(name.trim()).then(|| Self::Fastembed(name.trim().into()))
            }
            _ if !is_name(name) => None,
            _ if name.contains('/') => Some(Self::Hub(name.into())),
            // As the sentence-transformers library reads a name with no owner.
            _ => Some(Self::Hub(format!("{owner}/{name}"))),
        }
    }
}

impl Default for Choice {
    fn default() -> Self {
        Self::Hub(DEFAULT.into())
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Off => f.write_str("off"),
            Self::Hub(name) => f.write_str(name),
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Fastembed(name) => write!(f, "fastembed:{name}"),
        }
    }
}

/// `NAME` or `OWNER/NAME` by the hub's rules, which make it safe in a path and in an address.
fn is_name(name: &str) -> bool {
    let is_part = |part: &str| {
        (1..=MAX_NAME_BYTES).contains(&part.len())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
            && !part.starts_with(['-', '.'])
            && !part.contains("--")
    };
    name.splitn(2, '/').all(is_part)
}
