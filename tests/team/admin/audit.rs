use serde_json::{Value, json};

use super::{Remote, fields, host_json};
use crate::team::rig::events::put;
use crate::team::rig::{Database, Team};
use crate::{assert_holds, assert_lacks};

on_both!(every_write_key_change_and_refusal_is_listed, a_long_log_is_paged_and_verified_whole);

fn every_write_key_change_and_refusal_is_listed(database: Database) {
    let team = Team::start(database);
    let [cy, ana, bob] = [("cy", "admin"), ("ana", "writer"), ("bob", "reader")]
        .map(|(user, role)| team.key("app", user, role));
    let admin = Remote::new(&team, &cy);
    let add = json!({"messages": [{"role": "user", "content": "The codename is quokkaberry."}], "infer": false});
    let id = team.post(&ana, "/add", &add).ok()["results"][0]["id"].take();
    team.post(&bob, "/add", &add);
    team.node.call("DELETE", &format!("/delete/{}", id.as_str().unwrap()), Some(&cy), None).ok();
    team.node.call("PUT", "/v1/rules", Some(&cy), Some(&json!({"rules": "Say quokkaberry."}))).ok();
    admin.run(&["key", "revoke", &ana]);
    team.get(&ana, "/list");
    team.get("clk_quokkaberry", "/list");

    let mut rows = fields(&admin.json(&["audit"]), &["actor", "action"]);
    rows.reverse();
    assert_eq!(
        rows.join(", "),
        "(host) project.create, (host) key.create, (host) key.create, (host) key.create, ana put, \
         bob refused, cy erase, cy rules.set, cy key.revoke, ana refused"
    );
    let all = host_json(&team, &["audit"]);
    assert!(fields(&all, &["project", "actor", "action"]).contains(&"- (unknown) refused".into()));
    assert_eq!(host_json(&team, &["audit", "--project", "APP"]), admin.json(&["audit"]));
    assert_lacks!(all, "quokkaberry");
    assert_holds!(team.run(&["audit"]), id.as_str().unwrap(), "revoked_key");
}

fn a_long_log_is_paged_and_verified_whole(database: Database) {
    let team = Team::start(database);
    let (cy, _) = (team.key("app", "cy", "admin"), team.key("site", "eve", "admin"));
    for push in 0..3 {
        let events: Vec<_> = (0..400).map(|n| put(&format!("{push}{n:09}"), "Use pnpm.")).collect();
        team.post(&cy, "/v1/events", &json!({"events": events})).ok();
    }
    let all = host_json(&team, &["audit"]);
    let all = all.as_array().unwrap();
    assert_eq!(all.len(), 1204);
    let page = |offset| host_json(&team, &["audit", "--limit", "600", "--offset", offset]);
    let pages = ["0", "600", "1200"].map(|offset| page(offset).as_array().unwrap().clone());
    assert_eq!(&pages.concat(), all);
    assert_eq!(team.run(&["audit"]).lines().count(), 101);

    let admin = Remote::new(&team, &cy);
    let own: Value = all.iter().filter(|row| row["project"] == "app").cloned().collect();
    assert_eq!(admin.json(&["audit"]), own);
    assert_holds!(admin.run(&["verify"]), "intact: 1200 events and 1202 audit rows");
    team.tamper("DELETE FROM events WHERE seq BETWEEN 300 AND 1100");
    assert_holds!(admin.refuse(&["verify"]), "event 300: it is missing, as are all up to 1100");
}
