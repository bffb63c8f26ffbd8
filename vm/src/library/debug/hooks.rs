//! `debug.sethook` and `debug.gethook`.

use super::subject;
use crate::engine::{Context, HookEvents, Result, Return, Value};

pub fn sethook(context: &mut Context) -> Result<Return> {
    if context.with_room(replace_hook)? {
        context.return_hooked()
    } else {
        context.return_none()
    }
}

/// Says whether there is a hook now.
fn replace_hook(context: &Context) -> Result<bool> {
    let (thread, slot) = subject(context);
    let hook = context.optional(slot, |context, slot| {
        let mask = context.bytes(slot + 1)?;
        let function = context.function(slot)?;
        let count = context.integer_or(slot + 2, 0)?;
        let events = HookEvents {
            calls: mask.contains(&b'c'),
            returns: mask.contains(&b'r'),
            lines: mask.contains(&b'l'),
            interval: count.clamp(i32::MIN.into(), i32::MAX.into()) as i32,
        };
        Ok((function, events))
    })?;
    context.set_script_hook(thread, hook)?;
    Ok(hook.is_some())
}

pub fn gethook(context: &Context) -> Result<Return> {
    let Some((function, events)) = context.script_hook(subject(context).0) else {
        return context.return_one(Value::NIL);
    };
    let mask: Vec<u8> = [
        (events.calls, b'c'),
        (events.returns, b'r'),
        (events.lines, b'l'),
    ]
    .into_iter()
    .filter_map(|(is_set, letter)| is_set.then_some(letter))
    .collect();
    context.return_all([
        function,
        context.new_string(mask)?.into(),
        i64::from(events.interval).into(),
    ])
}
