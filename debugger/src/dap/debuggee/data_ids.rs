//! The `dataId` of a variable that can be watched, and the frame in which a breakpoint's names are read.

use std::process;

use dap::requests::DataBreakpointInfoArguments;
use dap::responses::DataBreakpointInfoResponse;
use dap::types::DataBreakpointAccessType;

use super::client::Client;
use super::references::References;
use crate::dap::message::{Answer, Failure, body};
use crate::dap::payload::GLOBAL;
use crate::{Breakpoint, Request, Session, Stop, Stopped};

/// Where a breakpoint's names are read.
#[derive(Clone, Copy)]
pub enum Within {
    /// The innermost frame, if there is one.
    Top,
    Globals,
    /// The frame that has this reference.
    Frame(i64),
}

pub const NOT_OF_THIS_STOP: &str =
    "a data breakpoint can only be set at the stop where it was chosen";

/// Where breakpoints are set: at a stop, which gives names a frame, or else just in the session.
pub enum Setting<'a, 'stop, 'program> {
    Running(&'a mut Session),
    Stopped(&'a mut Stopped<'stop, 'program>),
}

impl Setting<'_, '_, '_> {
    pub fn session(&mut self) -> &mut Session {
        match self {
            Self::Running(session) => session,
            Self::Stopped(program) => program,
        }
    }

    pub fn add(
        &mut self,
        request: Request,
        within: Within,
        references: &mut References,
    ) -> Result<Breakpoint, Failure> {
        Ok(match (self, within) {
            (Self::Running(session), Within::Top) => session.add_breakpoint(request)?,
            (Self::Stopped(program), Within::Top) => program.add_breakpoint(request)?,
            (Self::Running(session), Within::Globals) => session.await_watch(request)?,
            (Self::Stopped(program), Within::Globals) => program.await_watch(request)?,
            (Self::Running(_), Within::Frame(_)) => return Err(NOT_OF_THIS_STOP.into()),
            (Self::Stopped(program), Within::Frame(id)) => {
                let (frame, _) = references.get(id, program).map_err(|_| NOT_OF_THIS_STOP)?;
                program.add_breakpoint_in(frame.number, request)?
            }
        })
    }
}

impl Client {
    pub(super) fn data_breakpoint_info(
        &mut self,
        arguments: DataBreakpointInfoArguments,
        stop: &Stop,
        program: &mut Stopped,
    ) -> Answer {
        let named = match arguments.variables_reference.filter(|&number| number != 0) {
            Some(reference) => self.member(reference, &arguments.name, program),
            None => (self.frame_or_global(arguments.frame_id, stop, program))
                .map(|frame| (frame, arguments.name)),
        };
        let named = named.and_then(|(frame, expression)| {
            program.check_watch(frame.number, &expression)?;
            Ok((frame, expression))
        });
        Ok(body(match named {
            Ok((frame, expression)) => {
                let place = match frame.number {
                    Some(number) => {
                        let id = self.references.add_frames(program)? + number as i32;
                        format!("{} {id}", process::id())
                    }
                    None => GLOBAL.to_owned(),
                };
                DataBreakpointInfoResponse {
                    data_id: Some(format!("{place} {expression}")),
                    description: expression,
                    access_types: Some(vec![DataBreakpointAccessType::Write]),
                    can_persist: Some(frame.number.is_none()),
                }
            }
            Err(failure) => DataBreakpointInfoResponse {
                description: failure.explanation().to_owned(),
                ..DataBreakpointInfoResponse::default()
            },
        }))
    }
}

/// Where an expression is read, and the expression. The process's number keeps out the frames of
/// other runs.
pub fn read_data_id(id: &str) -> Option<(Within, &str)> {
    let (origin, rest) = id.split_once(' ')?;
    if origin == GLOBAL {
        return Some((Within::Globals, rest));
    }
    let (reference, expression) = rest.split_once(' ')?;
    let within = Within::Frame(reference.parse().ok()?);
    (origin.parse() == Ok(process::id())).then_some((within, expression))
}
