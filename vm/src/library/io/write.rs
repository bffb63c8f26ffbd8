//! `write`.

use moonstep_compiler::number::Number;

use super::until_answered;
use crate::engine::{Context, Result, Return, Value};
use crate::host::{FileHandle, HostError};
use crate::library::outcome::return_failure;
use crate::text::{write_float, write_integer};
use crate::ticks::SCANNED_PER_TICK;

/// Writes the slots from `first` on to `handle`, and returns what `file` finds.
pub(super) fn write(
    context: &mut Context,
    handle: FileHandle,
    first: usize,
    file: impl FnOnce(&Context) -> Value,
) -> Result<Return> {
    for slot in first..context.count() {
        let written = match context.slot(slot).as_number() {
            Some(number) => {
                let mut buffer = context.buffer();
                let written = context.host().write(handle, spell(number, &mut buffer));
                context.recycle_buffer(buffer);
                written
            }
            None => {
                let bytes = context.bytes(slot)?;
                context.spend(bytes.len() / SCANNED_PER_TICK)?;
                context.host().write(handle, bytes)
            }
        };
        if let Err(error) = written
            && let Err(error) = recover(context, handle, error)?
        {
            return return_failure(context, error, None);
        }
    }
    context.return_one(file(context))
}

/// After a pause, goes on with a write that Ctrl-C has cut short.
#[cold]
fn recover(
    context: &Context,
    handle: FileHandle,
    error: HostError,
) -> Result<std::result::Result<(), HostError>> {
    if !error.is_interrupt() {
        return Ok(Err(error));
    }
    context.check_interrupt()?;
    until_answered(context, |host| host.flush(handle))
}

/// Unlike `tostring`, `write` does not mark a whole float with `.0`.
fn spell(number: Number, buffer: &mut Vec<u8>) -> &[u8] {
    match number {
        Number::Integer(value) => write_integer(buffer, value),
        Number::Float(value) => write_float(buffer, value),
    }
    buffer.strip_suffix(b".0").unwrap_or(buffer)
}
