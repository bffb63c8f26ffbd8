//! Which function answers each of a client's requests.

use dap::requests::{NextArguments, SetExceptionBreakpointsArguments};
use serde_json::json;

use super::client::Client;
use super::data_ids::Setting;
use crate::dap::locations::breakpoint_locations;
use crate::dap::message::{Answer, DONE, Failure, Request, body};
use crate::dap::payload::{ALL, UNCAUGHT, verify_filters};
use crate::dap::threads::coroutine_of;
use crate::{Back, Catch, Error, Move, Resume, Session, Stop, Stopped, Travel};

impl Client {
    /// Answers a request while the program is not stopped, or one to which that is all the same.
    pub fn answer(&mut self, request: &Request, session: &mut Session) -> Answer {
        match request.command() {
            "configurationDone" => {
                self.is_configured = true;
                DONE
            }
            "setBreakpoints" | "setFunctionBreakpoints" | "setDataBreakpoints" => {
                self.set_breakpoints(request, Setting::Running(session))
            }
            "setExceptionBreakpoints" => set_catch(request.decode()?, session),
            "breakpointLocations" => breakpoint_locations(request, &mut self.dialect, session),
            "loadedSources" => self.loaded_sources(session),
            "source" => self.source(request.decode()?, session),
            "threads" => Ok(self.threads.body()),
            "pause" => DONE,
            _ => Err(Failure::NotStopped),
        }
    }

    /// Answers a request at a stop, and gives the move that it asks for, if any.
    pub fn answer_at_stop(
        &mut self,
        request: &Request,
        stop: &Stop,
        program: &mut Stopped,
    ) -> (Answer, Option<Resume>) {
        match request.command() {
            "continue" => {
                let answer = Ok(body(json!({"allThreadsContinued": true})));
                (answer, Some(Resume::Move(Move::Continue)))
            }
            "next" | "stepIn" | "stepOut" | "stepBack" | "reverseContinue" => {
                match self.step(request, stop, program) {
                    Ok(resume) => (DONE, Some(resume)),
                    Err(failure) => (Err(failure), None),
                }
            }
            _ => (self.look(request, stop, program), None),
        }
    }

    fn step(
        &mut self,
        request: &Request,
        stop: &Stop,
        program: &mut Stopped,
    ) -> Result<Resume, Failure> {
        if request.command() == "reverseContinue" {
            return self.go_back(Back::Continue, program);
        }
        let NextArguments { thread_id, .. } = request.decode()?;
        let coroutine = coroutine_of(thread_id)?;
        self.references.select(coroutine, program)?;
        if request.command() == "stepBack" {
            let resume = self.go_back(Back::Over, program)?;
            self.is_stepping_back = true;
            return Ok(resume);
        }
        if self.threads.is_dead(coroutine) {
            return Err(format!("coroutine {coroutine} is dead, and has no step left").into());
        }
        Ok(match request.command() {
            // Any other coroutine is in a yield or a resume, which has no line to step into.
            "stepIn" if coroutine == stop.coroutine => Resume::Move(Move::Into),
            "next" | "stepIn" => Resume::Move(Move::Over),
            _ => Resume::Move(Move::Out {
                frame: program.innermost_lua_frame(),
            }),
        })
    }

    fn go_back(&self, back: Back, program: &mut Stopped) -> Result<Resume, Failure> {
        let travel = program.travel(Travel::Back(back));
        travel.map_err(|error| match error {
            Error::NoHistory if self.is_launched => {
                "this run is not recorded, as historyMegabytes is 0, so it cannot go back".into()
            }
            error => error.into(),
        })
    }

    fn look(&mut self, request: &Request, stop: &Stop, program: &mut Stopped) -> Answer {
        match request.command() {
            "stackTrace" => self.stack_trace(request.decode()?, program),
            "exceptionInfo" => self.exception_info(request.decode()?, stop, program),
            "scopes" => self.scopes(request.decode()?, program),
            "variables" => self.variables(request.decode()?, stop, program),
            "evaluate" => self.evaluate(request.decode()?, stop, program),
            "setVariable" => self.set_variable(request.decode()?, program),
            "setExpression" => self.set_expression(request.decode()?, stop, program),
            "completions" => self.completions(request.decode()?, stop, program),
            "dataBreakpointInfo" => self.data_breakpoint_info(request.decode()?, stop, program),
            "setFunctionBreakpoints" | "setDataBreakpoints" => {
                self.set_breakpoints(request, Setting::Stopped(program))
            }
            _ => self.answer(request, program),
        }
    }
}

fn set_catch(arguments: SetExceptionBreakpointsArguments, session: &mut Session) -> Answer {
    let has = |name| arguments.filters.iter().any(|filter| filter == name);
    session.set_catch(match (has(ALL), has(UNCAUGHT)) {
        (true, _) => Catch::All,
        (false, true) => Catch::Uncaught,
        (false, false) => Catch::None,
    });
    Ok(body(verify_filters(&arguments.filters)))
}
