//! The protocol's side of the server, which is all that is asynchronous.

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    InitializeRequestParams, InitializeResult, ListToolsResult, MetaObject, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, ServerInitializeError, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;
use tokio::sync::Mutex;

use super::Settings;
use super::answer::Status;
use super::schema::TOOLS;
use super::tools::Tools;
use super::transport::Lines;
use crate::text::printable;

const INSTRUCTIONS: &str = "A debugger for Lua 5.4 programs, which can also go back in time. \
If a program fails on some inputs only, call debug_session with action sweep, a few passing and \
failing inputs, and a journal of the field that ends up wrong. If it crashes, launch it with \
run toEnd, and then ask debug_control why a value was what it was.";

/// Calls are served one at a time and in order, but none holds up the next for longer than this,
/// which may be the pause that it is waiting for. So long calls start at a bounded rate.
const TURN_TIME: Duration = Duration::from_millis(500);

/// How long the calls that are under way may go on once the client has closed its end. It may
/// still be reading, as a shell's pipeline is.
const PARTING_TIME: Duration = Duration::from_secs(1);

struct Server {
    end_of_input: Arc<OnceLock<Instant>>,
    tools: Arc<Tools>,
    turn: Mutex<()>,
}

/// Serves one client on standard input and output, until it goes. No run is left.
pub fn serve(settings: Settings) -> io::Result<()> {
    let tools = Arc::new(Tools::new(settings));
    let end_of_input = Arc::default();
    let lines = Lines::open(Arc::clone(&end_of_input));
    let server = Server {
        end_of_input,
        tools: Arc::clone(&tools),
        turn: Mutex::default(),
    };
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().build()?;
    let outcome = runtime.block_on(async {
        match server.serve(lines).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(printable(error.to_string()))),
        }
    });
    tools.end_run();
    // A write to a client that does not read cannot be cancelled.
    runtime.shutdown_background();
    outcome
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(identity())
            .with_instructions(INSTRUCTIONS)
    }

    async fn initialize(
        &self,
        mut request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        // The SDK would go on asking each request for its version.
        if context.peer.peer_info().is_none() {
            let message = "initialize comes too late: each request here names its own version";
            return Err(ErrorData::invalid_request(message, None));
        }
        let result = self.negotiate_initialize(&request)?;
        request.protocol_version = result.protocol_version.clone();
        context.peer.set_peer_info(request);
        Ok(result)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.is_some_and(|page| page.cursor.is_some()) {
            let message = "there is no such cursor: the list has one page";
            return Err(ErrorData::invalid_params(message, None));
        }
        Ok(ListToolsResult {
            meta: signature(&context),
            ..ListToolsResult::with_all_items(TOOLS.clone())
        })
    }

    /// Every server must take a subscription. The tools never change, so this one hears nothing.
    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::default())
    }

    /// The SDK waits for each request before it ends, so this looks for the end of the input too.
    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let cancellation = || tokio::time::timeout(PARTING_TIME, context.cancelled());
        while self.end_of_input.get().is_none() && cancellation().await.is_err() {}
        Ok(())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if TOOLS.iter().all(|tool| tool.name != request.name) {
            let names: Vec<_> = TOOLS.iter().map(|tool| &*tool.name).collect();
            let (name, names) = (printable(&*request.name), names.join(", "));
            let message = format!("there is no tool '{name}'; there are: {names}");
            return Err(ErrorData::invalid_params(message, None));
        }
        let turn = self.turn.lock().await;
        if context.ct.is_cancelled() {
            return Err(our_fault("the call was cancelled"));
        }
        let (tools, end) = (Arc::clone(&self.tools), Arc::clone(&self.end_of_input));
        let meta = signature(&context);
        let mut call = tokio::task::spawn_blocking(move || {
            let arguments = request.arguments.unwrap_or_default();
            let has_gone = || end.get().is_some_and(|end| end.elapsed() > PARTING_TIME);
            tools.call(&request.name, arguments, &|| {
                context.ct.is_cancelled() || has_gone()
            })
        });
        let in_turn = tokio::time::timeout(TURN_TIME, &mut call).await;
        drop(turn);
        let answer = match in_turn {
            Ok(answer) => answer,
            Err(_) => call.await,
        };
        let answer = answer.map_err(our_fault)?;

        let mut result = CallToolResult::success(vec![ContentBlock::text(
            serde_json::to_string(&answer).map_err(our_fault)?,
        )]);
        result.structured_content = Some(serde_json::to_value(&answer).map_err(our_fault)?);
        result.is_error = Some(answer.status == Status::Error);
        result.meta = meta;
        Ok(result.into())
    }
}

fn identity() -> Implementation {
    Implementation::new("moonstep", env!("CARGO_PKG_VERSION"))
}

/// In a version with no `initialize`, each result says who has sent it.
fn signature(context: &RequestContext<RoleServer>) -> Option<MetaObject> {
    context
        .protocol_version()
        .filter(|it| !it.has_initialize())?;
    serde_json::from_value(json!({"io.modelcontextprotocol/serverInfo": identity()})).ok()
}

fn our_fault(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
