//! What can go wrong, as the host sees it.

use std::error::Error as StdError;
use std::fmt;
use std::sync::Arc;

use crate::engine::Halt;

/// The result of anything that involves Lua.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of a script, of a host function, or of a use of the API.
///
/// One that a host function returns keeps its kind and its source on its way through Lua.
#[derive(Clone)]
pub struct Error(pub(super) Box<Details>);

#[derive(Clone)]
pub(super) struct Details {
    pub kind: ErrorKind,
    pub message: String,
    pub traceback: Option<String>,
    pub external: Option<Arc<dyn StdError + Send + Sync>>,
    /// Names the value that a script raised, if that is more than the message.
    pub ticket: Option<Arc<()>>,
}

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A chunk could not be read or compiled.
    Syntax {
        /// Whether more text could still make it a chunk.
        is_incomplete: bool,
    },
    /// A script raised an error, or a host function returned [`Error::runtime`].
    Runtime,
    /// A host function returned [`Error::external`].
    External,
    /// A value was not of the type that was asked for, or did not fit it.
    Conversion,
    /// The memory limit was reached.
    OutOfMemory,
    /// The fuel ran out. No script can catch this.
    OutOfFuel,
    /// The time ran out. No script can catch this.
    TimedOut,
    /// A script called `os.exit`, which ends only the call into Lua.
    Exit {
        /// The code that it gave.
        code: i32,
    },
    /// A debugger ended the call.
    Abandoned,
    /// A userdata or a mutable function is in use already.
    Borrowed,
    /// A userdata's value has been taken out of it.
    Destroyed,
    /// A handle was given to another state than its own.
    ForeignHandle,
    /// The handle's state has been dropped.
    Closed,
    /// The state was used from its `Host`, from its hook, or from the `Drop` of a value that it owns.
    Busy,
}

impl Error {
    #[cold]
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            traceback: None,
            external: None,
            ticket: None,
        }))
    }

    /// An error that a script sees as a string, after the place of its call.
    pub fn runtime(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Runtime, message.to_string())
    }

    /// Wraps a Rust error, for [`downcast_ref`](Self::downcast_ref) to find again. A script sees a
    /// userdata, which it can print, concatenate and raise again.
    pub fn external(error: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        match error.into().downcast::<Self>() {
            Ok(own) => *own,
            Err(error) => {
                let mut wrapper = Self::new(ErrorKind::External, error.to_string());
                wrapper.0.external = Some(error.into());
                wrapper
            }
        }
    }

    /// For a [`FromLua`](super::FromLua) that was given a value of the wrong type.
    #[cold]
    pub fn mismatch(expected: &str, got: &super::Value) -> Self {
        Self::conversion(format!("{expected} expected, got {}", got.type_name()))
    }

    /// For a conversion that fails in any other way.
    #[cold]
    pub fn conversion(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Conversion, message.to_string())
    }

    pub(super) fn out_of_memory() -> Self {
        Self::new(ErrorKind::OutOfMemory, "not enough memory")
    }

    pub(super) fn of_halt(halt: Halt) -> Self {
        match halt {
            Halt::OutOfTicks => Self::new(ErrorKind::OutOfFuel, "out of fuel"),
            Halt::TimedOut => Self::new(ErrorKind::TimedOut, "timed out"),
            Halt::Exit { code, .. } => Self::new(
                ErrorKind::Exit { code },
                format!("the script exited with code {code}"),
            ),
            _ => Self::new(ErrorKind::Abandoned, "the call was abandoned"),
        }
    }

    /// Says where in a larger value a conversion failed.
    #[cold]
    pub(super) fn within(mut self, place: impl fmt::Display) -> Self {
        if self.kind() == ErrorKind::Conversion {
            self.0.message = format!("{place}: {}", self.0.message);
        }
        self
    }

    /// What sort of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong, without the traceback.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The stack where it was raised, if that was in a call into Lua.
    pub fn traceback(&self) -> Option<&str> {
        self.0.traceback.as_deref()
    }

    /// The Rust error that [`external`](Self::external) wrapped, if that is a `T`.
    pub fn downcast_ref<T: StdError + 'static>(&self) -> Option<&T> {
        self.0.external.as_ref()?.downcast_ref()
    }
}

/// The message, and then the traceback.
impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.message())?;
        self.traceback()
            .map_or(Ok(()), |traceback| write!(formatter, "\n{traceback}"))
    }
}

/// Readable too, since it is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}: {self}", self.kind())
    }
}

impl StdError for Error {
    /// A wrapped error's own message is this one's, so its source is this one's too.
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        self.0.external.as_ref()?.source()
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::external(error)
    }
}
