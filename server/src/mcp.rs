//! The MCP server, for clients that open with a handshake and for those that do not.

use anyhow::{Context, Result, ensure};
use crosslore_memory::redact;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    DiscoverResult, Implementation, InitializeRequestParams, InitializeResult, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use crate::arguments::Arguments;
use crate::host::{Caller, Host, Welcome};
use crate::tools::{self, Call, Tool};

/// Some agents show the model only this until it asks for the tools.
const INSTRUCTIONS: &str = "The project's memory, shared by all of the user's coding agents. Call memory_save when the \
    user states a lasting rule, decision, command, gotcha or preference. Call memory_search for what earlier sessions \
    said or settled. memory_update and memory_delete correct a fact by its id, and memory_list shows the newest.";

const CALL_FOR_BRIEFING: &str = "Call memory_briefing once before you start work.";
const BRIEFED: &str = "This briefing dates from the server's start. memory_briefing gives a current one, or another project's.";
/// Claude Code cuts longer instructions.
const MAX_INSTRUCTIONS: usize = 4096;

/// Serves on standard input and output until the client leaves.
pub fn serve_stdio(host: impl Host) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let outcome = runtime.block_on(async {
        match Server(host).serve(rmcp::transport::stdio()).await {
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

struct Server<H>(H);

impl<H: Host> Server<H> {
    fn call(&self, name: &str, tool: Tool, caller: Caller, arguments: Arguments) -> Result<Value> {
        let desk = self.0.open(&caller, arguments.text(&["project"])?.as_deref())?;
        crate::ensure_unpaused(&desk.project)?;
        let advice = desk.advice.clone();
        if let Some(advice) = &advice {
            ensure!(!tools::needs_project(name, &arguments)?, "{advice}");
        }
        let mut result = tool(Call { host: &self.0, caller, desk, arguments })?;
        if let Some(advice) = advice {
            result["global_only"] = advice.into();
        }
        Ok(result)
    }

    fn instructions(&self, caller: &Caller) -> String {
        let lead = BRIEFED.len().max(CALL_FOR_BRIEFING.len());
        let room = MAX_INSTRUCTIONS - INSTRUCTIONS.len() - lead - " \n".len();
        match self.0.welcome(caller, room) {
            Welcome::Nothing => INSTRUCTIONS.into(),
            Welcome::Briefing(Some(text)) => format!("{INSTRUCTIONS} {BRIEFED}\n{text}"),
            Welcome::Briefing(None) => format!("{INSTRUCTIONS} {CALL_FOR_BRIEFING}"),
            Welcome::NoProject(advice) => format!("{INSTRUCTIONS} {CALL_FOR_BRIEFING}\n{advice}"),
        }
    }
}

impl<H: Host> ServerHandler for Server<H> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("crosslore", env!("CARGO_PKG_VERSION")))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        context.peer.set_peer_info(request.clone());
        let caller = Caller { name: label(&request.client_info.name), session: None };
        Ok(self.negotiate_initialize(&request)?.with_instructions(self.instructions(&caller)))
    }

    async fn discover(
        &self,
        context: RequestContext<RoleServer>,
    ) -> Result<DiscoverResult, ErrorData> {
        let info = self.get_info().with_instructions(self.instructions(&caller(&context)));
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), info))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools =
            serde_json::from_value(tools::definitions()).expect("tools.json is a list of tools");
        Ok(ListToolsResult::with_all_items(tools)
            .with_ttl_ms(3_600_000)
            .with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown =
            || ErrorData::invalid_params(format!("there is no tool called {}", request.name), None);
        let tool = tools::named(&request.name).ok_or_else(unknown)?;
        // Text alone: given structured content too, some agents show the model only that.
        let text = |result: Value| vec![ContentBlock::text(result.to_string())];
        let result = match self.call(
            &request.name,
            tool,
            caller(&context),
            Arguments(request.arguments.unwrap_or_default()),
        ) {
            Ok(result) => CallToolResult::success(text(result)),
            Err(error) => CallToolResult::error(text(
                json!({"status": "error", "error": redact(&format!("{error:#}"))}),
            )),
        };
        Ok(result.into())
    }
}

fn caller(context: &RequestContext<RoleServer>) -> Caller {
    let session = ["sessionId", "threadId"].iter().find_map(|key| context.meta.get(*key)?.as_str());
    Caller {
        name: context.client_info().map_or("unknown".into(), |client| label(&client.name)),
        session: session.map(label),
    }
}

fn label(text: &str) -> String {
    redact(text).chars().filter(char::is_ascii_graphic).take(64).collect()
}
