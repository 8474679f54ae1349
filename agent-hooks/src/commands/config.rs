use anyhow::{Result, bail};
use console::style;

use crate::config::{Config, ENCODER, MODEL, SETTINGS, Setting};
use crate::home::Home;
use crate::terminal::{Reported, hint, read_secret, say, say_json};
use crate::{encoder, model};

#[derive(clap::Args)]
#[command(override_usage = "crosslore config [get KEY | set KEY VALUE | unset KEY] [--json]")]
pub struct Arguments {
    #[arg(hide = true)]
    words: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let words: Vec<_> = arguments.words.iter().map(String::as_str).collect();
    let wanted = match words[..] {
        [] | ["list"] => None,
        ["get" | "set" | "unset"] | ["set", _] => {
            bail!("give a setting and its value, as in `crosslore config set notices false`")
        }
        ["unset", key] => return set(home, Setting::named(key)?, None),
        ["get", key] | [key] => Some(Setting::named(key)?),
        ["set", key, value] | [key, value] => {
            return set(home, Setting::named(key)?, Some(value));
        }
        _ => bail!("too many words; use `crosslore config set KEY VALUE`"),
    };
    let config = Config::load(home);
    match wanted {
        Some(setting) => match config.get(setting) {
            toml::Value::String(text) => say!("{text}"),
            value => say!("{value}"),
        },
        None if arguments.json => {
            say_json(
                &SETTINGS
                    .iter()
                    .map(|setting| (setting.key.into(), config.get(setting)))
                    .collect::<toml::Table>(),
            )?;
        }
        None => {
            for setting in SETTINGS {
                let line = format!("{} = {}", setting.key, config.get(setting));
                say!("{line:<29} {}", style(format!("# {}", setting.about)).dim());
            }
        }
    }
    config.faults.iter().for_each(|fault| hint!("crosslore: {fault}"));
    if config.faults.is_empty() { Ok(()) } else { Err(Reported.into()) }
}

fn set(home: &Home, setting: &Setting, typed: Option<&str>) -> Result<()> {
    let asked = (setting.is_secret() && typed == Some("-")).then(read_secret).transpose()?;
    let before = Config::load(home);
    Config::set(home, setting, asked.as_deref().or(typed))?;
    if setting.key.starts_with(ENCODER.key)
        && let Err(absent) = encoder::open(home, &Config::load(home))
    {
        hint!("Search is by words only: {absent}.");
    }
    if setting.key.starts_with(MODEL.key) { model::note_change(home, &before) } else { Ok(()) }
}
