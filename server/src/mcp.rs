//! The MCP server, for clients that open with a handshake and for those that do not.

use anyhow::{Context, Result, ensure};
use crosslore_memory::{Project, Source, Store, redact};
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use crate::arguments::Arguments;
use crate::tools::{self, Call, Tool};

/// Some agents show the model only this until it asks for the tools.
const INSTRUCTIONS: &str = "The project's memory, shared by all of the user's coding agents. Call memory_save when the \
    user states a lasting rule, decision, command, gotcha or preference. Call memory_search for what earlier sessions \
    said or settled. memory_update and memory_delete correct a fact by its id, and memory_list shows the newest.";

/// A client, in its own words.
pub struct Caller {
    pub name: String,
    /// Only Codex says which session calls. Claude Code's variable goes stale at `/clear`.
    pub session: Option<String>,
}

/// What a call of a tool works with.
pub struct Desk {
    pub store: Store,
    pub project: Project,
    pub source: Source,
    /// Why the store searches by words only, if it does.
    pub no_encoder: Option<String>,
}

/// Serves on standard input and output until the client leaves. `open` is called for each call of
/// a tool, so that an idle server holds no file and sees each link, pause and upgrade.
pub fn serve_stdio(open: impl Fn(Caller) -> Result<Desk> + Send + Sync + 'static) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let outcome = runtime.block_on(async {
        match Server(open).serve(rmcp::transport::stdio()).await {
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

struct Server<Open>(Open);

impl<Open: Fn(Caller) -> Result<Desk>> Server<Open> {
    fn call(&self, tool: Tool, caller: Caller, arguments: Arguments) -> Result<Value> {
        let Desk { store, project, source, no_encoder } = &self.0(caller)?;
        ensure!(
            !project.is_paused(),
            "the user has paused memory for this project; carry on without it"
        );
        tool(&Call { store, project, source, no_encoder: no_encoder.as_deref(), arguments })
    }
}

impl<Open: Fn(Caller) -> Result<Desk> + Send + Sync + 'static> ServerHandler for Server<Open> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("crosslore", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools =
            serde_json::from_str(tools::DEFINITIONS).expect("tools.json is a list of tools");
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
    let label = |text: &str| redact(text).chars().filter(char::is_ascii_graphic).take(64).collect();
    let session = ["sessionId", "threadId"].iter().find_map(|key| context.meta.get(*key)?.as_str());
    Caller {
        name: context.client_info().map_or("unknown".into(), |client| label(&client.name)),
        session: session.map(label),
    }
}
