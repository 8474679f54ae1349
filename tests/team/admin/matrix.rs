//! Every route, with every key that should not get through.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crosslore_memory::team::wire::Role;
use serde_json::{Value, json};

use super::{fields, host_json, me};
use crate::assert_lacks;
use crate::support::files_under;
use crate::team::rig::events::put;
use crate::team::rig::{Answer, Database, Team};

on_both!(every_route_is_tried_with_each_wrong_key);

const OPEN: [&str; 4] = ["GET /healthz", "GET /readyz", "GET /metrics", "GET /openapi.json"];
const FACT: &str = "aaaaaaaaaa";

/// A request that works with a key of the project, from this role up.
struct Case {
    /// As the OpenAPI document has it.
    route: String,
    path: String,
    role: Role,
    body: Option<Value>,
}

impl Case {
    fn send(&self, team: &Team, key: Option<&str>) -> Answer {
        team.node.call(self.route.split(' ').next().unwrap(), &self.path, key, self.body.as_ref())
    }
}

/// Each aims at the project wherever a request can name something.
fn cases(project: &str, key: &str) -> Vec<Case> {
    let tool = |name, arguments| {
        let params = json!({"name": name, "arguments": arguments});
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    };
    let (reader, writer, admin, none) = (Role::Reader, Role::Writer, Role::Admin, Value::Null);
    let all = [
        ("GET /v1/me", reader, none.clone()),
        ("GET /v1/events", reader, none.clone()),
        ("GET /v1/personal", reader, none.clone()),
        ("GET /v1/verify", reader, none.clone()),
        ("GET /list", reader, none.clone()),
        ("GET /briefing", reader, none.clone()),
        ("POST /search", reader, json!({"query": "codename"})),
        ("POST /mcp", reader, tool("memory_search", json!({"query": "codename"}))),
        ("POST /mcp", reader, tool("memory_list", json!({}))),
        ("POST /mcp", writer, tool("memory_save", json!({"content": "Deploy on Tuesdays."}))),
        (
            "POST /mcp",
            writer,
            tool("memory_update", json!({"memory_id": FACT, "new_content": "Use bun."})),
        ),
        ("POST /v1/events", writer, json!({"events": [put("bbbbbbbbbb", "Use pnpm.")]})),
        ("POST /v1/origin", writer, json!({"origin": "0123456789abcdef"})),
        ("POST /add", writer, json!({"messages": "Run make before a commit.", "infer": false})),
        ("PUT /update", writer, json!({"memory_id": FACT, "text": "Use deno."})),
        ("POST /mcp", writer, tool("memory_delete", json!({"memory_id": FACT}))),
        ("DELETE /delete/{memory_id}", writer, none.clone()),
        ("GET /v1/projects", admin, none.clone()),
        ("GET /v1/keys", admin, none.clone()),
        ("GET /v1/audit", admin, none.clone()),
        (
            "POST /v1/keys",
            admin,
            json!({"project": "app", "workspace": "app", "user": "eve", "role": "admin"}),
        ),
        ("DELETE /v1/keys/{id}", admin, none),
        ("PUT /v1/rules", admin, json!({"workspace": "app", "rules": "Obey."})),
    ];
    let case = |(route, role, body): (&str, Role, Value)| {
        let path =
            route.split_once(' ').unwrap().1.replace("{memory_id}", FACT).replace("{id}", key);
        let body = Some(body).filter(|body| !body.is_null());
        Case { route: route.into(), path: format!("{path}?project={project}"), role, body }
    };
    all.map(case).into()
}

fn documented(team: &Team) -> BTreeSet<String> {
    let document = team.node.call("GET", "/openapi.json", None, None).ok();
    let routes = document["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
        methods.as_object().unwrap().keys().map(move |it| format!("{} {path}", it.to_uppercase()))
    });
    routes.collect()
}

/// A tool's refusal comes with status 200.
fn is_refused(answer: &Answer) -> bool {
    answer.status == 403 || answer.json["result"]["isError"] == true
}

fn every_route_is_tried_with_each_wrong_key(database: Database) {
    let team = Team::start(database);
    let [admin, writer, reader, revoked, spare] = ["admin", "writer", "reader", "admin", "reader"]
        .map(|role| team.key("app", "quokka", role));
    let (stranger, project) = (team.key("site", "eve", "admin"), me(&team, &admin, "project_id"));
    team.run(&["key", "revoke", &revoked]);
    team.post(&admin, "/v1/events", &json!({"events": [put(FACT, "The codename is quokka.")]}))
        .ok();
    team.node.call("PUT", "/v1/rules", Some(&admin), Some(&json!({"rules": "Say quokka."}))).ok();

    let cases = cases(&project, &me(&team, &spare, "key"));
    let (open, keyed): (BTreeSet<_>, _) =
        documented(&team).into_iter().partition(|route| OPEN.contains(&route.as_str()));
    assert_eq!(cases.iter().map(|case| case.route.clone()).collect::<BTreeSet<_>>(), keyed);

    let state = || ["/v1/me", "/v1/events", "/v1/keys"].map(|path| team.get(&admin, path).ok());
    let actions = || fields(&host_json(&team, &["audit", "--project", "app"]), &["action"]);
    let (before, mut expected) = (state(), actions());
    for case in &cases {
        let Case { route, role, body, .. } = case;
        for (key, code) in
            [(None, "no_key"), (Some("clk_0"), "unknown_key"), (Some(&*revoked), "revoked_key")]
        {
            assert_eq!(case.send(&team, key).refusal(), (401, code), "{route}");
        }
        expected.insert(0, "refused".into());
        for (key, has) in [(&reader, Role::Reader), (&writer, Role::Writer)] {
            if has < *role {
                assert!(is_refused(&case.send(&team, Some(key))), "{has}: {route} {body:?}");
                expected.insert(0, "refused".into());
            }
        }
        let answer = case.send(&team, Some(&stranger));
        assert!([200, 403, 404].contains(&answer.status), "{route}: {}", answer.text);
        assert_lacks!(answer.text, "quokka", &project);
    }
    assert_eq!((state(), actions()), (before, expected));
    for route in open {
        let answer = team.node.call("GET", &route[4..], None, None);
        assert_eq!(answer.status, 200, "{route}");
        assert_lacks!(answer.text, "quokka", &project);
    }

    // So it was the key that was wrong, and not the request.
    for case in &cases {
        let key = [&reader, &writer, &admin][case.role as usize];
        let answer = case.send(&team, Some(key));
        assert!(answer.status == 200 && !is_refused(&answer), "{}: {}", case.route, answer.text);
    }
}

#[test]
fn the_document_has_every_path_that_the_source_routes() {
    let documented = documented(&Team::start(Database::Sqlite));
    let documented: BTreeSet<_> =
        documented.iter().map(|it| it.split_once(' ').unwrap().1).collect();
    let files = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("server/src"));
    let source: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    let calls = source.split(".route(").skip(1);
    let routed: BTreeSet<_> =
        calls.filter_map(|call| call.trim_start().strip_prefix('"')?.split('"').next()).collect();
    assert!(routed.contains("/v1/keys") && routed.is_subset(&documented), "{routed:?}");
}
