//! The process that runs the program, as an adapter sees it.

mod breakpoints;
mod client;
mod data_ids;
mod editor;
mod embedded;
mod output;
mod references;
mod requests;
mod running;
mod sources;
mod stack;
mod stops;
mod values;
mod variables;

use std::path::Path;
use std::sync::Arc;
use std::{io, thread};

use moonstep_vm::host::{self, Host, HostLog, SystemHost};
use moonstep_vm::runner::{Outcome, Runner, Source};
use serde_json::json;

use self::client::Client;
use self::editor::Editor;
pub use self::embedded::{Listener, listen};
use self::output::{CapturingHost, Output};
use super::adapter::Target;
use super::dialect::read_path;
use super::inbox::{Inbox, Reader};
use super::message::{Answer, DONE, Ticket, body};
use super::port::Port;
use crate::Debugger;
use crate::launch::Configuration;
use crate::platform::{Rendezvous, take_connection};
use crate::text::printable_lines;

/// The debugger of a process that exists to run one program. Its owner makes a state on its
/// [`host`](Self::host), has it [`attach_to`](Self::attach_to) that, loads the script, and has it
/// [`run`](Self::run) that.
pub struct Debuggee {
    debugger: Debugger<Editor>,
    inbox: Arc<Inbox>,
    /// The `launch` request, until it is answered.
    launch: Option<Ticket>,
    /// There is one if the program can go back.
    log: Option<HostLog>,
    stops_on_exit: bool,
}

impl Debuggee {
    /// Connects to the adapter that had this process started, and learns what to run. With a
    /// `socket` the process is in a terminal. With none, standard input is the connection, and the
    /// process's three streams are taken over.
    pub fn launched(socket: Option<&Path>) -> io::Result<(Self, Configuration)> {
        let stream = match socket {
            Some(path) => Rendezvous::call(path)?,
            None => take_connection()?,
        };
        let mut reader = Reader::new(stream.into());
        let arrival = reader.greet();
        let arrival = arrival.map_err(|failure| io::Error::other(failure.explanation()))?;
        let launch = Configuration::from_json(arrival.start.arguments.clone());
        let mut launch = launch.map_err(io::Error::other)?;
        launch.program = read_path(&launch.program);

        let mut output = None;
        if socket.is_none() {
            output = Some(Output::capture(Arc::clone(&arrival.outbox))?);
        }
        let mut debuggee = Self::new(Inbox::new(true)?, output);
        let inbox = Arc::clone(&debuggee.inbox);
        thread::spawn(move || reader.read_into(&inbox));

        debuggee.launch = Some(arrival.start.ticket.clone());
        let mut session = debuggee.debugger.session();
        session.set_source_maps(launch.source_maps);
        if let Some(budget) = launch.history_budget() {
            (session.set_history_budget(budget)).map_err(|it| io::Error::other(it.to_string()))?;
            debuggee.log = Some(HostLog::new());
        }
        debuggee.stops_on_exit = launch.stop_on_exit && !launch.no_debug;
        let mut client = Client::arrive(arrival, &mut session);
        client.dialect.keep_spelling(&launch.program);
        client.is_debugging = !launch.no_debug;
        drop(session);
        debuggee.debugger.frontend().client = Some(client);
        if launch.stop_on_entry && !launch.no_debug {
            debuggee.debugger.frontend().stops_on_entry = true;
        }
        Ok((debuggee, launch))
    }

    /// Lets clients attach at `port`, one at a time, for as long as the process lives.
    pub fn listening(port: Port) -> io::Result<Self> {
        let debuggee = Self::new(Inbox::new(false)?, None);
        let target = Target::Here(Arc::clone(&debuggee.inbox));
        thread::spawn(move || port.serve(&target));
        Ok(debuggee)
    }

    fn new(inbox: Arc<Inbox>, output: Option<Arc<Output>>) -> Self {
        Self {
            debugger: Debugger::new(Editor::new(Arc::clone(&inbox), output)),
            inbox,
            launch: None,
            log: None,
            stops_on_exit: false,
        }
    }

    /// The host for the program: `system`, with its output sent to the client if that is wanted.
    pub fn host(&self, system: SystemHost) -> Box<dyn Host> {
        match self.debugger.frontend().output.clone() {
            Some(output) => self.recorded(CapturingHost::new(system, output)),
            None => self.recorded(system),
        }
    }

    fn recorded(&self, host: impl Host + 'static) -> Box<dyn Host> {
        match &self.log {
            Some(log) => Box::new(log.record(host)),
            None => Box::new(host),
        }
    }

    /// Debugs `lua`. Nothing stops it before it is [`run`](Self::run).
    pub fn attach_to(&self, lua: &mut Runner) {
        self.debugger.attach_to(lua);
    }

    /// [`Runner::start_script`], with `stopOnEntry` in force.
    pub fn load_script(&self, lua: &mut Runner, script: Source) -> Outcome {
        if self.debugger.frontend().stops_on_entry {
            self.debugger.stop_on_entry();
        }
        lua.start_script(script)
    }

    /// Fails the `launch` request with `message`.
    pub fn refuse(mut self, message: &[u8]) {
        self.answer_launch(Err(printable_lines(message).into()));
    }

    fn answer_launch(&mut self, answer: Answer) {
        let editor = self.debugger.frontend();
        if let Some((ticket, client)) = self.launch.take().zip(editor.client.as_ref()) {
            editor.catch_up();
            client.outbox.respond(&ticket, answer);
        }
    }

    /// The script is loaded. If it `waits`, serves requests until a client has set its breakpoints.
    /// Says whether to run the script, which a client may have ended first.
    fn ready(&mut self, waits: bool) -> bool {
        self.answer_launch(DONE);
        let mut session = self.debugger.session();
        let is_wanted = !waits || self.debugger.frontend().await_configuration(&mut session);
        self.debugger.frontend().is_ready = true;
        if !self.inbox.is_launched {
            host::catch_next_interrupt();
        }
        self.inbox.set_running(true);
        is_wanted
    }

    /// Tells the client that the program has ended, with this exit code unless it was abandoned. A
    /// launched program that was abandoned is ended here, and its children with it.
    fn finish(self, code: Option<u8>) {
        let mut editor = self.debugger.frontend();
        editor.serve_last(&mut self.debugger.session());
        editor.catch_up();
        if let Some(client) = &editor.client {
            client.outbox.flush();
        }
        if code.is_none() {
            self.inbox.end_group();
        }
        self.inbox.finish();
        if let Some(client) = &editor.client {
            if let Some(code) = code {
                client.name_unused_breakpoints(&self.debugger.session());
                (client.outbox).event("exited", body(json!({"exitCode": code})));
            }
            client.outbox.event("terminated", None);
        }
        self.inbox.await_departures();
    }
}
