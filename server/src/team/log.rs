//! The server's log: one JSON object a line, on standard error.
//!
//! Lines hold ids, routes and codes, never what a client wrote. A thread of its own writes them, so
//! that a reader who falls behind loses lines and holds up no request.

use std::io::{Write, stderr};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender, SyncSender};
use std::time::Duration;

use crosslore_memory::redact;
use serde::Serialize;
use serde_json::{Value, json};

const MAX_WAITING_LINES: usize = 10_000;

enum Message {
    Line(String),
    Flush(Sender<()>),
}

static LOST: AtomicU64 = AtomicU64::new(0);
static WRITER: LazyLock<SyncSender<Message>> = LazyLock::new(|| {
    let (sender, messages) = mpsc::sync_channel(MAX_WAITING_LINES);
    std::thread::spawn(move || {
        for message in messages {
            match message {
                Message::Line(line) => drop(stderr().write_all(line.as_bytes())),
                Message::Flush(done) => drop(done.send(())),
            }
        }
    });
    sender
});

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Info,
    Warn,
    Error,
}

#[derive(Serialize)]
struct Line<'a> {
    time: String,
    level: Level,
    event: &'a str,
    #[serde(flatten)]
    fields: Value,
}

/// `fields` is an object. Those that are null are left out.
pub fn write(level: Level, event: &str, mut fields: Value) {
    if let Some(fields) = fields.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
        let lost = LOST.swap(0, Ordering::Relaxed);
        fields.extend((lost > 0).then(|| ("lines_lost".into(), lost.into())));
    }
    let lost = 1 + fields["lines_lost"].as_u64().unwrap_or(0);
    let line = Line { time: format!("{:.3}", jiff::Timestamp::now()), level, event, fields };
    let line = serde_json::to_string(&line).unwrap_or_default() + "\n";
    if WRITER.try_send(Message::Line(line)).is_err() {
        LOST.fetch_add(lost, Ordering::Relaxed);
    }
}

pub fn failure(event: &str, error: &anyhow::Error) {
    write(Level::Error, event, json!({"detail": redact(&format!("{error:#}"))}));
}

/// A panic's own message may quote a fact, so only its place is logged.
pub fn catch_panics() {
    std::panic::set_hook(Box::new(|panic| {
        write(Level::Error, "panic", json!({"at": panic.location().map(ToString::to_string)}));
    }));
}

pub fn flush() {
    let (done, flushed) = mpsc::channel();
    let _ = WRITER.try_send(Message::Flush(done));
    let _ = flushed.recv_timeout(Duration::from_secs(1));
}
