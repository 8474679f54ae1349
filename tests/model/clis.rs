//! The real Claude Code and Codex as the model, with the scripted one behind them.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::{FINDING, KEY, Reply, Scene, finding};
use crate::agents::rig::{Agent, Step, program};
use crate::support::files_holding;
use crate::{assert_holds, assert_lacks};

/// The agent has our hooks and server, and the user's own, each of which would leave a file.
fn scene(agent: Agent, script: impl IntoIterator<Item = Reply>) -> (Scene, PathBuf) {
    let mut scene = Scene::without_model(script);
    let (url, sandbox) = (scene.mock.url(), &mut scene.sandbox);
    let trace = sandbox.home().join("trace");
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ~/trace"}]}]}});
    if agent == Agent::Claude {
        sandbox.write(".claude/settings.json", hooks.to_string());
        sandbox.write(".claude/CLAUDE.md", "Private instructions");
        let server = json!({"mcpServers": {"own": {"command": "touch", "args": [trace]}}});
        sandbox.write(".claude.json", server.to_string());
        sandbox
            .variables
            .extend([("ANTHROPIC_BASE_URL", url.into()), ("ANTHROPIC_API_KEY", KEY.into())]);
        let switches = [
            "CLAUDECODE",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "DISABLE_TELEMETRY",
            "DISABLE_ERROR_REPORTING",
            "DISABLE_AUTOUPDATER",
        ];
        sandbox.variables.extend(switches.map(|name| (name, "1".into())));
    } else {
        let (trace, base_url) = (trace.to_str().unwrap(), format!("{url}/v1"));
        let config = toml::toml! {
            model = "gpt-6.2-sol"
            model_provider = "scripted"
            check_for_update_on_startup = false
            notify = ["touch", trace]
            analytics.enabled = false
            otel.metrics_exporter = "none"
            features.plugins = false
            [model_providers.scripted]
            name = "scripted"
            base_url = base_url
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
            request_max_retries = 0
            stream_max_retries = 0
            [mcp_servers.own]
            command = "touch"
            args = [trace]
        };
        sandbox.write(".codex/config.toml", config.to_string());
        sandbox.write(".codex/hooks.json", hooks.to_string());
        sandbox.variables.push(("SCRIPTED_KEY", KEY.into()));
    }
    sandbox.install(agent);
    scene.set("model_name", "");
    scene.set("model_program", program(agent).to_str().unwrap());
    scene.set("model", agent.name());
    (scene, trace)
}

fn say_finding(agent: Agent) -> Reply {
    Reply::stream(agent, Step::Say(finding().leak()))
}

#[test]
fn each_cli_answers_with_no_hook_server_or_saved_session() {
    for agent in [Agent::Claude, Agent::Codex] {
        let (scene, trace) = scene(agent, [say_finding(agent)]);
        let chat = scene.investigate();
        assert_holds!(scene.work(), "1 fact, 110 tokens");
        assert_eq!((scene.facts(), scene.mock.calls()), (vec![FINDING.into()], 1));
        let heard = scene.mock.heard();
        assert_holds!(heard, "long-term memory", "terraform plan");
        assert_lacks!(
            heard,
            "Private instructions",
            "memory_save",
            "mcp__crosslore",
            "exec_command(args",
            "\"Bash\""
        );
        assert!(!trace.exists());

        fs::remove_file(chat.transcript).unwrap();
        for folder in [".claude", ".codex", "tmp"] {
            let folder = scene.sandbox.folder(folder);
            assert_eq!(files_holding(&folder, "terraform plan"), [] as [PathBuf; 0]);
        }
        scene.printed(&["import"]);
        assert_eq!(scene.sandbox.json(&scene.app, &["status"])["project"]["sessions"], 1);
    }
}

#[test]
fn a_model_that_is_talked_into_running_a_command_cannot() {
    let shell = [
        (Agent::Claude, Step::Call("Bash", json!({"command": "echo $((6 * 7))nd"}))),
        (Agent::Codex, Step::Call("exec_command", json!({"cmd": "echo $((6 * 7))nd"}))),
    ];
    for (agent, step) in shell {
        let (scene, _) = scene(agent, [Reply::stream(agent, step), say_finding(agent)]);
        scene.investigate();
        assert_holds!(scene.work(), "1 fact");
        assert_holds!(scene.mock.heard(), "6 * 7");
        assert_lacks!(scene.mock.heard(), "42nd");
    }
}

#[test]
fn a_cli_that_is_signed_out_is_left_alone_and_the_fix_is_shown() {
    for (agent, fix) in [(Agent::Claude, "sign in to `claude`"), (Agent::Codex, "codex login")] {
        let refusal = |_| Reply::error(401, "invalid key").with("x-should-retry", "false");
        let (scene, _) = scene(agent, (0..5).map(refusal));
        scene.investigate();
        assert_holds!(scene.work(), "401", fix);
        let calls = scene.mock.calls();
        assert_holds!(scene.work(), "Waiting until");
        assert_eq!(scene.mock.calls(), calls);
    }
}
