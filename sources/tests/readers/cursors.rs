//! Reading JSON lines from a cursor, while the file grows, changes or moves.

use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::*;

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_growth_and_any_batches_give_the_records_and_exhibits_of_one_read(
        whole in select(line_fixtures()),
        cuts in vec((any::<Index>(), any::<bool>()), 0..10),
        max_bytes in prop_oneof![0..4_000u64, Just(u64::MAX)],
    ) {
        let bytes = fs::read(&whole.path).unwrap();
        let newlines: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at] == b'\n').collect();
        let length = |&(cut, at_newline): &(Index, bool)| {
            if at_newline { *cut.get(&newlines) } else { cut.index(bytes.len()) }
        };
        let mut lengths: Vec<_> = cuts.iter().map(length).chain([bytes.len()]).collect();
        lengths.sort();

        let scratch = Scratch::new();
        let (mut cursor, mut records) = (String::new(), Vec::new());
        let (mut exhibit_cursor, mut exhibits) = (String::new(), Vec::new());
        for length in lengths {
            let growing = transcript(&whole.agent, &scratch.write("s.jsonl", &bytes[..length]));
            records.extend(drain(&growing, &mut cursor, max_bytes));
            exhibits.extend(drain_exhibits(&growing, &mut exhibit_cursor, max_bytes));
        }
        prop_assert_eq!(records, read_all(&whole));
        prop_assert_eq!(exhibits, all_exhibits(&whole));
    }

    #[test]
    fn a_damaged_byte_or_cursor_never_stops_a_read(
        whole in select(line_fixtures()),
        (place, byte) in (any::<Index>(), any::<u8>()),
        cursor in ".{0,20}",
    ) {
        let mut bytes = fs::read(&whole.path).unwrap();
        *place.get_mut(&mut bytes) = byte;
        let scratch = Scratch::new();
        let damaged = transcript(&whole.agent, &scratch.write("s.jsonl", bytes));
        let batch = damaged.read(&cursor, u64::MAX).unwrap();
        prop_assert!(batch.finished && batch.skipped <= 2);
        prop_assert!(damaged.exhibits(&cursor, u64::MAX).unwrap().finished);
    }
}

#[test]
fn cursors_hold_no_words_of_the_transcript() {
    for transcript in line_fixtures() {
        let mut batch = transcript.read("", 1).unwrap();
        while !batch.finished {
            for word in [" ", "/", "pnpm", "toml", "make", "check"] {
                assert!(!batch.cursor.contains(word), "{}", batch.cursor);
            }
            batch = transcript.read(&batch.cursor, 1).unwrap();
        }
    }
}

#[test]
fn what_was_read_is_not_read_again() {
    let scratch = Scratch::new();
    let (old, new) = (claude_prompt("old").repeat(1000), claude_prompt("new"));
    let session = transcript("claude", &scratch.write("s.jsonl", &old));
    let first = session.read("", u64::MAX).unwrap();
    assert_eq!(first.bytes, session.size());

    let idle = session.read(&first.cursor, u64::MAX).unwrap();
    assert_eq!((idle.bytes, idle.finished, &idle.cursor), (0, true, &first.cursor));

    scratch.write("s.jsonl", old + &new);
    let next = session.read(&first.cursor, u64::MAX).unwrap();
    assert_eq!((next.bytes, acts(next.records)), (new.len() as u64, vec![prompt("new")]));
}

#[test]
fn a_file_that_shrank_or_was_replaced_is_read_from_its_start() {
    let scratch = Scratch::new();
    let file = |words: &[&str]| words.iter().map(|word| claude_prompt(word)).collect::<String>();
    for replacement in [&["a"][..], &["x", "b", "c"], &["a", "x", "c"]] {
        let session = transcript("claude", &scratch.write("s.jsonl", file(&["a", "b"])));
        let mut cursor = session.read("", u64::MAX).unwrap().cursor;
        scratch.write("s.jsonl", file(replacement));
        assert_eq!(drain(&session, &mut cursor, 1), read_all(&session));
    }
}

#[test]
fn a_missing_source_is_empty_and_keeps_the_cursor() {
    let scratch = Scratch::new();
    for agent in ["claude", "codex", "opencode", "gemini", "copilot", "cursor"] {
        let missing = transcript(agent, &scratch.path().join("gone"));
        let batch = missing.read("kept", 1).unwrap();
        assert_eq!((batch.records, &*batch.cursor, batch.finished), (vec![], "kept", true));
        assert_eq!((missing.size(), all_exhibits(&missing)), (0, vec![]));
    }
}

#[test]
fn a_rollout_is_followed_when_archived_or_packed() {
    let whole = transcript("codex", &fixture("codex/legacy.jsonl"));
    let bytes = fs::read(&whole.path).unwrap();
    let (head, tail) = bytes.split_at(bytes.len() / 2);
    for (name, content) in [
        ("archived_sessions/r.jsonl", bytes.clone()),
        ("sessions/2026/r.jsonl.zst", pack(&bytes)),
        ("archived_sessions/r.jsonl.zst", [pack(head), pack(tail)].concat()),
    ] {
        for length in (0..bytes.len()).step_by(997) {
            let scratch = Scratch::new();
            let path = scratch.write("sessions/2026/r.jsonl", &bytes[..length]);
            let (session, mut cursor) = (transcript("codex", &path), String::new());
            let mut records = drain(&session, &mut cursor, u64::MAX);
            fs::remove_file(path).unwrap();
            scratch.write(name, &content);
            records.extend(drain(&session, &mut cursor, 1));
            assert_eq!(records, read_all(&whole), "{name} after {length} bytes");
        }
    }
}

#[test]
fn a_packed_file_is_read_in_few_batches() {
    let scratch = Scratch::new();
    let packed = pack(claude_prompt("again").repeat(8192).as_bytes());
    let session = transcript("claude", &scratch.write("s.jsonl.zst", packed));
    let batches = std::iter::successors(session.read("", 1).ok(), |batch| {
        (!batch.finished).then(|| session.read(&batch.cursor, 1).unwrap())
    });
    let sizes: Vec<_> = batches.map(|batch| batch.records.len()).collect();
    assert_eq!((sizes.len(), sizes.iter().sum()), (14, 8192));
}

#[test]
fn a_truncated_packed_file_is_an_error_that_names_it() {
    let scratch = Scratch::new();
    let packed = pack(&fs::read(fixture("codex/legacy.jsonl")).unwrap());
    let path = scratch.write("cut.zst", &packed[..packed.len() / 2]);
    let error = format!("{:#}", transcript("codex", &path).read("", u64::MAX).unwrap_err());
    assert!(error.contains("cut.zst") && error.contains("damaged"), "{error}");
}
