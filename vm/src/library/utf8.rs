//! The `utf8` library.

use moonstep_compiler::encode_utf8;

use super::new_module;
use super::string::prepare_for_slice;
use crate::engine::{Context, NativeFunction, Result, Return, Value};
use crate::text::utf8::{MAX_CODE, MAX_SEQUENCE_LENGTH, continues_at, decode};
use crate::ticks::DECODED_PER_TICK;

const INVALID: &str = "invalid UTF-8 code";

pub fn open(context: &Context) -> Result<()> {
    let module = new_module(
        context,
        "utf8",
        &[
            ("char", char),
            ("codepoint", |context| context.with_room(codepoint)),
            ("len", len),
            ("offset", offset),
        ],
    )?;
    let pattern = context.new_string(b"[\0-\x7f\xc2-\xfd][\x80-\xbf]*")?;
    context.set_field(module, "charpattern", pattern)?;
    let iterator = |function: NativeFunction| context.new_function(function, &[]).map(Value::from);
    let iterators = [iterator(next_code::<false>)?, iterator(next_code::<true>)?];
    context.set_field(module, "codes", context.new_function(codes, &iterators)?)
}

/// The position in a slot, counted from the start of `text`; 0 if it is before that.
fn position(context: &Context, slot: usize, default: i64, text: &[u8]) -> Result<i64> {
    Ok(match context.integer_or(slot, default)? {
        position @ 0.. => position,
        position => (text.len() as i64 + position + 1).max(0),
    })
}

fn char(context: &mut Context) -> Result<Return> {
    let mut out = context.buffer();
    context.reserve(&mut out, context.count() * MAX_SEQUENCE_LENGTH)?;
    for slot in 0..context.count() {
        match u32::try_from(context.integer(slot)?) {
            Ok(code @ ..=MAX_CODE) => encode_utf8(code, &mut out),
            _ => return Err(context.argument_error(slot, "value out of range")),
        }
    }
    context.return_buffer(out)
}

fn codepoint(context: &Context) -> Result<Return> {
    let text = context.bytes(0)?;
    let first = position(context, 1, 1, text)?;
    let last = position(context, 2, first, text)?;
    if first < 1 || last > text.len() as i64 {
        return Err(context.argument_error(if first < 1 { 1 } else { 2 }, "out of bounds"));
    }
    if first > last {
        return context.return_none();
    }
    let (mut offset, end) = (first as usize - 1, last as usize);
    prepare_for_slice(context, end - offset)?;
    let (lax, results) = (context.slot(3).is_truthy(), context.count());
    while offset < end {
        let (code, length) = decode(&text[offset..], lax).ok_or_else(|| context.error(INVALID))?;
        context.push(i64::from(code))?;
        offset += length;
    }
    context.return_from(results)
}

fn len(context: &mut Context) -> Result<Return> {
    let text = context.bytes(0)?;
    let (first, last) = (
        position(context, 1, 1, text)?,
        position(context, 2, -1, text)?,
    );
    if !(1..=text.len() as i64 + 1).contains(&first) {
        return Err(context.argument_error(1, "initial position out of bounds"));
    }
    if last > text.len() as i64 {
        return Err(context.argument_error(2, "final position out of bounds"));
    }
    let (mut offset, end) = (first as usize - 1, last as usize);
    context.spend(end.saturating_sub(offset) / DECODED_PER_TICK)?;
    let (lax, mut count) = (context.slot(3).is_truthy(), 0);
    while offset < end {
        let Some((_, length)) = decode(&text[offset..], lax) else {
            return context.return_all([Value::NIL, (offset as i64 + 1).into()]);
        };
        offset += length;
        count += 1;
    }
    context.return_one(count)
}

fn offset(context: &mut Context) -> Result<Return> {
    let (text, count) = (context.bytes(0)?, context.integer(1)?);
    let end = text.len() as i64 + 1;
    let start = position(context, 2, if count < 0 { end } else { 1 }, text)?;
    if !(1..=end).contains(&start) {
        return Err(context.argument_error(2, "position out of bounds"));
    }
    let start = start as usize - 1;
    if count != 0 && continues_at(text, start) {
        return Err(context.error("initial position is a continuation byte"));
    }
    let is_boundary = |&offset: &usize| offset == 0 || !continues_at(text, offset);
    let skipped = usize::try_from(count.unsigned_abs().saturating_sub(1)).unwrap_or(usize::MAX);
    let (found, limit) = match count {
        0 => ((0..=start).rfind(is_boundary), 0),
        1.. => (
            (start..=text.len()).filter(is_boundary).nth(skipped),
            text.len(),
        ),
        _ => ((0..start).rev().filter(is_boundary).nth(skipped), 0),
    };
    context.spend(found.unwrap_or(limit).abs_diff(start) / DECODED_PER_TICK)?;
    context.return_one(found.map(|offset| offset as i64 + 1))
}

fn codes(context: &mut Context) -> Result<Return> {
    if continues_at(context.bytes(0)?, 0) {
        return Err(context.argument_error(0, INVALID));
    }
    let iterator = context.upvalue(context.slot(1).is_truthy().into());
    context.return_all([iterator, context.slot(0), 0.into()])
}

fn next_code<const LAX: bool>(context: &mut Context) -> Result<Return> {
    let text = context.bytes(0)?;
    let control = context.to_integer(context.slot(1))?;
    // The last character's position is the offset of its second byte.
    let previous = usize::try_from(control.unwrap_or(0)).unwrap_or(usize::MAX);
    let mut offset = previous;
    while continues_at(text, offset) {
        offset += 1;
    }
    if offset - previous >= DECODED_PER_TICK {
        context.spend((offset - previous) / DECODED_PER_TICK)?;
    }
    if offset >= text.len() {
        return context.return_none();
    }
    match decode(&text[offset..], LAX) {
        Some((code, length)) if !continues_at(text, offset + length) => {
            context.return_all([(offset as i64 + 1).into(), i64::from(code).into()])
        }
        _ => Err(context.error(INVALID)),
    }
}
