//! Times the readers on 50 MB transcripts: `cargo bench -p crosslore-sources`.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use crosslore_sources::{Transcript, discover};
use rusqlite::Connection;

const TRANSCRIPT_BYTES: usize = 50_000_000;
const BATCH_BYTES: u64 = 4 << 20;
const RUNS: usize = 9;

fn main() -> Result<()> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let scratch = tempfile::tempdir()?;
    for name in ["claude/tools.jsonl", "codex/direct-tools.jsonl"] {
        let turn = fs::read(fixtures.join(name))?;
        let path = scratch.path().join("session.jsonl");
        fs::write(&path, turn.repeat(TRANSCRIPT_BYTES / turn.len()))?;
        let mut file = File::options().append(true).open(&path)?;
        measure(&path, || Ok(file.write_all(&turn)?))?;
    }

    let path = scratch.path().join("opencode.db");
    let writer = Connection::open(&path)?;
    writer.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")?;
    writer.execute_batch(&fs::read_to_string(fixtures.join("opencode/sessions.sql"))?)?;
    writer.execute_batch(
        "CREATE TEMP TABLE first_messages AS SELECT * FROM message;
         CREATE TEMP TABLE first_parts AS SELECT * FROM part;",
    )?;
    let mut copies = 0;
    let mut grow = || {
        copies += 1;
        Ok(writer.execute_batch(&format!(
            "INSERT INTO message SELECT '{copies:05}' || id, session_id,
                 time_created + {copies} * 1000000, time_updated, data FROM first_messages;
             INSERT INTO part SELECT '{copies:05}' || id, '{copies:05}' || message_id, session_id,
                 time_created, time_updated, data FROM first_parts;"
        ))?)
    };
    // About 50 MB in the first session, counting its messages as well as its parts.
    (0..3_500).try_for_each(|_| grow())?;
    measure(&path, grow)
}

/// Prints the medians for the first session in `path`, to which `grow` adds a copy of the fixture.
fn measure(path: &Path, mut grow: impl FnMut() -> Result<()>) -> Result<()> {
    let transcript = discover(path)?.found.remove(0).transcript;
    let megabytes = transcript.size() as f64 / 1e6;
    let mut cursor = String::new();
    let import = median(|| {
        cursor.clear();
        time_reading(&transcript, &mut cursor)
    })?;
    let exhibits = median(|| time_exhibits(&transcript))?;
    let idle = median(|| time_reading(&transcript, &mut cursor))?;
    let turn = median(|| grow().and_then(|()| time_reading(&transcript, &mut cursor)))?;
    println!(
        "{}: {megabytes:.0} MB at {:.0} MB/s, new turn {turn:.0?}, nothing new {idle:.0?}, \
         exhibits at {:.0} MB/s",
        transcript.agent,
        megabytes / import.as_secs_f64(),
        megabytes / exhibits.as_secs_f64(),
    );
    Ok(())
}

fn time_reading(transcript: &Transcript, cursor: &mut String) -> Result<Duration> {
    let start = Instant::now();
    loop {
        let batch = transcript.read(cursor, BATCH_BYTES)?;
        *cursor = batch.cursor;
        if batch.finished {
            return Ok(start.elapsed());
        }
    }
}

fn time_exhibits(transcript: &Transcript) -> Result<Duration> {
    let start = Instant::now();
    let mut batch = transcript.exhibits("", BATCH_BYTES)?;
    while !batch.finished {
        batch = transcript.exhibits(&batch.cursor, BATCH_BYTES)?;
    }
    Ok(start.elapsed())
}

fn median(run: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let mut times = std::iter::repeat_with(run).take(RUNS).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[RUNS / 2])
}
