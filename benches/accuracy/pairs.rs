//! Corrections: two sessions a week apart go through the hooks into an empty store.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::setup::Setup;
use crate::support::texts;
use crate::{Row, Share, holds};

#[derive(Deserialize)]
pub struct Case {
    first: String,
    second: String,
    relation: Relation,
    old_key: String,
    new_key: String,
    explicit: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Relation {
    Replaces,
    Coexists,
    Same,
}

pub fn rows(cases: &[Case], setup: Setup) -> Vec<Row> {
    let week_ago = (Timestamp::now() - SignedDuration::from_hours(7 * 24)).to_string().leak();
    let [mut announced, mut unannounced, mut both, mut retired, mut same, mut missed] =
        <[Share; 6]>::default();
    for case in cases {
        let (sandbox, app) = setup.start();
        setup.say(&sandbox, &app, &case.first, Some(week_ago));
        let before = texts(&sandbox.facts(&app));
        setup.say(&sandbox, &app, &case.second, None);
        let after = texts(&sandbox.facts(&app));
        let has =
            |texts: &[String], key| texts.iter().any(|text| holds(text, std::slice::from_ref(key)));
        let (has_old, has_new) = (has(&after, &case.old_key), has(&after, &case.new_key));
        // A turn that yields no fact fails its pair, which could otherwise pass by default.
        let is_read = !before.is_empty() && is_kept_alone(&case.second, setup);
        missed.count(!is_read);
        match case.relation {
            Relation::Replaces if case.explicit => announced.count(is_read && has_new && !has_old),
            Relation::Replaces => unannounced.count(is_read && has_new && !has_old),
            Relation::Coexists => {
                both.count(has_old && has_new);
                retired.count(has(&before, &case.old_key) && !has_old);
            }
            Relation::Same => same.count(is_read && after.len() == 1),
        }
    }
    vec![
        ("announced change retired", ".70", announced.to_string()),
        ("unannounced change retired", ".40", unannounced.to_string()),
        ("both kept when both hold", ".60", both.to_string()),
        ("wrongly retired", "at most 1 of 40", format!("{} of {}", retired.passed, retired.all)),
        ("a rewording leaves one fact", ".50", same.to_string()),
        (
            "failed because a turn yielded no active fact",
            "",
            format!("{} of {}", missed.passed, missed.all),
        ),
    ]
}

fn is_kept_alone(turn: &str, setup: Setup) -> bool {
    let (sandbox, app) = setup.start();
    setup.say(&sandbox, &app, turn, None);
    !sandbox.facts(&app).is_empty()
}
