//! Changes by plain forms, as a browser with no scripts makes them.

use serde_json::json;

use crate::support::dashboard::Ui;
use crate::support::{Chat, files_holding, in_repository, made_up_token, texts};
use crate::team::rig::{Database, Machine, Team, sync_all};
use crate::{assert_holds, assert_lacks};

#[test]
fn a_refused_edit_keeps_what_was_typed() {
    let (sandbox, app) = in_repository();
    let id = sandbox.run(&app, &["add", "Deploy on Tuesdays"]).trim().to_owned();
    let mut ui = Ui::start(&sandbox, &app);
    let (tab, path) = (ui.sign_in(), format!("/ui/facts/{id}/edit"));
    let form = tab.page(&path);
    let (secret, long) = (format!("Use {}", made_up_token()), "long ".repeat(500));
    for (text, words) in
        [(&*secret, "secrets are never stored"), (&long, "limit is 2000"), (" ", "is empty")]
    {
        let refused = tab.submit(&form, &path, &[("text", text)]);
        assert_eq!(refused.status, 400);
        assert_holds!(refused.text(), text, words);
    }

    let mine = [("text", "Deploy on Fridays,\r\nbefore noon")];
    sandbox.run(&app, &["retire", &id]);
    assert_holds!(tab.submit(&form, &path, &mine).text(), "changed while", "retired", "Fridays");
    assert_eq!(tab.submit(&form, &format!("/ui/facts/{id}/forget"), &[]).status, 409);
    sandbox.run(&app, &["forget", &id]);
    let gone = tab.submit(&form, &path, &mine);
    assert_holds!(gone.html, "was forgotten while", "Fridays", "action=\"/ui/new\"");
    assert_eq!(tab.submit(&gone, "/ui/new", &mine).status, 303);
    assert_eq!(texts(&sandbox.facts(&app)), ["Deploy on Fridays,\nbefore noon"]);
}

#[test]
fn of_edits_at_once_one_is_saved() {
    let (sandbox, app) = in_repository();
    let id = sandbox.run(&app, &["add", "Deploy on Tuesdays"]);
    let mut ui = Ui::start(&sandbox, &app);
    let (tab, path) = (ui.sign_in(), format!("/ui/facts/{}/edit", id.trim()));
    let form = tab.page(&path);
    let edit = |hour| tab.submit(&form, &path, &[("text", &format!("Deploy at {hour}"))]).status;
    let mut statuses = std::thread::scope(|scope| {
        [1, 2, 3, 4].map(|hour| scope.spawn(move || edit(hour))).map(|it| it.join().unwrap())
    });
    statuses.sort();
    assert_eq!(statuses, [303, 409, 409, 409]);
}

#[test]
fn a_moved_fact_keeps_its_source_and_is_forgotten_whole() {
    let (sandbox, app) = in_repository();
    Chat::new(&sandbox, &app).tell("We use pnpm, never npm.");
    let old = sandbox.facts(&app).remove(0);
    let moved = sandbox.json(&app, &["update", old["id"].as_str().unwrap(), "--scope", "global"]);
    assert_eq!(json!([moved["scope"], moved["quote"]]), json!(["global", old["quote"]]));
    assert_eq!(sandbox.facts(&sandbox.repository("other")), std::slice::from_ref(&moved));
    assert_eq!(sandbox.json(&app, &["search", "pnpm", "--in", "history"])[0]["outdated"], false);
    sandbox.run(&app, &["forget", moved["id"].as_str().unwrap()]);
    assert!(files_holding(&sandbox.data(), "never npm").is_empty());
}

#[test]
fn a_change_of_scope_shares_only_the_words_that_are_meant() {
    let team = Team::start(Database::Sqlite);
    let [ana, bob] = ["ana", "bob"].map(|user| Machine::of(&team, user, "writer"));
    let private = ana.run(&["add", "Deploy from quokka's laptop", "--scope", "personal"]);
    let (shared, bobs) = (ana.add("Tag each release"), bob.add("Squash before a merge"));
    sync_all(&[&bob, &ana]);
    let mut ui = Ui::start(&ana.sandbox, &ana.app);
    let tab = ui.sign_in();
    let to =
        |id: &str, text, scope| tab.change(id.trim(), "edit", &[("text", text), ("scope", scope)]);
    assert_eq!(to(&private, "Deploy from CI", "project").status, 303);
    assert_eq!(to(&shared, "Tag each release for quokka", "personal").status, 303);
    assert_holds!(to(&bobs, "Squash before a merge", "personal").text(), "take it from the team");
    sync_all(&[&ana, &bob]);
    assert_eq!(bob.texts(), ["Deploy from CI", "Squash before a merge"]);
    assert_lacks!(team.get(&team.key("app", "cy", "reader"), "/v1/events").text, "quokka");
}

#[test]
fn one_of_two_edits_is_kept_in_review() {
    let team = Team::start(Database::Sqlite);
    let [ana, bob] = ["ana", "bob"].map(|user| Machine::of(&team, user, "writer"));
    let id = ana.add("Deploy on Tuesdays");
    sync_all(&[&ana, &bob]);
    ana.run(&["update", &id, "Deploy on Mondays"]);
    bob.run(&["update", &id, "Deploy on Fridays"]);
    sync_all(&[&bob, &ana]);
    let mut ui = Ui::start(&ana.sandbox, &ana.app);
    let tab = ui.sign_in();
    let review = tab.page("/ui/review");
    assert_holds!(review.text(), "two edits", "Mondays", "Fridays");
    let older =
        review.html.rsplit("name=\"chosen\" value=\"").next().unwrap().split('"').next().unwrap();
    tab.submit(&review, &format!("/ui/facts/{id}/keep-version"), &[("chosen", older)]);
    assert_eq!(ana.texts(), ["Deploy on Mondays"]);
    assert_holds!(tab.page("/ui/health").text(), "as ana (writer)", "Waiting for the next sync");
}

#[test]
fn forgetting_a_fact_that_was_moved_and_reworded_erases_its_old_copies() {
    let (sandbox, app) = in_repository();
    let mut id =
        sandbox.run(&app, &["add", "The client is Quokka", "--scope", "project"]).trim().to_owned();
    for (text, scope) in [("The client is Wombat", "personal"), ("The client pays late", "global")]
    {
        id = sandbox.json(&app, &["update", &id, text, "--scope", scope])["id"]
            .as_str()
            .unwrap()
            .into();
    }
    sandbox.run(&app, &["forget", &id]);
    assert!(["quokka", "wombat"].iter().all(|it| files_holding(&sandbox.data(), it).is_empty()));
}

#[test]
fn pinning_a_projects_fact_leaves_its_global_twin_to_other_projects() {
    let (sandbox, app) = in_repository();
    let (other, text) = (sandbox.repository("other"), "Sign every commit");
    let id = sandbox.run(&app, &["add", text, "--scope", "project"]);
    sandbox.run(&other, &["add", text, "--scope", "global"]);
    assert_eq!(Ui::start(&sandbox, &app).sign_in().change(id.trim(), "pin", &[]).status, 303);
    assert_eq!(texts(&sandbox.facts(&other)), [text]);
}
