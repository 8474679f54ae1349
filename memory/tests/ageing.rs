//! How facts rank and expire as the days pass.

use std::cell::Cell;
use std::path::Path;

use crosslore_memory::*;
use jiff::Timestamp;

thread_local!(static DAY: Cell<i64> = const { Cell::new(0) });

fn at(day: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + day * 24 * 3600).unwrap()
}

struct Memory {
    store: Store,
    project: Project,
}

impl Memory {
    fn new() -> Self {
        DAY.set(0);
        let store = Store::rehearsal(Path::new("/nowhere"), || at(DAY.get())).unwrap();
        let project = store.project(&Place::plain(Path::new("/app"))).unwrap();
        Self { store, project }
    }

    fn save(&self, text: &str, source: &Source) -> Fact {
        let note = Note { text: text.into(), kind: Some(Kind::Convention), ..Note::default() };
        self.store.save(&self.project, &[note], source).unwrap().remove(0).fact
    }

    fn state(&self, text: &str) -> Fact {
        self.save(text, &Source::by_hand())
    }

    fn agent_saves(&self, text: &str) -> Fact {
        self.save(text, &Source::agent("editor".into(), None, Check::IfHooksRun))
    }

    fn search(&self, text: &str) -> usize {
        let query =
            Query { text, facts: true, project: Some(&self.project), limit: 5, ..Query::default() };
        self.store.search(&query).unwrap().len()
    }

    /// What a new session is told, best first.
    fn briefed(&self) -> Vec<String> {
        let request = BriefingRequest { tokens: 800, ..Default::default() };
        let briefing = self.store.briefing(&self.project, &request).unwrap();
        let session = Session { agent: "claude", id: &format!("day {}", DAY.get()) };
        self.store.mark_briefed(&self.project, session, &briefing).unwrap();
        briefing.facts.into_iter().map(|fact| fact.text).collect()
    }

    fn count(&self, status: Status) -> usize {
        self.store
            .list(&self.project, &Listing { status: Some(status), offset: 0, limit: None })
            .unwrap()
            .len()
    }
}

#[test]
fn pins_trust_and_freshness_set_the_order() {
    let memory = Memory::new();
    let pinned = memory.state("pinned");
    let pin = Change { pinned: Some(true), ..Change::default() };
    memory.store.update(&memory.project, &pinned, &pin, &Source::by_hand()).unwrap();
    memory.state("old");
    DAY.set(40);
    memory.state("fresh");
    memory.agent_saves("inferred");
    assert_eq!(memory.briefed(), ["pinned", "fresh", "old", "inferred"]);
}

#[test]
fn repeats_and_retrievals_slow_the_fading_and_briefings_do_not() {
    let memory = Memory::new();
    for text in ["repeated", "retrieved", "briefed"] {
        memory.state(text);
    }
    memory.state("repeated");
    memory.search("retrieved");
    for day in 1..50 {
        DAY.set(day);
        memory.briefed();
    }
    assert_eq!(memory.briefed(), ["repeated", "retrieved", "briefed"]);
    assert_eq!(memory.count(Status::Active), 3);
}

#[test]
fn an_agents_fact_expires_after_28_unused_days_and_a_stated_or_pinned_one_never() {
    let memory = Memory::new();
    memory.state("stated");
    for text in ["unused", "wanted"] {
        memory.agent_saves(text);
    }
    let pin = Change { pinned: Some(true), ..Change::default() };
    memory
        .store
        .update(&memory.project, &memory.agent_saves("pinned"), &pin, &Source::by_hand())
        .unwrap();
    DAY.set(27);
    assert_eq!((memory.briefed().len(), memory.search("wanted")), (4, 1));
    DAY.set(29);
    assert_eq!(memory.briefed(), ["pinned", "stated", "wanted"]);
    assert_eq!((memory.search("unused"), memory.count(Status::Retired)), (0, 1));
    DAY.set(3000);
    assert_eq!(memory.briefed(), ["pinned", "stated"]);
    memory.agent_saves("unused");
    assert_eq!(memory.briefed().len(), 3);
}

#[test]
fn a_candidates_days_count_from_its_arrival_not_from_when_it_happened() {
    let memory = Memory::new();
    let command = |line: &str, error: Option<&str>| Record {
        key: line.into(),
        at: at(-365),
        act: Act::Command { line: line.into(), error: error.map(String::from) },
    };
    let records = &[command("npm test", Some("no")), command("pnpm test", None)];
    let session = Session { agent: "claude", id: "old" };
    let stretch = Stretch {
        session,
        transcript: Path::new("/t"),
        from: "",
        to: "end",
        records,
        final_reply: None,
    };
    memory.store.capture(&memory.project, &stretch).unwrap();
    DAY.set(27);
    assert_eq!(memory.count(Status::Candidate), 1);
    DAY.set(29);
    assert_eq!(memory.count(Status::Candidate), 0);
}
