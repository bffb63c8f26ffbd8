//! How a worker's program ended.

use std::fmt;
use std::process::ExitStatus;

use moonstep_vm::Halt;
use moonstep_vm::runner::{Failure, Outcome};
use serde::{Deserialize, Serialize};

use super::Interpreter;
use crate::journal::End;
use crate::platform::shell_code;
use crate::text::printable;

/// It displays as one line.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Exit {
    /// Nothing if the program was ended before it came to one.
    pub code: Option<i32>,
    pub cause: Cause,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Cause {
    /// It returned, or called `os.exit`.
    Finished,
    /// Nothing caught the error with this message.
    Error(String),
    /// It was ended from outside, for this reason.
    Halted(String),
    TimedOut,
}

impl Exit {
    pub const TIMED_OUT: Self = Self {
        code: None,
        cause: Cause::TimedOut,
    };

    pub fn of(outcome: &Outcome, interpreter: &dyn Interpreter) -> Self {
        let (code, cause) = match outcome {
            Ok(()) => (0, Cause::Finished),
            // The system keeps only the low byte of a code.
            Err(Failure::Halted(Halt::Exit { code, .. })) => (*code as u8, Cause::Finished),
            Err(Failure::Halted(Halt::TimedOut)) => return Self::TIMED_OUT,
            Err(failure @ Failure::Halted(_)) => {
                (1, Cause::Halted(complaint(failure, interpreter)))
            }
            Err(failure) => (1, Cause::Error(complaint(failure, interpreter))),
        };
        Self {
            code: Some(code.into()),
            cause,
        }
    }

    /// For a worker that has gone without a word.
    pub fn of_process(status: Option<ExitStatus>) -> Self {
        let how = status.map_or_else(String::new, |status| format!(" with {status}"));
        Self {
            code: Some(status.map_or(1, shell_code)),
            cause: Cause::Halted(format!("the program's process ended{how}")),
        }
    }

    pub fn is_error(&self) -> bool {
        matches!(self.cause, Cause::Error(_))
    }

    pub fn as_last_row(&self) -> End {
        End {
            outcome: self.to_string(),
            is_failure: self.code != Some(0),
        }
    }
}

/// A failure's message as one line, without its traceback.
pub(crate) fn complaint(failure: &Failure, interpreter: &dyn Interpreter) -> String {
    const TRACEBACK: &[u8] = b"\nstack traceback:";
    let message = interpreter.message(failure);
    let end = message
        .windows(TRACEBACK.len())
        .position(|it| it == TRACEBACK);
    printable(&message[..end.unwrap_or(message.len())])
}

impl fmt::Display for Exit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.cause {
            Cause::Finished => write!(formatter, "exited with code {}", self.code.unwrap_or(0)),
            Cause::Error(message) => write!(formatter, "uncaught error: {message}"),
            Cause::Halted(reason) => formatter.write_str(reason),
            Cause::TimedOut => formatter.write_str("still running at the time limit"),
        }
    }
}
