//! Runs the programs that readers need, within limits of time and memory.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use crosslore_sources::Program;

use crate::child::{self, Limits};

const MAX_PRINTED_BYTES: u64 = 40 << 20;

/// What it prints for `file`, or nothing if it is not installed.
pub fn run(program: Program, file: &Path) -> Result<Option<String>> {
    // From the root, so that no name is taken for an option or an address.
    let file = file.canonicalize().context("could not begin")?;
    let file_mib = file.metadata().context("could not begin")?.len() >> 20;
    let (mut command, seconds, memory_mib);
    match program {
        Program::ReadPdf => {
            command = Command::new(env::current_exe().context("could not begin")?);
            command.arg("read-pdf").arg(file);
            (seconds, memory_mib) = ((15 + 10 * file_mib).min(600), 384 + 4 * file_mib);
        }
        Program::Tesseract => {
            let Ok(tesseract) = which::which("tesseract") else { return Ok(None) };
            command = Command::new(tesseract);
            // Its threads spend more time waiting for each other than they save.
            command.arg(file).arg("stdout").env("OMP_THREAD_LIMIT", "1");
            (seconds, memory_mib) = (60, 1024);
        }
    }
    command.stdin(Stdio::null());
    let limits = Limits {
        deadline: Instant::now() + Duration::from_secs(seconds),
        printed_bytes: MAX_PRINTED_BYTES,
        memory_bytes: Some(memory_mib << 20),
    };
    let printed = child::run(command, &limits).context("could not begin")?;
    let printed =
        printed.with_context(|| format!("was stopped at its limit of {seconds} seconds"))?;
    match printed.errors.lines().find(|line| !line.trim().is_empty()) {
        _ if printed.status.success() => Ok(Some(printed.output)),
        _ if printed.errors.contains("alloc") || printed.errors.contains("out of memory") => {
            bail!("was stopped at its limit of {memory_mib} MiB of memory")
        }
        Some(cause) if printed.status.code().is_some() => bail!("failed ({})", cause.trim()),
        _ => bail!("failed ({})", printed.status),
    }
}
