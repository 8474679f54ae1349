//! Fixtures, scratch files, and ways to read a transcript to its end.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use crosslore_memory::{Act, Exhibit, Record, Todo};
use crosslore_sources::{Transcript, discover};
use rusqlite::Connection;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};
use tempfile::TempDir;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn transcript(agent: &str, path: &Path) -> Transcript {
    Transcript { agent: agent.into(), session: "the-hook's-id".into(), path: path.into() }
}

/// Every fixture of JSON lines, subagents included.
pub fn line_fixtures() -> Vec<Transcript> {
    let of = |agent| {
        let files = fs::read_dir(fixture(agent)).unwrap();
        files.map(move |file| transcript(agent, &file.unwrap().path()))
    };
    let mut all: Vec<_> =
        ["claude", "codex", "gemini", "copilot"].into_iter().flat_map(of).collect();
    all.sort_by_key(|transcript| transcript.path.clone());
    all
}

pub fn sessions(path: &Path) -> Vec<Transcript> {
    discover(path).unwrap().found.into_iter().map(|found| found.transcript).collect()
}

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// The sample database, with its writer still connected.
    pub fn opencode(&self, name: &str) -> (PathBuf, Connection) {
        let path = self.write(name, "");
        let connection = Connection::open(&path).unwrap();
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF").unwrap();
        let sample = fs::read_to_string(fixture("opencode/sessions.sql")).unwrap();
        connection.execute_batch(&sample).unwrap();
        (path, connection)
    }
}

pub fn claude_prompt(text: &str) -> String {
    format!("{}\n", json!({"type": "user", "message": {"role": "user", "content": text}}))
}

pub fn pack(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

/// Reads on from `cursor` until nothing is left.
pub fn drain(transcript: &Transcript, cursor: &mut String, max_bytes: u64) -> Vec<Record> {
    let mut records = Vec::new();
    loop {
        let batch = transcript.read(cursor, max_bytes).unwrap();
        assert!(batch.finished || batch.cursor != *cursor, "no progress");
        *cursor = batch.cursor;
        records.extend(batch.records);
        if batch.finished {
            return records;
        }
    }
}

pub fn read_all(transcript: &Transcript) -> Vec<Record> {
    drain(transcript, &mut String::new(), u64::MAX)
}

pub fn acts(records: Vec<Record>) -> Vec<Act> {
    records.into_iter().map(|record| record.act).collect()
}

pub fn prompt(text: &str) -> Act {
    Act::Prompt(text.into())
}

pub fn render(records: &[Record]) -> String {
    records.iter().fold(String::new(), |mut text, Record { key, at, act }| {
        writeln!(text, "{} {at:.0} {act:?}", &key[..6]).unwrap();
        text
    })
}

/// Takes exhibits from `cursor` on until nothing is left.
pub fn drain_exhibits(
    transcript: &Transcript,
    cursor: &mut String,
    max_bytes: u64,
) -> Vec<Exhibit> {
    let mut exhibits = Vec::new();
    loop {
        let batch = transcript.exhibits(cursor, max_bytes).unwrap();
        assert!(batch.finished || batch.cursor != *cursor, "no progress");
        *cursor = batch.cursor;
        exhibits.extend(batch.exhibits);
        if batch.finished {
            return exhibits;
        }
    }
}

pub fn all_exhibits(transcript: &Transcript) -> Vec<Exhibit> {
    drain_exhibits(transcript, &mut String::new(), u64::MAX)
}

pub fn foreign(text: &str) -> Exhibit {
    Exhibit::Foreign(text.into())
}

pub fn ours(text: &str) -> Exhibit {
    Exhibit::Ours(text.into())
}

pub fn lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub fn reply(text: &str) -> Act {
    Act::Reply(text.into())
}

pub fn todo(key: &str, text: &str, is_open: bool) -> Todo {
    Todo { key: key.into(), text: Some(text.into()), is_open: Some(is_open) }
}

/// Asks after each line, as a hook might, and checks that asking once gives the same.
pub fn compactions_as_it_grows(whole: &Transcript) -> usize {
    let (scratch, mut written, mut cursor) = (Scratch::new(), String::new(), String::new());
    let mut count = 0;
    for line in fs::read_to_string(&whole.path).unwrap().split_inclusive('\n') {
        written.push_str(line);
        let growing = transcript(&whole.agent, &scratch.write("s.jsonl", &written));
        let new = growing.compactions(&cursor).unwrap();
        (count, cursor) = (count + new.count, new.cursor);
    }
    assert_eq!(count, whole.compactions("").unwrap().count);
    count
}
