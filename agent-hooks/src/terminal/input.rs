//! Reads text as people save it: with a byte order mark, as UTF-16, with CRLF or blank lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Reported, describe, hint, say};

/// Of a settings or instruction file. The rest is not read.
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_LINE_BYTES: u64 = 32 << 20;
const MAX_LINES_AT_ONCE: usize = 200;

fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

pub fn read_text(path: &Path) -> io::Result<String> {
    text_of(File::open(path)?)
}

/// Standard input, as one text.
pub fn read_input() -> io::Result<String> {
    text_of(io::stdin())
}

fn text_of(source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    decoded(source.take(MAX_FILE_BYTES)).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// All of standard input, or an error where [`read_input`] would cut or mend it.
pub fn read_exact_input(max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    decoded(io::stdin()).take(max_bytes + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= max_bytes, "the input is over {} MiB", max_bytes >> 20);
    String::from_utf8(bytes).ok().context("the input is not UTF-8")
}

/// Asks for a key without showing it, or reads it from a pipe.
pub fn read_secret() -> io::Result<String> {
    if super::is_attended() {
        let terminal = console::Term::stderr();
        terminal.write_str("Key: ")?;
        return terminal.read_secure_line();
    }
    io::read_to_string(decoded(io::stdin().take(MAX_FILE_BYTES)))
}

/// Standard input, for a command that answers each line with a line.
pub struct Lines {
    input: BufReader<Box<dyn Read>>,
    number: usize,
}

impl Lines {
    /// Gives `answer` the lines that have arrived, never waiting for more, and prints what it
    /// returns for each. A line that fails is named on standard error and answered with
    /// `placeholder`, so that results stay in step.
    pub fn answer(
        placeholder: &str,
        mut answer: impl FnMut(&[String]) -> Result<Vec<Result<String>>>,
    ) -> Result<()> {
        let mut lines = Self {
            input: BufReader::with_capacity(1 << 16, Box::new(decoded(io::stdin()))),
            number: 0,
        };
        let mut all_went_well = true;
        loop {
            let (numbers, texts): (Vec<_>, Vec<_>) = lines.arrived()?.into_iter().unzip();
            if texts.is_empty() {
                return if all_went_well { Ok(()) } else { Err(Reported.into()) };
            }
            for (number, result) in numbers.into_iter().zip(answer(&texts)?) {
                if let Err(error) = &result {
                    hint!("crosslore: line {number}: {}", describe(error));
                    all_went_well = false;
                }
                say!("{}", result.as_deref().unwrap_or(placeholder));
            }
        }
    }

    fn arrived(&mut self) -> Result<Vec<(usize, String)>> {
        let mut lines = Vec::new();
        while lines.is_empty()
            || (lines.len() < MAX_LINES_AT_ONCE && self.input.buffer().contains(&b'\n'))
        {
            let mut line = Vec::new();
            let length = self.input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
            if length == 0 {
                break;
            }
            self.number += 1;
            ensure!(
                (length as u64) < MAX_LINE_BYTES,
                "line {} is over 32 MiB; give one item a line",
                self.number
            );
            // Bytes that are not UTF-8 most likely come from a Western code page.
            let text = String::from_utf8(line).unwrap_or_else(|bytes| {
                bytes.as_bytes().iter().map(|&byte| char::from(byte)).collect()
            });
            let pieces = text.split('\r').map(str::trim).filter(|piece| !piece.is_empty());
            lines.extend(pieces.map(|piece| (self.number, piece.into())));
        }
        Ok(lines)
    }
}
