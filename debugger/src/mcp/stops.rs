//! A stop as an answer shows it, with enough of the program that no second call is needed.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::bounds::{fitting, last_fitting};
use crate::{Position, Reason, Stop, Stopped, Variable};

/// The most bytes of one stop's locals.
const LOCALS_BYTES: usize = 1000;

/// The most characters of its line of source.
const SOURCE_LENGTH: usize = 200;

/// The most callers that are shown for a stop that the caller of the tool did not choose.
const MAX_CALLERS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Cause {
    Entry,
    Step,
    Breakpoint,
    Watch,
    Pause,
    Exception,
    CaughtException,
    Start,
    Goto,
    Write,
    Stayed,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StopShown {
    pub sequence: u64,
    pub reason: Cause,
    description: String,
    pub position: Position,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    in_past: bool,
    file: String,
    line: u32,
    function: String,
    /// For a write: what the variable or field held before, unless it is new, and what it holds now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    /// The newest that fit, each as `name = value`.
    locals: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    callers: Vec<String>,
}

impl Cause {
    fn of(reason: &Reason) -> Self {
        match reason {
            Reason::Entry => Self::Entry,
            Reason::Step => Self::Step,
            Reason::Breakpoint(_) | Reason::ConditionFailed(..) | Reason::Requested => {
                Self::Breakpoint
            }
            Reason::Watch(_) => Self::Watch,
            Reason::Pause => Self::Pause,
            Reason::Error(_) => Self::Exception,
            Reason::CaughtError(_) => Self::CaughtException,
            Reason::Start => Self::Start,
            Reason::Goto | Reason::Reviewed => Self::Goto,
            Reason::Cause(_) => Self::Write,
            Reason::Stayed(_) => Self::Stayed,
        }
    }
}

impl StopShown {
    /// The server gives it its sequence.
    pub fn new(stop: &Stop, program: &Stopped) -> Self {
        let (reason, line) = (Cause::of(&stop.reason), stop.location.line);
        let listed = program.list(stop.frame, line..=line).unwrap_or_default();
        let source = (listed.first()).map(|line| line.text.trim().chars().take(SOURCE_LENGTH));
        let count = match reason {
            Cause::Entry | Cause::Step => 0,
            _ => MAX_CALLERS,
        };
        let frames = program.frames(stop.frame + 1..stop.frame + 1 + count);
        let callers = frames.into_iter().filter(|frame| frame.location.is_some());
        let (before, after) = match &stop.reason {
            Reason::Watch(write) => (Some(write.old.clone()), Some(write.new.clone())),
            Reason::Cause(cause) => (cause.old.clone(), Some(cause.new.clone())),
            _ => (None, None),
        };
        Self {
            before,
            after,
            sequence: 0,
            reason,
            description: stop.explanation(),
            position: stop.position,
            in_past: stop.is_past,
            file: stop.location.source.clone(),
            line,
            function: stop.function.clone(),
            source: source.map(Iterator::collect),
            locals: newest(program.locals(stop.frame).unwrap_or_default()),
            callers: fitting(callers.map(|frame| frame.description), LOCALS_BYTES),
        }
    }
}

fn newest(mut locals: Vec<Variable>) -> Vec<String> {
    locals.retain(|local| !local.is_shadowed);
    locals.sort_by_key(|local| local.name != "...");
    let lines = (locals.iter()).map(|local| format!("{} = {}", local.name, local.value));
    let mut lines = last_fitting(lines, LOCALS_BYTES);
    if lines.len() < locals.len() {
        lines.insert(0, format!("({} older ones)", locals.len() - lines.len()));
    }
    lines
}

impl fmt::Display for StopShown {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (file, line, function) = (&self.file, self.line, &self.function);
        write!(
            formatter,
            "stopped at {file}:{line} in {function} ({})",
            self.description
        )
    }
}
