//! Starting, being watched, and stopping.

use std::io::{Read, Write};
use std::net::TcpStream;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{fact, head_of_a_push, hear, pull, say, search};
use crate::support::{Sandbox, wait_until};
use crate::team::rig::{Database, Node, Team};
use crate::{assert_holds, assert_lacks};

on_both!(a_signal_lets_requests_finish, metrics_and_logs_hold_nothing_that_a_client_wrote);

fn a_signal_lets_requests_finish(database: Database) {
    let mut team = Team::start(database);
    let key = team.key("app", "ana", "writer");
    for (number, signal) in [(1, Signal::TERM), (2, Signal::INT)] {
        let body = fact(number, "Use pnpm.").to_string();
        let more = format!("Content-Length: {}\r\nExpect: 100-continue", body.len());
        let mut stream = say(&team.node, &head_of_a_push(&key, &more));
        stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

        team.node.signal(signal);
        wait_until(|| TcpStream::connect(team.node.address()).is_err());
        stream.write_all(body.as_bytes()).unwrap();
        assert_holds!(hear(stream), "200 OK", "stored");
        assert!(team.node.process.wait().unwrap().success());
        assert_holds!(team.node.log(), r#""event":"stopped""#);
        team.node = Node::start(&team.host, &[]);
        assert_eq!(pull(&team.node, &key).len(), number);
    }
}

fn metrics_and_logs_hold_nothing_that_a_client_wrote(database: Database) {
    let mut team = Team::start(database);
    let key = team.key("quokka-app", "quokka-ana", "writer");
    team.post(&key, "/v1/events", &fact(1, "The codename is quokka.")).ok();
    assert_eq!(search(&team.node, &key, "quokka").len(), 1);
    team.post(&key, "/v1/events", &json!({"events": "quokka"}));
    team.get(&key, "/v1/events?after=quokka");
    team.get("clk_quokka", "/v1/me");
    team.get(&key, "/quokka");
    team.node.call("DELETE", "/delete/quokka", Some(&key), None);
    hear(say(&team.node, "QUOKKA /v1/me HTTP/1.0\r\nHost: quokka.example\r\n\r\n"));

    let get = |path| team.node.call("GET", path, None, None);
    assert_eq!(get("/healthz").ok(), json!({"status": "ok"}));
    assert_eq!(get("/readyz").ok(), json!({"status": "ready", "search": "words"}));
    let metrics = get("/metrics").text;
    assert_holds!(
        metrics,
        r#"crosslore_requests_total{method="POST",route="/v1/events",status="200"} 1"#,
        r#"crosslore_errors_total{code="unknown_key"} 1"#,
        r#"crosslore_request_duration_seconds_count{route="/search"} 1"#
    );
    team.node.stop();
    let log = team.node.log();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|it| it["route"] == "/delete/{memory_id}" && it["status"] == 404));
    assert_holds!(log, "search is by words only", "crosslore model get");
    assert_lacks!((log + &metrics).to_lowercase(), "quokka", &key[4..]);
}

#[test]
fn a_start_that_fails_says_why() {
    let host = Sandbox::new();
    let node = Node::start(&host, &["--listen", "127.0.0.1:0"]);
    let refuse = |args: &[&str]| host.refuse(&host.home(), &[&["serve"], args].concat());
    assert_holds!(refuse(&["--listen", node.address()]), "is in use", "--listen");
    assert_holds!(refuse(&["--listen", "7878"]), "such as 127.0.0.1:7878");
    assert_holds!(refuse(&["--allow-host", "*"]), "a whole name");

    let ours = format!("postgres://ana:hun@ter2@{}/app", node.address());
    for (url, cause) in [
        ("team.db", "postgres://USER"),
        ("mysql://ana:hunter2@127.0.0.1/app", "postgres://USER"),
        ("postgres://ana:hunter2@127.0.0.1:port/app", "cannot be read"),
        (&format!("{ours}?sslmode=maybe"), "verify-full"),
        (&format!("{ours}?sslmode=verify-ca&sslrootcert=ca.pem"), "could not read sslrootcert"),
        (&format!("{ours}?sslmode=require"), "could not use PostgreSQL at 127.0.0.1"),
    ] {
        let printed = refuse(&["--listen", "127.0.0.1:0", "--db", url]);
        assert_holds!(printed, cause);
        assert_lacks!(printed, "ter2");
    }
}

#[test]
fn with_a_model_facts_are_found_by_meaning() {
    let team = Team::start_with(Database::Sqlite, Sandbox::new().with_encoder(), &[]);
    let key = team.key("app", "ana", "writer");
    assert_eq!(team.get(&key, "/readyz").ok()["search"], "words and meaning");
    // More than a search would embed for itself.
    let filler = (0..300).map(|number| format!("Shelf {number} is blue."));
    let texts = ["Invoices are emailed to customers monthly.".to_owned()].into_iter().chain(filler);
    let events = texts.enumerate().map(|(number, text)| fact(number, &text)["events"][0].take());
    team.post(&key, "/v1/events", &json!({"events": events.collect::<Vec<_>>()})).ok();
    let found = || search(&team.node, &key, "when do clients get billed");
    wait_until(|| found().first().is_some_and(|text| text.starts_with("Invoices")));
}
