use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::{Kind, Listing, Place, Project, Scope, Status, Store, Trust};

const ACTIONS: [Action; 8] = [
    Action::Put,
    Action::Put,
    Action::Put,
    Action::Put,
    Action::Retract,
    Action::Confirm,
    Action::Confirm,
    Action::Erase,
];

fn body(text: String) -> Body {
    Body::new(&text, Kind::Convention, Trust::Stated, &Place::default())
}

/// Events of a few facts, with clashing dates, each replacing some earlier events of any fact.
fn events() -> impl Strategy<Value = Vec<Event>> {
    let step = (
        prop::sample::select(&ACTIONS[..]),
        0..5,
        0..4_i64,
        prop::collection::vec(any::<Index>(), 0..3),
    );
    prop::collection::vec(step, 1..25).prop_map(|steps| {
        let mut events: Vec<Event> = Vec::new();
        for (action, fact, date, losers) in steps {
            let (fact, at) =
                (format!("fact{fact}"), Timestamp::from_second(date * 400_000).unwrap());
            let names_any = !events.is_empty() && matches!(action, Action::Put | Action::Retract);
            let replaces =
                losers.iter().filter(|_| names_any).map(|loser| loser.get(&events).id()).collect();
            let event = match action {
                Action::Put => {
                    Event::put(&fact, replaces, at, &body(format!("text {}", events.len())))
                }
                _ => Event::without_body(action, &fact, replaces, at),
            };
            events.push(event.unwrap());
        }
        events
    })
}

fn empty_store() -> (Store, Project) {
    let store = Store::rehearsal(Path::new("/nowhere"), Timestamp::now).unwrap();
    let project = store.project(&Place::plain(Path::new("/app"))).unwrap();
    (store, project)
}

fn receive(store: &Store, project: &Project, events: &[Event]) {
    let receive = |event| {
        append(&store.memory, project.space(Scope::Project), event, ME, Timestamp::UNIX_EPOCH)
    };
    store.write(|| events.iter().try_for_each(receive)).unwrap();
}

/// Every version of every fact, less what depends on the order of arrival.
fn folded(store: &Store, project: &Project) -> Vec<String> {
    let facts = store.list(project, &Listing { status: None, offset: 0, limit: None }).unwrap();
    let versions = facts.iter().flat_map(|fact| store.versions(fact).unwrap());
    let mut rows: Vec<_> = versions
        .map(|fact| {
            format!(
                "{} {} {}",
                serde_json::to_string(&fact).unwrap(),
                fact.filing.standing,
                fact.filing.upkeep.rank(&fact.filing.body)
            )
        })
        .collect();
    rows.sort();
    rows
}

/// The design's rule, stated once more with no index: what is neither replaced nor erased is live.
fn live_texts(events: &[Event]) -> Vec<String> {
    let headers: Vec<_> = events.iter().map(|event| event.parse_header().unwrap()).collect();
    let is_dead = |event: &Event| {
        let fact = event.parse_header().unwrap().fact;
        headers.iter().any(|other| {
            other.replaces.contains(&event.id())
                || (other.action == Action::Erase && other.fact == fact)
        })
    };
    events
        .iter()
        .filter(|event| !is_dead(event))
        .filter_map(|event| Some(event.parse_body()?.text))
        .collect()
}

proptest! {
    #[test]
    fn any_order_repetition_or_split_folds_to_the_same_facts(
        (events, mixed) in (events(), prop::collection::vec(any::<Index>(), 0..10)).prop_flat_map(|(events, repeats)| {
            let repeated: Vec<_> = events.iter().chain(repeats.iter().map(|repeat| repeat.get(&events))).cloned().collect();
            (Just(events), Just(repeated).prop_shuffle())
        }),
        batch in 1..8_usize,
    ) {
        let (orderly, project) = empty_store();
        receive(&orderly, &project, &events);
        let (disorderly, _) = empty_store();
        mixed.chunks(batch).for_each(|events| receive(&disorderly, &project, events));

        let facts = folded(&orderly, &project);
        prop_assert_eq!(&facts, &folded(&disorderly, &project));
        disorderly.index.clear().unwrap();
        prop_assert_eq!(&facts, &folded(&disorderly, &project));
        prop_assert_eq!(disorderly.verify().unwrap().faults, Vec::<String>::new());

        let live = disorderly.select("status = 'active'", ()).unwrap();
        let (mut found, mut expected): (Vec<_>, _) = (live.into_iter().map(|fact| fact.text).collect(), live_texts(&events));
        found.sort();
        expected.sort();
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn a_body_that_arrives_after_its_erasure_is_not_kept() {
    let (store, project) = empty_store();
    let at = Timestamp::UNIX_EPOCH;
    let erase = Event::without_body(Action::Erase, "f", vec![], at).unwrap();
    receive(&store, &project, &[erase, Event::put("f", vec![], at, &body("late".into())).unwrap()]);
    assert_eq!(store.memory.count("SELECT count(*) - count(body) FROM events", ()).unwrap(), 2);
}

#[test]
fn concurrent_edits_show_the_newer_and_keep_both() {
    let (store, project) = empty_store();
    let put = |text: &str, second, replaces| {
        Event::put("f", replaces, Timestamp::from_second(second).unwrap(), &body(text.into()))
            .unwrap()
    };
    let first = put("first", 1, vec![]);
    receive(
        &store,
        &project,
        &[put("newer", 3, vec![first.id()]), put("older", 2, vec![first.id()]), first],
    );
    let fact = store.fact(&project, "f").unwrap();
    assert_eq!(fact.text, "newer");
    let statuses: Vec<_> =
        store.versions(&fact).unwrap().iter().map(|version| version.status).collect();
    assert_eq!(statuses, [Status::Retired, Status::Active, Status::Active]);
}

#[test]
fn duplicates_are_shown_once_and_retired_together() {
    let (store, project) = empty_store();
    let put = |fact, text: &str| {
        Event::put(fact, vec![], Timestamp::UNIX_EPOCH, &body(text.into())).unwrap()
    };
    receive(&store, &project, &[put("a", "We use pnpm."), put("b", "we use `pnpm`")]);
    let active = || {
        store
            .list(&project, &Listing { status: Some(Status::Active), offset: 0, limit: None })
            .unwrap()
    };
    assert_eq!(active().len(), 1);
    store.retire(&project, &active()[0]).unwrap();
    assert_eq!(active(), []);
}

#[test]
fn events_from_a_later_release_are_kept_and_change_nothing() {
    let (store, project) = empty_store();
    let header =
        r#"{"v":2,"kind":"endorse","fact":"f","replaces":[],"at":5,"body_hash":null,"more":1}"#
            .into();
    let put = Event::put("f", vec![], Timestamp::UNIX_EPOCH, &body("stays".into())).unwrap();
    receive(&store, &project, &[put, Event { header, body: None }]);
    assert_eq!(store.fact(&project, "f").unwrap().status, Status::Active);
    assert_eq!(store.verify().unwrap().events, 2);
}
