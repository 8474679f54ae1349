//! The tools for one client on this machine, over standard input and output.

use anyhow::{Context, Result, ensure};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use serde_json::{Value, json};

use crate::arguments::Arguments;
use crate::host::{Caller, Desk, Host, Welcome};
use crate::mcp::{Backend, Server};
use crate::tools::{self, Call, Tool};

/// Serves until the client leaves.
pub fn serve_stdio(host: impl Host) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let outcome = runtime.block_on(async {
        match Server(Local(host)).serve(rmcp::transport::stdio()).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            started => Ok(started
                .context("the client did not open an MCP session")?
                .waiting()
                .await
                .map(drop)?),
        }
    });
    // A thread may still be blocked on standard input.
    runtime.shutdown_background();
    outcome
}

struct Local<H>(H);

impl<H: Host> Backend for Local<H> {
    fn definitions(&self) -> Vec<Value> {
        let mut tools = tools::definitions();
        let description = "A folder or project name, if not the current one.";
        for tool in &mut tools {
            tool["inputSchema"]["properties"]["project"] =
                json!({"type": "string", "description": description});
        }
        tools
    }

    async fn welcome(&self, caller: Caller, room: usize) -> Welcome {
        self.0.welcome(&caller, room)
    }

    async fn call(
        &self,
        name: &str,
        tool: Tool,
        caller: Caller,
        arguments: Arguments,
    ) -> Result<Value> {
        let (host, caller, arguments) = (&self.0, &caller, &arguments);
        let Desk { mut store, project, advice } =
            host.open(caller, arguments.text(&["project"])?.as_deref())?;
        crate::ensure_unpaused(&project)?;
        if let Some(advice) = &advice {
            ensure!(!tools::needs_project(name, arguments)?, "{advice}");
        }
        let encoder = if name == "memory_search" { host.equip(&mut store) } else { Ok(()) };
        let mut result =
            tool(Call { surroundings: host, caller, store: &store, project: &project, arguments })?;
        host.after_call();
        if let Err(cause) = encoder {
            result["note"] =
                format!("Searched by words only, since {cause}. Other words may find more.").into();
        }
        if let Some(advice) = advice {
            result["global_only"] = advice.into();
        }
        Ok(result)
    }
}
