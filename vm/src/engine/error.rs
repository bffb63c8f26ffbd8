//! How a failure travels through Rust code.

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

pub type Result<T> = std::result::Result<T, Error>;

/// Why a run stopped without an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The script called `os.exit`.
    Exit { code: i32, close: bool },
    /// The tick limit was reached.
    OutOfTicks,
    /// The hook gave the run up.
    Abandoned,
    /// The run used up its slice, and can go on.
    Paused,
}

impl From<std::collections::TryReserveError> for Error {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::OutOfMemory
    }
}
