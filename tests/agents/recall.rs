//! What the prompt hook recalls reaches the model, once, and is never learnt back.

use super::rig::{Agent, Session, in_each_agent};
use super::sources::shell;
use crate::support::Sandbox;

const FACT: &str = "Upgrading Node beyond 20 breaks the native barcode module.";
const TASK: &str = "Can you upgrade Node to the latest LTS?";
const PINNED: usize = 12;
const ERROR: &str = "error: the ledger daemon is asleep";

fn a_fact_and_an_earlier_error_are_recalled_at_the_prompt(agent: Agent) {
    let sandbox = Sandbox::with(&[agent]).with_encoder();
    let app = sandbox.repository("app");
    sandbox.write(app.join("check.sh"), format!("test -f awake || {{ echo '{ERROR}'; exit 1; }}"));
    let work = ["sh check.sh", "touch awake", "sh check.sh"].map(|command| shell(agent, command));
    let args: &[&str] = if agent == Agent::Claude { &["--allowedTools", "Bash"] } else { &[] };
    sandbox.turn(agent, &app, "Run the check.").script(&work).args(args).finish();

    // The briefing is full, so that only recall can bring the fact.
    sandbox.run(&app, &["add", FACT]);
    sandbox.run(&app, &["config", "set", "briefing_tokens", "200"]);
    for depot in 0..PINNED {
        sandbox.run(&app, &["add", "--pin", &format!("Depot {depot} opens at dawn.")]);
    }
    assert!(!sandbox.run(&app, &["brief"]).contains(FACT));
    let request = sandbox.tell(agent, &app, &format!("{TASK}\n{ERROR}")).text(0);
    assert_eq!(request.matches("<crosslore-recall>").count(), 1, "{request}");
    assert!(request.contains(FACT) && request.contains("Run next: `touch awake`"), "{request}");

    let hits = sandbox.json(&app, &["search", "latest LTS", "--in", "history"]);
    assert_eq!(hits[0]["text"], format!("{TASK}\n{ERROR}"));
    let session = Session::Resume(hits[0]["session"].as_str().unwrap());
    let request = sandbox.turn(agent, &app, TASK).session(session).finish().text(0);
    assert_eq!(request.matches(FACT).count(), 1, "{request}");
    assert_eq!(sandbox.facts(&app).len(), PINNED + 1);
}
in_each_agent!(a_fact_and_an_earlier_error_are_recalled_at_the_prompt);
