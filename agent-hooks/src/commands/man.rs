//! One manual page, made from the same definitions as `--help`.

use std::io::{self, Write};

use anyhow::Result;
use clap::builder::PossibleValue;
use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::Cli;
use crate::config::SETTINGS;

const VARIABLES: [(&str, &str); 4] = [
    ("CROSSLORE_HOME", "The data folder. It holds memory.db, which is precious, and config.toml"),
    ("CROSSLORE=off", "Silences the hooks"),
    ("CROSSLORE_WORKER=off", "Keeps the background worker from starting"),
    ("CROSSLORE_KEY", "The team's key, for join"),
];

pub fn run() -> Result<()> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let (man, mut page, mut roff) = (Man::new(cli.clone()), Vec::new(), Roff::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    roff.control("SH", ["COMMANDS"]);
    paragraph(&mut roff, cli.get_after_help());
    cli.get_subcommands().for_each(|command| describe(&mut roff, command));
    roff.control("SH", ["SETTINGS"]);
    SETTINGS.iter().for_each(|setting| entry(&mut roff, setting.key, setting.about));
    roff.control("SH", ["ENVIRONMENT"]);
    VARIABLES.iter().for_each(|(name, about)| entry(&mut roff, name, about));
    roff.to_writer(&mut page)?;
    Ok(io::stdout().write_all(&page)?)
}

fn describe(roff: &mut Roff, command: &Command) {
    if command.is_hide_set() {
        return;
    }
    let usage = command.clone().render_usage().to_string();
    roff.control("SS", [usage.lines().next().unwrap_or_default().trim_start_matches("Usage: ")]);
    paragraph(roff, command.get_about());
    paragraph(roff, command.get_after_help());
    let own = command.get_arguments().filter(|it| !it.is_global_set() && !it.is_hide_set());
    for argument in own.filter(|argument| argument.get_id() != "help") {
        let mut about = argument.get_help().map(ToString::to_string).unwrap_or_default();
        let values = argument.get_possible_values();
        let values: Vec<_> = values.iter().map(PossibleValue::get_name).collect();
        if !values.is_empty() {
            about = format!("{about} [{}]", values.join(", ")).trim_start().into();
        }
        entry(roff, &argument.to_string(), &about);
    }
    command.get_subcommands().for_each(|command| describe(roff, command));
}

fn paragraph(roff: &mut Roff, text: Option<impl ToString>) {
    if let Some(text) = text {
        roff.control("PP", []).text([roman(text.to_string())]);
    }
}

fn entry(roff: &mut Roff, name: &str, about: &str) {
    roff.control("TP", []).text([bold(name)]).text([roman(about)]);
}
