//! The `string` library.

mod arithmetic;
mod dump;
mod format;
mod pack;
mod replace;
mod search;

use std::iter;
use std::ops::Range;
use std::slice::SliceIndex;

use super::new_module;
use crate::engine::{Context, Result, Return, Str, Value};
use crate::ticks::SCANNED_PER_TICK;

/// The reference's limit on the result of `rep`.
const MAX_REPEATED_LENGTH: usize = i32::MAX as usize;

pub fn open(context: &Context) -> Result<()> {
    let module = new_module(
        context,
        "string",
        &[
            ("byte", byte),
            ("char", char),
            ("dump", dump::dump),
            ("find", |context| context.with_room(search::find)),
            ("format", format::format),
            ("gmatch", |context| context.with_room(search::gmatch)),
            ("gsub", replace::gsub),
            ("len", len),
            ("lower", |context| {
                transform(context, <[u8]>::make_ascii_lowercase)
            }),
            ("match", |context| context.with_room(search::first_match)),
            ("pack", pack::pack),
            ("packsize", pack::packsize),
            ("rep", |context| context.with_room(rep)),
            ("reverse", |context| transform(context, <[u8]>::reverse)),
            ("sub", sub),
            ("unpack", |context| context.with_room(pack::unpack)),
            ("upper", |context| {
                transform(context, <[u8]>::make_ascii_uppercase)
            }),
        ],
    )?;
    let metatable = context.new_table(0, 1 + arithmetic::METAMETHODS.len())?;
    context.set_field(metatable, "__index", module)?;
    super::add_functions(context, metatable, arithmetic::METAMETHODS)?;
    context.set_metatable(context.new_string("")?, Some(metatable))
}

/// The offset at which a slice starts, from a script's position. It may be past the end.
#[inline(always)]
fn start_offset(position: i64, length: usize) -> usize {
    match position {
        1.. => usize::try_from(position - 1).unwrap_or(usize::MAX),
        0 => 0,
        _ => (length as i64 + position).max(0) as usize,
    }
}

/// The offsets from position `first` to position `last`. They are in order or there are none.
#[inline(always)]
fn offsets(first: i64, last: i64, length: usize) -> Range<usize> {
    let end = if last < 0 {
        (length as i64 + last + 1).max(0)
    } else {
        last.min(length as i64)
    } as usize;
    start_offset(first, length).min(end)..end
}

/// A part of an argument, which `debug.setlocal` may have replaced since the range was found.
#[inline(always)]
fn part_of<'a>(
    context: &Context,
    whole: &'a [u8],
    range: impl SliceIndex<[u8], Output = [u8]>,
) -> Result<&'a [u8]> {
    whole
        .get(range)
        .ok_or_else(|| context.changed_value_error())
}

/// A part of `whole` as a string.
#[inline(always)]
fn substring<'a>(context: &'a Context, whole: Str<'a>, range: Range<usize>) -> Result<Str<'a>> {
    let part = part_of(context, whole.bytes(), range)?;
    if part.len() == whole.bytes().len() {
        return Ok(whole);
    }
    if part.len() >= SCANNED_PER_TICK {
        context.spend(part.len() / SCANNED_PER_TICK)?;
    }
    context.new_string(part)
}

/// Checks that the stack can take one result for each of `length` bytes, and spends ticks for them.
#[inline(always)]
pub(super) fn prepare_for_slice(context: &Context, length: usize) -> Result<()> {
    if !context.has_room_for(length as u64) {
        return Err(context.error("stack overflow (string slice too long)"));
    }
    context.spend(length / 8)
}

fn len(context: &mut Context) -> Result<Return> {
    context.return_one(context.bytes(0)?.len() as i64)
}

/// The one byte that the arguments pick, if they are a string and twice the same position in it.
/// Scanners ask for little else. `last` is the second position.
#[inline(always)]
fn single_byte(context: &Context, last: Value) -> Option<u8> {
    let (string, position) = (context.slot(0).as_string()?, context.slot(1).as_integer()?);
    let offset = usize::try_from(position as u64).ok()?.wrapping_sub(1);
    string
        .bytes()
        .get(offset)
        .copied()
        .filter(|_| last.as_integer() == Some(position))
}

fn sub(context: &mut Context) -> Result<Return> {
    if let Some(byte) = single_byte(context, context.slot(2))
        && let Ok(string) = context.new_string([byte])
    {
        return context.return_one(string);
    }
    return_substring(context)
}

#[inline(never)]
fn return_substring(context: &mut Context) -> Result<Return> {
    context.with_room(try_substring)
}

#[inline(always)]
fn try_substring(context: &Context) -> Result<Return> {
    let string = context.string(0)?;
    let (first, last) = (context.integer(1)?, context.integer_or(2, -1)?);
    let range = offsets(first, last, string.bytes().len());
    context.return_one(substring(context, string, range)?)
}

fn byte(context: &mut Context) -> Result<Return> {
    match single_byte(context, context.last()).filter(|_| context.count() <= 3) {
        Some(byte) => context.return_one(i64::from(byte)),
        None => context.with_room(return_slice),
    }
}

#[inline(never)]
fn return_slice(context: &Context) -> Result<Return> {
    let text = context.bytes(0)?;
    let first = context.integer_or(1, 1)?;
    match &text[offsets(first, context.integer_or(2, first)?, text.len())] {
        &[byte] => context.return_one(i64::from(byte)),
        bytes => return_bytes(context, bytes),
    }
}

#[inline(always)]
fn return_bytes(context: &Context, bytes: &[u8]) -> Result<Return> {
    prepare_for_slice(context, bytes.len())?;
    let first = context.count();
    context.push_all(bytes.len(), |index| i64::from(bytes[index]).into())?;
    context.return_from(first)
}

fn char(context: &mut Context) -> Result<Return> {
    if context.count() == 1 {
        return context.return_string([byte_argument(context, 0)?]);
    }
    return_chars(context)
}

#[inline(never)]
fn return_chars(context: &mut Context) -> Result<Return> {
    let mut out = context.buffer();
    context.reserve(&mut out, context.count())?;
    for slot in 0..context.count() {
        out.push(byte_argument(context, slot)?);
    }
    context.return_buffer(out)
}

#[inline(always)]
fn byte_argument(context: &Context, slot: usize) -> Result<u8> {
    u8::try_from(context.integer(slot)?)
        .map_err(|_| context.argument_error(slot, "value out of range"))
}

/// Returns a copy of the first argument, after `change` has been at it.
fn transform(context: &mut Context, change: impl Fn(&mut [u8])) -> Result<Return> {
    let mut out = context.buffer();
    context.append(&mut out, context.bytes(0)?)?;
    change(&mut out);
    context.return_buffer(out)
}

fn rep(context: &Context) -> Result<Return> {
    /// Copies are doubled up to a block this long, and a longer result is made of blocks.
    const BLOCK_LENGTH: usize = 4096;
    let (text, count) = (context.bytes(0)?, context.integer(1)?.max(0) as u64);
    let separator = context.optional(2, Context::bytes)?.unwrap_or_default();
    let length = count.saturating_mul((text.len() + separator.len()) as u64);
    if length > MAX_REPEATED_LENGTH as u64 {
        return Err(context.error("resulting string too large"));
    }
    let length = (length as usize).saturating_sub(separator.len());
    let mut block = context.buffer();
    if length > 0 {
        context.append(&mut block, text)?;
        context.append(&mut block, separator)?;
    }
    while block.len() < length.min(BLOCK_LENGTH) {
        block.extend_from_within(..);
    }
    if length <= block.len() {
        block.truncate(length);
        return context.return_one(context.finish_buffer(block)?);
    }
    context.spend(length / SCANNED_PER_TICK)?;
    let blocks = iter::repeat_n(&block[..], length / block.len());
    let string = context.new_long_string(length, blocks.chain([&block[..length % block.len()]]))?;
    context.recycle_buffer(block);
    context.return_one(string)
}
