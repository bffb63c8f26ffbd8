//! The basic library.

use moonstep_compiler::number::{is_space, split_sign};

use super::{add_functions, collector, loaded_modules, loading};
use crate::engine::{Context, MAX_STACK_SIZE, Metamethod, Result, Return, Role, Value};
use crate::host::FileHandle;
use crate::ticks::SCANNED_PER_TICK;

pub fn open(context: &Context) -> Result<()> {
    let globals = context.globals();
    context.set_field(globals, "_G", globals)?;
    context.set_field(loaded_modules(context), "_G", globals)?;
    context.set_field(globals, "_VERSION", context.new_string("Lua 5.4")?)?;
    let next = context.new_iterator(next, Role::Next)?;
    let next_item = context.new_iterator(next_item, Role::NextItem)?;
    context.set_field(globals, "next", next)?;
    context.set_field(
        globals,
        "pairs",
        context.new_function(pairs, &[next.into()])?,
    )?;
    context.set_field(
        globals,
        "ipairs",
        context.new_function(ipairs, &[next_item.into()])?,
    )?;
    add_functions(
        context,
        globals,
        &[
            ("collectgarbage", collector::collectgarbage),
            ("assert", assert),
            ("dofile", loading::dofile),
            ("error", error),
            ("getmetatable", getmetatable),
            ("load", loading::load),
            ("loadfile", loading::loadfile),
            ("pcall", pcall),
            ("print", print),
            ("rawequal", rawequal),
            ("rawget", rawget),
            ("rawlen", rawlen),
            ("rawset", |context| context.with_room(rawset)),
            ("select", select),
            ("setmetatable", setmetatable),
            ("tonumber", tonumber),
            ("tostring", tostring),
            ("type", type_of),
            ("warn", warn),
            ("xpcall", xpcall),
        ],
    )
}

fn assert(context: &mut Context) -> Result<Return> {
    if context.any(0)?.is_truthy() {
        return context.return_from(0);
    }
    if context.count() > 1 {
        raise_at(context, 1, 1)
    } else {
        Err(context.error("assertion failed!"))
    }
}

fn error(context: &mut Context) -> Result<Return> {
    let level = context.integer_or(1, 1)?;
    raise_at(context, 0, level)
}

/// Raises the value in a slot; if it is a string, after the place of the function `level` calls down.
#[cold]
fn raise_at(context: &mut Context, slot: usize, level: i64) -> Result<Return> {
    /// Passing this many frames counts as one tick.
    const FRAMES_PER_TICK: usize = 16;
    let value = context.slot(slot);
    let Some((message, level @ 1..)) = value.as_string().zip(usize::try_from(level).ok()) else {
        return Err(context.raise(value));
    };
    context.spend(level.min(MAX_STACK_SIZE) / FRAMES_PER_TICK)?;
    Err(context.error_at(level, message.bytes()))
}

fn pcall(context: &mut Context) -> Result<Return> {
    context.any(0)?;
    context.return_protected_call()
}

fn xpcall(context: &mut Context) -> Result<Return> {
    let (function, handler) = (context.slot(0), context.function(1)?);
    context.set_slot(0, handler);
    context.set_slot(1, function);
    context.return_handled_call()
}

fn getmetatable(context: &mut Context) -> Result<Return> {
    let value = context.any(0)?;
    match context.metamethod(value, Metamethod::Protection) {
        disguise if disguise.is_nil() => context.return_one(context.metatable(value)),
        disguise => context.return_one(disguise),
    }
}

fn setmetatable(context: &mut Context) -> Result<Return> {
    if context.count() == 2
        && let Some(table) = context.slot(0).as_table()
        && let Some(metatable) = context.slot(1).as_table()
        && context.try_set_metatable(table, metatable)
    {
        return context.return_one(table);
    }
    set_any_metatable(context)
}

#[inline(never)]
fn set_any_metatable(context: &mut Context) -> Result<Return> {
    let (table, metatable) = (context.table(0)?, context.table_or_nil(1)?);
    if table.metatable().is_some() && !context.metamethod(table, Metamethod::Protection).is_nil() {
        return Err(context.error("cannot change a protected metatable"));
    }
    context.set_metatable(table, metatable)?;
    context.return_one(table)
}

fn next(context: &mut Context) -> Result<Return> {
    context.spend_on(1)?;
    // It may pass many holes, so a run of these calls must not put off the next poll.
    context.spend(0)?;
    match context.table(0)?.next(context.slot(1)) {
        Some(Some((key, value))) => context.return_all([key, value]),
        Some(None) => context.return_one(Value::NIL),
        None => Err(context.bare_error("invalid key to 'next'")),
    }
}

fn pairs(context: &mut Context) -> Result<Return> {
    let object = context.any(0)?;
    let handler = context.metamethod(object, Metamethod::Pairs);
    if handler.is_nil() {
        return context.return_all([context.upvalue(0), object, Value::NIL]);
    }
    let function = context.push(handler)?;
    context.push(object)?;
    context.call_then(function, |context, results| {
        context.set_count(results + 3)?;
        context.return_from(results)
    })
}

fn ipairs(context: &mut Context) -> Result<Return> {
    context.return_all([context.upvalue(0), context.any(0)?, 0.into()])
}

fn next_item(context: &mut Context) -> Result<Return> {
    let key = context.integer(1)?.wrapping_add(1);
    context.push_item(0, key)?;
    match context.last() {
        value if value.is_nil() => context.return_one(value),
        value => context.return_all([key.into(), value]),
    }
}

/// `print` writes a line that is longer than this in pieces.
const PRINT_BLOCK: usize = 1 << 16;

fn print(context: &mut Context) -> Result<Return> {
    let mut line = context.buffer();
    for slot in 0..context.count() {
        if !context
            .metamethod(context.slot(slot), Metamethod::ToString)
            .is_nil()
        {
            // It may print, or fail.
            write_out(context, &mut line)?;
            context.stringify(slot)?;
        }
        if slot > 0 {
            line.push(b'\t');
        }
        match context.slot(slot).as_string() {
            Some(string) if string.bytes().len() > PRINT_BLOCK => {
                write_out(context, &mut line)?;
                write_bytes(context, string.bytes())?;
            }
            _ => context.write_plainly(&mut line, context.slot(slot)),
        }
        if line.len() > PRINT_BLOCK {
            write_out(context, &mut line)?;
        }
    }
    line.push(b'\n');
    write_out(context, &mut line)?;
    // As in the reference, `print` reports no failure.
    let _ = context.host().flush(FileHandle::STDOUT);
    context.recycle_buffer(line);
    context.return_none()
}

fn write_out(context: &Context, bytes: &mut Vec<u8>) -> Result<()> {
    write_bytes(context, bytes)?;
    bytes.clear();
    Ok(())
}

fn write_bytes(context: &Context, bytes: &[u8]) -> Result<()> {
    let _ = context.host().write(FileHandle::STDOUT, bytes);
    context.spend(bytes.len() / SCANNED_PER_TICK)
}

fn warn(context: &mut Context) -> Result<Return> {
    let mut parts = (0..context.count().max(1)).map(|slot| context.bytes(slot));
    parts.clone().try_for_each(|part| part.map(drop))?;
    match (context.bytes(0)?, context.count()) {
        (b"@on", 1) => context.set_warnings(true),
        (b"@off", 1) => context.set_warnings(false),
        ([b'@', ..], 1) => {}
        _ if !context.are_warnings_on() => {}
        _ => {
            let mut message = context.buffer();
            parts.try_for_each(|part| context.append(&mut message, part?))?;
            context.spend(message.len() / SCANNED_PER_TICK)?;
            context.warn(&message);
        }
    }
    context.return_none()
}

fn rawequal(context: &mut Context) -> Result<Return> {
    context.spend_on(1)?;
    context.return_one(context.any(0)? == context.any(1)?)
}

fn rawget(context: &mut Context) -> Result<Return> {
    context.spend_on(1)?;
    context.return_one(context.table(0)?.get(context.any(1)?))
}

fn rawlen(context: &mut Context) -> Result<Return> {
    let value = context.slot(0);
    let length = value
        .as_table()
        .map(|table| table.length())
        .or(value.as_string().map(|string| string.bytes().len()));
    context
        .return_one(length.ok_or_else(|| context.argument_type_error(0, "table or string"))? as i64)
}

fn rawset(context: &Context) -> Result<Return> {
    let table = context.table(0)?;
    context.set(table, context.any(1)?, context.any(2)?)?;
    context.return_one(table)
}

fn select(context: &mut Context) -> Result<Return> {
    let count = context.count() as i64;
    if context
        .slot(0)
        .as_string()
        .is_some_and(|string| string.bytes().starts_with(b"#"))
    {
        return context.return_one(count - 1);
    }
    let position = context.integer(0)?;
    match if position < 0 {
        count + position
    } else {
        position.min(count)
    } {
        first @ 1.. => context.return_from(first as usize),
        _ => Err(context.argument_error(0, "index out of range")),
    }
}

fn tonumber(context: &mut Context) -> Result<Return> {
    context.spend_on(0)?;
    let Some(base) = context.optional(1, Context::integer)? else {
        return context.return_one(context.any(0)?.to_number());
    };
    let text = context
        .slot(0)
        .as_string()
        .ok_or_else(|| context.argument_type_error(0, "string"))?;
    if !(2..=36).contains(&base) {
        return Err(context.argument_error(1, "base out of range"));
    }
    context.return_one(integer_in_base(text.bytes(), base as u32))
}

/// Digits that overflow wrap around.
fn integer_in_base(text: &[u8], base: u32) -> Option<i64> {
    let start = text.iter().position(|&byte| !is_space(byte))?;
    let end = text.iter().rposition(|&byte| !is_space(byte))?;
    let (is_negative, digits) = split_sign(&text[start..=end]);
    let mut digits = digits
        .iter()
        .map(|&digit| char::from(digit).to_digit(base).map(i64::from));
    let first = digits.next()??;
    let value = digits.try_fold(first, |value, digit| {
        Some(value.wrapping_mul(base.into()).wrapping_add(digit?))
    })?;
    Some(if is_negative {
        value.wrapping_neg()
    } else {
        value
    })
}

fn tostring(context: &mut Context) -> Result<Return> {
    context.any(0)?;
    context.stringify(0)?;
    context.return_one(context.slot(0))
}

fn type_of(context: &mut Context) -> Result<Return> {
    context.return_one(context.name_of_type(context.any(0)?.lua_type()))
}
