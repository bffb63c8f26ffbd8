//! Why a command failed.

use std::fmt;

use moonstep_vm::inspect::EVALUATION_MEMORY;

use crate::{BreakpointId, CoroutineNumber, DisplayId};

/// Why a command failed. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// There is no frame of this number.
    NoSuchFrame(usize),
    /// The frame of this number has no source or variables.
    NativeFrame(usize),
    /// There is no breakpoint of this number.
    NoSuchBreakpoint(BreakpointId),
    /// There is no display of this number.
    NoSuchDisplay(DisplayId),
    /// There is no coroutine of this number.
    NoSuchCoroutine(CoroutineNumber),
    /// A request makes no sense, for this reason.
    Invalid(String),
    /// A change has done away with a table that was shown, in this way.
    Gone(&'static str),
    /// A breakpoint was asked for on line 0.
    LineZero,
    /// The frame's function is from a binary chunk that does not hold its whole source.
    NoSource,
    /// The code does not compile, with this message.
    Syntax(String),
    /// The code names this outer local, whose value cannot be found.
    NotCaptured(String),
    /// The code assigns to this `<const>` or `<close>` variable.
    ReadOnly(String),
    /// The code raised this error.
    Raised(String),
    /// The code used up its budget of this many ticks.
    OutOfTicks(u64),
    /// The code called `os.exit`, which ended only the evaluation.
    Exited,
    /// Ctrl-C ended the evaluation.
    Interrupted,
    /// The program has left no stack or memory to run the code in.
    NoRoom,
    /// Read-only code tried to change the program's state.
    RefusedWrite,
    /// Read-only code called a function that does I/O or keeps state.
    RefusedCall,
    /// Read-only code allocated more than it may.
    RefusedMemory,
    /// The program is paused in the middle of native code, where nothing may change it.
    InNativeWork,
    /// The code would change the past.
    InThePast,
    /// The run is not recorded, so it cannot go back.
    NoHistory,
    /// Ctrl-C ended a search of the past.
    SearchInterrupted,
    /// A replay has differed from the run in this way, which is a fault of Moonstep's.
    Diverged(String),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoSuchFrame(number) => write!(formatter, "there is no frame {number}"),
            Self::NativeFrame(number) => write!(
                formatter,
                "frame {number} is native code, and has no source or variables"
            ),
            Self::NoSuchBreakpoint(id) => write!(formatter, "there is no breakpoint {id}"),
            Self::Gone(reason) => formatter.write_str(reason),
            Self::LineZero => write!(formatter, "lines count from 1"),
            Self::NoSource => write!(
                formatter,
                "this code is from a binary chunk without its source"
            ),
            Self::NoSuchDisplay(id) => write!(formatter, "there is no display {id}"),
            Self::NoSuchCoroutine(number) => write!(formatter, "there is no coroutine {number}"),
            Self::RefusedWrite => formatter.write_str("a read-only evaluation cannot change the program's variables, tables or coroutines"),
            Self::RefusedCall => formatter.write_str("a read-only evaluation cannot call a function that does I/O or keeps state"),
            Self::RefusedMemory => write!(formatter, "a read-only evaluation cannot allocate more than {} MiB, garbage included", EVALUATION_MEMORY >> 20),
            Self::InNativeWork => formatter.write_str("the program is paused inside a native function, and can only be looked at; step first"),
            Self::InThePast => formatter.write_str("the past is read-only; go forward to the newest moment to change the program"),
            Self::NoHistory => formatter.write_str("this run is not recorded, so it cannot go back; only a script that the debugger has launched, with a history, is"),
            Self::SearchInterrupted => formatter.write_str("the search was interrupted"),
            Self::Diverged(difference) => write!(formatter, "a fault in Moonstep, not in your program: {difference}; the history before that has been dropped"),
            Self::Syntax(message) | Self::Raised(message) | Self::Invalid(message) => formatter.write_str(message),
            Self::NotCaptured(name) => write!(
                formatter,
                "this function did not capture the outer local '{name}', which may no longer exist"
            ),
            Self::ReadOnly(name) => {
                write!(formatter, "attempt to assign to const variable '{name}'")
            }
            Self::OutOfTicks(budget) => write!(
                formatter,
                "the evaluation was ended after its budget of {budget} ticks"
            ),
            Self::Exited => write!(formatter, "an evaluation cannot exit the program"),
            Self::Interrupted => write!(formatter, "the evaluation was interrupted"),
            Self::NoRoom => write!(formatter, "there is no stack or memory left to evaluate in"),
        }
    }
}

impl std::error::Error for Error {}
