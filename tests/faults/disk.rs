//! A disk that fills up, a folder that cannot be written, and files that never answer.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rusqlite::Connection;
use serde_json::json;

use super::{World, for_each_seed};
use crate::assert_holds;
use crate::support::succeed;

/// Runs `work` with the data folder on a real file system of 3 MB, in a namespace of its own. Its
/// argument leaves that many KiB free.
fn on_a_small_disk(world: &World, work: impl FnOnce(&dyn Fn(usize))) {
    let (sandbox, data) = (&world.sandbox, world.sandbox.data());
    std::fs::create_dir_all(&data).unwrap();
    let script = r#"mount -t tmpfs -o size=3m none "$0" && echo ready && read -r _"#;
    let mut command = sandbox.command("unshare", &world.app);
    command.args(["--map-root-user", "--mount", "sh", "-c", script]).arg(&data);
    let mut holder =
        command.current_dir("/").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let ready = BufReader::new(holder.stdout.take().unwrap()).lines().next();
    assert!(
        ready.is_some(),
        "this test needs a user namespace, for `unshare --map-root-user --mount`"
    );
    let id = holder.id().to_string();
    let enter = ["-t", &id, "--user", "--mount", "--preserve-credentials", "env", "-C"];
    let leave_free = |kibibytes: usize| {
        let script =
            format!("cat /dev/zero >>ballast 2>/dev/null; truncate -s -{kibibytes}K ballast");
        let mut command = sandbox.command("nsenter", &world.app);
        succeed(command.args(enter).arg(&data).args(["sh", "-c", &script]).output().unwrap());
    };
    let wrapper = [&["nsenter"][..], &enter, &[world.app.to_str().unwrap()]].concat();
    sandbox.under(&wrapper, || work(&leave_free));
    drop(holder.stdin.take());
    holder.wait().unwrap();
}

#[test]
fn a_full_disk() {
    for_each_seed(|world| {
        on_a_small_disk(world, |leave_free| {
            assert!(world.try_to_add());
            leave_free(0);
            assert_holds!(world.sandbox.refuse(&world.app, &["add", "We use bun"]), "full disk");
            for _ in 0..10 {
                leave_free(4 * world.dice.below(50));
                let chat = world.chat();
                world.say(&chat);
                assert_holds!(chat.start("startup"), "on Fridays");
                world.run_all_hooks(&chat);
                world.try_to_add();
            }
            leave_free(3000);
            world.check();
        });
    });
}

#[test]
fn a_folder_that_is_read_only_at_times() {
    for_each_seed(|world| {
        assert!(world.try_to_add());
        world.sandbox.obey_file_modes();
        let chmod = |mode: &[&str], part| {
            let mut command = world.sandbox.command("chmod", &world.sandbox.data());
            succeed(command.args(mode).arg(part).output().unwrap());
        };
        for _ in 0..8 {
            let parts = [
                (&["-R", "u-w"][..], "."),
                (&["u-w"], "."),
                (&["u-w"], "memory.db"),
                (&["u-w"], "index-v3.db"),
                (&["-R", "u-w"], "state"),
            ];
            let chat = world.chat();
            chat.start("startup");
            let (mode, part) = parts[world.dice.below(parts.len())];
            chmod(mode, part);
            world.say(&chat);
            assert_holds!(world.chat().start("startup"), "on Fridays");
            world.run_all_hooks(&chat);
            world.try_to_add();
            chmod(&["-R", "u+w"], ".");
        }
        world.check();
    });
}

#[test]
fn a_lock_that_is_never_released_and_a_transcript_that_never_ends() {
    for_each_seed(|world| {
        let chat = world.chat();
        world.say(&chat);
        chat.stop();
        for file in ["memory.db", "index-v3.db"] {
            let lock = Connection::open(world.sandbox.data().join(file)).unwrap();
            lock.execute_batch("BEGIN EXCLUSIVE").unwrap();
            world.say(&chat);
            world.run_all_hooks(&chat);
        }
        let silent = world.chat();
        succeed(
            world.sandbox.command("mkfifo", &world.app).arg(&silent.transcript).output().unwrap(),
        );
        silent.hook("Stop", json!({}));
        assert_holds!(world.chat().start("startup"), "on Fridays");
        world.check();
    });
}
