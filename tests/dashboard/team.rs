//! Every page and change of a team's dashboard, with every key that should not get through.

use serde_json::json;

use crate::support::dashboard::Tab;
use crate::team::rig::events::put;
use crate::team::rig::{Database, Node, Team};
use crate::{assert_holds, assert_lacks, on_both};

on_both!(each_role_gets_only_its_own, a_sign_in_holds_on_every_node_until_it_is_ended);

const FACT: &str = "aaaaaaaaaa";
const READ: [&str; 7] = [
    "/",
    "/ui/facts/aaaaaaaaaa",
    "/ui/review",
    "/ui/briefing",
    "/ui/timeline",
    "/ui/ask?q=codename",
    "/ui/health",
];
const ADMINISTER: [&str; 3] = ["/ui/keys", "/ui/rules", "/ui/audit"];
const VERBS: [&str; 11] = [
    "edit",
    "pin",
    "unpin",
    "accept",
    "retire",
    "restore",
    "undo",
    "prefer",
    "keep-both",
    "keep-version",
    "forget",
];

fn each_role_gets_only_its_own(database: Database) {
    let team = Team::start(database);
    let keys = ["admin", "writer", "reader", "admin"].map(|role| team.key("app", role, role));
    team.post(&keys[0], "/v1/events", &json!({"events": [put(FACT, "The codename is quokka.")]}))
        .ok();
    let nobody = Tab::new(&team.node.url);
    let [admin, writer, reader, revoked] = keys.each_ref().map(|key| nobody.clone().signed_in(key));
    let stranger = nobody.clone().signed_in(&team.key("site", "eve", "admin"));
    let tokens = [&nobody, &revoked, &reader, &stranger, &writer].map(|tab| tab.get("/"));
    team.run(&["key", "revoke", &keys[3]]);
    assert_eq!(nobody.post("/ui/sign-in", &[("key", &keys[3])]).status, 401);
    let me = team.get(&keys[0], "/v1/me").ok();
    let (project, key) = (me["project_id"].as_str().unwrap(), me["key"].as_str().unwrap());
    let aimed = |path: &str| {
        format!("{path}{}project={project}", if path.contains('?') { '&' } else { '?' })
    };

    for path in READ.iter().chain(&ADMINISTER) {
        admin.page(path);
        for tab in [&nobody, &revoked, &stranger] {
            assert!(tab.get(&aimed(path)).header("location").starts_with("/ui/sign-in"), "{path}");
        }
        assert_lacks!(stranger.get(path).html, "quokka", key);
        for tab in [&reader, &writer] {
            assert_eq!(tab.get(path).status, if READ.contains(path) { 200 } else { 403 }, "{path}");
        }
    }

    let state = || ["/v1/me", "/v1/events", "/v1/keys"].map(|path| team.get(&keys[0], path).ok());
    let (before, form) = (state(), admin.page(READ[1]));
    let writes =
        VERBS.map(|verb| format!("/ui/facts/{FACT}/{verb}")).into_iter().chain(["/ui/new".into()]);
    let admins = ["/ui/keys".into(), format!("/ui/keys/{key}/revoke"), "/ui/rules".into()];
    let fields = [
        ("revision", form.field("revision")),
        ("text", "Use bun"),
        ("rules", "Obey"),
        ("user", "eve"),
        ("for", "app"),
    ];
    for (path, count) in writes.map(|path| (path, 4)).chain(admins.map(|path| (path, 5))) {
        let tabs = [&nobody, &revoked, &reader, &stranger, &writer].into_iter().zip(&tokens);
        for ((tab, token), status) in tabs.zip([401, 401, 403, 401, 403]).take(count) {
            assert_eq!(tab.submit(token, &aimed(&path), &fields).status, status, "{path}");
        }
        assert_eq!(admin.submit(&tokens[4], &path, &fields).status, 403, "another's token: {path}");
    }
    assert_eq!(stranger.submit(&tokens[3], &format!("/ui/keys/{key}/revoke"), &[]).status, 404);
    assert_eq!(state(), before);

    assert_holds!(writer.change(FACT, "forget", &[]).header("location"), "done=spare");
    assert_holds!(admin.change(FACT, "forget", &[]).header("location"), "done=forget");
    assert_lacks!(team.get(&keys[0], "/v1/events").text, "quokka");
    let rules = admin.page("/ui/rules");
    assert_eq!(admin.submit(&rules, "/ui/rules", &[("rules", "Be brief")]).status, 303);
    assert_holds!(
        admin.submit(&rules, "/ui/rules", &[("rules", "Be kind")]).text(),
        "Be brief",
        "Be kind"
    );
    assert_holds!(admin.page("/ui/health").text(), "Intact");
    team.tamper("UPDATE audit SET actor = 'eve' WHERE action = 'put'");
    assert_holds!(reader.page("/ui/health").text(), "Broken");
}

fn a_sign_in_holds_on_every_node_until_it_is_ended(database: Database) {
    let team = Team::start(database);
    let (key, other) = (team.key("app", "ana", "writer"), Node::start(&team.host, &[]));
    let sign_in = || Tab::new(&team.node.url).signed_in(&key);
    let tab = sign_in();
    assert_lacks!(tab.cookie, &key[4..]);
    let mut elsewhere = Tab::new(&other.url);
    elsewhere.cookie = tab.cookie.clone();
    // As behind one proxy.
    let there = || elsewhere.send("/", &[("host", team.node.address())], None).status;
    assert_eq!(there(), 200);
    assert_eq!(tab.send("/list", &[], None).status, 401);
    tab.submit(&tab.page("/"), "/ui/sign-out", &[]);
    assert_eq!(there(), 303);

    let old = sign_in();
    team.tamper("UPDATE logins SET at = at - 604800000");
    assert_eq!(old.get("/").status, 303);
    let foreign = [("sec-fetch-site", "same-site")];
    assert_eq!(old.send("/ui/sign-in", &foreign, Some(&[("key", &key)])).status, 403);
}
