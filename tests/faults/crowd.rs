//! Many agents at once, on a store that does not exist yet, with their workers.

use std::thread;

use serde_json::json;

use super::{World, for_each_seed};

const AGENTS: usize = 32;
const COMMON: &str = "Never push straight to main";

#[test]
fn thirty_two_agents_at_once() {
    for_each_seed(|world| {
        world.sandbox.variables.push(("CROSSLORE_WORKER", "on".into()));
        world.sandbox.write(world.app.join("src/lib.rs"), "pub fn deploy() {}\n");
        thread::scope(|scope| (0..AGENTS).for_each(|_| _ = scope.spawn(|| work(world))));
        world.check();
    });
}

fn work(world: &World) {
    let chat = world.chat();
    chat.start("startup");
    chat.ask(COMMON).reply("OK.").stop();
    world.owe(COMMON, 2);
    for _ in 0..2 {
        world.say(&chat);
        let file = world.app.join(format!("src/part{}.rs", world.dice.below(4)));
        chat.hook("PreToolUse", json!({"tool_input": {"file_path": file}}));
        match world.dice.below(4) {
            0 => assert!(world.try_to_add()),
            1 => drop(world.run(&["search", "Fridays"])),
            _ => drop(chat.stop()),
        }
    }
    chat.hook("SessionEnd", json!({}));
}
