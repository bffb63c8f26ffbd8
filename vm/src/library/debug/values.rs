//! The functions of `debug` for metatables, user values and the registry.

use crate::engine::{Context, GLOBALS_KEY, MAX_NESTING, Result, Return, Table, Value};
use crate::library::{IGNORES_ENVIRONMENT, LOADED, PRELOAD, io};

pub fn getmetatable(context: &mut Context) -> Result<Return> {
    context.return_one(context.metatable(context.any(0)?))
}

pub fn setmetatable(context: &mut Context) -> Result<Return> {
    let metatable = context.table_or_nil(1)?;
    context.set_metatable(context.slot(0), metatable)?;
    context.return_one(context.slot(0))
}

pub fn getuservalue(context: &mut Context) -> Result<Return> {
    let is_first = context.integer_or(1, 1)? == 1;
    let data = context.slot(0).as_user_data().filter(|_| is_first);
    match data.and_then(|data| context.user_value(data)) {
        Some(value) => context.return_all([value, true.into()]),
        None => context.return_one(Value::NIL),
    }
}

pub fn setuservalue(context: &mut Context) -> Result<Return> {
    let is_first = context.integer_or(2, 1)? == 1;
    let Some(data) = context.slot(0).as_user_data() else {
        return Err(context.argument_type_error(0, "userdata"));
    };
    let value = context.any(1)?;
    let is_set = is_first && context.set_user_value(data, value)?;
    context.return_one(is_set.then_some(data))
}

/// The limit is fixed, as it is in the reference.
pub fn setcstacklimit(context: &mut Context) -> Result<Return> {
    context.integer(0)?;
    context.return_one(i64::from(MAX_NESTING))
}

/// The library trusts its own registry. So scripts get another, with the entries that they look for.
pub fn getregistry(context: &mut Context) -> Result<Return> {
    if context.scripts_registry().is_none() {
        context.with_room(|context| context.set_scripts_registry(new_registry(context)?))?;
    }
    context.return_one(context.scripts_registry())
}

fn new_registry(context: &Context) -> Result<Table<'_>> {
    let registry = context.new_table(2, 4)?;
    context.set_privately(registry, 1, context.main_thread())?;
    context.set_privately(registry, GLOBALS_KEY, context.globals())?;
    for key in [IGNORES_ENVIRONMENT, LOADED, PRELOAD] {
        context.set_field(registry, key, context.field(context.registry(), key))?;
    }
    context.set_field(registry, "FILE*", io::file_metatable(context))?;
    context.set_field(registry, "_HOOKKEY", context.hook_functions()?)?;
    Ok(registry)
}
