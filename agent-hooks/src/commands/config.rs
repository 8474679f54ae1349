use anyhow::{Result, bail};
use console::style;

use crate::config::{Config, SETTINGS, Setting};
use crate::home::Home;
use crate::terminal::{Reported, hint, say, say_json};

#[derive(clap::Args)]
#[command(override_usage = "crosslore config [get KEY | set KEY VALUE | unset KEY] [--json]")]
pub struct Arguments {
    #[arg(hide = true)]
    words: Vec<String>,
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
        ["unset", key] => return Config::set(home, Setting::named(key)?, None),
        ["get", key] | [key] => Some(Setting::named(key)?),
        ["set", key, value] | [key, value] => {
            return Config::set(home, Setting::named(key)?, Some(value));
        }
        _ => bail!("too many words; use `crosslore config set KEY VALUE`"),
    };
    let config = Config::load(home);
    match wanted {
        Some(setting) => say!("{}", config.get(setting)),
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
                say!("{line:<24}{}", style(format!("# {}", setting.about)).dim());
            }
        }
    }
    config.faults.iter().for_each(|fault| hint!("crosslore: {fault}"));
    if config.faults.is_empty() { Ok(()) } else { Err(Reported.into()) }
}
