//! `Host` and `Origin`, and the limits on size and rate.

use std::io::Write;

use serde_json::json;

use super::{fact, head_of_a_push, hear, say};
use crate::assert_holds;
use crate::support::Sandbox;
use crate::team::rig::{Answer, Database, Team};

on_both!(
    other_sites_are_refused_on_every_route,
    a_large_body_is_refused_before_it_has_come,
    each_key_has_a_rate_of_its_own,
    a_flood_of_refusals_takes_few_rows,
);

fn refused(team: &Team) -> Vec<String> {
    let query = "SELECT subject FROM audit WHERE action = 'refused' ORDER BY trail, seq";
    match &team.cluster {
        Some(cluster) => {
            cluster.client().query(query, &[]).unwrap().iter().map(|row| row.get(0)).collect()
        }
        None => {
            let ledger = rusqlite::Connection::open(team.host.data().join("team.db")).unwrap();
            let mut query = ledger.prepare(query).unwrap();
            query.query_map((), |row| row.get(0)).unwrap().map(Result::unwrap).collect()
        }
    }
}

fn other_sites_are_refused_on_every_route(database: Database) {
    let args = ["--allow-host", "https://Memory.example.com/"];
    let team = Team::start_with(database, Sandbox::new(), &args);
    let bearer = format!("Bearer {}", team.key("app", "ana", "admin"));
    let get = |path: &str, header| {
        team.node.send("GET", path, &[("Authorization", &bearer), header], &[]).unwrap()
    };
    for path in ["/v1/me", "/list", "/mcp", "/healthz", "/metrics", "/openapi.json", "/nothing"] {
        assert_eq!(get(path, ("Host", "evil.example")).refusal(), (403, "wrong_host"));
        assert_eq!(get(path, ("Origin", "https://evil.example")).refusal(), (403, "wrong_origin"));
    }
    for host in ["localhost.evil.example", "memory.example.com.evil.example", "a@localhost", ""] {
        assert_holds!(get("/v1/me", ("Host", host)).text, "--allow-host");
    }
    for origin in ["null", "http://192.0.2.7", "http://127.0.0.1.evil.example", ""] {
        assert_eq!(get("/v1/me", ("Origin", origin)).status, 403, "{origin}");
    }
    for host in ["LOCALHOST:1", "[::1]:7878", "192.0.2.7:7878", "memory.example.com"] {
        get("/v1/me", ("Host", host)).ok();
    }
    for origin in [&team.node.url, "https://memory.example.com"] {
        get("/v1/me", ("Origin", origin)).ok();
    }
    assert_holds!(hear(say(&team.node, "GET /healthz HTTP/1.0\r\n\r\n")), "200 OK");
    assert_eq!(refused(&team)[..2], ["GET /v1/me: wrong_host", "GET /v1/me: wrong_origin"]);
}

fn a_large_body_is_refused_before_it_has_come(database: Database) {
    let team = Team::start(database);
    let key = team.key("app", "ana", "writer");
    let announced = say(&team.node, &head_of_a_push(&key, "Content-Length: 10000000000"));
    assert_holds!(hear(announced), "413", "over 4 MiB", "connection: close");

    let mut endless = say(&team.node, &head_of_a_push(&key, "Transfer-Encoding: chunked"));
    let chunk = format!("100000\r\n{}\r\n", " ".repeat(1 << 20));
    endless.write_all(chunk.repeat(5).as_bytes()).unwrap();
    assert_holds!(hear(endless), "413");

    // A client that sends all before it listens hears why, too.
    let large = json!({"events": [], "padding": " ".repeat(12 << 20)});
    for path in ["/v1/events", "/add", "/mcp"] {
        assert_eq!(team.post(&key, path, &large).refusal(), (413, "too_large"));
    }
    team.post(&key, "/v1/events", &json!({"events": [], "padding": " ".repeat(4_000_000)})).ok();
}

fn each_key_has_a_rate_of_its_own(database: Database) {
    let args = ["--rate-limit", "1", "--keyless-rate-limit", "1"];
    let team = Team::start_with(database, Sandbox::new(), &args);
    let [ana, bob] = ["ana", "bob"].map(|user| team.key("app", user, "writer"));
    let until_limited = |ask: &dyn Fn() -> Answer| {
        let limited = (0..100).map(|_| ask()).find(|answer| answer.status == 429).unwrap();
        assert_eq!(limited.headers["retry-after"], "1");
        assert_holds!(limited.text, "rate_limited", "1 requests a second");
    };
    let push = || team.post(&ana, "/v1/events", &fact(1, "Use pnpm."));
    until_limited(&push);
    until_limited(&|| team.get("clk_wrong", "/v1/me"));
    team.get(&bob, "/v1/me").ok();
    team.node.call("GET", "/readyz", None, None).ok();
    std::thread::sleep(std::time::Duration::from_secs(1));
    push().ok();
    assert!(refused(&team).contains(&"POST /v1/events: rate_limited".into()));
}

fn a_flood_of_refusals_takes_few_rows(database: Database) {
    let mut team = Team::start_with(database, Sandbox::new(), &["--keyless-rate-limit", "1000"]);
    (0..400).for_each(|number| drop(team.get(&format!("clk_{number}"), "/v1/me")));
    team.node.stop();
    let rows = refused(&team);
    let count = |row: &String| row.split_once(" more").map_or(1, |(it, _)| it.parse().unwrap());
    assert_eq!(rows.iter().map(count).sum::<u32>(), 400);
    assert!(rows.len() < 110 && team.node.log().lines().count() < 120, "{rows:?}");
}
