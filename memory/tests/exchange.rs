//! Two stores that are changed apart, and restore each other's exports in any order, end up alike.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering};

use anyhow::Result;
use crosslore_memory::{
    Act, Change, ExportedProject, Extent, Fact, Heading, Listing, Note, Pace, Place, Project,
    Record, Restored, Restorer, Session, Source, Store, Stretch,
};
use jiff::Timestamp;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

/// Few, so that both stores say the same ones.
const WORDS: [&str; 5] = ["zanzibar", "quokka", "marzipan", "fjord", "obelisk"];
const FILE: &str = "/memories/notes.md";

fn clock() -> Timestamp {
    static NOW: AtomicI64 = AtomicI64::new(1_800_000_000_000);
    Timestamp::from_millisecond(NOW.fetch_add(1, Ordering::Relaxed)).unwrap()
}

fn sentence(word: &str) -> String {
    format!("Never touch {word}ish {word}s.")
}

#[derive(Clone, Debug)]
enum Step {
    Add(&'static str),
    Tell(&'static str),
    Update(Index, Option<&'static str>),
    Retire(Index),
    Forget(Index),
    ToggleLine(u8),
    Export,
    /// Any export so far, however old, and also its own.
    Restore(Index),
}

fn steps() -> impl Strategy<Value = Vec<(bool, Step)>> {
    let (word, index) = (|| prop::sample::select(&WORDS[..]), any::<Index>);
    let step = prop_oneof![
        2 => word().prop_map(Step::Add),
        2 => word().prop_map(Step::Tell),
        2 => (index(), prop::option::of(word())).prop_map(|(fact, word)| Step::Update(fact, word)),
        1 => index().prop_map(Step::Retire),
        2 => index().prop_map(Step::Forget),
        2 => (0..3_u8).prop_map(Step::ToggleLine),
        3 => Just(Step::Export),
        3 => index().prop_map(Step::Restore),
    ];
    prop::collection::vec((any::<bool>(), step), 1..30)
}

struct Home {
    store: Store,
    project: Project,
    _folder: TempDir,
}

struct Into<'a> {
    project: &'a Project,
    new: usize,
    skipped: Vec<String>,
}

impl Restorer for Into<'_> {
    fn place(&mut self, _: &ExportedProject, _: &Heading) -> Result<Option<Project>> {
        Ok(Some(self.project.clone()))
    }

    fn skip(&mut self, what: &str) {
        self.skipped.push(what.into());
    }

    fn note(&mut self, _: &str) {}

    fn add(&mut self, _: &Project, new: &Restored) {
        self.new += new.facts + new.turns + new.files + new.erased;
    }
}

impl Home {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let store = Store::open(folder.path(), Pace::Hook(Default::default()), clock).unwrap();
        let project = store.project(&Place::plain(folder.path())).unwrap();
        Self { store, project, _folder: folder }
    }

    fn facts(&self) -> Vec<Fact> {
        self.store.list(&self.project, &Listing { status: None, offset: 0, limit: None }).unwrap()
    }

    fn export(&self) -> String {
        let extent = Extent { project: &self.project, is_everywhere: false, has_history: true };
        let mut bytes = Vec::new();
        self.store.export(extent, None, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    /// How much was new.
    fn restore(&self, export: &str) -> usize {
        let mut into = Into { project: &self.project, new: 0, skipped: Vec::new() };
        self.store.restore(&mut export.as_bytes(), &mut into).unwrap();
        assert_eq!(into.skipped, [""; 0]);
        into.new
    }

    /// Each fact's events and how it reads, and the lines of the file.
    fn state(&self) -> (BTreeMap<String, String>, BTreeSet<String>) {
        let lines = self.export();
        let lines = lines.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
        let facts = lines.filter(|line| line["type"] == "fact").map(|fact| {
            let events = fact["events"].as_array().unwrap().iter();
            let events: BTreeSet<_> =
                events.map(|it| format!("{} {}", it["id"], it["body"])).collect();
            (
                fact["id"].to_string(),
                format!("{} {} {} {events:?}", fact["text"], fact["status"], fact["pinned"]),
            )
        });
        let file = self.store.files(&self.project, "app").read(FILE).unwrap().unwrap_or_default();
        (facts.collect(), file.lines().map(String::from).collect())
    }

    fn tell(&self, text: String) {
        let (id, at) = (clock().to_string(), clock());
        let acts = [Act::Prompt(text.clone()), Act::Reply(format!("Noted: {text}"))];
        let records: Vec<_> =
            (0..).zip(acts).map(|(n, act)| Record { key: format!("{id}{n}"), at, act }).collect();
        let (session, transcript) = (Session { agent: "claude", id: &id }, Path::new("t"));
        let stretch = Stretch {
            session,
            transcript,
            from: "",
            to: "1",
            records: &records,
            final_reply: None,
        };
        self.store.capture(&self.project, &stretch).unwrap();
    }

    fn toggle_line(&self, number: u8) {
        let (files, line) =
            (self.store.files(&self.project, "app"), format!("Entry number {number}\n"));
        match files.read(FILE).unwrap() {
            None => files.create(FILE, &line),
            Some(text) if text == line => files.delete(FILE),
            Some(text) if text.contains(&line) => {
                files.edit(FILE, |text| Ok(text.replace(&line, "")))
            }
            Some(_) => files.edit(FILE, |text| Ok(format!("{text}{line}"))),
        }
        .unwrap()
    }

    /// Returns the id of a fact that it forgot.
    fn take(&self, step: &Step, exports: &mut Vec<String>) -> Option<String> {
        let (store, project) = (&self.store, &self.project);
        let mut facts = self.facts();
        facts.retain(|fact| fact.text.starts_with("Never"));
        let pick = |index: &Index| (!facts.is_empty()).then(|| index.get(&facts));
        match step {
            Step::Add(word) => {
                let note = Note { text: sentence(word), ..Note::default() };
                store.save(project, &[note], &Source::by_hand()).unwrap();
            }
            Step::Tell(word) => self.tell(sentence(word)),
            Step::Update(fact, word) => {
                let fact = pick(fact)?;
                let change = Change {
                    text: word.map(sentence),
                    pinned: Some(!fact.pinned),
                    ..Change::default()
                };
                store.update(project, fact, &change, &Source::by_hand()).unwrap();
            }
            Step::Retire(fact) => store.retire(project, pick(fact)?).unwrap(),
            Step::Forget(fact) => {
                let fact = pick(fact)?;
                store.forget(project, fact).unwrap();
                return Some(fact.id.clone());
            }
            Step::ToggleLine(number) => self.toggle_line(*number),
            Step::Export => exports.push(self.export()),
            Step::Restore(export) if !exports.is_empty() => {
                _ = self.restore(&exports[export.index(exports.len())])
            }
            Step::Restore(_) => {}
        }
        None
    }
}

fn play(steps: &[(bool, Step)]) -> ([Home; 2], Vec<String>, Vec<String>) {
    let (homes, mut exports) = ([Home::new(), Home::new()], Vec::new());
    let take = |(side, step): &(bool, Step)| homes[usize::from(*side)].take(step, &mut exports);
    let forgotten = steps.iter().filter_map(take).collect();
    (homes, exports, forgotten)
}

/// A restore may erase or retire a twin, which the other store has then to hear of.
fn exchange([a, b]: &[Home; 2]) {
    for _ in 0..2 {
        a.restore(&b.export());
        b.restore(&a.export());
    }
}

#[test]
fn no_turn_still_says_a_fact_that_was_forgotten_elsewhere_and_then_said_anew() {
    let (here, there) = (Home::new(), Home::new());
    there.tell(sentence("marzipan"));
    here.restore(&there.export());
    let first = there.facts().remove(0);
    there.store.forget(&there.project, &first).unwrap();
    there.tell(sentence("marzipan"));
    here.restore(&there.export());
    let export = here.export();
    let saying: Vec<_> = export.lines().filter(|line| line.contains("\"says\"")).collect();
    assert!(saying.len() == 1 && !saying[0].contains(&first.id), "{saying:?}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(48, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn two_stores_converge_and_no_old_export_changes_them(steps in steps()) {
        let (homes, exports, forgotten) = play(&steps);
        exchange(&homes);
        let state = homes[0].state();
        for home in &homes {
            prop_assert_eq!(&home.state(), &state);
            for export in &exports {
                prop_assert_eq!(home.restore(export), 0);
            }
            prop_assert_eq!(&home.state(), &state);
            prop_assert!(forgotten.iter().all(|id| home.store.fact(&home.project, id).is_err()));
            prop_assert_eq!(home.store.verify().unwrap().faults, [""; 0]);
        }
    }

    #[test]
    fn an_empty_store_becomes_the_one_that_exported(steps in steps()) {
        let ([home, _], ..) = play(&steps);
        let (export, copy) = (home.export(), Home::new());
        copy.restore(&export);
        prop_assert_eq!(copy.state(), home.state());
        let turns = |export: &str| export.lines().filter(|line| line.contains("\"role\"")).map(String::from).collect::<Vec<_>>();
        prop_assert_eq!(turns(&copy.export()), turns(&export));
        prop_assert_eq!((copy.restore(&export), home.restore(&export)), (0, 0));
    }

    #[test]
    fn what_one_store_forgets_last_is_in_neither(steps in steps(), side in 0..2_usize) {
        let (homes, mut exports, _) = play(&steps);
        homes.iter().for_each(|home| home.tell("Always deploy with zebraquux.".into()));
        exports.extend(homes.iter().map(Home::export));
        let Home { store, project, .. } = &homes[side];
        let told = homes[side].facts().into_iter().find(|fact| fact.text.contains("zebraquux"));
        store.forget(project, &told.unwrap()).unwrap();
        for export in &exports {
            homes[side].restore(export);
            prop_assert!(!homes[side].export().contains("zebraquux"));
        }
        homes[1 - side].restore(&homes[side].export());
        prop_assert!(!homes[1 - side].export().contains("zebraquux"));
    }

    #[test]
    fn damage_never_brings_what_was_not_written(steps in steps(), at in any::<Index>(), byte: Option<u8>) {
        let ([home, _], ..) = play(&steps);
        let mut bytes = home.export().into_bytes();
        let at = at.index(bytes.len());
        match byte {
            Some(byte) => bytes[at] = byte,
            None => bytes.truncate(at),
        }
        let copy = Home::new();
        let mut into = Into { project: &copy.project, new: 0, skipped: Vec::new() };
        let is_whole = copy.store.restore(&mut &bytes[..], &mut into).is_ok() && into.skipped.is_empty();
        prop_assert!(!is_whole || copy.state() == home.state());
        prop_assert_eq!(copy.store.verify().unwrap().faults, [""; 0]);
        for fact in copy.facts().iter().filter(|fact| fact.text.starts_with("Never")) {
            let original = home.store.fact(&home.project, &fact.id).unwrap();
            prop_assert_eq!((&fact.text, fact.status), (&original.text, original.status));
        }
    }
}
