//! The MCP tools, as the model meets them.

use serde_json::json;

use super::rig::{Agent, Step, in_each_agent};
use crate::assert_holds;
use crate::support::Sandbox;

const TOOLS: [&str; 7] = [
    "memory_briefing",
    "memory_delete",
    "memory_list",
    "memory_save",
    "memory_search",
    "memory_timeline",
    "memory_update",
];
const FACT: &str = "Invoices are rendered by the ledger service";

fn the_model_sees_the_tools_and_uses_them_without_a_prompt(agent: Agent) {
    let sandbox = Sandbox::with(&[agent]);
    let app = sandbox.repository("app");
    let mut script = vec![
        Step::Memory("memory_save", json!({ "content": FACT })),
        Step::Memory("memory_search", json!({ "query": "ledger" })),
    ];
    // Codex and Grok name only the server at first, and list its tools when the model looks.
    if agent == Agent::Codex {
        script.push(Step::Code("text(ALL_TOOLS.map((tool) => tool.name).join(' '))".into()));
    }
    if agent == Agent::Grok {
        script.push(Step::Call("search_tool", json!({ "query": "crosslore memory", "limit": 20 })));
    }
    let requests = sandbox.turn(agent, &app, "Have a look around.").script(&script).finish();

    let results = requests.tool_results();
    let offered = results.get(2).cloned().unwrap_or_else(|| requests.0[0]["tools"].to_string());
    for tool in TOOLS {
        // Claude Code only names the rarer tools, until the model asks for them.
        let is_deferred =
            agent == Agent::Claude && matches!(tool, "memory_briefing" | "memory_timeline");
        let offered = if is_deferred { &requests.text(0) } else { &offered };
        assert!(offered.contains(&agent.memory_tool(tool)), "{tool} was not offered");
    }
    assert!(results[1].contains(FACT), "{results:#?}");
    let facts = sandbox.facts(&app);
    assert_eq!(facts.len(), 1, "{facts:#?}");
    assert_eq!(facts[0]["trust"], "agent");
    assert_eq!(facts[0]["agent"], agent.name());
}
in_each_agent!(the_model_sees_the_tools_and_uses_them_without_a_prompt, and those without hooks);

fn an_agent_without_hooks_gets_its_briefing_from_a_tool(agent: Agent) {
    let sandbox = Sandbox::with(&[agent]);
    let app = sandbox.repository("app");
    sandbox.run(&app, &["add", FACT]);
    let script = [Step::Memory("memory_briefing", json!({}))];
    let requests = sandbox.turn(agent, &app, "Have a look around.").script(&script).finish();
    assert_holds!(requests.tool_results()[0], "<crosslore-briefing>", FACT);
    // Kimi Code does not pass a server's instructions on.
    assert_eq!(requests.text(0).contains(FACT), agent == Agent::Grok, "{}", requests.text(0));
}
in_each_agent!(an_agent_without_hooks_gets_its_briefing_from_a_tool:
    grok Grok, #[ignore = "needs Node.js 22.19; scripts/check-slow runs it"] kimi Kimi
);

/// Codex passes `XDG_DATA_HOME` to hooks, but not to MCP servers.
#[test]
fn hooks_and_tools_share_a_store_that_a_variable_moved() {
    let mut sandbox = Sandbox::new();
    sandbox.variables.push(("XDG_DATA_HOME", sandbox.home().join("moved data")));
    sandbox.install(Agent::Codex);
    let app = sandbox.repository("app");
    let save = [Step::Memory("memory_save", json!({ "content": FACT }))];
    sandbox.turn(Agent::Codex, &app, "We always use pnpm here, never npm.").script(&save).finish();

    let search = [Step::Memory("memory_search", json!({ "query": "pnpm" }))];
    let requests = sandbox.turn(Agent::Codex, &app, "Have a look around.").script(&search).finish();
    requests.assert_briefed(&[FACT]);
    assert!(requests.tool_results()[0].contains("never npm"));
    assert_eq!(sandbox.facts(&app).len(), 2);
    assert!(!sandbox.home().join(".local/share/crosslore/memory.db").exists());
}
