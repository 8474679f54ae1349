//! Whether each agent is wired in, and its hook command works.

use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use crosslore_installer::{Agent, Hook, Machine, Remote, Target, agents};
use crosslore_memory::redact;
use serde_json::{Value, json};

use super::Check;
use crate::terminal::describe;
use crate::{hook, remote};

/// Far past the hook's own deadline.
const HOOK_TIMEOUT: Duration = Duration::from_secs(5);

pub fn check(machine: &Machine, target: &Target) -> Vec<Check> {
    let each = agents().iter().flat_map(|agent| check_agent(agent, machine, target));
    each.chain(check_unwired(machine, target)).collect()
}

fn check_agent(agent: &'static Agent, machine: &Machine, target: &Target) -> Vec<Check> {
    let wiring = agent.inspect(machine, target);
    let mut checks: Vec<_> = wiring
        .problems
        .into_iter()
        .map(|problem| Check::problem(agent.title, problem.what, problem.fix))
        .collect();
    checks.extend(wiring.remote.iter().map(|remote| check_remote(agent, remote)));
    if wiring.installed && wiring.hooks.is_empty() && checks.is_empty() {
        checks.push(Check::ok(agent.title, "its MCP server is set up".into()));
    }
    checks.extend(wiring.hooks.iter().map(|hook| match probe(hook) {
        Ok(took) => {
            Check::ok(agent.title, format!("its hook command ran in {} ms", took.as_millis()))
        }
        Err(error) => Check::problem(
            agent.title,
            format!("its hook command fails: {} ({hook})", describe(&error)),
            format!(
                "mend the store if it has a problem, or else run `crosslore install {}`",
                agent.name
            ),
        ),
    }));
    checks
}

fn check_remote(agent: &'static Agent, remote: &Remote) -> Check {
    match remote::member(remote) {
        Ok(member) => {
            Check::ok(agent.title, format!("its tools go to {}", remote::describe(remote, &member)))
        }
        Err(error) => Check::problem(
            agent.title,
            format!("its tools go to {}, but {}", redact(&remote.url), describe(&error)),
            format!(
                "if the key or the address is new, run `crosslore install {} --remote URL`",
                agent.name
            ),
        ),
    }
}

fn check_unwired(machine: &Machine, target: &Target) -> Option<Check> {
    let present: Vec<_> = agents().iter().filter(|agent| agent.is_present(machine)).collect();
    let unwired = present.iter().filter(|agent| !agent.inspect(machine, target).installed);
    let (titles, names): (Vec<_>, Vec<_>) = unwired.map(|agent| (agent.title, agent.name)).unzip();
    let what = match (titles.join(", "), names.join(" ")) {
        _ if present.is_empty() => {
            "none was found; `crosslore install AGENT` wires one in all the same".into()
        }
        _ if names.is_empty() => return None,
        (titles, names) => format!("not installed in {titles}; run `crosslore install {names}`"),
    };
    Some(Check::note("agents", what))
}

/// Runs `hook` as its agent would. Its exit code says nothing, so it is asked to answer.
fn probe(hook: &Hook) -> Result<Duration> {
    let started = Instant::now();
    let mut command = hook.command();
    command
        .env_remove("CROSSLORE")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command.spawn().context("it does not start")?;
    // A command that has failed already no longer reads, which its silence will show.
    let _ = child
        .stdin
        .take()
        .map(|mut input| write!(input, "{}", json!({"hook_event_name": hook::PROBE_EVENT})));
    while child.try_wait()?.is_none() {
        if started.elapsed() > HOOK_TIMEOUT {
            child.kill().and_then(|()| child.wait())?;
            bail!("it does not finish");
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    let took = started.elapsed();
    let answer: Value = serde_json::from_slice(&child.wait_with_output()?.stdout)
        .ok()
        .context("it does not answer")?;
    answer["error"].as_str().map_or(Ok(took), |error| bail!("{error}"))
}
