//! `gsub`.

use super::part_of;
use super::search::Search;
use crate::engine::{Context, Result, Return, Type};
use crate::text::format::MAX_NUMBER_LENGTH;
use crate::text::pattern::Capture;
use crate::text::write_integer;
use crate::ticks::SCANNED_PER_TICK;

const SUBJECT: usize = 0;
const REPLACEMENT: usize = 2;

pub fn gsub(context: &mut Context) -> Result<Return> {
    context.string(SUBJECT)?;
    let pattern = context.string(1)?;
    let limit = context.integer_or(3, i64::MAX)?;
    let kind = context.slot(REPLACEMENT).lua_type();
    if !matches!(
        kind,
        Type::String | Type::Number | Type::Table | Type::Function
    ) {
        return Err(context.argument_type_error(REPLACEMENT, "string/function/table"));
    }
    let mut search = Search::new(context, pattern)?;
    let limit = if search.is_anchored {
        limit.min(1)
    } else {
        limit
    };
    let mut out = context.buffer();
    // The subject before `copied` is in `out`, with its replacements.
    let (mut count, mut copied, mut previous_end) = (0, 0, None);
    let mut is_changed = false;
    while count < limit {
        let subject = context.bytes(SUBJECT)?;
        let Some(found) = search.next(context, subject, previous_end.unwrap_or(0), previous_end)?
        else {
            break;
        };
        count += 1;
        previous_end = Some(found.end);
        let length_before = out.len();
        context.append(&mut out, &subject[copied..found.start])?;
        let is_replaced = match kind {
            Type::Table | Type::Function => append_computed(context, &search, &mut out)?,
            _ => append_template(context, &search, &mut out).map(|()| true)?,
        };
        is_changed |= is_replaced;
        copied = if is_replaced { found.end } else { found.start };
        context.spend(1 + (out.len() - length_before) / SCANNED_PER_TICK)?;
    }
    search.finish(context);
    context.hasten_pause();
    let result = if is_changed {
        context.append(
            &mut out,
            part_of(context, context.bytes(SUBJECT)?, copied..)?,
        )?;
        context.push_buffer(out)?
    } else {
        context.recycle_buffer(out);
        SUBJECT
    };
    context.return_all([context.slot(result), count.into()])
}

/// Appends the replacement string, with captures in place of `%0` to `%9`.
fn append_template(context: &Context, search: &Search, out: &mut Vec<u8>) -> Result<()> {
    let (subject, mut template) = (context.bytes(SUBJECT)?, context.bytes(REPLACEMENT)?);
    context.spend(template.len() / SCANNED_PER_TICK)?;
    while let Some(escape) = template.iter().position(|&byte| byte == b'%') {
        context.append(out, &template[..escape])?;
        match template.get(escape + 1) {
            Some(b'%') => context.append(out, b"%")?,
            Some(b'0') => context.append(out, &subject[search.matcher.found()])?,
            Some(digit @ b'1'..=b'9') => match search.capture(context, (digit - b'1').into())? {
                Capture::Text(range) => context.append(out, &subject[range])?,
                Capture::Position(offset) => {
                    context.reserve(out, MAX_NUMBER_LENGTH)?;
                    write_integer(out, offset as i64 + 1);
                }
            },
            _ => return Err(context.error("invalid use of '%' in replacement string")),
        }
        template = &template[escape + 2..];
    }
    context.append(out, template)
}

/// Appends what the replacement table or function gives, and tells whether it gave anything.
fn append_computed(context: &mut Context, search: &Search, out: &mut Vec<u8>) -> Result<bool> {
    context.holding(out.len() + search.matcher.byte_size(), |context| {
        if context.slot(REPLACEMENT).as_table().is_some() {
            context.with_room(|context| {
                context.push(search.capture_value(context, context.string(SUBJECT)?, 0)?)
            })?;
            return context.index(REPLACEMENT);
        }
        let function = context.push(context.slot(REPLACEMENT))?;
        context.with_room(|context| search.push_captures(context, context.string(SUBJECT)?))?;
        context.call_for_one(function)
    })?;
    let value = context.pop();
    if let Some(string) = value.as_string() {
        context.append_string(out, string)?;
    } else if value.as_number().is_some() {
        context.reserve(out, MAX_NUMBER_LENGTH)?;
        context.write_plainly(out, value);
    } else if value.is_truthy() {
        return Err(context.error(format!(
            "invalid replacement value (a {})",
            value.lua_type().name()
        )));
    }
    Ok(value.is_truthy())
}
