//! Dates as tables.

use super::calendar::{Date, Fields, YEAR_BASE};
use crate::engine::{Context, Result, Value};

/// A key of a date, as its position in [`NAMES`].
#[derive(Clone, Copy)]
enum Key {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    DayOfYear,
    Weekday,
    IsDaylightSaving,
}

const NAMES: [&str; 9] = [
    "year", "month", "day", "hour", "min", "sec", "yday", "wday", "isdst",
];

/// The registry's key for a list of [`NAMES`]. Interning them would be most of each call's work.
const KEYS: &str = "date keys";

/// The slot of that list.
#[derive(Clone, Copy)]
pub(super) struct Keys(usize);

impl Keys {
    #[inline]
    fn get(self, context: &Context, key: Key) -> Value<'_> {
        let list = context.slot(self.0).as_table();
        list.map_or(Value::NIL, |list| list.get_integer(key as i64 + 1))
    }
}

pub(super) fn push_keys(context: &Context) -> Result<Keys> {
    if let Some(list) = context.field(context.registry(), KEYS).as_table() {
        return context.push(list).map(Keys);
    }
    let list = context.new_table(NAMES.len(), 0)?;
    for (position, name) in (1..).zip(NAMES) {
        context.set_privately(list, position, context.new_string(name)?)?;
    }
    context.set_field(context.registry(), KEYS, list)?;
    context.push(list).map(Keys)
}

/// The fields of the table in a slot.
pub(super) fn read(context: &mut Context, table: usize, keys: Keys) -> Result<Fields> {
    let mut integer = |key, default, base| {
        push_field(context, table, keys, key)?;
        let value = context.pop();
        checked_integer(value, context.to_integer(value)?, default, base)
            .map_err(|problem| context.error(format!("field '{}' {problem}", NAMES[key as usize])))
    };
    Ok(Fields {
        year: integer(Key::Year, None, YEAR_BASE)?,
        month: integer(Key::Month, None, 1)?,
        day: integer(Key::Day, None, 0)?,
        hour: integer(Key::Hour, Some(12), 0)?,
        minute: integer(Key::Minute, Some(0), 0)?,
        second: integer(Key::Second, Some(0), 0)?,
        is_daylight_saving: {
            push_field(context, table, keys, Key::IsDaylightSaving)?;
            Some(context.pop())
                .filter(|flag| !flag.is_nil())
                .map(Value::is_truthy)
        },
    })
}

#[inline]
fn push_field(context: &mut Context, table: usize, keys: Keys, key: Key) -> Result<()> {
    if context.table(table)?.metatable().is_none() {
        return context
            .push(context.table(table)?.get(keys.get(context, key)))
            .map(drop);
    }
    context.push(keys.get(context, key))?;
    context.index(table)
}

/// An integer that fits a C `int` when counted from `base`, or else what is wrong with the value.
fn checked_integer(
    value: Value,
    integer: Option<i64>,
    default: Option<i64>,
    base: i64,
) -> std::result::Result<i64, &'static str> {
    match integer {
        Some(integer) if i32::try_from(integer.saturating_sub(base)).is_ok() => Ok(integer),
        Some(_) => Err("is out-of-bound"),
        None if value.is_nil() => default.ok_or("missing in date table"),
        None => Err("is not an integer"),
    }
}

/// Sets every field of the table in a slot.
pub(super) fn store(context: &mut Context, table: usize, keys: Keys, date: &Date) -> Result<()> {
    let Date { year, twin, zone } = date;
    let integer = |field: i8| Value::from(i64::from(field));
    for (key, value) in [
        (Key::Year, (*year).into()),
        (Key::Month, integer(twin.month())),
        (Key::Day, integer(twin.day())),
        (Key::Hour, integer(twin.hour())),
        (Key::Minute, integer(twin.minute())),
        (Key::Second, integer(twin.second())),
        (Key::DayOfYear, i64::from(twin.day_of_year()).into()),
        (Key::Weekday, integer(twin.weekday().to_sunday_one_offset())),
        (Key::IsDaylightSaving, zone.is_daylight_saving.into()),
    ] {
        if context.table(table)?.metatable().is_none() {
            context.with_room(|context| {
                context.set(context.table(table)?, keys.get(context, key), value)
            })?;
        } else {
            context.push(keys.get(context, key))?;
            context.push(value)?;
            context.assign(table)?;
        }
    }
    Ok(())
}
