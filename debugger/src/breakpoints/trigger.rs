//! What a breakpoint does as the program passes one of its places.

use std::rc::Rc;

use moonstep_vm::inspect::{FrameAddress, FunctionCode, Guard, Paused};

use super::message::{self, Part};
use super::probe::Probe;
use super::{Attention, Breakpoint, Request, Tally};
use crate::evaluation::{Code, first_result};
use crate::stack::frames::Level;
use crate::stack::scope::Scope;
use crate::values::preview::show_unquoted;
use crate::{Error, Position, printable};

/// A request's condition and message, compiled for one place.
#[derive(Default)]
pub(crate) struct Trigger {
    condition: Option<Result<Probe, Error>>,
    message: Option<Vec<Piece>>,
}

enum Piece {
    Text(String),
    Value(Result<Probe, Error>),
}

pub(crate) enum Effect {
    Nothing,
    Log(String),
    Stop,
    /// The condition could not be evaluated.
    Fail(Error),
}

impl Trigger {
    pub fn new(request: &Request, paused: &Paused, level: Level) -> Self {
        if request.condition.is_none() && request.log_message.is_none() {
            return Self::default();
        }
        let scope = Scope::at(paused, level);
        let condition = request.condition.as_ref().map(|condition| {
            let text = format!("if {condition}\nthen return true end");
            Probe::new(paused, &scope, Code::Line(text.as_bytes()))
        });
        let piece = |part| match part {
            Part::Text(text) => Piece::Text(printable(text)),
            Part::Expression(text) => Piece::Value(Probe::new(
                paused,
                &scope,
                Code::Expression(text.as_bytes()),
            )),
        };
        let message = request.log_message.as_ref().map(|text| {
            let parts = message::parse(text).expect("the request was checked");
            parts.into_iter().map(piece).collect()
        });
        Self { condition, message }
    }

    /// Lets the machine itself pass while the condition is false, if that is simple enough.
    pub fn guard(&self, code: &FunctionCode) -> Option<Rc<Guard>> {
        self.condition
            .as_ref()?
            .as_ref()
            .ok()?
            .guard(code)
            .map(Rc::new)
    }

    pub fn pull(
        &self,
        (breakpoint, tally): (&mut Breakpoint, &mut Tally),
        attention: Attention,
        paused: &mut Paused,
        address: FrameAddress,
        budget: u64,
    ) -> Effect {
        let run = |probe: &Result<Probe, Error>, paused: &mut Paused| {
            probe
                .as_ref()
                .map_err(Error::clone)?
                .run(paused, address, budget)
        };
        match self
            .condition
            .as_ref()
            .map(|condition| run(condition, paused))
        {
            Some(Ok(())) if first_result(paused).is_nil() => return Effect::Nothing,
            Some(Err(error)) => {
                breakpoint.was_reached = true;
                // A log point never stops the program, though Ctrl-C does.
                return match &self.message {
                    Some(_) if error == Error::Interrupted => Effect::Fail(error),
                    Some(_) if attention != Attention::All => Effect::Nothing,
                    Some(_) => Effect::Log(format!("<error in the condition: {error}>")),
                    None => Effect::Fail(error),
                };
            }
            _ => breakpoint.was_reached = true,
        }
        tally.count(breakpoint, Position::of(paused), attention);
        if breakpoint
            .request
            .hit_count
            .is_some_and(|count| !count.accepts(breakpoint.hits))
        {
            return Effect::Nothing;
        }
        let Some(pieces) = &self.message else {
            return Effect::Stop;
        };
        if attention != Attention::All {
            return Effect::Nothing;
        }
        let mut line = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => line += text,
                Piece::Value(probe) => match run(probe, paused) {
                    Ok(()) => line += &show_unquoted(paused, first_result(paused)),
                    Err(error) => line += &format!("<error: {error}>"),
                },
            }
        }
        Effect::Log(line)
    }
}
