//! The standard library, in safe code against the engine's [`Context`].

mod base;
mod collector;
mod coroutine;
mod debug;
mod filesystem;
mod io;
mod loading;
mod math;
mod moonstep;
mod os;
mod outcome;
mod package;
mod purity;
mod random;
mod selection;
mod string;
mod system;
mod table;
mod terminal;
mod utf8;

pub use selection::StdLib;

use crate::engine::{Context, LOADED, NativeFunction, Result, Table, Value, loaded_modules};

/// The registry's key for `package.preload`.
const PRELOAD: &str = "_PRELOAD";
/// The key that tells a library not to read environment variables.
const IGNORES_ENVIRONMENT: &str = "LUA_NOENV";

/// Opens the chosen libraries. With `ignores_environment`, `LUA_PATH` and the like are not read.
pub fn open(context: &mut Context, libraries: StdLib, ignores_environment: bool) -> Result<()> {
    let reaches_system = libraries.contains(StdLib::SYSTEM);
    context.set_allowances(reaches_system, libraries.contains(StdLib::BINARY_CHUNKS));
    context.set_field(context.registry(), LOADED, context.new_table(0, 16)?)?;
    if ignores_environment {
        context.set_field(context.registry(), IGNORES_ENVIRONMENT, true)?;
    }
    base::open(context)?;
    if libraries.contains(StdLib::PACKAGE) {
        package::open(context, libraries, ignores_environment || !reaches_system)?;
    }
    type Open = fn(&mut Context) -> Result<()>;
    let others: [(StdLib, Open); 8] = [
        (StdLib::IO, |context| io::open(context)),
        (StdLib::OS, |context| os::open(context)),
        (StdLib::COROUTINE, |context| coroutine::open(context)),
        (StdLib::TABLE, |context| table::open(context)),
        (StdLib::STRING, |context| string::open(context)),
        (StdLib::UTF8, |context| utf8::open(context)),
        (StdLib::MATH, |context| math::open(context)),
        (StdLib::DEBUG, |context| debug::open(context)),
    ];
    for (library, open) in others {
        if libraries.contains(library) {
            open(context)?;
        }
    }
    if !reaches_system {
        selection::confine(context)?;
    }
    purity::declare(context);
    context.note_standard_functions();
    keep_functions(context)
}

/// The reference's functions are plain values, which never leave a weak table. So these are kept.
fn keep_functions(context: &Context) -> Result<()> {
    let modules = loaded_modules(context).pairs();
    let modules = modules.filter_map(|(_, module)| module.as_table());
    let of_strings = context.metatable(context.name_of_type(crate::engine::Type::String));
    let of_files = io::file_metatable(context).as_table();
    let methods = of_files.and_then(|metatable| context.field(metatable, "__index").as_table());
    let tables = modules.chain([of_strings, of_files, methods].into_iter().flatten());
    (tables.flat_map(Table::fields))
        .filter(|(_, value)| value.as_function().is_some())
        .try_for_each(|(_, function)| context.keep_forever(function))
}

/// An entry of the registry that a script may have replaced with anything.
fn shared_entry<'a>(context: &'a Context, key: &str) -> Value<'a> {
    context.field(
        context.scripts_registry().unwrap_or(context.registry()),
        key,
    )
}

/// Adds native functions to a table.
fn add_functions<'a>(
    context: &'a Context,
    table: Table<'a>,
    functions: &[(&str, NativeFunction)],
) -> Result<()> {
    functions.iter().try_for_each(|&(name, function)| {
        context.set_field(table, name, context.new_function(function, &[])?)
    })
}

/// Makes a module of native functions, which is both a global and loaded.
fn new_module<'a>(
    context: &'a Context,
    name: &str,
    functions: &[(&str, NativeFunction)],
) -> Result<Table<'a>> {
    let module = context.new_table(0, functions.len())?;
    add_functions(context, module, functions)?;
    context.set_field(loaded_modules(context), name, module)?;
    context.set_field(context.globals(), name, module)?;
    Ok(module)
}
