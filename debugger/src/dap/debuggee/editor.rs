//! The debugger's front end: it serves the inbox, for whichever client is there.

use std::sync::Arc;

use super::client::Client;
use super::output::Output;
use crate::dap::inbox::{Inbox, Incoming};
use crate::dap::outbox::Category;
use crate::{
    Breakpoint, BreakpointId, Frontend, Move, Reason, Resume, Session, Source, Stop, Stopped, Wake,
};

pub struct Editor {
    inbox: Arc<Inbox>,
    pub output: Option<Arc<Output>>,
    pub client: Option<Client>,
    /// Whether the script is running, and not what comes before it.
    pub is_ready: bool,
    pub stops_on_entry: bool,
    pub was_interrupted: bool,
    /// Once the program has ended: its stops since it last did. The first is the one at the exit.
    pub stops_since_exit: Option<u64>,
    /// Whether a client has asked for a pause that has not come yet.
    is_pausing: bool,
}

impl Editor {
    pub fn new(inbox: Arc<Inbox>, output: Option<Arc<Output>>) -> Self {
        Self {
            inbox,
            output,
            client: None,
            is_ready: false,
            stops_on_entry: false,
            was_interrupted: false,
            stops_since_exit: None,
            is_pausing: false,
        }
    }

    /// Puts what children have written before whatever is sent next.
    pub fn catch_up(&self) {
        self.output.iter().for_each(|output| output.drain());
    }

    /// Gives the client a line of the debugger's own.
    pub fn say(&self, message: &str) {
        self.catch_up();
        self.client.iter().for_each(|it| it.outbox.say(message));
    }

    /// Deals with one thing while the program is not stopped.
    fn serve(&mut self, incoming: Incoming, session: &mut Session) -> Wake {
        match incoming {
            Incoming::Arrival(arrival) => self.client = Some(Client::arrive(arrival, session)),
            Incoming::Departure => {
                if let Some(client) = self.client.take() {
                    client.depart(session);
                }
            }
            Incoming::End => return Wake::Abandon,
            Incoming::Pause => return Wake::Pause,
            Incoming::Request(request) => {
                if let Some(client) = &mut self.client {
                    let answer = client.answer(&request, session);
                    client.outbox.respond(&request.ticket, answer);
                }
                if request.command() == "pause" {
                    return Wake::Pause;
                }
            }
        }
        Wake::GoOn
    }

    /// Says whether the program is still wanted.
    pub fn await_configuration(&mut self, session: &mut Session) -> bool {
        let mut pauses = false;
        while !(self.client.as_ref()).is_some_and(|client| client.is_configured) {
            match self.inbox.next().map(|next| self.serve(next, session)) {
                Some(Wake::Abandon) => return false,
                wake => pauses |= wake == Some(Wake::Pause),
            }
        }
        if pauses && !self.stops_on_entry {
            self.inbox.push(Incoming::Pause);
        }
        true
    }

    /// Serves what came too late for the program to see, such as a client's arrival.
    pub fn serve_last(&mut self, session: &mut Session) {
        self.inbox.set_running(true);
        while let Some(incoming) = self.inbox.next() {
            self.serve(incoming, session);
        }
    }

    fn serve_stop(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        loop {
            let (Some(incoming), Some(client)) = (self.inbox.next(), &mut self.client) else {
                return Resume::Move(Move::Continue);
            };
            let Incoming::Request(request) = incoming else {
                match self.serve(incoming, program) {
                    Wake::Abandon => return Resume::Abandon,
                    _ if self.client.is_none() => return Resume::Move(Move::Continue),
                    _ => continue,
                }
            };
            let (answer, resumption) = client.answer_at_stop(&request, stop, program);
            let outbox = Arc::clone(&client.outbox);
            if matches!(
                request.command(),
                "evaluate" | "setVariable" | "setExpression"
            ) {
                client.review_sources(program);
                self.catch_up();
            }
            outbox.respond(&request.ticket, answer);
            self.client.iter_mut().for_each(Client::invalidate);
            if let Some(resume) = resumption {
                return resume;
            }
        }
    }
}

impl Frontend for Editor {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        let was_asked = std::mem::take(&mut self.is_pausing);
        if self.client.is_none() && stop.reason == Reason::Pause && !was_asked {
            self.was_interrupted = true;
            return Resume::Abandon;
        }
        let is_at_exit = self.stops_since_exit == Some(0);
        self.stops_since_exit = self.stops_since_exit.map(|count| count + 1);
        self.catch_up();
        let Some(client) = self
            .client
            .as_mut()
            .filter(|client| client.is_debugging && self.is_ready)
        else {
            return Resume::Move(Move::Continue);
        };
        self.inbox.set_running(false);
        client.announce(stop, is_at_exit, program);
        let resume = self.serve_stop(stop, program);
        self.inbox.set_running(true);
        resume
    }

    fn woken(&mut self, session: &mut Session) -> Wake {
        let mut outcome = Wake::GoOn;
        while let Some(incoming) = self.inbox.next() {
            match self.serve(incoming, session) {
                Wake::GoOn => {}
                Wake::Pause => (outcome, self.is_pausing) = (Wake::Pause, true),
                Wake::Abandon => return Wake::Abandon,
            }
        }
        outcome
    }

    fn breakpoint_changed(&mut self, breakpoint: &Breakpoint) {
        if let Some(client) = &mut self.client {
            client.announce_breakpoint(breakpoint);
        }
    }

    fn loaded(&mut self, source: &Source) {
        if let Some(client) = &mut self.client {
            client.announce_file(source);
        }
    }

    fn logged(&mut self, _: BreakpointId, message: &str) {
        self.catch_up();
        if let Some(client) = &self.client {
            let line = format!("{message}\n");
            client.outbox.print(Category::Console, line.as_bytes());
        }
    }

    fn warned(&mut self, message: &str) {
        self.say(message);
    }
}
