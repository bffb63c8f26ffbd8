//! Where and why the program has stopped.

use crate::{BreakpointId, CoroutineNumber, Error, Location, Position};

/// Where and why the program has stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    /// Why.
    pub reason: Reason,
    /// The coroutine that was running.
    pub coroutine: CoroutineNumber,
    /// The number of the innermost Lua frame. It is 0 unless native code is running.
    pub frame: usize,
    /// Where that frame is.
    pub location: Location,
    /// The name of its function.
    pub function: String,
    /// How the function that was being stepped ended, if it did.
    pub ending: Option<Ending>,
    /// When.
    pub position: Position,
    /// Whether the program has been further than this. It can then only be looked at.
    pub is_past: bool,
}

/// Why the program has stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It is before its first statement.
    Entry,
    /// A step has arrived.
    Step,
    /// It has hit these breakpoints. Those that were temporary are gone.
    Breakpoint(Vec<BreakpointId>),
    /// This breakpoint's condition could not be evaluated.
    ConditionFailed(BreakpointId, Error),
    /// It has written to what is watched.
    Watch(Write),
    /// The user has asked for a stop.
    Pause,
    /// It has called `require("moonstep").breakpoint()`.
    Requested,
    /// It has raised this error, which nothing will catch.
    Error(String),
    /// It has raised this error, which it will catch.
    CaughtError(String),
    /// It has gone back to the start of its history.
    Start,
    /// It has gone to the position that was asked for.
    Goto,
    /// It has gone to the write that was asked for.
    Cause(Cause),
    /// It has replayed its history, and is back where it was.
    Reviewed,
    /// A travel has failed with this error. It is back where it was, if that can still be reached,
    /// and else at the newest moment.
    Stayed(Error),
}

/// How the function that was being stepped ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It returned these values.
    Returned(Vec<String>),
    /// This error unwound it.
    Unwound(String),
}

/// A write to a watched variable or field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    /// The watch.
    pub id: BreakpointId,
    /// What it is for, as it was typed.
    pub expression: String,
    /// A preview of the value before.
    pub old: String,
    /// A preview of the value now, which may be the same.
    pub new: String,
}

/// The write that gave a variable or field its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// What was asked about, as it was typed.
    pub expression: String,
    /// A preview of the value before, unless the variable or its table began here.
    pub old: Option<String>,
    /// A preview of the value after.
    pub new: String,
    /// Whether the user made the write, at a stop.
    pub is_users: bool,
    /// Whether the collector has since taken the value out of a weak table.
    pub is_cleared: bool,
}

impl Stop {
    /// Why it has stopped, in a few words.
    pub fn explanation(&self) -> String {
        let reason = match (&self.reason, &self.ending) {
            (Reason::Entry, _) => "entry".to_owned(),
            (Reason::Pause, _) => "pause".to_owned(),
            (Reason::Requested, _) => "breakpoint()".to_owned(),
            (Reason::Step, None) => "step".to_owned(),
            (Reason::Step, Some(Ending::Returned(values))) if values.is_empty() => {
                "returned nothing".to_owned()
            }
            (Reason::Step, Some(Ending::Returned(values))) => {
                format!("returned {}", values.join(", "))
            }
            (Reason::Step, Some(Ending::Unwound(error))) => format!("unwound by error: {error}"),
            (Reason::Breakpoint(ids), _) => {
                let ids: Vec<_> = ids.iter().map(ToString::to_string).collect();
                format!("breakpoint {}", ids.join(", "))
            }
            (Reason::ConditionFailed(id, error), _) => {
                format!("the condition of breakpoint {id} failed: {error}")
            }
            (Reason::Watch(write), _) => format!(
                "watch {}: {} was {}, is now {}",
                write.id, write.expression, write.old, write.new
            ),
            (Reason::Error(error), _) => format!("uncaught error: {error}"),
            (Reason::CaughtError(error), _) => format!("caught error: {error}"),
            (Reason::Start, _) => "start of the history".to_owned(),
            (Reason::Goto, _) => "goto".to_owned(),
            (Reason::Reviewed, _) => "replayed".to_owned(),
            (Reason::Stayed(error), _) => error.to_string(),
            (Reason::Cause(cause), _) => {
                let (expression, new) = (&cause.expression, &cause.new);
                let by = if cause.is_users {
                    " by your change"
                } else {
                    ""
                };
                let later = if cause.is_cleared {
                    ", until the collector clears it"
                } else {
                    ""
                };
                match &cause.old {
                    Some(old) => format!("{expression} was {old}, is now {new}{by}{later}"),
                    None => format!("{expression} begins as {new}{by}{later}"),
                }
            }
        };
        if self.is_past {
            reason + ", in the past"
        } else {
            reason
        }
    }
}
