//! Calls of the host that may wait, and how they fail.

use crate::engine::{Context, Error, Result};
use crate::host::{Host, HostError};

/// Why reading stopped short.
pub enum Failure {
    Host(HostError),
    Lua(Error),
}

impl Failure {
    /// The error of a function that has no way to return a failure.
    pub fn raised(self, context: &Context) -> Error {
        match self {
            Self::Host(error) => context.error(error.to_string()),
            Self::Lua(error) => error,
        }
    }
}

impl From<HostError> for Failure {
    fn from(error: HostError) -> Self {
        if error.is_out_of_memory() {
            Self::Lua(Error::OutOfMemory)
        } else {
            Self::Host(error)
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Lua(error)
    }
}

pub type Reading<T> = std::result::Result<T, Failure>;

/// Does something that may wait. Ctrl-C raises an error there, or else pauses in a debugger, after
/// which `wait` is called again.
#[inline]
pub fn until_answered<T>(
    context: &Context,
    mut wait: impl FnMut(&mut dyn Host) -> std::result::Result<T, HostError>,
) -> Result<std::result::Result<T, HostError>> {
    loop {
        let outcome = wait(context.host().as_mut());
        match outcome {
            Err(error) if error.is_interrupt() => context.check_interrupt()?,
            outcome => return Ok(outcome),
        }
    }
}

/// [`until_answered`], with both kinds of failure as one.
#[inline]
pub fn through_pauses<T>(
    context: &Context,
    wait: impl FnMut(&mut dyn Host) -> std::result::Result<T, HostError>,
) -> Reading<T> {
    Ok(until_answered(context, wait)??)
}
