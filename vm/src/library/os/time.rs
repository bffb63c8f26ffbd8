//! `os.date`, `os.time` and `os.difftime`.

use super::calendar::{Date, Fields, YEAR_BASE};
use super::format;
use crate::engine::{Context, Result, Return, Value};
use crate::host::Zone;

pub(super) fn date(context: &mut Context) -> Result<Return> {
    let format = context.optional(0, Context::bytes)?.unwrap_or(b"%c");
    let time = context
        .optional(1, Context::integer)?
        .unwrap_or_else(|| context.host().time());
    let (format, zone) = match format.strip_prefix(b"!") {
        Some(format) => (
            format,
            Zone {
                offset: 0,
                is_daylight_saving: false,
                abbreviation: "GMT".into(),
            },
        ),
        None => (format, context.host().zone(time)),
    };
    let date = Date::at(time, zone)
        .ok_or_else(|| context.error("date result cannot be represented in this installation"))?;
    if format == b"*t" {
        let table = context.push(context.new_table(0, 9)?)?;
        store_fields(context, table, &date)?;
        return context.return_one(context.slot(table));
    }
    let mut text = context.buffer();
    // Reserving for the widest conversions makes a huge format an error and not an abort.
    text.try_reserve(format.len().saturating_mul(format::MAX_GROWTH))?;
    format::expand(format, &date, &mut text).map_err(|rest| {
        context.argument_error(0, [b"invalid conversion specifier '%", rest, b"'"].concat())
    })?;
    context.return_buffer(text)
}

pub(super) fn time(context: &mut Context) -> Result<Return> {
    if context.optional(0, Context::table)?.is_none() {
        let now = context.host().time();
        return context.return_one(now);
    }
    let fields = Fields {
        year: integer_field(context, "year", None, YEAR_BASE)?,
        month: integer_field(context, "month", None, 1)?,
        day: integer_field(context, "day", None, 0)?,
        hour: integer_field(context, "hour", Some(12), 0)?,
        minute: integer_field(context, "min", Some(0), 0)?,
        second: integer_field(context, "sec", Some(0), 0)?,
        is_daylight_saving: {
            context.push_field(0, "isdst")?;
            Some(context.pop())
                .filter(|flag| !flag.is_nil())
                .map(Value::is_truthy)
        },
    };
    let time = fields.to_time(|time| context.host().zone(time));
    let date = Date::at(time, context.host().zone(time));
    if let Some(date) = &date {
        store_fields(context, 0, date)?;
    }
    // C cannot tell the last second of 1969 from a failure, so the reference refuses it.
    if date.is_none() || time == -1 {
        return Err(context.error("time result cannot be represented in this installation"));
    }
    context.return_one(time)
}

pub(super) fn difftime(context: &mut Context) -> Result<Return> {
    let (later, earlier) = (context.integer(0)?, context.integer(1)?);
    context.return_one((i128::from(later) - i128::from(earlier)) as f64)
}

/// A field of the table in slot 0, which must fit a C `int` when counted from `base`.
fn integer_field(
    context: &mut Context,
    name: &str,
    default: Option<i64>,
    base: i64,
) -> Result<i64> {
    context.push_field(0, name)?;
    let value = context.pop();
    let problem = match (value.to_integer(), default) {
        (Some(integer), _) if i32::try_from(integer.saturating_sub(base)).is_ok() => {
            return Ok(integer);
        }
        (Some(_), _) => "is out-of-bound",
        (None, _) if !value.is_nil() => "is not an integer",
        (None, Some(default)) => return Ok(default),
        (None, None) => "missing in date table",
    };
    Err(context.error(format!("field '{name}' {problem}")))
}

fn store_fields(context: &mut Context, table: usize, date: &Date) -> Result<()> {
    let Date { year, twin, zone } = date;
    let integer = |field: i8| Value::from(i64::from(field));
    for (name, value) in [
        ("year", (*year).into()),
        ("month", integer(twin.month())),
        ("day", integer(twin.day())),
        ("hour", integer(twin.hour())),
        ("min", integer(twin.minute())),
        ("sec", integer(twin.second())),
        ("yday", i64::from(twin.day_of_year()).into()),
        ("wday", integer(twin.weekday().to_sunday_one_offset())),
        ("isdst", zone.is_daylight_saving.into()),
    ] {
        context.push(context.new_string(name)?)?;
        context.push(value)?;
        context.assign(table)?;
    }
    Ok(())
}
