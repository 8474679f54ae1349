//! Talking to a person or a script: results on standard output, all else on standard error.

mod input;
pub mod progress;

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use crosslore_memory::redact;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

pub use input::{Lines, read_exact_input, read_input, read_secret, read_text};

/// Prints a result. Unlike `println!`, it returns an error when the pipe is closed.
macro_rules! say {
    ($($argument:tt)*) => {{
        use std::io::Write as _;
        writeln!(std::io::stdout(), $($argument)*)?
    }};
}

/// Prints a hint or a warning.
macro_rules! hint {
    ($($argument:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stderr(), $($argument)*);
    }};
}

pub(crate) use {hint, say};

/// A failure that the command has described already.
#[derive(Debug)]
pub struct Reported;

impl std::fmt::Display for Reported {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("see above")
    }
}

impl std::error::Error for Reported {}

/// An error with its causes, fit to print or to log.
pub fn describe(error: &anyhow::Error) -> String {
    redact(&format!("{error:#}")).into_owned()
}

pub fn say_json(value: &impl Serialize) -> Result<()> {
    say!("{}", serde_json::to_string(value)?);
    Ok(())
}

/// A server's text, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// In columns, under a heading. With no rows it prints nothing.
pub fn say_table<const N: usize>(
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<()> {
    let mut table = vec![heading.map(str::to_uppercase)];
    table.extend(rows.map(|row| row.map(|cell| printable(&cell))));
    let widths: [_; N] = std::array::from_fn(|column| {
        table.iter().map(|row| console::measure_text_width(&row[column])).max().unwrap_or(0)
    });
    for row in table.iter().filter(|_| table.len() > 1) {
        let pad = |(cell, width)| console::pad_str(cell, width, console::Alignment::Left, None);
        let cells: Vec<_> = row.iter().map(String::as_str).zip(widths).map(pad).collect();
        say!("{}", cells.join("  ").trim_end());
    }
    Ok(())
}

pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks for a yes or a no. Enter alone gives `default`, and the end of input gives no.
pub fn ask(question: &str, default: bool) -> Result<bool> {
    write!(io::stderr(), "{question} [{}] ", if default { "Y/n" } else { "y/N" })?;
    let mut answer = String::new();
    let is_answered = io::stdin().read_line(&mut answer)? > 0;
    Ok(match answer.trim().to_lowercase().as_str() {
        "" => is_answered && default,
        answer => matches!(answer, "y" | "yes"),
    })
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn local_day(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::system()).date().to_string()
}

pub fn local_time(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}
