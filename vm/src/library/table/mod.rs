//! The `table` library.
//!
//! Each function works on a table's list in one go where no metamethod can have a say, and
//! otherwise reads and writes item by item. The `__index` of a class has a say only for holes.

mod sort;

use moonstep_compiler::Comparison;

use super::new_module;
use crate::engine::Metamethod::{Index, Length, NewIndex};
use crate::engine::{Context, Error, Metamethod, Result, Return, Str, Table, Value};

/// Moving this many items within a list counts as one tick.
const ITEMS_PER_TICK: usize = 16;

const READ: &[Metamethod] = &[Index, Length];
const READ_AND_WRITE: &[Metamethod] = &[Index, NewIndex, Length];

pub fn open(context: &Context) -> Result<()> {
    new_module(
        context,
        "table",
        &[
            ("concat", concat),
            ("insert", insert),
            ("move", move_items),
            ("pack", |context| context.with_room(pack)),
            ("remove", remove),
            ("sort", sort::sort),
            ("unpack", unpack),
        ],
    )
    .map(drop)
}

/// The table in a slot, if it has none of these metamethods.
#[inline(always)]
fn free_of<const N: usize>(
    context: &Context,
    slot: usize,
    metamethods: [Metamethod; N],
) -> Option<Table<'_>> {
    let table = context.slot(slot).as_table()?;
    let is_free =
        table.metatable().is_none() || metamethods.into_iter().all(|it| table.is_free_of(it));
    is_free.then_some(table)
}

/// Checks that an argument is a table, or has the metamethods to act as one.
fn check_table(context: &Context, slot: usize, needed: &[Metamethod]) -> Result<()> {
    let value = context.slot(slot);
    if value.as_table().is_some()
        || needed
            .iter()
            .all(|&metamethod| !context.metamethod(value, metamethod).is_nil())
    {
        return Ok(());
    }
    Err(context.argument_type_error(slot, "table"))
}

/// The length of the first argument.
#[inline(always)]
fn length(context: &mut Context, needed: &[Metamethod]) -> Result<i64> {
    if let Some(table) = free_of(context, 0, [Length]) {
        return Ok(table.length() as i64);
    }
    check_table(context, 0, needed)?;
    context.length(0)
}

/// The item `key` of the object in a slot, unless that may take a metamethod.
#[inline(always)]
fn own_item(context: &Context, object: usize, key: i64) -> Option<Value<'_>> {
    let table = context.slot(object).as_table()?;
    Some(table.get_integer(key)).filter(|item| !item.is_nil() || table.is_free_of(Index))
}

/// Pushes the item `key` of the object in a slot.
#[inline(always)]
fn push_item(context: &mut Context, object: usize, key: i64) -> Result<usize> {
    match own_item(context, object, key) {
        Some(item) => context.push(item),
        None => context.push_item(object, key),
    }
}

/// Pops a value into the item `key` of the object in a slot.
#[inline(always)]
fn pop_into_item(context: &mut Context, object: usize, key: i64) -> Result<()> {
    if free_of(context, object, [NewIndex]).is_some() {
        context.with_room(move |context| {
            context.set_integer(context.table(object)?, key, context.last())
        })?;
        context.pop();
        return Ok(());
    }
    let value = context.pop();
    context.push(key)?;
    context.push(value)?;
    context.assign(object)
}

/// Copies `count` items from one object's key `from` on to another's key `to` on.
fn copy_items(
    context: &mut Context,
    (source, from): (usize, i64),
    (target, to): (usize, i64),
    count: i64,
    backwards: bool,
) -> Result<()> {
    if let Some(table) = free_of(context, source, [Index, NewIndex])
        .filter(|&table| context.slot(target) == table.into())
    {
        let is_within = |first: i64| first >= 1 && count <= table.length() as i64 - (first - 1);
        if is_within(from) && is_within(to) {
            let (first, count) = (from as usize - 1, count as usize);
            context.move_items(table, first..first + count, to as usize - 1)?;
            return context.spend(count / ITEMS_PER_TICK);
        }
    }
    for step in 0..count {
        let offset = if backwards { count - 1 - step } else { step };
        push_item(context, source, from.wrapping_add(offset))?;
        pop_into_item(context, target, to.wrapping_add(offset))?;
        context.spend(1)?;
    }
    Ok(())
}

fn insert(context: &mut Context) -> Result<Return> {
    if context.count() == 2
        && let Some(table) = free_of(context, 0, [NewIndex, Length])
        && context.try_append(table, context.slot(1))
    {
        return context.return_none();
    }
    insert_slowly(context)
}

#[inline(never)]
fn insert_slowly(context: &mut Context) -> Result<Return> {
    if context.count() == 2
        && let Some(table) = free_of(context, 0, [NewIndex, Length])
    {
        match context.set_integer(table, table.length() as i64 + 1, context.slot(1)) {
            // The longer way makes room.
            Err(Error::OutOfMemory) => {}
            outcome => return outcome.and_then(|()| context.return_none()),
        }
    }
    insert_anywhere(context)
}

#[inline(never)]
fn insert_anywhere(context: &mut Context) -> Result<Return> {
    let end = length(context, READ_AND_WRITE)?.wrapping_add(1);
    let position = match context.count() {
        2 => end,
        3 => context.integer(1)?,
        _ => return Err(context.error("wrong number of arguments to 'insert'")),
    };
    if context.count() == 3 && (position as u64).wrapping_sub(1) >= end as u64 {
        return Err(context.argument_error(1, "position out of bounds"));
    }
    if position < end {
        // The last item goes first, which lengthens the list to take the rest.
        push_item(context, 0, end - 1)?;
        pop_into_item(context, 0, end)?;
        copy_items(
            context,
            (0, position),
            (0, position + 1),
            (end - 1).wrapping_sub(position),
            true,
        )?;
    }
    pop_into_item(context, 0, position)?;
    context.return_none()
}

fn remove(context: &mut Context) -> Result<Return> {
    let last = length(context, READ_AND_WRITE)?;
    let position = context.integer_or(1, last)?;
    if position != last && (position as u64).wrapping_sub(1) > last as u64 {
        return Err(context.argument_error(1, "position out of bounds"));
    }
    push_item(context, 0, position)?;
    if position < last {
        copy_items(
            context,
            (0, position + 1),
            (0, position),
            last.wrapping_sub(position),
            false,
        )?;
    }
    context.push(Value::NIL)?;
    pop_into_item(context, 0, position.max(last))?;
    context.return_one(context.last())
}

fn move_items(context: &mut Context) -> Result<Return> {
    let (from, last, to) = (
        context.integer(1)?,
        context.integer(2)?,
        context.integer(3)?,
    );
    let target = if context.slot(4).is_nil() { 0 } else { 4 };
    check_table(context, 0, &[Index])?;
    check_table(context, target, &[NewIndex])?;
    if from <= last {
        let span = last.checked_sub(from).filter(|&span| span < i64::MAX);
        let span = span.ok_or_else(|| context.argument_error(2, "too many elements to move"))?;
        to.checked_add(span)
            .ok_or_else(|| context.argument_error(3, "destination wrap around"))?;
        let overlaps = from < to
            && to <= last
            && (target == 0 || context.compare(Comparison::Equal, 0, target)?);
        copy_items(context, (0, from), (target, to), span + 1, overlaps)?;
    }
    context.return_one(context.slot(target))
}

fn concat(context: &mut Context) -> Result<Return> {
    let length = length(context, READ)?;
    context.optional(1, Context::string)?;
    let (first, last) = (context.integer_or(2, 1)?, context.integer_or(3, length)?);
    context.set_count(2)?;
    let mut out = context.buffer();
    let mut key = first;
    while key <= last {
        let separator = context.slot(1).as_string();
        if let Some(table) = context.slot(0).as_table() {
            while key < last
                && let item = table.get_integer(key)
                && !item.is_nil()
            {
                append_item(context, &mut out, key, item, separator)?;
                key += 1;
            }
        }
        context.holding(out.len(), |context| push_item(context, 0, key))?;
        if key == last {
            append_item(context, &mut out, key, context.pop(), None)?;
            break;
        }
        append_item(
            context,
            &mut out,
            key,
            context.pop(),
            context.slot(1).as_string(),
        )?;
        key += 1;
    }
    context.return_buffer(out)
}

#[inline(always)]
fn append_item(
    context: &Context,
    out: &mut Vec<u8>,
    key: i64,
    item: Value,
    separator: Option<Str>,
) -> Result<()> {
    match item.as_string() {
        Some(string) => context.append_string(out, string)?,
        None => append_number(context, out, key, item)?,
    }
    if let Some(separator) = separator {
        context.append_string(out, separator)?;
    }
    context.spend(1)
}

#[inline(never)]
fn append_number(context: &Context, out: &mut Vec<u8>, key: i64, item: Value) -> Result<()> {
    if item.as_number().is_none() {
        let kind = item.lua_type().name();
        return Err(context.error(format!(
            "invalid value ({kind}) at index {key} in table for 'concat'"
        )));
    }
    context.reserve(out, 32)?;
    context.write_plainly(out, item);
    Ok(())
}

fn pack(context: &Context) -> Result<Return> {
    let table = context.new_list(0, 1)?;
    context.set_field(table, "n", context.count() as i64)?;
    context.return_one(table)
}

fn unpack(context: &mut Context) -> Result<Return> {
    let first = context.integer_or(1, 1)?;
    let last = match (
        context.optional(2, Context::integer)?,
        free_of(context, 0, [Length]),
    ) {
        (Some(last), _) => last,
        (None, Some(table)) => table.length() as i64,
        (None, None) => context.length(0)?,
    };
    if first <= last && !context.has_room_for(last.abs_diff(first).saturating_add(1)) {
        return Err(context.error("too many results to unpack"));
    }
    context.set_count(1)?;
    if free_of(context, 0, [Index]).is_some() {
        context.with_room(move |context| {
            let table = context.table(0)?;
            let count = if first <= last {
                last.abs_diff(first) as usize + 1
            } else {
                0
            };
            context.push_all(count, |index| table.get_integer(first + index as i64))
        })
    } else {
        (first..=last).try_for_each(|key| push_item(context, 0, key).map(drop))
    }?;
    context.spend(context.count() / ITEMS_PER_TICK)?;
    context.return_from(1)
}
