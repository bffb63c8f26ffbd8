//! How `io` and `os` hand the host's answers to a script.

use crate::engine::{Context, Result, Return, Value};
use crate::host::{ExitStatus, HostError};

/// Returns nil, a message that names `path` if there is one, and the error's number.
#[cold]
pub(super) fn return_failure(
    context: &mut Context,
    error: HostError,
    path: Option<&[u8]>,
) -> Result<Return> {
    context.check_interrupt()?;
    let mut text = context.buffer();
    if let Some(path) = path {
        context.append(&mut text, path)?;
        text.extend_from_slice(b": ");
    }
    text.extend_from_slice(error.wording(&mut [0; _]));
    context.push_buffer(text)?;
    context.return_all([Value::NIL, context.last(), i64::from(error.code).into()])
}

/// Returns true, or else the failure.
pub(super) fn return_outcome(
    context: &mut Context,
    outcome: std::result::Result<(), HostError>,
    path: Option<&[u8]>,
) -> Result<Return> {
    match outcome {
        Ok(()) => context.return_one(true),
        Err(error) => return_failure(context, error, path),
    }
}

/// Returns true or nil for a child's success, how it ended, and its code or signal.
pub(super) fn return_exit_status(context: &mut Context, status: ExitStatus) -> Result<Return> {
    context.check_interrupt()?;
    let (how, number) = match status {
        ExitStatus::Exited(code) => ("exit", code),
        ExitStatus::Signalled(signal) => ("signal", signal),
    };
    let success = (status == ExitStatus::Exited(0)).then_some(true);
    context.with_room(|context| {
        context.return_all([
            success.into(),
            context.new_string(how)?.into(),
            i64::from(number).into(),
        ])
    })
}
