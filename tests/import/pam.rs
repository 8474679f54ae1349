//! Portable Agent Memory, in and out. The fixtures' hashes were made by Python and JavaScript.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::export::Machine;
use crate::support::{made_up_token, succeed};
use crate::{assert_holds, assert_lacks};

const VALID: &str = include_str!("../fixtures/pam/valid.pam");
const HARBOUR: &str = include_str!("../fixtures/pam/harbour.pam");
const HARBOUR_CBOR: &[u8] = include_bytes!("../fixtures/pam/harbour.pam.cbor");

fn machine() -> Machine {
    Machine::new("app", None)
}

fn edited(file: &str, edit: impl Fn(&mut Value)) -> String {
    let mut file: Value = file.parse().unwrap();
    edit(&mut file);
    file.to_string()
}

#[test]
fn knowledge_becomes_facts_and_events_become_history_once() {
    let here = machine();
    assert_eq!((here.import(VALID), here.import(VALID)), ([1, 1, 3, 0], [0; 4]));
    assert_eq!(
        here.texts(),
        [
            "deploy: Ship the timetable.\nSwitch pools on Tuesday.",
            "ferry runs hourly",
            "units: metric"
        ]
    );
    let hit = &here.json(&["search", "café", "--in", "history"])[0];
    assert_eq!((&hit["agent"], &hit["at"]), (&json!("pam"), &json!("2026-06-01T09:00:00Z")));
    assert_eq!(here.json(&["list"])[0]["created_at"], "2026-06-01T09:00:00Z");
}

#[test]
fn cbor_and_json_saved_in_any_way_give_the_same() {
    let utf16 = format!("\u{feff}{HARBOUR}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let without_defaults = edited(HARBOUR, |file| {
        file["identity"][0]
            .as_object_mut()
            .unwrap()
            .retain(|name, _| !matches!(&**name, "tags" | "language"));
    });
    let saved = [
        HARBOUR.into(),
        format!("\u{feff}{}", HARBOUR.replace('\n', "\r\n")),
        edited(HARBOUR, Value::sort_all_objects),
        without_defaults,
    ];
    for bytes in saved.map(String::into_bytes).into_iter().chain([utf16, HARBOUR_CBOR.into()]) {
        let here = machine();
        assert_eq!(here.import(bytes), [1, 4, 4, 0]);
        assert_holds!(
            here.texts().join("|"),
            "The timetable is stored in 数据库 tides",
            "Never sail in fog",
            "time format: 24h",
            "Requires: slack water"
        );
        assert_lacks!(here.texts().join("|"), "herring", "gruff");
        assert_holds!(
            here.run(&["search", "herring gruff buoy quai"]),
            "likes herring",
            "harbourmaster",
            "buy paint",
            "n°7"
        );
    }
}

#[test]
fn the_browser_extensions_dialect_is_verified_too() {
    let (here, file) = (machine(), include_str!("../fixtures/pam/browser-every-kind.pam"));
    assert_eq!(here.import(include_str!("../fixtures/pam/browser-dialect.pam")), [1, 1, 0, 0]);
    assert_eq!(here.import(file.replace("helix", "nano")), [1, 1, 2, 1]);
    assert_eq!(here.import(file)[2..], [1, 0]);
    assert_eq!(
        here.texts(),
        [
            "The café opens at dawn 🌊",
            "bail: Empty the boat.\nFind a bucket; Scoop",
            "editor: helix"
        ]
    );
}

#[test]
fn a_tampered_entry_is_refused_and_named_and_the_rest_arrives() {
    let twice =
        VALID.replace("\"object\": \"hourly\"", "\"object\": \"daily\", \"object\": \"hourly\"");
    for file in [include_str!("../fixtures/pam/tampered.pam"), &twice] {
        let here = machine();
        let (counts, _, said) = here.try_import(file, &[]);
        assert_eq!(counts, [1, 1, 2, 1]);
        assert_holds!(said, "semantic entry 1 (blake3:243310a22c12", "tampered");
        here.assert_has_no("daily");
    }
}

#[test]
fn a_file_that_cannot_be_verified_is_refused_whole() {
    for (file, why) in [
        (
            edited(VALID, |file| file["procedural"] = json!([])).into_bytes(),
            "root hash does not match",
        ),
        (edited(VALID, |file| file["pam_version"] = json!("2.0")).into_bytes(), "version 2.0"),
        (VALID[..900].into(), "cut off"),
        (HARBOUR_CBOR[..900].into(), "cut off"),
    ] {
        let (counts, code, said) = machine().try_import(file, &[]);
        assert_eq!((counts, code), ([0, 0, 0, 1], 1));
        assert_holds!(said, why);
    }
}

#[test]
fn an_unsigned_file_is_taken_with_a_note_and_redacted() {
    let (here, token) = (machine(), made_up_token());
    let entry =
        json!({"subject": "CI", "predicate": "pushes with", "object": token, "confidence": 1});
    let (counts, _, said) =
        here.try_import(json!({"pam_version": "1.0", "semantic": [entry, 7]}).to_string(), &[]);
    assert_eq!(counts, [0, 0, 1, 1]);
    assert_holds!(said, "no root hash");
    assert_eq!(here.texts(), ["CI pushes with [redacted]"]);
}

#[test]
fn an_export_has_only_the_sdks_fields_and_is_read_back() {
    let (old, new) = Machine::pair();
    old.chat()
        .prompt("We use pnpm in this repo. Backups go to the zanzibar bucket.")
        .reply("Noted 🌊")
        .stop();
    old.run(&["add", "Prices are in cents", "--why", "floats round: badly", "--kind", "gotcha"]);
    old.run(&["add", "Keep answers short", "--scope", "global"]);
    old.run(&["retire", &old.run(&["add", "Releases go out on Fridays"])]);
    old.run(&[
        "forget",
        old.json(&["search", "zanzibar", "--in", "facts"])[0]["id"].as_str().unwrap(),
    ]);
    let export = old.run(&["export", "--format", "pam", "--history"]);
    assert_lacks!(export, "zanzibar", "Fridays");

    let (ours, theirs): (Value, Value) = (export.parse().unwrap(), VALID.parse().unwrap());
    let keys = |object: &Value| {
        object.as_object().unwrap().keys().cloned().collect::<std::collections::BTreeSet<_>>()
    };
    for part in ["", "/source_agent", "/semantic/0", "/episodic/0"] {
        assert_eq!(keys(ours.pointer(part).unwrap()), keys(theirs.pointer(part).unwrap()));
    }
    assert_eq!((new.import(&export), new.import(&export)), ([1, 2, 3, 0], [0; 4]));
    let read = |machine: &Machine| {
        let facts = machine.sandbox.facts(&machine.app).into_iter();
        facts
            .map(|fact| {
                ["text", "why", "kind", "scope", "updated_at"].map(|name| fact[name].clone())
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(read(&new), read(&old));
    assert_eq!(new.import(machine().run(&["export", "--format", "pam"])), [0; 4]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_words_are_read_back(words in "[a-zé数🌊\"\\\\/<{ ]{0,40}") {
        let (old, new) = Machine::pair();
        succeed(old.sandbox.feed(&old.app, &["add", "-"], format!("Mind the {words} gap")));
        prop_assert_eq!(new.import(old.run(&["export", "--format", "pam"])), [0, 0, 1, 0]);
        prop_assert_eq!(new.texts(), old.texts());
    }

    #[test]
    fn a_changed_byte_never_becomes_a_fact(is_cbor: bool, at: prop::sample::Index, byte: u8) {
        let (whole, here) = (machine(), machine());
        whole.import(HARBOUR);
        let mut bytes = if is_cbor { HARBOUR_CBOR } else { HARBOUR.as_bytes() }.to_vec();
        *at.get_mut(&mut bytes) = byte;
        prop_assert!(here.try_import(bytes, &[]).1 <= 1);
        let facts = whole.texts();
        prop_assert!(here.texts().iter().all(|text| facts.contains(text)));
    }
}
