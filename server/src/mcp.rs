//! The MCP server, for clients that open with a handshake and for those that do not.

use anyhow::Result;
use crosslore_memory::redact;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    DiscoverResult, Implementation, InitializeRequestParams, InitializeResult, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use crate::arguments::Arguments;
use crate::host::{Caller, Welcome};
use crate::tools::{self, Tool};

/// Some agents show the model only this until it asks for the tools.
const INSTRUCTIONS: &str = "The project's memory, shared by all of the user's coding agents. Call memory_save when the \
    user states a lasting rule, decision, command, gotcha or preference. Call memory_search for what earlier sessions \
    said or settled. memory_update and memory_delete correct a fact by its id, and memory_list shows the newest.";

const CALL_FOR_BRIEFING: &str = "Call memory_briefing once before you start work.";
const BRIEFED: &str =
    "This briefing dates from the start of the connection. memory_briefing gives a current one.";
pub const UNKNOWN_CLIENT: &str = "unknown";
/// Claude Code cuts longer instructions.
const MAX_INSTRUCTIONS: usize = 4096;
/// What they leave for a briefing, in UTF-16 units.
pub const ROOM_AT_CONNECTION: usize =
    MAX_INSTRUCTIONS - INSTRUCTIONS.len() - BRIEFED.len() - " \n".len();

/// Where the tools run: on this machine, or on a team's server.
pub trait Backend: Send + Sync + 'static {
    fn definitions(&self) -> Vec<Value>;

    /// Any text in it has at most `room` UTF-16 units.
    fn welcome(&self, caller: Caller, room: usize) -> impl Future<Output = Welcome> + Send;

    fn call(
        &self,
        name: &str,
        tool: Tool,
        caller: Caller,
        arguments: Arguments,
    ) -> impl Future<Output = Result<Value>> + Send;

    /// What the instructions say of this memory in particular.
    fn preface(&self) -> String {
        String::new()
    }
}

pub struct Server<B>(pub B);

impl<B: Backend> Server<B> {
    async fn instructions(&self, caller: Caller) -> String {
        let preface = self.0.preface();
        let (opening, room) =
            (format!("{INSTRUCTIONS}{preface}"), ROOM_AT_CONNECTION.saturating_sub(preface.len()));
        match self.0.welcome(caller, room).await {
            Welcome::Nothing => opening,
            Welcome::Briefing(Some(text)) => format!("{opening} {BRIEFED}\n{text}"),
            Welcome::Briefing(None) => format!("{opening} {CALL_FOR_BRIEFING}"),
            Welcome::NoProject(advice) => format!("{opening} {CALL_FOR_BRIEFING}\n{advice}"),
        }
    }
}

impl<B: Backend> ServerHandler for Server<B> {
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
        Ok(self.negotiate_initialize(&request)?.with_instructions(self.instructions(caller).await))
    }

    async fn discover(
        &self,
        context: RequestContext<RoleServer>,
    ) -> Result<DiscoverResult, ErrorData> {
        let info = self.get_info().with_instructions(self.instructions(caller(&context)).await);
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), info))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_value(self.0.definitions().into())
            .expect("tools.json is a list of tools");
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
        let arguments = Arguments(request.arguments.unwrap_or_default());
        let result = match self.0.call(&request.name, tool, caller(&context), arguments).await {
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
        name: context.client_info().map_or(UNKNOWN_CLIENT.into(), |client| label(&client.name)),
        session: session.map(label),
    }
}

pub fn label(text: &str) -> String {
    redact(text).chars().filter(char::is_ascii_graphic).take(64).collect()
}
