//! This repository as a marketplace of plugins.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::rig::Agent::{Claude, Codex};
use super::rig::Step;
use super::scene::RULE;
use crate::assert_holds;
use crate::support::Sandbox;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn claude_code_accepts_the_manifests() {
    let sandbox = Sandbox::new();
    for folder in [ROOT.to_owned(), format!("{ROOT}/plugins/claude")] {
        let verdict = sandbox.manage(Claude, &["plugin", "validate", &folder]);
        assert_holds!(verdict, "Validation passed\n");
    }
}

#[test]
fn each_plugin_has_the_version_of_the_binary_and_the_hooks_of_install() {
    for agent in ["claude", "codex"] {
        let read = |file: &str| -> Value {
            let path = Path::new(ROOT).join("plugins").join(agent).join(file);
            let command = format!("crosslore hook {agent} --plugin 2>/dev/null || true");
            serde_json::from_str(&fs::read_to_string(path).unwrap().replace("{hook}", &command))
                .unwrap()
        };
        let events = read("hooks.json").as_object().unwrap().clone().into_iter();
        let hooks: Value = events.map(|(event, group)| (event, json!([group]))).collect();
        assert_eq!(read("hooks/hooks.json"), json!({"hooks": hooks}));
        let manifest = read(&format!(".{agent}-plugin/plugin.json"));
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    }
}

#[test]
fn the_plugins_share_one_memory_and_brief_once_even_beside_install() {
    let mut sandbox = Sandbox::new();
    let nowhere =
        std::net::TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr()).unwrap();
    sandbox.variables.push(("HTTPS_PROXY", format!("http://{nowhere}").into()));
    sandbox.variables.push(("NO_PROXY", "127.0.0.1".into()));
    let app = sandbox.repository("app");
    sandbox.manage(Claude, &["plugin", "marketplace", "add", ROOT]);
    sandbox.manage(Claude, &["plugin", "install", "crosslore@crosslore"]);
    sandbox.manage(Codex, &["plugin", "marketplace", "add", ROOT]);
    sandbox.manage(Codex, &["plugin", "add", "crosslore@crosslore"]);
    sandbox.trust_codex_hooks();

    sandbox.tell(Claude, &app, RULE);
    sandbox.tell(Codex, &app, "Never log card numbers.").assert_briefed(&["ticket number"]);
    assert_eq!(sandbox.facts(&app)[0]["agent"], "codex");
    let tool = "mcp__plugin_crosslore_crosslore__memory_search";
    let (script, args) = ([Step::Call(tool, json!({"query": "card"}))], ["--allowedTools", tool]);
    let requests = sandbox.turn(Claude, &app, "Look around.").script(&script).args(&args).finish();
    assert_holds!(requests.tool_results()[0], "log card numbers");

    for agent in [Claude, Codex] {
        sandbox.install(agent);
        sandbox
            .tell(agent, &app, "What is here?")
            .assert_briefed(&["ticket number", "card numbers"]);
    }
}
