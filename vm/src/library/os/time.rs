//! `os.date`, `os.time` and `os.difftime`.

use super::calendar::Date;
use super::{fields, format};
use crate::engine::{Context, Result, Return};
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
        let table = context.with_room(|context| context.push(context.new_table(0, 9)?))?;
        let keys = context.with_room(fields::push_keys)?;
        fields::store(context, table, keys, &date)?;
        return context.return_one(context.slot(table));
    }
    let mut text = context.buffer();
    // Reserving for the widest conversions makes a huge format an error and not an abort.
    context.reserve(&mut text, format.len().saturating_mul(format::MAX_GROWTH))?;
    context.spend(format.len() / 4)?;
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
    let keys = context.with_room(fields::push_keys)?;
    let fields = fields::read(context, 0, keys)?;
    let time = fields.to_time(|time| context.host().zone(time));
    let date = Date::at(time, context.host().zone(time));
    if let Some(date) = &date {
        fields::store(context, 0, keys, date)?;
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
