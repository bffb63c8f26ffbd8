//! `pack`, `packsize` and `unpack`.

use super::{start_offset, substring};
use crate::engine::{Context, Error, Result, Return, Splices, Value};
use crate::text::pack::{Field, FormatError, FormatReader, Kind, MAX_SIZE, WORD_SIZE};
use crate::ticks::SCANNED_PER_TICK;

/// The next field of the format in the first argument, where `offset` bytes come before it.
#[inline(always)]
fn next_field(
    context: &Context,
    reader: &mut FormatReader,
    offset: usize,
) -> Result<Option<Field>> {
    context.spend(1)?;
    reader
        .next_field(offset)
        .map_err(|error| format_error(context, error))
}

#[cold]
fn format_error(context: &Context, error: FormatError) -> Error {
    match error {
        FormatError::UnknownOption(option) => {
            context.error([b"invalid format option '", &[option, b'\''][..]].concat())
        }
        FormatError::SizeOutOfLimits(size) => {
            context.error(format!("integral size ({size}) out of limits [1,16]"))
        }
        FormatError::MissingSize => context.error("missing size for format option 'c'"),
        FormatError::NothingToAlignTo => {
            context.argument_error(0, "invalid next option for option 'X'")
        }
        FormatError::AlignmentNotPowerOfTwo => {
            context.argument_error(0, "format asks for alignment not power of 2")
        }
    }
}

pub fn pack(context: &mut Context) -> Result<Return> {
    context.spend_on(0)?;
    let mut reader = FormatReader::new(context.bytes(0)?);
    // The reference calls a missing value nil here.
    context.push(Value::NIL)?;
    let (mut out, mut splices) = (context.buffer(), Splices::default());
    let (mut slot, mut length) = (0, 0);
    while let Some(field) = next_field(context, &mut reader, length)? {
        context.reserve(&mut out, field.padding + field.size.max(WORD_SIZE))?;
        out.resize(out.len() + field.padding, 0);
        slot += usize::from(field.kind != Kind::Filler);
        pack_field(context, &mut out, &mut splices, &field, slot)?;
        let length_before = std::mem::replace(&mut length, out.len() + splices.length());
        context.spend((length - length_before) / SCANNED_PER_TICK)?;
    }
    context.return_spliced(out, &splices)
}

#[inline(always)]
fn pack_field(
    context: &Context,
    out: &mut Vec<u8>,
    splices: &mut Splices,
    field: &Field,
    slot: usize,
) -> Result<()> {
    let require = |holds: bool, problem: &str| {
        if holds {
            Ok(())
        } else {
            Err(context.argument_error(slot, problem))
        }
    };
    let end = out.len() + field.size;
    match field.kind {
        Kind::Signed => require(
            field.write_integer(out, context.integer(slot)?),
            "integer overflow",
        )?,
        Kind::Unsigned => require(
            field.write_integer(out, context.integer(slot)?),
            "unsigned overflow",
        )?,
        Kind::Float => field.write_float(out, context.float(slot)?),
        Kind::FixedString => {
            let text = context.bytes(slot)?;
            require(text.len() <= field.size, "string longer than given size")?;
            out.extend_from_slice(text);
            out.resize(end, 0);
        }
        Kind::CountedString => {
            let text = context.bytes(slot)?;
            let fits = field.write_integer(out, text.len() as i64);
            require(fits, "string length does not fit in given size")?;
            context.splice(out, splices, slot)?;
        }
        Kind::TerminatedString => {
            let text = context.bytes(slot)?;
            require(!text.contains(&0), "string contains zeros")?;
            context.splice(out, splices, slot)?;
            context.append(out, b"\0")?;
        }
        Kind::Filler => out.resize(end, 0),
    }
    Ok(())
}

pub fn packsize(context: &mut Context) -> Result<Return> {
    context.spend_on(0)?;
    let mut reader = FormatReader::new(context.bytes(0)?);
    let mut size = 0;
    while let Some(field) = next_field(context, &mut reader, size)? {
        if matches!(field.kind, Kind::CountedString | Kind::TerminatedString) {
            return Err(context.argument_error(0, "variable-length format"));
        }
        size = size.saturating_add(field.padding + field.size);
        if size > MAX_SIZE {
            return Err(context.argument_error(0, "format result too large"));
        }
    }
    context.return_one(size as i64)
}

#[inline(always)]
fn integer(context: &Context, field: &Field, bytes: &[u8]) -> Result<i64> {
    field
        .read_integer(bytes)
        .ok_or_else(|| too_wide(context, field.size))
}

#[cold]
fn too_wide(context: &Context, size: usize) -> Error {
    context.error(format!("{size}-byte integer does not fit into Lua Integer"))
}

pub fn unpack(context: &Context) -> Result<Return> {
    context.spend_on(0)?;
    let mut reader = FormatReader::new(context.bytes(0)?);
    let string = context.string(1)?;
    let data = string.bytes();
    let mut offset = start_offset(context.integer_or(2, 1)?, data.len());
    if offset > data.len() {
        return Err(context.argument_error(2, "initial position out of string"));
    }
    // Moves `offset` over `length` bytes, and gives their range.
    let take = |offset: &mut usize, length: u64| {
        if length > (data.len() - *offset) as u64 {
            return Err(context.argument_error(1, "data string too short"));
        }
        *offset += length as usize;
        Ok(*offset - length as usize..*offset)
    };
    let first = context.count();
    while let Some(field) = next_field(context, &mut reader, offset)? {
        take(&mut offset, field.padding as u64)?;
        let range = take(&mut offset, field.size as u64)?;
        if !context.has_room_for(2) {
            return Err(context.error("stack overflow (too many results)"));
        }
        let bytes = &data[range.clone()];
        let value: Value = match field.kind {
            Kind::Signed | Kind::Unsigned => integer(context, &field, bytes)?.into(),
            Kind::Float => field.read_float(bytes).into(),
            Kind::FixedString => substring(context, string, range)?.into(),
            Kind::CountedString => substring(
                context,
                string,
                take(&mut offset, integer(context, &field, bytes)? as u64)?,
            )?
            .into(),
            Kind::TerminatedString => {
                let length = memchr::memchr(0, &data[offset..])
                    .ok_or_else(|| context.argument_error(1, "unfinished string for format 'z'"))?;
                offset += length + 1;
                substring(context, string, range.end..range.end + length)?.into()
            }
            Kind::Filler => continue,
        };
        context.push(value)?;
    }
    context.push(offset as i64 + 1)?;
    context.return_from(first)
}
