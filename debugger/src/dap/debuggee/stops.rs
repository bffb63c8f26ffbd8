//! Telling a client why, and when, the program has stopped.

use super::client::Client;
use crate::dap::message::body;
use crate::dap::payload::StoppedEvent;
use crate::dap::threads::thread_of;
use crate::{BreakpointId, Error, Reason, Session, Stop, Stopped, Target};

/// A stop's reason as the protocol has it, any text that goes with it, and its breakpoints.
type Why = (&'static str, Option<String>, Vec<BreakpointId>);

const FUNCTION_BREAKPOINT: &str = "function breakpoint";
const DATA_BREAKPOINT: &str = "data breakpoint";

impl Client {
    /// Tells the client of a stop, from which on no earlier reference is good.
    pub fn announce(&mut self, stop: &Stop, is_at_exit: bool, program: &mut Stopped) {
        self.references.begin_stop(stop.coroutine);
        self.threads.renew(program.each_coroutine());
        self.review_sources(program);
        // Not every client shows a stop's description.
        if std::mem::replace(&mut self.is_in_past, stop.is_past) != stop.is_past {
            self.outbox.say(match stop.is_past {
                true => "now in the past, where nothing can be changed",
                false => "back in the present",
            });
        }
        let (reason, text, ids) = match is_at_exit {
            true => ("exit", None, vec![]),
            false => self.explain(stop, program),
        };
        self.is_stepping_back = false;
        let numbers = ids.into_iter().filter_map(|id| self.lists.number_of(id));
        let event = StoppedEvent {
            reason,
            description: (stop.is_past).then(|| format!("Paused on {reason}, in the past")),
            thread_id: thread_of(stop.coroutine),
            all_threads_stopped: true,
            text,
            hit_breakpoint_ids: numbers.collect(),
        };
        self.outbox.event("stopped", body(event));
    }

    fn explain(&self, stop: &Stop, session: &Session) -> Why {
        let kind_of = |&id| match session.breakpoint(id).map(|it| &it.request.target) {
            Ok(Target::Function(_)) => FUNCTION_BREAKPOINT,
            Ok(Target::Watch(_)) => DATA_BREAKPOINT,
            _ => "breakpoint",
        };
        let said = |text: String| {
            self.outbox.say(&text);
            Some(text)
        };
        match &stop.reason {
            Reason::Entry => ("entry", None, vec![]),
            Reason::Step => ("step", None, vec![]),
            Reason::Pause => ("pause", None, vec![]),
            Reason::Requested => ("breakpoint", None, vec![]),
            Reason::Breakpoint(ids) if ids.iter().all(|id| kind_of(id) == FUNCTION_BREAKPOINT) => {
                (FUNCTION_BREAKPOINT, None, ids.clone())
            }
            Reason::Breakpoint(ids) => ("breakpoint", None, ids.clone()),
            Reason::ConditionFailed(id, error) => {
                let text = format!("{}: the condition failed: {error}", stop.location);
                (kind_of(id), said(text), vec![*id])
            }
            Reason::Watch(write) => {
                let text = format!("{} was {}, is {}", write.expression, write.old, write.new);
                self.outbox.say(&format!("{}: {text}", stop.location));
                (DATA_BREAKPOINT, Some(text), vec![write.id])
            }
            Reason::Error(message) | Reason::CaughtError(message) => {
                ("exception", Some(message.clone()), vec![])
            }
            Reason::Start => {
                let text = match session.history().is_none_or(|history| history.is_whole) {
                    true => "this is the start of the run",
                    false => "this is the oldest moment that fits in historyMegabytes",
                };
                let reason = if self.is_stepping_back {
                    "step"
                } else {
                    "entry"
                };
                (reason, said(text.to_owned()), vec![])
            }
            Reason::Stayed(Error::SearchInterrupted) => ("pause", said(stop.explanation()), vec![]),
            Reason::Stayed(_) | Reason::Goto | Reason::Cause(_) | Reason::Reviewed => {
                ("step", said(stop.explanation()), vec![])
            }
        }
    }
}
