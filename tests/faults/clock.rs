//! A clock that is wrong for a while, by hours or by years, and is then put right.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{World, for_each_seed};
use crate::support::Chat;
use crate::{assert_holds, assert_lacks};

/// The agent's clock is the same.
fn shifted<'a>(world: &'a World, hours: i64, work: impl FnOnce(&Chat<'a>)) {
    println!("the clock is off by {hours} hours");
    let date = Timestamp::now() + SignedDuration::from_hours(hours);
    let chat = world.chat().dated(date.to_string().leak());
    let wrapper = ["faketime", "--exclude-monotonic", "-f", &format!("{hours:+}h")];
    world.sandbox.under(&wrapper, || work(&chat));
}

#[test]
fn nothing_is_lost_or_doubled() {
    for_each_seed(|world| {
        for _ in 0..8 {
            let hours =
                [2, 30, 24 * 40, 24 * 3650][world.dice.below(4)] * [1, -1][world.dice.below(2)];
            shifted(world, hours, |chat| {
                world.say(chat);
                world.run_all_hooks(chat);
                assert!(world.try_to_add());
                world.run(&["worker"]);
            });
            world.run(&["import"]);
            world.check();
        }
    });
}

#[test]
fn what_is_said_later_wins_whatever_the_clock_said() {
    for (first, second) in [(24 * 3650, 0), (2, 0), (0, -24 * 400)] {
        let world = &World::new(0);
        shifted(world, first, |chat| drop(chat.tell("We use npm as the package manager.")));
        shifted(world, second, |chat| drop(chat.tell("We moved from npm to pnpm.")));
        let briefing = world.chat().start("startup");
        assert_holds!(briefing, "pnpm");
        assert_lacks!(briefing, "We use npm");
    }
}

#[test]
fn work_that_is_dated_in_the_future_is_not_taken_for_the_latest() {
    let world = &World::new(0);
    let file = json!({"tool_input": {"file_path": world.app.join("old.rs")}});
    shifted(world, 24 * 3650, |chat| {
        chat.hook("PreToolUse", file.clone());
        chat.prompt("Rename the zanzibar module").edit("old.rs").reply("Done.").stop();
    });
    world.chat().prompt("Fix the login form").edit("login.rs").reply("Done.").stop();
    let chat = world.chat();
    let briefing = chat.start("startup");
    assert_holds!(briefing, "Fix the login form");
    assert_lacks!(briefing, "zanzibar");
    assert_eq!(chat.hook("PreToolUse", file), json!(null));
}

#[test]
fn one_leap_ahead_does_not_make_history_old() {
    let world = &World::new(0);
    world.run(&["config", "set", "history_days", "30"]);
    world.say(&world.chat());
    world.run(&["import"]);
    world.run(&["worker"]);
    shifted(world, 24 * 3650, |_| drop(world.run(&["worker"])));
    world.run(&["worker"]);
    world.check();
}
