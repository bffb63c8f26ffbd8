//! Replacing a worker's breakpoints with those that a call asks for.

use super::messages::Stopping;
use crate::{Breakpoint, Error, Request, Session, Status, Stopped};

/// What takes breakpoints: a session, or a stop with its variables.
pub trait Configurable {
    fn session(&mut self) -> &mut Session;
    fn add(&mut self, request: Request, frame: Option<usize>) -> Result<Breakpoint, Error>;
}

impl Configurable for Session {
    fn session(&mut self) -> &mut Session {
        self
    }

    fn add(&mut self, request: Request, _: Option<usize>) -> Result<Breakpoint, Error> {
        self.add_breakpoint(request)
    }
}

impl Configurable for Stopped<'_, '_> {
    fn session(&mut self) -> &mut Session {
        self
    }

    fn add(&mut self, request: Request, frame: Option<usize>) -> Result<Breakpoint, Error> {
        self.add_breakpoint_in(frame.unwrap_or(self.innermost_lua_frame()), request)
    }
}

/// Breakpoints that are asked for again keep their numbers and hits. After an error all is as it was.
pub fn configure(target: &mut impl Configurable, stopping: &Stopping) -> Result<(), Error> {
    if let Some(wanted) = &stopping.breakpoints {
        let mut old = target.session().breakpoints().to_vec();
        let mut added = Vec::new();
        let outcome = wanted.iter().try_for_each(|wanted| {
            let request = wanted.request()?;
            match old.iter().position(|it| serves(it, &request)) {
                Some(index) => drop(old.remove(index)),
                None => added.push(target.add(request, stopping.frame)?),
            }
            Ok(())
        });
        for unwanted in if outcome.is_ok() { old } else { added } {
            target.session().delete_breakpoint(unwanted.id)?;
        }
        outcome?;
    }
    if let Some(exceptions) = stopping.exceptions {
        target.session().set_catch(exceptions.into());
    }
    Ok(())
}

/// A watch whose variable has gone is set afresh.
fn serves(breakpoint: &Breakpoint, request: &Request) -> bool {
    breakpoint.request == *request && !matches!(breakpoint.status, Status::Gone(_))
}
