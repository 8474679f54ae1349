//! Clients that keep the server waiting.

use std::io::Write;
use std::net::TcpStream;
use std::thread::{scope, sleep};
use std::time::Duration;

use super::{head_of_a_push, hear, say};
use crate::assert_holds;
use crate::support::{Sandbox, wait_until};
use crate::team::rig::{Database, Team};

on_both!(slow_clients_time_out, slow_clients_make_way_for_others);

/// Returns once the server has hung up.
fn drip(stream: &TcpStream, bytes: &[u8]) {
    wait_until(|| (&*stream).write_all(bytes).is_err());
}

fn slow_clients_time_out(database: Database) {
    let team = Team::start_with(
        database,
        Sandbox::new(),
        &["--timeout", "1", "--keyless-rate-limit", "9999"],
    );
    let (node, key) = (&team.node, team.key("app", "ana", "writer"));
    let push = head_of_a_push(&key, "Content-Length: 100000");
    scope(|threads| {
        threads.spawn(|| assert_eq!(hear(say(node, "")), ""));
        threads.spawn(|| drip(&say(node, "GET /healthz HTTP/1.1\r\nX-Slow: "), b"a"));
        threads.spawn(|| assert_holds!(hear(say(node, &push)), "408", "too slowly"));
        threads.spawn(|| drip(&say(node, &push), b" "));
        threads.spawn(|| {
            let kept_alive = say(node, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
            assert_holds!(hear(kept_alive), "200 OK");
        });
        threads.spawn(|| {
            let requests = "GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(20);
            drip(&say(node, ""), requests.as_bytes());
        });
        threads.spawn(|| {
            let mut steady = say(node, &push);
            for _ in 0..10 {
                steady.write_all(&[b' '; 10_000]).unwrap();
                sleep(Duration::from_millis(150));
            }
            assert_holds!(hear(steady), "not_json");
        });
    });
}

fn slow_clients_make_way_for_others(database: Database) {
    let args = ["--max-connections", "8", "--timeout", "600"];
    let team = Team::start_with(database, Sandbox::new(), &args);
    let key = team.key("app", "ana", "writer");
    let mut slow: Vec<_> = (0..40).map(|_| say(&team.node, "")).collect();
    team.get(&key, "/v1/me").ok();
    assert_eq!(hear(slow.remove(0)), "");
}
