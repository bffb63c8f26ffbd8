//! `read`, and the iterators of `lines`.

use super::file::File;
use super::numeral;
use super::waiting::{Failure, Reading, through_pauses};
use crate::engine::{Context, Error, Function, MAX_STRING_LENGTH, Result, Return, Value};
use crate::host::FileHandle;
use crate::library::outcome::return_failure;

/// The most formats that `lines` takes, as in the reference implementation.
const MAX_LINE_FORMATS: usize = 250;

/// A long read goes in pieces of this size and spends ticks between them, so a limit can end it.
const PIECE_SIZE: usize = 1 << 20;
const TICKS_PER_PIECE: usize = PIECE_SIZE / 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Count(usize),
    Line,
    LineWithEnd,
    Number,
    All,
}

impl Format {
    #[inline]
    fn argument(context: &Context, slot: usize) -> Result<Self> {
        if context.slot(slot).as_number().is_some() {
            // The reference takes a negative count for a huge one.
            return usize::try_from(context.integer(slot)?)
                .map(Self::Count)
                .map_err(|_| Error::OutOfMemory);
        }
        let text = context.bytes(slot)?;
        match text.strip_prefix(b"*").unwrap_or(text).first() {
            Some(b'l') => Ok(Self::Line),
            Some(b'L') => Ok(Self::LineWithEnd),
            Some(b'n') => Ok(Self::Number),
            Some(b'a') => Ok(Self::All),
            _ => Err(context.argument_error(slot, "invalid format")),
        }
    }
}

/// Reads by the formats in the slots from `first` on.
pub(super) fn read(context: &mut Context, handle: FileHandle, first: usize) -> Result<Return> {
    match read_into_slots(context, handle, first) {
        Ok(()) => context.return_from(first),
        Err(Failure::Host(error)) => return_failure(context, error, None),
        Err(Failure::Lua(error)) => Err(error),
    }
}

/// The next line of standard input, or nil if it has ended or failed.
pub fn input_line(context: &mut Context) -> Result<Value<'_>> {
    match push_read(context, FileHandle::STDIN, Format::Line) {
        Ok(()) => Ok(context.pop()),
        Err(Failure::Host(_)) => Ok(Value::NIL),
        Err(Failure::Lua(error)) => Err(error),
    }
}

/// Replaces each format with what it reads. The first nil becomes the last slot.
#[inline]
fn read_into_slots(context: &mut Context, handle: FileHandle, first: usize) -> Reading<()> {
    if context.count() == first {
        return push_read(context, handle, Format::Line);
    }
    for slot in first..context.count() {
        push_read(context, handle, Format::argument(context, slot)?)?;
        let value = context.pop();
        context.set_slot(slot, value);
        if value.is_nil() {
            return Ok(context.set_count(slot + 1)?);
        }
    }
    Ok(())
}

#[inline]
fn push_read(context: &mut Context, handle: FileHandle, format: Format) -> Reading<()> {
    let mut text = context.buffer();
    let is_found = match format {
        Format::Number => {
            let number = numeral::read(context, handle, &mut text)?;
            context.recycle_buffer(text);
            context.push(number)?;
            return Ok(());
        }
        Format::Count(0) => through_pauses(context, |host| host.peek(handle, &mut [0]))? > 0,
        _ => {
            read_text(context, handle, format, &mut text)?;
            format == Format::All || !text.is_empty()
        }
    };
    if format == Format::Line {
        text.pop_if(|byte| *byte == b'\n');
    }
    let slot = context.push_buffer(text)?;
    if !is_found {
        context.set_slot(slot, Value::NIL);
    }
    Ok(())
}

#[inline]
fn read_text(
    context: &mut Context,
    handle: FileHandle,
    format: Format,
    text: &mut Vec<u8>,
) -> Reading<()> {
    let limit = if let Format::Count(count) = format {
        count
    } else {
        usize::MAX
    };
    let is_line = matches!(format, Format::Line | Format::LineWithEnd);
    loop {
        let start = text.len();
        let end = limit.min(start + PIECE_SIZE);
        through_pauses(context, |host| {
            if is_line {
                host.read_line(handle, end - text.len(), text)
            } else {
                host.read(handle, end - text.len(), text)
            }
        })?;
        if text.len() - start < PIECE_SIZE || is_line && text.ends_with(b"\n") {
            return Ok(());
        }
        context.with_room(|context| {
            let fits = text.len() <= MAX_STRING_LENGTH.min(context.memory_left());
            fits.then_some(()).ok_or(Error::OutOfMemory)
        })?;
        context.spend(TICKS_PER_PIECE)?;
    }
}

/// What an iterator does with its file when there is nothing more to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AtEnd {
    Close,
    LeaveOpen,
}

/// The upvalues of an iterator.
const FILE: usize = 0;
const CLOSES_AT_END: usize = 1;
const FIRST_FORMAT: usize = 2;

/// An iterator over the file in slot 0, which reads by the formats in the other slots.
pub(super) fn new_iterator(context: &Context, at_end: AtEnd) -> Result<Function<'_>> {
    let formats = 1..context.count();
    if formats.len() > MAX_LINE_FORMATS {
        return Err(context.argument_error(MAX_LINE_FORMATS + 1, "too many arguments"));
    }
    let mut upvalues = vec![context.slot(0), (at_end == AtEnd::Close).into()];
    upvalues.extend(formats.map(|slot| context.slot(slot)));
    context.new_function(next_line, &upvalues)
}

fn next_line(context: &mut Context) -> Result<Return> {
    let handle = File::of(context, context.upvalue(FILE))
        .and_then(File::handle)
        .ok_or_else(|| context.error("file is already closed"))?;
    // The formats take the slots that they had in the call of `lines`, for messages to name.
    context.set_count(1)?;
    for index in FIRST_FORMAT..context.upvalue_count() {
        context.push(context.upvalue(index))?;
    }
    read_into_slots(context, handle, 1).map_err(|failure| failure.raised(context))?;
    if !context.slot(1).is_nil() {
        return context.return_from(1);
    }
    if context.upvalue(CLOSES_AT_END).is_truthy()
        && let Some(file) = File::of(context, context.upvalue(FILE))
    {
        file.discard(context)?;
    }
    context.return_none()
}
