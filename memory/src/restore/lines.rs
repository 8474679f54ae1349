//! Cuts an export into lines, and checks each.

use std::io::{BufRead, Read};

use anyhow::{Error, Result, anyhow, ensure};
use serde_json::Value;

use crate::export::line::{Line, VERSION};

/// A fact with many thousands of versions stays under it.
const MAX_LINE_BYTES: u64 = 32 << 20;

pub(super) struct Lines<'a> {
    text: &'a mut dyn BufRead,
    /// Of the last one, as an editor counts.
    pub number: usize,
    /// Without blank ones.
    pub count: usize,
    pub bytes: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a mut dyn BufRead) -> Self {
        Self { text, number: 0, count: 0, bytes: 0 }
    }

    /// The inner error is one line's, and the outer one ends the file.
    pub fn next(&mut self) -> Result<Option<Result<Line>>> {
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            line.clear();
            if (&mut self.text).take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
            self.number += 1;
        }
        self.count += 1;
        self.bytes += line.len();
        if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            self.text.skip_until(b'\n')?;
            return Ok(Some(Err(anyhow!("it is over {} MiB", MAX_LINE_BYTES >> 20))));
        }
        let Ok(value) = serde_json::from_slice::<Value>(&line) else {
            return Ok(Some(Err(anyhow!("it is not valid JSON"))));
        };
        // Before the sum, which a later version may work out in another way.
        if value["type"] == "crosslore-export" {
            let version = &value["version"];
            ensure!(
                version.as_f64().is_none_or(|version| version <= VERSION as f64),
                "it is in version {version} of the export format, and this release reads up to \
                 version {VERSION}; upgrade crosslore, and import it again"
            );
        }
        let name = match (value["type"].as_str(), value["id"].as_str().or(value["path"].as_str())) {
            (Some(kind), Some(id)) => format!("{kind:.20} {id:.80}: "),
            _ => String::new(),
        };
        Ok(Some(Line::parse(value).map_err(|error| anyhow!("{name}{:.200}", error.to_string()))))
    }

    pub fn second_export(&self) -> Error {
        anyhow!("another export begins at line {}; import each as a file of its own", self.number)
    }
}
