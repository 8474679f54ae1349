//! Who gets in to `crosslore ui`, and what a request must carry.

use crate::support::dashboard::{Tab, Ui};
use crate::support::in_repository;
use crate::{assert_holds, assert_lacks};

#[test]
fn nothing_is_shown_without_the_token_and_it_works_once() {
    let (sandbox, app) = in_repository();
    let id = sandbox.run(&app, &["add", "The codename is quokka"]);
    let mut ui = Ui::start(&sandbox, &app);
    let (first, mut stranger) = (ui.address[ui.origin().len()..].to_owned(), Tab::new(ui.origin()));
    let owner = ui.sign_in();
    stranger.cookie = format!("{}0", owner.cookie);
    let fact = format!("/ui/facts/{}", id.trim());
    for path in
        ["/", "/?token=", "/?token=0", &first, &fact, "/ui/health", "/ui/assets/app.js", "/x"]
    {
        let answer = stranger.get(path);
        assert_eq!(answer.status, 401, "{path}");
        assert_lacks!(answer.html, "quokka", "app");
    }
    assert_holds!(owner.page(&first).html, "quokka");
    assert_holds!(ui.sign_in().page("/").html, "quokka");
}

#[test]
fn another_host_origin_or_form_changes_nothing() {
    let (sandbox, app) = in_repository();
    let id = sandbox.run(&app, &["add", "The codename is quokka"]);
    let mut ui = Ui::start(&sandbox, &app);
    let (tab, path) = (ui.sign_in(), format!("/ui/facts/{}/retire", id.trim()));
    let page = tab.page("/");
    let (csrf, revision) = (("csrf", page.field("csrf")), ("revision", page.field("revision")));
    for header in [
        ("host", "memory.example"),
        ("host", "127.0.0.1.example:80"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("sec-fetch-site", "same-site"),
    ] {
        assert_eq!(tab.send(&path, &[header], Some(&[csrf, revision])).status, 403, "{header:?}");
    }
    assert_lacks!(tab.send("/", &[("host", "memory.example")], None).html, "quokka");
    for fields in [&[revision][..], &[("csrf", "0"), revision]] {
        assert_eq!(tab.post(&path, fields).status, 403);
    }
    assert_eq!(tab.get(&format!("{path}?csrf={}&revision={}", csrf.1, revision.1)).status, 404);
    assert_eq!(sandbox.facts(&app).len(), 1);

    let done = tab.post(&path, &[csrf, revision, ("back", "//elsewhere.example/ui/")]);
    assert!(done.header("location").starts_with("/?done=retire"));
    assert!(sandbox.facts(&app).is_empty());
}

#[test]
fn every_answer_has_a_strict_policy_and_bad_input_is_named() {
    let (sandbox, app) = in_repository();
    let mut ui = Ui::start(&sandbox, &app);
    let tab = ui.sign_in();
    for (path, status, words) in [
        ("/", 200, "Memory"),
        ("/?q=%ff%00%22*&done=%3Cb%3E", 200, "Memory"),
        ("/?kind=gotcha&offset=18446744073709551615", 200, "Memory"),
        ("/?kind=rumour", 400, "use one of: convention"),
        ("/?project=0", 404, "paused, or its folder is gone"),
        ("/ui/facts/0000000000", 404, "no such fact"),
        ("/ui/turns/0", 404, "no such turn"),
        ("/ui/timeline?until=soon", 400, "until is not valid"),
        ("/ui/timeline?until=9999-12-31", 400, "too far off"),
        ("/ui/ask?q=a&since=ever", 400, "such as 3d"),
        ("/ui/keys", 404, "no such page"),
    ] {
        let answer = tab.get(path);
        assert_eq!(answer.status, status, "{path}");
        assert_holds!(answer.text(), words);
        assert_holds!(
            answer.header("content-security-policy"),
            "default-src 'none'",
            "frame-ancestors 'none'"
        );
        assert_lacks!(answer.header("content-security-policy"), "unsafe");
        assert_eq!(answer.header("cache-control"), "no-store");
    }
}
