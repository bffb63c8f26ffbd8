//! The functions of `debug` for locals and upvalues.

use moonstep_compiler::Name;

use super::subject;
use crate::engine::{Activation, Context, Function, Result, Return, Thread, Value};

/// The activation at the level that is in `slot`.
fn activation<'a>(context: &'a Context, thread: Thread<'a>, slot: usize) -> Result<Activation<'a>> {
    usize::try_from(context.integer(slot)?)
        .ok()
        .and_then(|level| context.activations(thread).nth(level))
        .ok_or_else(|| context.argument_error(slot, "level out of range"))
}

fn name_value<'a>(context: &'a Context, name: Option<&str>) -> Result<Value<'a>> {
    let name = name.map(|name| context.new_string(name));
    name.transpose().map(Value::from)
}

/// The index, from 0, that a script's number stands for.
fn index_of(number: i64) -> Option<usize> {
    usize::try_from(number).ok()?.checked_sub(1)
}

fn parameter_name(function: Function, number: i64) -> Option<Name> {
    let code = function.code().filter(|code| !code.proto().is_stripped)?;
    let index = index_of(number).filter(|&index| index < code.proto().parameters.into())?;
    Some(code.proto().locals.get(index)?.name.clone())
}

pub fn getlocal(context: &Context) -> Result<Return> {
    let (thread, slot) = subject(context);
    let number = context.integer(slot + 1)?;
    if let Some(function) = context.slot(slot).as_function() {
        let name = parameter_name(function, number);
        return context.return_one(name_value(context, name.as_deref())?);
    }
    match context.local(activation(context, thread, slot)?, number) {
        Some(local) => context.return_all([name_value(context, Some(&local.name))?, local.value()]),
        None => context.return_one(Value::NIL),
    }
}

pub fn setlocal(context: &mut Context) -> Result<Return> {
    let (thread, slot) = subject(context);
    context.integer(slot)?;
    let number = context.integer(slot + 1)?;
    let activation = activation(context, thread, slot)?;
    let value = context.any(slot + 2)?;
    let Some(local) = context.local(activation, number) else {
        return context.return_one(Value::NIL);
    };
    context.set_local(&local, value)?;
    context.return_one(name_value(context, Some(&local.name))?)
}

/// The function in `slot`, and the index of its upvalue whose number follows, if it has that.
fn upvalue(context: &Context, slot: usize) -> Result<Option<(Function<'_>, usize)>> {
    let number = context.integer(slot + 1)?;
    let function = context.function(slot)?;
    let index = index_of(number).filter(|&index| function.upvalues().nth(index).is_some());
    Ok(index.map(|index| (function, index)))
}

fn upvalue_name<'a>(context: &'a Context, function: Function, index: usize) -> Result<Value<'a>> {
    let code = function.code();
    let name = match code.as_ref().map(|code| code.proto()) {
        None => "",
        Some(proto) if proto.is_stripped => "(no name)",
        Some(proto) => &proto.upvalues[index].name,
    };
    name_value(context, Some(name))
}

pub fn getupvalue(context: &Context) -> Result<Return> {
    let Some((function, index)) = upvalue(context, 0)? else {
        return context.return_none();
    };
    context.return_all([
        upvalue_name(context, function, index)?,
        function.upvalues().nth(index).into(),
    ])
}

pub fn setupvalue(context: &mut Context) -> Result<Return> {
    context.any(2)?;
    let Some((function, index)) = upvalue(context, 0)? else {
        return context.return_none();
    };
    context.set_upvalue_of(function, index, context.last())?;
    context.return_one(upvalue_name(context, function, index)?)
}

pub fn upvalueid(context: &mut Context) -> Result<Return> {
    let upvalue = upvalue(context, 0)?;
    context.return_one(upvalue.and_then(|(function, index)| function.upvalue_identity(index)))
}

pub fn upvaluejoin(context: &mut Context) -> Result<Return> {
    let existing = |slot: usize| {
        upvalue(context, slot)?
            .ok_or_else(|| context.argument_error(slot + 1, "invalid upvalue index"))
    };
    let (joiner, owner) = (existing(0)?, existing(2)?);
    for (slot, (function, _)) in [(0, joiner), (2, owner)] {
        if function.code().is_none() {
            return Err(context.argument_error(slot, "Lua function expected"));
        }
    }
    context.join_upvalues(joiner, owner)?;
    context.return_none()
}
