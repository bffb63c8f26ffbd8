//! How requests reach the thread that runs the program.
//!
//! A reader thread queues them. A stopped program waits on the queue, and a running one is woken to
//! look at it. The reader itself answers what a client must not wait for, since the program may be
//! busy with a child process for as long as that likes.

use std::collections::VecDeque;
use std::net::Shutdown;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, process, thread};

use dap::requests::{CancelArguments, InitializeArguments};
use moonstep_vm::host::{Waker, write_out_every_file};

use super::dialect::Dialect;
use super::framing::{MAX_ANSWER_BYTES, Messages};
use super::message::{DONE, Failure, Message, Request};
use super::outbox::Outbox;
use super::socket::Socket;
use super::threads::Threads;
use crate::lock::lock;
use crate::platform::end_own_group;

/// The requests that only a debuggee can answer.
pub const COMMANDS: [&str; 17] = [
    "completions",
    "continue",
    "dataBreakpointInfo",
    "evaluate",
    "exceptionInfo",
    "next",
    "pause",
    "reverseContinue",
    "scopes",
    "setExpression",
    "setVariable",
    "source",
    "stackTrace",
    "stepBack",
    "stepIn",
    "stepOut",
    "variables",
];

/// The most requests that wait. The reader then waits too, and in the end so does the client.
const MAX_WAITING: usize = 256;

/// How long a program that is told to end has to do so by itself.
const GRACE_TIME: Duration = Duration::from_millis(200);

/// How long a client that is leaving may keep the next one, or the process's exit, waiting.
const LEAVING_TIME: Duration = Duration::from_secs(1);

pub enum Incoming {
    Arrival(Arrival),
    Request(Request),
    /// A request to pause, which has been answered.
    Pause,
    Departure,
    End,
}

/// A client's first two requests. The second has yet to be answered.
pub struct Arrival {
    pub outbox: Arc<Outbox>,
    pub dialect: Dialect,
    pub threads: Threads,
    pub start: Request,
}

pub struct Inbox {
    state: Mutex<State>,
    changed: Condvar,
    bell: Bell,
    /// Whether the program ends with its client.
    pub is_launched: bool,
}

/// How a running program is told to look at the queue.
pub enum Bell {
    /// The program is the whole process.
    Process(Waker),
    /// The program is one state in a host's process, which nothing here may end.
    State(Arc<AtomicBool>),
}

impl Bell {
    fn set(&self, is_set: bool) {
        match self {
            Self::Process(waker) => waker.set(is_set),
            Self::State(flag) => flag.store(is_set, Ordering::Relaxed),
        }
    }
}

#[derive(Default)]
struct State {
    queue: VecDeque<Incoming>,
    is_running: bool,
    has_client: bool,
    /// The sessions that have attached, and may still have something to send.
    visits: usize,
    is_finished: bool,
}

/// Keeps a finished program's process alive for a moment, until this is dropped.
pub struct Visit(Arc<Inbox>);

impl Drop for Visit {
    fn drop(&mut self) {
        self.0.change(|state| state.visits -= 1);
    }
}

impl Inbox {
    pub fn new(is_launched: bool) -> io::Result<Arc<Self>> {
        Ok(Self::with_bell(Bell::Process(Waker::new()?), is_launched))
    }

    pub fn with_bell(bell: Bell, is_launched: bool) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::default(),
            changed: Condvar::new(),
            bell,
            is_launched,
        })
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut lock(&self.state));
        self.changed.notify_all();
        result
    }

    fn wait_while(&self, holds: impl FnMut(&mut State) -> bool) -> MutexGuard<'_, State> {
        let waited = self.changed.wait_while(lock(&self.state), holds);
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_briefly_while(&self, holds: impl FnMut(&mut State) -> bool) -> MutexGuard<'_, State> {
        let waited = (self.changed).wait_timeout_while(lock(&self.state), LEAVING_TIME, holds);
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// The next thing to do. Unless the program is running, this waits for one.
    pub fn next(&self) -> Option<Incoming> {
        let mut state = self.wait_while(|state| state.queue.is_empty() && !state.is_running);
        if state.queue.len() >= MAX_WAITING {
            self.changed.notify_all();
        }
        state.queue.pop_front()
    }

    pub fn set_running(&self, is_running: bool) {
        let mut state = lock(&self.state);
        state.is_running = is_running;
        self.bell.set(is_running && !state.queue.is_empty());
    }

    pub fn push(&self, incoming: Incoming) {
        let mut state = self.wait_while(|state| state.queue.len() >= MAX_WAITING);
        state.queue.push_back(incoming);
        self.bell.set(state.is_running);
        drop(state);
        self.changed.notify_all();
    }

    /// Puts back what was taken, for the program to find first. This never waits.
    pub fn put_back(&self, incoming: Incoming) {
        let mut state = lock(&self.state);
        state.queue.push_front(incoming);
        self.bell.set(state.is_running);
    }

    /// Lets a client attach through `socket`, unless there is one.
    pub fn admit(self: &Arc<Self>, socket: Socket) -> Result<Visit, Failure> {
        let mut state = self.wait_briefly_while(|state| state.has_client);
        if state.has_client {
            return Err("another client is attached to this program".into());
        }
        if state.is_finished {
            return Err("the program has ended".into());
        }
        (state.has_client, state.visits) = (true, state.visits + 1);
        let inbox = Arc::clone(self);
        thread::spawn(move || {
            let mut reader = Reader::new(socket.clone());
            if let Ok(arrival) = reader.greet() {
                arrival.outbox.respond(&arrival.start.ticket, DONE);
                inbox.push(Incoming::Arrival(arrival));
                reader.read_into(&inbox);
            }
            inbox.change(|state| state.has_client = false);
            socket.shut(Shutdown::Both);
        });
        Ok(Visit(Arc::clone(self)))
    }

    /// The program has ended by itself, so a client that now leaves ends nothing.
    pub fn finish(&self) {
        self.change(|state| state.is_finished = true);
    }

    pub fn await_departures(&self) {
        drop(self.wait_briefly_while(|state| state.visits > 0));
    }

    fn cancel(&self, sequence: Option<i64>) -> Option<Incoming> {
        self.change(|state| {
            let position = state.queue.iter().position(|incoming| {
                // The adapter has already taken note of a request that configures.
                matches!(incoming, Incoming::Request(request)
                    if Some(request.ticket.sequence.into()) == sequence
                        && COMMANDS.contains(&request.command()))
            });
            state.queue.remove(position?)
        })
    }

    /// Ends the program, with or without the help of its thread.
    fn end(self: &Arc<Self>) {
        self.change(|state| state.queue.clear());
        self.push(Incoming::End);
        if matches!(self.bell, Bell::State(_)) {
            return self.push(Incoming::Departure);
        }
        let inbox = Arc::clone(self);
        thread::spawn(move || {
            thread::sleep(GRACE_TIME);
            if !lock(&inbox.state).is_finished {
                write_out_every_file();
                inbox.end_group();
                process::exit(1);
            }
        });
    }

    /// Ends a launched program's process and its children, if they have a group to themselves.
    pub fn end_group(&self) {
        if self.is_launched {
            end_own_group();
        }
    }
}

/// The debuggee's end of its connection to an adapter.
pub struct Reader {
    messages: Messages<Socket>,
    outbox: Arc<Outbox>,
    threads: Threads,
}

impl Reader {
    pub fn new(socket: Socket) -> Self {
        Self {
            outbox: Outbox::new(socket.clone()),
            messages: Messages::new(socket, MAX_ANSWER_BYTES),
            threads: Threads::only_main(),
        }
    }

    fn next_request(&mut self) -> Option<Request> {
        self.messages.find_map(|message| match message {
            Message::Request(request) => Some(request),
            _ => None,
        })
    }

    /// Reads `initialize`, and the `launch` or `attach` after it.
    pub fn greet(&mut self) -> Result<Arrival, Failure> {
        let mut next = || self.next_request().ok_or("the adapter has gone");
        let (introduction, start) = (next()?, next()?);
        self.outbox.respond(&introduction.ticket, DONE);
        Ok(Arrival {
            outbox: Arc::clone(&self.outbox),
            dialect: Dialect::new(&introduction.decode::<InitializeArguments>()?),
            threads: self.threads.clone(),
            start,
        })
    }

    /// Reads until the adapter hangs up.
    pub fn read_into(mut self, inbox: &Arc<Inbox>) {
        while let Some(request) = self.next_request() {
            let is_running = lock(&inbox.state).is_running;
            let respond = |answer| self.outbox.respond(&request.ticket, answer);
            match request.command() {
                "threads" if is_running => respond(Ok(self.threads.body())),
                "pause" if is_running => {
                    respond(DONE);
                    inbox.push(Incoming::Pause);
                }
                "cancel" => {
                    let arguments: CancelArguments = request.decode().unwrap_or_default();
                    if let Some(Incoming::Request(other)) = inbox.cancel(arguments.request_id) {
                        self.outbox.respond(&other.ticket, Err(Failure::Cancelled));
                    }
                    respond(DONE);
                }
                "terminate" => return inbox.end(),
                _ => inbox.push(Incoming::Request(request)),
            }
        }
        if inbox.is_launched {
            inbox.end();
        } else {
            inbox.push(Incoming::Departure);
        }
    }
}
