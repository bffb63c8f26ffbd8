//! The standard library, in safe code against the engine's [`Context`].

mod base;
mod collector;
mod coroutine;
mod debug;
mod io;
mod loading;
mod math;
mod moonstep;
mod os;
mod outcome;
mod package;
mod purity;
mod random;
mod string;
mod table;
mod utf8;

use crate::Options;
use crate::engine::{Context, NativeFunction, Result, Table};

/// The registry's key for `package.loaded`.
const LOADED: &str = "_LOADED";

/// Opens every library.
pub fn open(context: &mut Context, options: Options) -> Result<()> {
    context.set_field(context.registry(), LOADED, context.new_table(0, 16)?)?;
    base::open(context)?;
    package::open(context, options)?;
    io::open(context)?;
    os::open(context)?;
    coroutine::open(context)?;
    table::open(context)?;
    string::open(context)?;
    utf8::open(context)?;
    math::open(context)?;
    debug::open(context)?;
    purity::declare(context);
    Ok(())
}

/// The table that `package.loaded` starts out as.
pub fn loaded_modules(context: &Context) -> Table<'_> {
    context
        .field(context.registry(), LOADED)
        .as_table()
        .expect("the registry has the loaded modules")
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
