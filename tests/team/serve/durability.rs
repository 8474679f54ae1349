//! No write that was acknowledged is lost, whatever is killed.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{scope, sleep};
use std::time::Duration;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{fact, pull, search};
use crate::support::wait_until;
use crate::team::rig::{Database, Node, Team};

on_both!(a_killed_server_loses_no_acknowledged_write);

const WRITERS: usize = 8;

/// Writers that use both routes, and keep the text of each fact that was acknowledged.
#[derive(Default)]
struct Load {
    sent: AtomicUsize,
    acknowledged: Mutex<Vec<String>>,
}

impl Load {
    fn during(&self, node: &Node, key: &str, disaster: impl FnOnce()) {
        let is_over = AtomicBool::new(false);
        scope(|threads| {
            for _ in 0..WRITERS {
                threads.spawn(|| {
                    while !is_over.load(Ordering::Relaxed) {
                        self.write(node, key);
                    }
                });
            }
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                self.wait_for_more();
                disaster();
            }));
            is_over.store(true, Ordering::Relaxed);
            outcome.unwrap();
        });
    }

    fn write(&self, node: &Node, key: &str) {
        let number = self.sent.fetch_add(1, Ordering::Relaxed);
        let text = format!("Parcel p{number} ships from the north dock.");
        let (path, body) = match number % 2 {
            0 => ("/v1/events", fact(number, &text)),
            _ => ("/add", json!({"messages": [{"role": "user", "content": text}], "infer": false})),
        };
        let headers = [("Authorization", &*format!("Bearer {key}"))];
        match node.send("POST", path, &headers, body.to_string().as_bytes()) {
            Ok(answer) if answer.status == 200 => self.acknowledged.lock().unwrap().push(text),
            _ => sleep(Duration::from_millis(20)),
        }
    }

    fn wait_for_more(&self) {
        let count = || self.acknowledged.lock().unwrap().len();
        let goal = count() + 60;
        wait_until(|| count() >= goal);
    }

    fn check(self, node: &Node, key: &str) {
        let text = |event: &Value| {
            let body: Value = serde_json::from_str(event["body"].as_str().unwrap()).unwrap();
            body["text"].as_str().unwrap().to_owned()
        };
        let stored: HashSet<_> = pull(node, key).iter().map(text).collect();
        let listed = node.call("GET", "/list?limit=1000", Some(key), None).ok();
        assert_eq!(listed["results"].as_array().unwrap().len(), stored.len().min(1000));
        let acknowledged = self.acknowledged.into_inner().unwrap();
        assert_eq!(acknowledged.iter().find(|text| !stored.contains(*text)), None);
        let last = acknowledged.last().unwrap();
        assert_eq!(&search(node, key, last)[0], last);
    }
}

fn a_killed_server_loses_no_acknowledged_write(database: Database) {
    let (mut team, load) = (Team::start(database), Load::default());
    let key = team.key("app", "ana", "writer");
    for _ in 0..3 {
        load.during(&team.node, &key, || team.node.signal(Signal::KILL));
        team.node.kill();
        team.node = Node::start(&team.host, &[]);
    }
    load.check(&team.node, &key);
}

#[test]
fn a_killed_postgres_loses_no_acknowledged_write_and_is_found_again() {
    let (mut team, load) = (Team::start(Database::Postgres), Load::default());
    let key = team.key("app", "ana", "writer");
    let (node, cluster) = (&team.node, team.cluster.as_mut().unwrap());
    // Left to itself, it would now acknowledge commits that only its memory holds.
    cluster.write("postgresql.auto.conf", "synchronous_commit = off\nwal_writer_delay = 10s\n");
    cluster.kill();
    let get = |path| node.call("GET", path, None, None);
    assert_eq!(get("/readyz").refusal(), (503, "unavailable"));
    get("/healthz").ok();
    cluster.run();
    wait_until(|| get("/readyz").status == 200);

    load.during(node, &key, || {
        cluster.kill();
        cluster.run();
        load.wait_for_more();
    });
    load.check(node, &key);
}
