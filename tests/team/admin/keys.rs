use serde_json::json;

use super::{Remote, create, fields, host_json, host_refuses, me};
use crate::support::{Sandbox, files_holding, start, succeed};
use crate::team::rig::{Database, Node, Team};
use crate::{assert_holds, assert_lacks};

on_both!(a_key_is_shown_once_and_ends_at_once_on_every_node, an_admin_manages_keys_from_afar);

fn a_key_is_shown_once_and_ends_at_once_on_every_node(database: Database) {
    let team = Team::start(database);
    let other = Node::start(&team.host, &[]);
    let printed = team.run(&create("app", "ana", "Writer"));
    let key = printed.strip_suffix('\n').unwrap();
    assert!(key.starts_with("clk_") && key.len() == 44, "{printed}");
    assert_eq!(crosslore_memory::redact(&format!("try {key} now")), "try [redacted] now");

    let statuses =
        || [&team.node, &other].map(|node| node.call("GET", "/v1/me", Some(key), None).status);
    assert_eq!(statuses(), [200, 200]);
    let id = me(&team, key, "key");
    assert_holds!(team.run(&["key", "revoke", &id[..4].to_uppercase()]), &id, "ana");
    assert_eq!(statuses(), [401, 401]);

    let listed = host_json(&team, &["key", "list"]);
    assert_eq!(
        fields(&listed, &["id", "user", "role", "project"]),
        [format!("{id} ana writer app")]
    );
    team.run(&["key", "revoke", key]);
    assert!(listed[0]["revoked_at"].is_string());
    assert_eq!(host_json(&team, &["key", "list"]), listed);
    assert_lacks!(format!("{listed}{}", team.run(&["audit", "--json"])), &key[4..]);
    assert!(files_holding(&team.host.home(), &key[4..]).is_empty());

    // Of seventeen ids, two begin with one digit. They are made at once, for a project that is new.
    let mut command = team.host.command(team.host.binary(), &team.host.home());
    command.args(create("site", "bob", "reader"));
    let makers: Vec<_> = (0..17).map(|_| start(&mut command, "")).collect();
    makers.into_iter().for_each(|maker| drop(succeed(maker.wait_with_output().unwrap())));
    assert_eq!(fields(&host_json(&team, &["workspace", "list"]), &["workspace"]), ["app", "site"]);
    let mut ids = fields(&host_json(&team, &["key", "list", "--project", "site"]), &["id"]);
    ids.sort();
    let shared = &ids.windows(2).find(|pair| pair[0][..1] == pair[1][..1]).unwrap()[0][..1];
    assert_holds!(host_refuses(&team, &["key", "revoke", shared]), "give more of it");
    assert_holds!(host_refuses(&team, &["key", "revoke", ""]), "key list");
}

fn an_admin_manages_keys_from_afar(database: Database) {
    let team = Team::start(database);
    let cy = team.key("app", "cy", "admin");
    let (named, joined) = (Remote::new(&team, &cy), Remote::joined(&team, &cy));
    let ana = named.run(&create("app", "ana", "writer"));
    let bob = joined.run(&create("app", "bob", "reader"));
    assert_eq!([me(&team, &ana, "role"), me(&team, &bob, "role")], ["writer", "reader"]);
    assert_eq!(fields(&joined.json(&["key", "list"]), &["user"]), ["cy", "ana", "bob"]);

    let writer = Remote::joined(&team, ana.trim());
    assert_holds!(writer.refuse(&create("app", "ana", "admin")), "an admin's key");
    joined.run(&["key", "revoke", ana.trim()]);
    assert_holds!(writer.refuse(&["key", "list"]), "revoked");
    for remote in [named, joined, writer] {
        assert!(!remote.sandbox.data().join("team.db").exists());
    }
}

#[test]
fn names_are_taken_as_people_type_them() {
    let team = Team::start(Database::Sqlite);
    let first = team.key("acme/Café app", "Zoë O'Neil", "admin");
    let second = team.key(" ACME/CAFÉ  APP\r\n", "zoë\u{a0}o'neil ", "reader");
    for field in ["project_id", "project", "user"] {
        assert_eq!(me(&team, &first, field), me(&team, &second, field));
    }
    let long = "a".repeat(101);
    for bad in ["", " ", &long, "a\nb", "a\u{1b}[2J", "a\u{202e}b", "(host)", "a;b", &first] {
        for (args, field) in
            [(create(bad, "ana", "reader"), "project's"), (create("app", bad, "reader"), "user's")]
        {
            let refusal = host_refuses(&team, &args);
            assert_holds!(refusal, field);
            assert_lacks!(refusal, &first, "\u{1b}");
        }
    }
    let answer =
        team.post(&first, "/v1/keys", &json!({"project": "a", "user": "a/b", "role": "reader"}));
    assert_eq!((answer.status, &answer.json["error"]["field"]), (400, &json!("user")));
    assert_eq!(fields(&host_json(&team, &["workspace", "list"]), &["name"]), ["acme/Café app"]);
}

#[test]
fn only_a_new_key_makes_a_server_of_a_machine() {
    let sandbox = Sandbox::new();
    for args in [&["key", "list"][..], &["key", "revoke", "ab"], &["audit"], &["workspace", "list"]]
    {
        assert_holds!(sandbox.refuse(&sandbox.home(), args), "--server", "--db");
    }
    assert!(!sandbox.data().exists());
    sandbox.run(&sandbox.home(), &create("app", "ana", "admin"));
    assert_holds!(sandbox.run(&sandbox.home(), &["key", "list"]), "ana");
}
