//! A seeded store after a year of heavy use: five sessions and 27 facts a day.
//!
//! Its words are this manual's, at random. Facts and queries are embedded for real. The turns get
//! random vectors, which cost the same to search and not an hour to make.

mod stand_in;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI64, Ordering};

use anyhow::Result;
use crosslore_memory::{Corpus, Kind, Note, Pace, Place, Scope, Store};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::support::{Chat, Dice, Sandbox, files_under};
use stand_in::StandIn;

const DAYS: usize = 365;
const SESSIONS: usize = 1825;
const FACTS: usize = 10_000;
/// Each is a prompt, two commands, a read, an edit and a reply, of which four are turns.
const EXCHANGES: usize = 50_000;
const FILES: usize = 500;
/// Of a file that is read. It brings the transcripts to about 450 MB.
const OUTPUT_WORDS: usize = 1050;

pub struct Year {
    pub sandbox: Sandbox,
    pub app: PathBuf,
    /// A line that a failed command printed.
    pub error: String,
    /// 1 for the whole year, 10 for a tenth of it.
    pub part: usize,
    words: Vec<String>,
    dice: Dice,
}

impl Year {
    /// Nothing is imported yet.
    pub fn transcripts(part: usize) -> Self {
        let sandbox = Sandbox::new().with_encoder();
        for file in 0..FILES {
            sandbox
                .write(format!("app/src/part{file}.rs"), format!("pub fn handle_{file}() {{}}\n"));
        }
        let (app, words) = (sandbox.repository("app"), words_of_the_manual());
        let mut year = Self { sandbox, app, error: String::new(), part, words, dice: Dice::new(1) };
        let (sessions, output) = (SESSIONS / part, year.text(OUTPUT_WORDS));
        for session in 0..sessions {
            let until = |session| EXCHANGES / part * session / sessions;
            let start = year.date(session, sessions);
            year.error = year.converse(start, until(session + 1) - until(session), &output);
        }
        year
    }

    pub fn turns(&self) -> usize {
        EXCHANGES / self.part * 4
    }

    pub fn text(&self, words: usize) -> String {
        let word = |_| self.words[self.dice.below(self.words.len())].as_str();
        (0..words).map(word).collect::<Vec<_>>().join(" ")
    }

    /// Adds the facts, and does what the worker would have done along the way.
    pub fn settle(&self) -> Result<()> {
        self.add_facts()?;
        self.sandbox.run(&self.app, &["reindex", "--in", "facts"]);
        let data = self.sandbox.data();
        // The judge would take long to find nothing in them.
        rusqlite::Connection::open(Store::file(&data))?.execute("DELETE FROM unjudged", ())?;
        let index = rusqlite::Connection::open(data.join("index-v3.db"))?;
        let id = index.query_row("SELECT name FROM encoders", (), |row| row.get(0))?;
        let mut store = Store::open(&data, Pace::Command, Timestamp::now)?;
        store.set_encoder(Box::new(StandIn { id, dice: Dice::new(2) }));
        store.index_history()?;
        while store.embed(Corpus::Turns, 5000)? > 0 {}
        self.sandbox.run(&self.app, &["reindex"]);
        assert!(self.sandbox.crosslore(&self.app, &["search", "hook"]).stderr.is_empty());
        Ok(())
    }

    /// Of one of `count` things that are spread evenly up to an hour ago.
    fn date(&self, place: usize, count: usize) -> Timestamp {
        let minutes = DAYS * 1440 / self.part * (count - 1 - place) / count;
        Timestamp::now() - SignedDuration::from_mins(minutes as i64 + 60)
    }

    /// Returns the last error.
    fn converse(&self, start: Timestamp, exchanges: usize, output: &str) -> String {
        let (mut chat, mut error) = (Chat::new(&self.sandbox, &self.app), String::new());
        for exchange in 0..exchanges {
            let at = start + SignedDuration::from_mins(2 * exchange as i64);
            chat.date = Some(at.to_string().leak());
            chat.prompt(&(self.text(20) + "?"));
            let make = format!("make {}", self.text(2));
            if exchange % 4 == 0 {
                error = format!("error: could not open {}", self.text(5));
                chat.fail(&make, &error);
            } else {
                chat.pass(&make);
            }
            let file = format!("src/part{}.rs", self.dice.below(FILES));
            chat.pass(&format!("cargo test {}", self.text(2)));
            chat.tool("Read", json!({"file_path": self.app.join(&file)}), output, false);
            chat.edit(&file).reply(&self.text(80));
        }
        error
    }

    /// One in five names a file, and one in ten a function.
    fn add_facts(&self) -> Result<()> {
        static NOW: AtomicI64 = AtomicI64::new(0);
        let clock = || Timestamp::from_second(NOW.load(Ordering::Relaxed)).unwrap();
        let store = Store::open(&self.sandbox.data(), Pace::Command, clock)?;
        let project = store.project(&Place { is_repository: true, ..Place::plain(&self.app) })?;
        let (kinds, batches) = (Kind::WORDS, FACTS / self.part / 25);
        for batch in 0..batches {
            NOW.store(self.date(batch, batches).as_second(), Ordering::Relaxed);
            let note = |_| {
                let file = self.dice.below(FILES);
                let name = match self.dice.below(10) {
                    0 | 1 => format!(" in src/part{file}.rs"),
                    2 => format!(" with handle_{file}()"),
                    _ => String::new(),
                };
                let kind = kinds[self.dice.below(kinds.len())].parse().ok();
                Note {
                    text: self.text(12) + &name,
                    kind,
                    scope: Some(Scope::Project),
                    ..Note::default()
                }
            };
            store.load(&project, &(0..25).map(note).collect::<Vec<_>>())?;
        }
        assert!(self.sandbox.facts(&self.app).len() >= FACTS / self.part);
        Ok(())
    }
}

fn words_of_the_manual() -> Vec<String> {
    let docs = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("docs"));
    let pages = docs.iter().filter(|file| file.extension().is_some_and(|it| it == "md"));
    let manual: String = pages.filter_map(|file| fs::read_to_string(file).ok()).collect();
    // Beside random words, these would be taken for the labels of secrets.
    let labels = ["pass", "secret", "token", "key", "pw", "auth", "bearer", "cookie", "cred"];
    let is_label = |word: &str| labels.iter().any(|label| word.to_lowercase().contains(label));
    let words = manual.split(|c: char| !c.is_ascii_alphabetic());
    words.filter(|word| word.len() > 1 && !is_label(word)).map(String::from).collect()
}
