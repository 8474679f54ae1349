use std::fs;

use serde_json::json;

use crate::support::{Chat, in_repository, succeed};
use crate::{assert_holds, assert_lacks};

#[test]
fn a_fact_is_marked_and_ranked_down_while_its_file_is_gone() {
    let (sandbox, app) = in_repository();
    let script = sandbox.write(app.join("scripts/seed.sh"), "");
    for fact in [
        "Releases are cut on Tuesdays",
        "Never create secrets/prod.env",
        "Always seed with scripts/seed.sh",
    ] {
        sandbox.run(&app, &["add", fact, "--kind", "convention"]);
    }
    let well = sandbox.run(&app, &["brief"]);
    sandbox.git(&app, &["worktree", "add", "../other"]);
    let other = app.with_file_name("other");
    assert_lacks!(sandbox.run(&other, &["brief"]), "stale");

    fs::remove_file(&script).unwrap();
    let stale: Vec<_> = sandbox.facts(&app).iter().map(|fact| fact["stale"].clone()).collect();
    assert_eq!(json!(stale), json!([true, false, false]));
    let mark = "scripts/seed.sh (stale: this checkout no longer has scripts/seed.sh)\n\n";
    assert_holds!(Chat::new(&sandbox, &app).start("startup"), mark);
    assert_holds!(sandbox.run(&other, &["brief"]), mark);
    assert_holds!(sandbox.run(&app, &["search", "seed"]), "[stale]");
    sandbox.write(other.join("scripts/seed.sh"), "");
    assert_lacks!(sandbox.run(&other, &["brief"]), "stale");

    fs::write(&script, "").unwrap();
    assert_lacks!(sandbox.run(&app, &["brief"]), "stale");
    assert_eq!(sandbox.run(&app, &["brief"]).len(), well.len());
}

#[test]
fn scripts_and_paths_are_found_from_the_subfolder_where_they_were_named() {
    let (sandbox, app) = in_repository();
    let web = sandbox.folder("work/app/web");
    sandbox.write(
        web.join("package.json"),
        "\u{feff}{\"scripts\": {\"test:unit\": \"vitest\", \"lint\": \"eslint\"}}",
    );
    sandbox.write(app.join("Makefile"), "all seed: deps\r\n\techo lint:\r\n");
    sandbox.write(web.join("src/api.ts"), "");
    let facts = "Test with `pnpm run test:unit`.\nLint with pnpm lint\nRun `make seed`, and make \
                 sure it ends\nRoutes are in src/api.ts";
    succeed(sandbox.feed(&web, &["add", "-"], facts));
    assert_eq!(sandbox.json(&app, &["review"]), json!([]));

    sandbox.write(web.join("package.json"), "<<<<<<< HEAD");
    assert_eq!(sandbox.json(&app, &["review"]), json!([]));

    sandbox.write(web.join("package.json"), r#"{"scripts": {"lint": "eslint"}}"#);
    sandbox.write(app.join("Makefile"), "all:\n");
    fs::remove_dir_all(web.join("src")).unwrap();
    let missing: Vec<_> = sandbox.facts(&app).iter().map(|fact| fact["missing"].clone()).collect();
    assert_eq!(
        json!(missing),
        json!([["web/src/api.ts"], ["the script seed"], [], ["the script test:unit"]])
    );
}

#[test]
fn facts_about_the_subfolder_or_branch_rise_above_a_crowd_of_newer_ones() {
    let (sandbox, app) = in_repository();
    let web = sandbox.folder("work/app/packages/web");
    sandbox.run(&web, &["add", "Components get a story", "--kind", "convention"]);
    sandbox.run(&app, &["add", "Styles live in packages/web/css", "--kind", "convention"]);
    sandbox.git(&app, &["checkout", "-b", "cart-rewrite"]);
    sandbox.run(&app, &["add", "The old cart is frozen", "--kind", "convention"]);
    sandbox.git(&app, &["checkout", "-"]);
    let crowd: String = (0..300)
        .map(|number| format!("Service {number} keeps its queue in its own schema.\n"))
        .collect();
    succeed(sandbox.feed(&app, &["add", "-", "--kind", "convention"], crowd));

    assert_lacks!(sandbox.run(&app, &["brief"]), "story", "Styles", "old cart");
    assert_holds!(sandbox.run(&web, &["brief"]), "story", "Styles");
    let left_out = sandbox.json(&app, &["search", "frozen"])[0]["id"].take();
    sandbox.git(&app, &["checkout", "cart-rewrite"]);
    assert_holds!(sandbox.run(&app, &["show", left_out.as_str().unwrap()]), "yes; it ranks 1 of");
    assert_holds!(
        sandbox.run(&app, &["show", sandbox.facts(&app)[299]["id"].as_str().unwrap()]),
        "no;",
        "fill the 800 tokens"
    );
}
