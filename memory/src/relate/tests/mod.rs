//! The rules one by one; `scores` holds floors on model-labelled pairs.

mod scores;

use proptest::prelude::*;

use super::Relation::{self, *};
use super::Statement;

const ANNOUNCED: Relation = Replaces { announced: true };
const UNANNOUNCED: Relation = Replaces { announced: false };

fn relation(earlier: &str, later: &str) -> Relation {
    Statement::new(later, None).relation_to(&Statement::new(earlier, None))
}

#[track_caller]
fn all_are(expected: Relation, pairs: &[(&str, &str)]) {
    for (earlier, later) in pairs {
        assert_eq!(relation(earlier, later), expected, "{earlier:?}, then {later:?}");
    }
}

#[test]
fn an_announced_change_replaces() {
    all_are(
        ANNOUNCED,
        &[
            ("We use pnpm", "We moved from pnpm to bun"),
            ("Invoices are rendered with Zorbo", "invoices are now rendered with Quux"),
            ("We never deploy on Fridays", "The Friday deploy ban has been lifted"),
            ("Staging needs the VPN", "Staging doesn’t need the VPN anymore"),
        ],
    );
}

#[test]
fn a_new_value_for_the_same_thing_replaces() {
    all_are(
        UNANNOUNCED,
        &[
            ("The dev server runs on port 3000", "dev server is on 5173"),
            ("Logs are kept for 14 days", "we keep logs for 2 months"),
            ("Run the tests with `make check`", "The test command is `just test`"),
            ("The release manager is Alpha", "Bravo is the release manager"),
        ],
    );
}

#[test]
fn changes_chain_and_can_be_undone() {
    let moved = "we moved from npm to pnpm";
    all_are(ANNOUNCED, &[(moved, "we're back on npm"), (moved, "moved from pnpm to bun")]);
    all_are(UNANNOUNCED, &[(moved, "we use npm"), (moved, "we use bun")]);
    assert_eq!(relation(moved, "we use pnpm"), Same);
}

#[test]
fn a_bundle_or_a_mention_is_only_flagged() {
    all_are(
        Conflicts,
        &[
            ("tests run with `pnpm test`", "We moved from pnpm to bun"),
            ("We use pnpm and Turborepo", "We moved from pnpm to bun"),
            ("Jest needs --runInBand on CI", "We switched from Jest to Vitest"),
            ("The API is on port 8080 and needs the VPN", "The API is on port 9090"),
        ],
    );
}

#[test]
fn a_plan_or_a_change_that_did_not_happen_retires_nothing() {
    assert_eq!(relation("We use Jest", "We're migrating from Jest to Vitest"), Conflicts);
    assert_eq!(relation("We use npm", "We haven't moved to pnpm"), Independent);
}

#[test]
fn a_change_announced_in_the_reason_is_flagged() {
    let later = Statement::new("Skip the install step", Some("we dropped Bower"));
    assert_eq!(later.relation_to(&Statement::new("We use Bower", None)), Conflicts);
    assert!(later.neighbour_words().contains(&"bower".into()));
}

#[test]
fn templated_lists_are_independent() {
    for template in [
        "Never deploy service# on Fridays",
        "Deploy service# on Fridays",
        "shard # runs on its own disk",
        "Service # listens on port 800#",
        "Rule number # is that builds must be reproducible",
        "Always run check # before merging",
        "The widget# module uses tabs",
        "We use library#",
    ] {
        let (first, second) = (template.replace('#', "1"), template.replace('#', "2"));
        assert_eq!(relation(&first, &second), Independent, "{template}");
    }
}

#[test]
fn a_detail_or_a_difference_is_never_the_same() {
    for (earlier, later) in [
        ("We use pnpm", "We use pnpm 9"),
        ("We use Redis", "We use Redis for caching"),
        ("We use pnpm", "We use pnpm because it saves disk"),
        ("Never deploy on Fridays", "Never deploy"),
        ("The timeout is 30s", "The timeout is 30ms"),
        ("Builds go in out/Debug", "Builds go in out/debug"),
        ("We write C++", "We write C"),
        ("Always run tests", "Always write tests"),
        ("The gateway calls billing", "Billing calls the gateway"),
        ("Lint before you build", "Build before you lint"),
        ("You must squash", "You may squash"),
        ("Use tabs and spaces", "Use tabs or spaces"),
        ("Squash commits", "Don't squash commits"),
    ] {
        assert_ne!(relation(earlier, later), Same, "{earlier:?}, then {later:?}");
    }
}

#[test]
fn another_language_is_flagged_only_for_one_changed_value() {
    all_are(
        Conflicts,
        &[
            ("Der Server läuft auf Port 3000", "Der Server läuft auf Port 4000"),
            ("我们用 npm", "我们用 pnpm"),
        ],
    );
    all_are(
        Independent,
        &[
            ("Der Server läuft auf Port 3000", "Die Datenbank läuft auf Port 5432"),
            ("Шард 1 живёт на своём диске", "Шард 2 живёт на своём диске"),
            ("不要在周五部署", "不要在周一部署"),
        ],
    );
}

#[test]
fn a_passage_relates_only_to_its_copy() {
    let passage = |port| format!("{}the API is on port {port}", "We use pnpm. ".repeat(30));
    assert_eq!(relation(&passage(1), &passage(1)), Same);
    assert_eq!(relation(&passage(1), &passage(2)), Independent);
    let path = |name: &str| format!("Logs are in /{}", name.repeat(1_000_000));
    assert_eq!(relation(&path("a"), &path("b")), Independent);
}

#[test]
fn neighbour_words_hold_synonyms_and_rivals() {
    let words = Statement::new("Install the deps with pnpm", None).neighbour_words();
    for word in ["deps", "dependency", "pnpm", "npm", "yarn"] {
        assert!(words.contains(&word.into()), "{word} is not in {words:?}");
    }
}

/// Words that steer the reader, mixed with any Unicode at all.
fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        3 => "(we|is|use|moved|replaced|dropped|from|to|with|not|now|without|because|and|the|it's|every) ",
        2 => "(npm|pnpm|port|8080|5m|days|ago|9pm|v1\\.2|a/b|make|go|İ's|,|:|`|\"|\\() ?",
        1 => any::<String>(),
    ];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #[test]
    fn any_text_is_read_and_compared(earlier in text(), later in text(), why in text()) {
        let statement = Statement::new(&later, Some(&why));
        statement.relation_to(&Statement::new(&earlier, None));
        prop_assert_eq!(statement.relation_to(&Statement::new(&later, None)), Same);
        let words = statement.neighbour_words();
        prop_assert!(words.len() <= 40);
        prop_assert!(words.iter().all(|word| !word.is_empty() && word.chars().all(char::is_alphanumeric)));
    }
}
