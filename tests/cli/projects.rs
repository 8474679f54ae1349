use std::fs;
use std::path::Path;

use serde_json::json;

use crate::assert_holds;
use crate::support::{Chat, Sandbox, files_holding, in_repository, texts};

const URL: &str = "git@example.test:team/app.git";

fn known(sandbox: &Sandbox, folder: &Path) -> Vec<String> {
    texts(&sandbox.facts(folder))
}

fn clone_of(sandbox: &Sandbox, folder: &str, url: &str) -> std::path::PathBuf {
    let folder = sandbox.repository(folder);
    sandbox.git(&folder, &["remote", "add", "origin", url]);
    folder
}

#[test]
fn subfolders_worktrees_and_symlinks_share_a_memory_and_namesakes_do_not() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "team", "--scope", "project"]);
    sandbox.run(&app, &["add", "mine", "--scope", "personal"]);
    sandbox.run(&app, &["add", "everywhere", "--scope", "global"]);
    sandbox.git(&app, &["worktree", "add", "../../feature"]);
    std::os::unix::fs::symlink(&app, sandbox.home().join("link")).unwrap();
    for folder in ["work/app/packages/web", "feature", "feature/src", "link"] {
        assert_eq!(
            known(&sandbox, &sandbox.folder(folder)),
            ["everywhere", "mine", "team"],
            "{folder}"
        );
    }
    for stranger in [
        sandbox.repository("other/app"),
        sandbox.repository("work/app/vendor/app"),
        sandbox.folder("plain/app"),
    ] {
        assert_eq!(known(&sandbox, &stranger), ["everywhere"], "{}", stranger.display());
    }
}

#[test]
fn clones_of_one_origin_share_a_memory_and_its_password_is_not_stored() {
    let sandbox = Sandbox::new();
    sandbox.run(&clone_of(&sandbox, "one", URL), &["add", "shared"]);
    assert_eq!(
        known(&sandbox, &clone_of(&sandbox, "two", "https://me:zanzibar@example.test/Team/app/")),
        ["shared"]
    );
    assert_eq!(
        known(&sandbox, &clone_of(&sandbox, "three", "git@example.test:other/app.git")),
        [""; 0]
    );
    assert_eq!(files_holding(&sandbox.data(), "zanzibar").len(), 0);
}

#[test]
fn facts_follow_a_folder_that_becomes_a_repository_and_gains_and_renames_a_remote() {
    let sandbox = Sandbox::new();
    sandbox.run(&sandbox.folder("app"), &["add", "early"]);
    let app = sandbox.repository("app");
    sandbox.run(&app, &["add", "local"]);
    let clone = clone_of(&sandbox, "clone", URL);
    sandbox.run(&clone, &["add", "remote"]);
    sandbox.git(&app, &["remote", "add", "origin", URL]);
    assert_eq!(known(&sandbox, &app), ["early", "local", "remote"]);
    assert_eq!(known(&sandbox, &clone), ["early", "local", "remote"]);
    sandbox.git(&app, &["remote", "set-url", "origin", "git@example.test:team/renamed.git"]);
    assert_eq!(known(&sandbox, &app), ["early", "local", "remote"]);
    sandbox.run(&app, &["verify"]);
}

#[test]
fn another_repository_at_the_same_path_starts_blank() {
    let sandbox = Sandbox::new();
    let app = clone_of(&sandbox, "app", URL);
    sandbox.run(&app, &["add", "first"]);
    fs::remove_dir_all(&app).unwrap();
    assert_eq!(
        known(&sandbox, &clone_of(&sandbox, "app", "git@example.test:other/app.git")),
        [""; 0]
    );
    assert_eq!(known(&sandbox, &clone_of(&sandbox, "moved", URL)), ["first"]);
}

#[test]
fn a_link_joins_repositories_or_sets_a_subfolder_apart_and_can_be_undone() {
    let (sandbox, app) = in_repository();
    let (api, docs, web) =
        (sandbox.repository("api"), sandbox.folder("docs"), sandbox.folder("work/app/web"));
    sandbox.run(&app, &["add", "shop"]);
    sandbox.run(&api, &["add", "api"]);
    sandbox.run(&app, &["link", "Shop"]);
    sandbox.run(&api, &["link", "shop"]);
    sandbox.run(&docs, &["link", "../work/app"]);
    sandbox.run(&web, &["link", "web"]);
    assert_eq!(
        [&app, &api, &docs, &web].map(|folder| known(&sandbox, folder).join(" ")),
        ["shop", "shop", "shop", ""]
    );
    sandbox.run(&api, &["link", "--remove"]);
    assert_eq!(known(&sandbox, &api), ["api"]);
    assert_holds!(sandbox.refuse(&api, &["link", "--remove"]), "not linked");
    assert_holds!(sandbox.refuse(&api, &["link", "../nowhere"]), "not a folder");
    let moved = sandbox.home().join("moved");
    fs::rename(&api, &moved).unwrap();
    sandbox.run(&moved, &["link", api.to_str().unwrap()]);
    assert_eq!(known(&sandbox, &moved), ["api"]);
}

#[test]
fn claude_codes_launch_folder_counts_and_not_where_the_model_went() {
    let (mut sandbox, app) = in_repository();
    sandbox.variables.push(("CLAUDE_PROJECT_DIR", app.clone()));
    let elsewhere = sandbox.repository("elsewhere");
    Chat::new(&sandbox, &elsewhere).tell("Never push straight to main.");
    assert_eq!((known(&sandbox, &app).len(), known(&sandbox, &elsewhere).len()), (1, 0));
}

#[test]
fn nothing_is_captured_briefed_or_imported_while_paused_or_afterwards() {
    let sandbox = Sandbox::new();
    for (top, inside) in [
        (sandbox.repository("app"), sandbox.folder("app/src")),
        (sandbox.folder("plain"), sandbox.folder("plain/sub")),
    ] {
        sandbox.run(&inside, &["add", "We use pnpm."]);
        sandbox.run(&top, &["pause"]);
        let chat = Chat::new(&sandbox, &inside);
        assert_eq!(
            (chat.start("startup"), chat.tell("We use zanzibar for builds.")),
            (String::new(), json!(null))
        );
        Chat::new(&sandbox, &inside).prompt("We use zanzibar for tests.").reply("OK.");
        assert_eq!(sandbox.json(&top, &["import"])["turns"], 0);

        sandbox.run(&top, &["resume"]);
        chat.tell("Never push straight to main.");
        sandbox.run(&top, &["import"]);
        assert_holds!(chat.start("clear"), "pnpm", "Never push");
        assert_eq!(files_holding(&sandbox.data(), "zanzibar").len(), 0);
    }
}

#[test]
fn projects_made_from_one_template_stay_apart() {
    let sandbox = Sandbox::new();
    for client in ["first", "second"] {
        let app = clone_of(&sandbox, client, "git@example.test:team/template.git");
        sandbox.run(&app, &["add", client]);
        sandbox.git(
            &app,
            &["remote", "set-url", "origin", &format!("git@example.test:team/{client}.git")],
        );
        assert_eq!(known(&sandbox, &app), [client]);
        assert_eq!(
            sandbox.json(&app, &["status"])["project"]["name"],
            format!("example.test/team/{client}")
        );
    }
}

#[test]
fn a_link_does_not_reach_into_the_repositories_below_it() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "own"]);
    sandbox.run(&sandbox.folder("work"), &["link", "notes"]);
    sandbox.run(&sandbox.folder("work/drafts"), &["add", "note"]);
    assert_eq!(
        [&app, &sandbox.folder("work")].map(|folder| known(&sandbox, folder)),
        [["own"], ["note"]]
    );
}

#[test]
fn a_deleted_worktree_that_was_seen_once_still_leads_to_its_project() {
    let (sandbox, app) = in_repository();
    sandbox.git(&app, &["worktree", "add", "../feature"]);
    let feature = app.with_file_name("feature");
    sandbox.run(&feature, &["list"]);
    Chat::new(&sandbox, &feature.join("src")).prompt("Never push straight to main.").reply("OK.");
    sandbox.git(&app, &["worktree", "remove", "../feature"]);
    sandbox.run(&app, &["import"]);
    assert_eq!(known(&sandbox, &app), ["Never push straight to main"]);
}
