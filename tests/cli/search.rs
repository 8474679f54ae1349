use serde_json::{Value, json};

use crate::assert_holds;
use crate::support::{Chat, in_repository, succeed};

#[test]
fn any_punctuation_is_text_and_short_cjk_words_are_found() {
    let (sandbox, app) = in_repository();
    let cases = [
        ("迁移", "数据库迁移必须先备份"),
        ("キャッシュ", "キャッシュ設定を変更した"),
        ("배포", "금요일에는 배포를 하지 않는다"),
        ("can't", "The simulator can't receive pushes"),
        ("src/db.rs", "Queries live in src/db.rs"),
        ("pre-commit", "Run pre-commit first"),
        ("a:b", "Ports are mapped as a:b"),
        ("C++", "The engine is written in C++"),
        ("NOT", "Use NOT NULL on keys"),
        ("\"", "Strings take a \" in JSON"),
        ("--no-verify", "Skip hooks with --no-verify"),
        ("cafe", "The CAFÉ service is legacy"),
        ("migrating", "Migrate before you seed"),
        ("x' OR 1=1; DROP TABLE versions; --", "Old versions stay in the table"),
    ];
    let facts =
        cases.iter().map(|case| case.1).chain(["The C bindings are in src", "Commit often"]);
    succeed(sandbox.feed(&app, &["add", "-"], facts.collect::<Vec<_>>().join("\n")));
    for (query, fact) in cases {
        assert_eq!(sandbox.json(&app, &["search", query])[0]["text"], fact, "{query}");
    }
    for query in
        ["*", "(", "a AND", "NEAR(a b)", "^", "words:x", "%", "\u{301}", &"word ".repeat(20_000)]
    {
        assert!(sandbox.json(&app, &["search", query]).is_array(), "{query}");
    }
    assert_holds!(sandbox.refuse(&app, &["search", " "]), "empty");
}

#[test]
fn hits_are_whole_best_first_and_can_be_narrowed() {
    let (sandbox, app) = in_repository();
    let long = format!("{}The scheduler evicts pods.", "Filler words. ".repeat(40));
    let old = Chat::new(&sandbox, &app).dated("2025-01-01T00:00:00Z");
    old.prompt("why do pods die?").reply(&long).stop();
    Chat::new(&sandbox, &sandbox.repository("other")).prompt("are pods slow?").stop();
    sandbox.run(&app, &["add", "The scheduler needs pods to set limits."]);
    let types = |args: &[&str]| {
        let hits = sandbox.json(&app, &[&["search", "scheduler pods"], args].concat());
        hits.as_array()
            .unwrap()
            .iter()
            .map(|hit| hit["type"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(types(&[]), "fact turn turn");
    assert_eq!(types(&["--in", "facts"]), "fact");
    assert_eq!(types(&["--agent", "Claude", "--everywhere"]), "turn turn turn");
    assert_eq!(types(&["--since", "2025-06-01", "--in", "history"]), "");
    assert_eq!(types(&["--since", "2d", "--everywhere", "--limit", "5"]), "fact turn");
    assert_holds!(sandbox.refuse(&app, &["search", "pods", "--since", "soon"]), "such as 3d");

    let hit = &sandbox.json(&app, &["search", "evicts"])[0];
    assert_eq!(
        json!([hit["text"], hit["agent"], hit["session"], hit["at"]]),
        json!([long, "claude", old.id, old.date])
    );
    assert_holds!(sandbox.run(&app, &["search", "evicts"]), "… The scheduler evicts pods.");
    assert_holds!(sandbox.run(&app, &["show", hit["id"].as_str().unwrap()]), &long);

    let answers = succeed(sandbox.feed(&app, &["search", "-", "--json"], "evicts\r\nzebra\r\n"));
    let counts: Vec<_> = answers
        .lines()
        .map(|line| serde_json::from_str::<Vec<Value>>(line).unwrap().len())
        .collect();
    assert_eq!(counts, [1, 0]);
}
