//! The adapter's connection to one debuggee: requests go in, and responses and events come back.
//!
//! The client's thread only writes to the debuggee, and the relay's thread only to the client, so
//! neither waits for the other. Every request is answered, even if the debuggee dies with it.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Shutdown;
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::dap::framing::{MAX_ANSWER_BYTES, Messages};
use crate::dap::message::{Answer, Body, Message, Sequence, Ticket, body};
use crate::dap::outbox::Outbox;
use crate::dap::payload::{Breakpoint, BreakpointEvent, Breakpoints};
use crate::dap::socket::Socket;
use crate::launch::Group;
use crate::lock::lock;
use crate::platform::shell_code;

/// How long a debuggee has to send its last output and hang up. It takes far less unless it is stuck.
const FAREWELL_TIME: Duration = Duration::from_secs(2);

/// What becomes of a response.
pub enum Reply {
    /// It answers this request of the client's. If it never comes, the second field does.
    Pass(Ticket, Answer),
    /// The client has had its answer, and is told of any breakpoints in this one by events.
    Update,
}

/// Dropping it detaches from a program, or ends one that was launched.
pub struct Relay {
    socket: Socket,
    requests: Arc<Outbox>,
    state: Arc<Mutex<State>>,
    /// Disconnects when the relay's thread has finished.
    finished: Receiver<()>,
}

#[derive(Default)]
struct State {
    awaited: BTreeMap<Sequence, Reply>,
    /// Its process group, if the adapter started it.
    child: Option<Group>,
    has_ended: bool,
    /// The adapter is hanging up, and tells the client what that means.
    is_dismissed: bool,
    /// The sources that it has announced as loaded, as JSON.
    sources: BTreeSet<String>,
}

impl State {
    fn note_source(&mut self, event: &Body) -> Option<bool> {
        let event: Value = serde_json::from_str(event.as_ref()?.get()).ok()?;
        let source = event["source"].to_string();
        Some(match event["reason"] == "removed" {
            true => self.sources.remove(&source),
            false => self.sources.insert(source),
        })
    }
}

impl Relay {
    pub fn new(socket: Socket, child: Option<Group>, client: Arc<Outbox>) -> Self {
        let state = Arc::new(Mutex::new(State {
            child,
            ..State::default()
        }));
        let (running, finished) = mpsc::channel();
        let (input, shared) = (socket.clone(), Arc::clone(&state));
        thread::spawn(move || {
            relay(input.clone(), &client, &shared);
            input.shut(Shutdown::Both);
            drop(running);
        });
        Self {
            requests: Outbox::new(socket.clone()),
            socket,
            state,
            finished,
        }
    }

    pub fn has_ended(&self) -> bool {
        lock(&self.state).has_ended
    }

    /// Sends a request. Gives back `reply` if the debuggee has gone.
    pub fn send(
        &self,
        command: &str,
        arguments: &Map<String, Value>,
        reply: Reply,
    ) -> Option<Reply> {
        let mut unsent = None;
        self.requests.request(command, arguments, |sequence| {
            let mut state = lock(&self.state);
            if state.has_ended {
                unsent = Some(reply);
            } else {
                state.awaited.insert(sequence, reply);
            }
        });
        unsent
    }

    /// The debuggee's number for a request of the client's that it has yet to answer.
    pub fn sequence_of(&self, wanted: i64) -> Option<Sequence> {
        let state = lock(&self.state);
        let found = state.awaited.iter().find(
            |(_, reply)| matches!(reply, Reply::Pass(ticket, _) if i64::from(ticket.sequence) == wanted),
        );
        found.map(|(&sequence, _)| sequence)
    }

    /// Tells the client that the debuggee's sources are no longer loaded.
    pub fn withdraw_sources(&self, client: &Outbox) {
        let sources = std::mem::take(&mut lock(&self.state).sources);
        for source in sources.iter().flat_map(|it| it.parse::<Value>()) {
            let event = json!({"reason": "removed", "source": source});
            client.event("loadedSource", body(event));
        }
    }

    /// Hangs up, and says whether the debuggee was still there.
    pub fn dismiss(&self) -> bool {
        let was_there = {
            let mut state = lock(&self.state);
            !std::mem::replace(&mut state.is_dismissed, true) && !state.has_ended
        };
        self.socket.shut(Shutdown::Write);
        let _ = self.finished.recv_timeout(FAREWELL_TIME);
        self.socket.shut(Shutdown::Both);
        was_there
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        if !lock(&self.state).is_dismissed {
            self.dismiss();
        }
        end_group(&self.state);
    }
}

/// Ends the child and all that it has started, and says how the child ended.
fn end_group(state: &Mutex<State>) -> Option<ExitStatus> {
    let mut child = lock(state).child.take()?;
    child.end()
}

fn relay(input: Socket, client: &Outbox, state: &Mutex<State>) {
    let (mut has_exited, mut has_run) = (false, true);
    for message in Messages::new(input, MAX_ANSWER_BYTES) {
        match message {
            Message::Response { to, answer } => {
                let reply = lock(state).awaited.remove(&to);
                match reply {
                    Some(Reply::Pass(ticket, _)) => {
                        // The client may try again as soon as it hears of the failure.
                        if answer.is_err() && matches!(&*ticket.command, "launch" | "attach") {
                            (has_run, lock(state).has_ended) = (false, true);
                        }
                        has_exited |= answer.is_err() && ticket.command == "restart";
                        client.respond(&ticket, answer);
                    }
                    Some(Reply::Update) => announce_breakpoints(client, answer.ok().flatten()),
                    None => {}
                }
            }
            // Behind a port is another adapter, whose session is not the client's.
            Message::Event { name, .. } if name == "initialized" || name == "capabilities" => {}
            Message::Event { name, .. } if name == "terminated" => break,
            Message::Event { name, body } => {
                has_exited |= name == "exited";
                if name == "loadedSource" {
                    lock(state).note_source(&body);
                }
                client.event(&name, body);
            }
            _ => {}
        }
    }

    let (awaited, is_dismissed) = {
        let mut state = lock(state);
        state.has_ended = true;
        (std::mem::take(&mut state.awaited), state.is_dismissed)
    };
    for reply in awaited.into_values() {
        if let Reply::Pass(ticket, answer) = reply {
            client.respond(&ticket, answer);
        }
    }
    if is_dismissed || !has_run {
        return;
    }
    if !has_exited && let Some(status) = end_group(state) {
        client.say(&format!("the program's process ended with {status}"));
        client.event("exited", body(json!({"exitCode": shell_code(status)})));
    }
    client.event("terminated", None);
}

fn announce_breakpoints(client: &Outbox, response: Body) {
    let list = response.and_then(|json| serde_json::from_str::<Breakpoints>(json.get()).ok());
    announce_each(client, list.into_iter().flat_map(|list| list.breakpoints));
}

/// Tells the client what has become of breakpoints. An exception filter has no id to go by.
pub fn announce_each(client: &Outbox, breakpoints: impl Iterator<Item = Breakpoint>) {
    for breakpoint in breakpoints.filter(|it| it.id.is_some()) {
        client.event("breakpoint", body(BreakpointEvent::changed(breakpoint)));
    }
}
