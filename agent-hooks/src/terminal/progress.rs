//! Progress bars. They draw nothing off a terminal.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

pub fn of_bytes(message: &str) -> Result<ProgressBar> {
    bar(message, "{bytes}/{total_bytes}")
}

pub fn of_items(message: &str) -> Result<ProgressBar> {
    bar(message, "{human_pos}/{human_len}")
}

fn bar(message: &str, count: &str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {count} {{eta}}"))?;
    Ok(ProgressBar::no_length().with_style(style).with_message(message.to_owned()))
}
