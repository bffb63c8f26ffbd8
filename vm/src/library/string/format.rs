//! `format`.

use super::part_of;
use crate::engine::{Context, Error, Kind, Result, Return, Splices};
use crate::text::format::{self, Directive, Layout, MAX_NUMBER_LENGTH};
use crate::text::write_integer;
use crate::ticks::SCANNED_PER_TICK;

pub fn format(context: &mut Context) -> Result<Return> {
    context.spend(context.bytes(0)?.len() / SCANNED_PER_TICK)?;
    let (mut out, mut splices) = (context.buffer(), Splices::default());
    let (mut position, mut slot) = (0, 0);
    loop {
        // A `__tostring` can collect, so the format is borrowed anew for each directive.
        let rest = part_of(context, context.bytes(0)?, position..)?;
        let Some(percent) = rest.iter().position(|&byte| byte == b'%') else {
            context.append(&mut out, rest)?;
            return context.return_spliced(out, &splices);
        };
        position += percent + 2;
        if rest.get(percent + 1) == Some(&b'%') {
            context.append(&mut out, &rest[..=percent])?;
            continue;
        }
        context.append(&mut out, &rest[..percent])?;
        slot += 1;
        if slot >= context.count() {
            return Err(context.argument_error(slot, "no value"));
        }
        let directive = Directive::read(&rest[percent + 1..])
            .ok_or_else(|| context.error("invalid format (too long)"))?;
        let modifiers = position - 1..position - 1 + directive.modifiers.len();
        position += modifiers.len();
        context.reserve(&mut out, MAX_NUMBER_LENGTH)?;
        if directive.conversion != b's' {
            let length = out.len();
            append_argument(context, &mut out, &directive, slot)?;
            // Each digit of a long float takes a division.
            context.spend((out.len() - length) / 4)?;
            continue;
        }
        context.holding(out.len(), |context| context.stringify(slot))?;
        context.spend(context.bytes(slot)?.len() / SCANNED_PER_TICK)?;
        if modifiers.is_empty() {
            context.splice(&mut out, &mut splices, slot)?;
        } else {
            let directive = Directive {
                modifiers: part_of(context, context.bytes(0)?, modifiers)?,
                conversion: b's',
            };
            append_text(context, &mut out, &directive, slot)?;
        }
    }
}

/// `%s` with modifiers.
fn append_text(
    context: &Context,
    out: &mut Vec<u8>,
    directive: &Directive,
    slot: usize,
) -> Result<()> {
    let text = context.bytes(slot)?;
    if text.contains(&0) {
        return Err(context.argument_error(slot, "string contains zeros"));
    }
    context.reserve(out, text.len())?;
    layout(context, directive)?.write_text(out, text);
    Ok(())
}

/// Whether the argument or the directive is checked first follows the reference.
#[inline(always)]
fn append_argument(
    context: &Context,
    out: &mut Vec<u8>,
    directive: &Directive,
    slot: usize,
) -> Result<()> {
    let is_bare = directive.modifiers.is_empty();
    match directive.conversion {
        b'd' | b'i' if is_bare => write_integer(out, context.integer(slot)?),
        b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
            let value = context.integer(slot)?;
            layout(context, directive)?.write_integer(out, value);
        }
        b'e' | b'E' | b'f' | b'g' | b'G' => {
            let value = context.float(slot)?;
            layout(context, directive)?.write_float(out, value);
        }
        b'a' | b'A' => layout(context, directive)?.write_float(out, context.float(slot)?),
        b'c' => layout(context, directive)?.write_text(out, &[context.integer(slot)? as u8]),
        b'p' => {
            let mut identity = Vec::new();
            Context::write_identity(&mut identity, context.slot(slot));
            layout(context, directive)?.write_text(out, &identity);
        }
        b'q' if is_bare => append_literal(context, out, slot)?,
        b'q' => return Err(context.error("specifier '%q' cannot have modifiers")),
        _ => {
            return Err(directive_error(
                context,
                "invalid conversion '",
                directive,
                "' to 'format'",
            ));
        }
    }
    Ok(())
}

fn layout(context: &Context, directive: &Directive) -> Result<Layout> {
    directive.layout().ok_or_else(|| {
        directive_error(
            context,
            "invalid conversion specification: '",
            directive,
            "'",
        )
    })
}

#[cold]
fn directive_error(context: &Context, before: &str, directive: &Directive, after: &str) -> Error {
    context.error([before.as_bytes(), &directive.spelling(), after.as_bytes()].concat())
}

/// `%q`.
fn append_literal(context: &Context, out: &mut Vec<u8>, slot: usize) -> Result<()> {
    let value = context.slot(slot);
    match value.kind() {
        Kind::Nil | Kind::Boolean(_) => context.write_plainly(out, value),
        Kind::Integer(value) => format::write_integer_literal(out, value),
        Kind::Float(value) => format::write_float_literal(out, value),
        Kind::String(string) => {
            let length = format::string_literal_bound(string.bytes());
            context.spend(length / SCANNED_PER_TICK)?;
            context.reserve(out, length)?;
            format::write_string_literal(out, string.bytes());
        }
        _ => return Err(context.argument_error(slot, "value has no literal form")),
    }
    Ok(())
}
