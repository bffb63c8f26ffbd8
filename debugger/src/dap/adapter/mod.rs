//! One client's session: its lifecycle, in whichever order the client goes through it.
//!
//! A debuggee is always spoken to in one order: `initialize`, `launch` or `attach`, breakpoints,
//! `configurationDone`. The adapter remembers what comes early, and says it again after a restart.

mod capabilities;
mod relay;
mod remembered;
mod start;

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::sync::Arc;

use dap::requests::{CancelArguments, DisconnectArguments, InitializeArguments};
use serde::Serialize;
use serde_json::{Map, Value, json};

use self::relay::{Relay, Reply, announce_each};
use self::remembered::Remembered;
pub use self::start::DebuggeeCommand;
use super::dialect::Dialect;
use super::framing::{MAX_REQUEST_BYTES, Messages};
use super::inbox::{self, Inbox, Visit};
use super::locations::breakpoint_locations;
use super::message::{Answer, DONE, Failure, Message, Request, Sequence, Ticket, body};
use super::outbox::Outbox;
use super::payload::BreakpointEvent;
use super::socket::Socket;
use super::threads::{MAIN_THREAD, Threads};
use crate::Session;
use crate::launch::{Configuration, Console};
use crate::platform::{Connection, Rendezvous};
use crate::text::printable;

/// The most requests that wait while the client opens a terminal.
const MAX_DEFERRED: usize = 1000;

/// What an adapter's clients can debug.
#[derive(Clone)]
pub enum Target {
    /// A program that they launch with this command, or one that listens on a port.
    Any(DebuggeeCommand),
    /// The program in this process.
    Here(Arc<Inbox>),
}

/// Serves one client until it disconnects or goes, and leaves no launched program behind.
pub fn converse(input: impl Read, output: impl Write + Send + 'static, target: Target) {
    let mut adapter = Adapter {
        messages: Messages::new(input, MAX_REQUEST_BYTES),
        deferred: VecDeque::new(),
        client: Outbox::new(output),
        target,
        introduction: Map::new(),
        ignored: None,
        dialect: Dialect::new(&InitializeArguments::default()),
        offers_terminal: false,
        remembered: Remembered::default(),
        is_configured: false,
        start: None,
        is_debugging: true,
        offers_going_back: true,
        offers_leaving: false,
        relay: None,
        visit: None,
        is_over: false,
    };
    while !adapter.is_over {
        let message = adapter.deferred.pop_front();
        match message.or_else(|| adapter.messages.next()) {
            Some(message) => adapter.receive(message),
            None => break,
        }
    }
}

struct Adapter<R> {
    messages: Messages<R>,
    deferred: VecDeque<Message>,
    client: Arc<Outbox>,
    target: Target,
    /// The arguments of `initialize`.
    introduction: Map<String, Value>,
    /// What was wrong with a message, until the client can be told.
    ignored: Option<String>,
    dialect: Dialect,
    offers_terminal: bool,
    remembered: Remembered,
    is_configured: bool,
    /// The last `launch` or `attach`.
    start: Option<Request>,
    /// False under `noDebug`.
    is_debugging: bool,
    /// What the client has last been told of `supportsStepBack`.
    offers_going_back: bool,
    /// The same of `supportTerminateDebuggee`.
    offers_leaving: bool,
    relay: Option<Relay>,
    visit: Option<Visit>,
    is_over: bool,
}

impl<R: Read> Adapter<R> {
    fn receive(&mut self, message: Message) {
        match message {
            Message::Request(request) => {
                let ticket = request.ticket.clone();
                if let Err(failure) = self.serve(request) {
                    self.client.respond(&ticket, Err(failure));
                }
            }
            Message::Malformed(ticket, failure) => self.client.respond(&ticket, Err(failure)),
            Message::Unusable(why) => {
                self.ignored.get_or_insert(why);
                self.name_ignored();
            }
            Message::Response { .. } | Message::Event { .. } => {}
        }
    }

    /// No event may come before the response to `initialize`.
    fn name_ignored(&mut self) {
        if let Some(why) = self.ignored.take_if(|_| !self.introduction.is_empty()) {
            self.client.say(&format!("a message was ignored: {why}"));
        }
    }

    /// Sees to it that a request is answered, unless it fails here.
    fn serve(&mut self, mut request: Request) -> Result<(), Failure> {
        let ticket = request.ticket.clone();
        match &*ticket.command {
            "initialize" => self.initialize(request)?,
            "launch" | "attach" if self.live_relay().is_some() => {
                return Err("this session already has a program".into());
            }
            "launch" | "attach" => self.begin(request, ticket)?,
            "restart" => self.restart(request)?,
            "configurationDone" => {
                self.is_configured = true;
                self.pass(request, DONE);
            }
            "setBreakpoints" | "setFunctionBreakpoints" | "setDataBreakpoints" => {
                let answer = self.remembered.keep_breakpoints(&mut request)?;
                self.pass_if_debugging(request, Ok(answer));
            }
            "setExceptionBreakpoints" => {
                let answer = self.remembered.keep_filters(&request)?;
                self.pass_if_debugging(request, Ok(answer));
            }
            // A client asks once it has configured, which may be before it launches.
            "threads" if self.start.is_none() => {
                self.pass(request, Ok(Threads::only_main().body()))
            }
            "threads" => self.pass(request, Ok(body(json!({"threads": []})))),
            "pause" if !self.is_debugging => {
                return Err("a program that was launched with noDebug cannot be paused".into());
            }
            "loadedSources" => self.pass(request, Ok(body(json!({"sources": []})))),
            "breakpointLocations" if self.live_relay().is_none() => {
                let answer = breakpoint_locations(&request, &mut self.dialect, &Session::new());
                self.client.respond(&ticket, answer);
            }
            "breakpointLocations" => self.pass(request, Ok(body(json!({"breakpoints": []})))),
            "cancel" => {
                let CancelArguments { request_id, .. } = request.decode()?;
                let sequence = request_id.and_then(|id| self.live_relay()?.sequence_of(id));
                request.arguments = object(json!({"requestId": sequence}));
                self.pass(request, DONE);
            }
            "terminate" => self.end(&ticket, true),
            "disconnect" => {
                let arguments: DisconnectArguments = request.decode()?;
                self.end(&ticket, arguments.terminate_debuggee == Some(true));
                self.is_over = true;
            }
            command if inbox::COMMANDS.contains(&command) => {
                self.pass(request, Err("no program is running".into()));
            }
            other => return Err(format!("unknown command '{}'", printable(other)).into()),
        }
        Ok(())
    }

    fn initialize(&mut self, mut request: Request) -> Result<(), Failure> {
        if !self.introduction.is_empty() {
            return Err("this session is already initialized".into());
        }
        // It is required, but of no use to an adapter for one language.
        request.arguments.insert("adapterID".to_owned(), "".into());
        let arguments: InitializeArguments = request.decode()?;
        self.offers_terminal = arguments.supports_run_in_terminal_request == Some(true);
        self.dialect = Dialect::new(&arguments);
        self.introduction = request.arguments;
        let capabilities = body(capabilities::all());
        self.client.respond(&request.ticket, Ok(capabilities));
        self.client.event("initialized", None);
        self.name_ignored();
        Ok(())
    }

    fn live_relay(&self) -> Option<&Relay> {
        self.relay.as_ref().filter(|relay| !relay.has_ended())
    }

    /// Has the debuggee answer a request, or if there is none answers `otherwise`.
    fn pass(&self, request: Request, otherwise: Answer) {
        let reply = Reply::Pass(request.ticket.clone(), otherwise);
        self.send(request.command(), &request.arguments, reply);
    }

    fn pass_if_debugging(&self, request: Request, otherwise: Answer) {
        if self.is_debugging {
            self.pass(request, otherwise);
        } else {
            self.client.respond(&request.ticket, otherwise);
        }
    }

    fn send(&self, command: &str, arguments: &Map<String, Value>, reply: Reply) {
        let unsent = match self.live_relay() {
            Some(relay) => relay.send(command, arguments, reply),
            None => Some(reply),
        };
        if let Some(Reply::Pass(ticket, answer)) = unsent {
            self.client.respond(&ticket, answer);
        }
    }

    /// Carries out `start`, a `launch` or an `attach`, whose response is to have `ticket`.
    fn begin(&mut self, start: Request, ticket: Ticket) -> Result<(), Failure> {
        if self.introduction.is_empty() {
            return Err("the first request must be 'initialize'".into());
        }
        (self.relay, self.is_debugging) = (None, true);
        let mut is_recorded = false;
        let (socket, child) = match (start.command(), self.target.clone()) {
            ("launch", Target::Any(command)) => {
                let launch = Configuration::from_json(start.arguments.clone())?;
                self.is_debugging = !launch.no_debug;
                is_recorded = launch.history_budget().is_some();
                match self.start_in_terminal(&command, &launch)? {
                    Some(socket) => (socket, None),
                    None => start::spawn(&command, &launch).map(|(to, child)| (to, Some(child)))?,
                }
            }
            ("launch", Target::Here(_)) => {
                return Err("a program is already running on this port: use 'attach'".into());
            }
            (_, Target::Any(_)) => (start::connect(&start)?, None),
            (_, Target::Here(inbox)) => {
                let (ours, theirs) = Connection::pair()?;
                self.visit = Some(inbox.admit(theirs.into())?);
                (ours.into(), None)
            }
        };
        self.offer(is_recorded, start.command() == "attach");
        self.relay = Some(Relay::new(socket, child, Arc::clone(&self.client)));

        self.send("initialize", &self.introduction, Reply::Update);
        let otherwise = Err("the program hung up before it answered".into());
        let reply = Reply::Pass(ticket, otherwise);
        self.send(start.command(), &start.arguments, reply);
        for (command, arguments) in self.remembered.requests().filter(|_| self.is_debugging) {
            self.send(command, &arguments, Reply::Update);
        }
        if self.is_configured {
            self.send("configurationDone", &Map::new(), Reply::Update);
        }
        self.start = Some(start);
        Ok(())
    }

    /// Tells the client what has changed in the capabilities that depend on the program.
    fn offer(&mut self, is_recorded: bool, is_attached: bool) {
        let mut changed = Map::new();
        for (name, told, holds) in [
            ("supportsStepBack", &mut self.offers_going_back, is_recorded),
            (
                "supportTerminateDebuggee",
                &mut self.offers_leaving,
                is_attached,
            ),
        ] {
            if std::mem::replace(told, holds) != holds {
                changed.insert(name.to_owned(), holds.into());
            }
        }
        if !changed.is_empty() {
            self.client
                .event("capabilities", body(json!({"capabilities": changed})));
        }
    }

    /// Has the client start the debuggee, if a terminal is wanted and it will give one.
    fn start_in_terminal(
        &mut self,
        command: &DebuggeeCommand,
        launch: &Configuration,
    ) -> Result<Option<Socket>, Failure> {
        if launch.console == Console::InternalConsole {
            return Ok(None);
        }
        if self.offers_terminal {
            let rendezvous = Rendezvous::new()?;
            let arguments = start::terminal_request(command, launch, &rendezvous, &self.dialect)?;
            let Some(arguments) = arguments else {
                let note = "a terminal needs paths in UTF-8, so the program's output comes here";
                self.client.say(note);
                return Ok(None);
            };
            let mut sequence = 0;
            (self.client).request("runInTerminal", &arguments, |sent| sequence = sent);
            if self.await_response(sequence)?.is_ok() {
                return start::await_terminal(rendezvous).map(Some);
            }
        }
        let note = "the client gives no terminal, so the program's output comes here";
        self.client.say(note);
        Ok(None)
    }

    /// Waits for the client's response, and keeps its requests for afterwards.
    fn await_response(&mut self, sequence: Sequence) -> Result<Answer, Failure> {
        for message in &mut self.messages {
            let is_ending = match message {
                Message::Response { to, answer } if to == sequence => return Ok(answer),
                Message::Request(ref request) => {
                    matches!(request.command(), "disconnect" | "terminate")
                }
                _ => false,
            };
            self.deferred.push_back(message);
            if is_ending || self.deferred.len() >= MAX_DEFERRED {
                break;
            }
        }
        Err(Failure::Cancelled)
    }

    fn restart(&mut self, mut request: Request) -> Result<(), Failure> {
        let mut start = self.start.clone().ok_or("there is nothing to restart")?;
        if let Some(Value::Object(latest)) = request.arguments.remove("arguments") {
            start.arguments = latest;
        }
        if let Some(relay) = self.relay.take() {
            if relay.dismiss() {
                let continued = json!({"threadId": MAIN_THREAD, "allThreadsContinued": true});
                self.client.event("continued", body(continued));
            }
            relay.withdraw_sources(&self.client);
        }
        for ended in self.remembered.end_run() {
            (self.client).event("breakpoint", body(BreakpointEvent::removed(ended.id)));
        }
        let was_debugging = self.is_debugging;
        if let Err(failure) = self.begin(start, request.ticket.clone()) {
            self.client.respond(&request.ticket, Err(failure));
            self.client.event("terminated", None);
        } else if was_debugging && !self.is_debugging {
            announce_each(&self.client, self.remembered.all_waiting());
        }
        Ok(())
    }

    /// Hangs up on the debuggee. One that was launched always ends, and any other if `terminates`.
    fn end(&mut self, ticket: &Ticket, terminates: bool) {
        if terminates {
            self.send("terminate", &Map::new(), Reply::Update);
        }
        let was_there = self.relay.take().is_some_and(|relay| relay.dismiss());
        self.client.respond(ticket, DONE);
        if was_there {
            self.client.event("terminated", None);
        }
    }
}

fn object(payload: impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(payload) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("a payload is a structure"),
    }
}
