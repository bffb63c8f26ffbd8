//! How a failure travels through Rust code.

use crate::memory::NoMemory;

/// A failure on its way to whoever catches it. Native code must pass it on.
///
/// It is as wide as a pointer so that a `Result` comes back in two registers. A result returned
/// through memory would keep the dispatch handlers from chaining by sibling calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
pub enum Error {
    /// A Lua error, whose value the machine holds.
    Raised,
    OutOfMemory,
    /// The run stops, for the reason that the machine holds. No Lua code can catch this.
    Halted,
}

impl From<NoMemory> for Error {
    fn from(_: NoMemory) -> Self {
        Self::OutOfMemory
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// Why a run stopped without an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The script called `os.exit`.
    Exit {
        /// The exit code that it asked for.
        code: i32,
        /// Whether it asked for the state to be closed first.
        close: bool,
    },
    /// The tick limit was reached.
    OutOfTicks,
    /// The time limit was reached.
    TimedOut,
    /// The hook gave the run up, or Ctrl-C ended one of its evaluations.
    Abandoned,
    /// A read-only evaluation tried to do what it may not.
    Refused(Refusal),
    /// The run used up its slice, and can go on.
    Paused,
}

/// What a read-only evaluation may not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// Change a variable, table, metatable or coroutine of the program's.
    Write,
    /// Call a native function that does I/O or keeps state.
    ImpureCall,
    /// Fill its heap, which is never collected.
    Memory,
}

impl From<std::collections::TryReserveError> for Error {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::OutOfMemory
    }
}
