//! The `package` library, and the searchers that `require` starts out with.

mod path;
mod require;

use super::{PRELOAD, loaded_modules, new_module, shared_entry};
use crate::StdLib;
use crate::engine::{Context, Error, NativeFunction, Result, Return, Value};

const NO_C_MODULES: &[u8] = b"C modules are not supported by Moonstep";

/// The modules that stand in for C libraries, with their loaders.
const BUILT_IN: &[(&str, NativeFunction)] = &[
    ("lfs", super::filesystem::load),
    ("system.core", super::system::load),
    ("term.core", super::terminal::load),
];

pub fn open(context: &Context, libraries: StdLib, ignores_environment: bool) -> Result<()> {
    let package = new_module(
        context,
        "package",
        &[("loadlib", loadlib), ("searchpath", searchpath)],
    )?;
    let preload = context.new_table(0, 0)?;
    context.set_field(package, "config", context.new_string(path::CONFIGURATION)?)?;
    context.set_field(package, "loaded", loaded_modules(context))?;
    context.set_field(package, "preload", preload)?;
    context.set_field(context.registry(), PRELOAD, preload)?;

    let paths = [
        ("path", "LUA_PATH", path::DEFAULT_LUA_PATH),
        ("cpath", "LUA_CPATH", &path::default_c_path()),
    ];
    for (field, variable, default) in paths {
        let default = default.as_bytes();
        let chosen = if ignores_environment {
            None
        } else {
            path::from_environment(context, variable, default)
        };
        let path = chosen.as_deref().unwrap_or(default);
        // A script that has no files must not learn where the executable is.
        let path = match libraries.contains(StdLib::SYSTEM) {
            true => path::expand(path)?,
            false => path.into(),
        };
        context.set_field(package, field, context.new_string(path)?)?;
    }

    let search_native = if libraries.contains(StdLib::MODULES) {
        search_built_in
    } else {
        search_c
    };
    // The one upvalue of each is `package`.
    let searchers: [NativeFunction; 4] = [search_preload, search_lua, search_native, search_c_root];
    let count = if libraries.contains(StdLib::SYSTEM) {
        searchers.len()
    } else {
        1
    };
    let list = context.new_table(count, 0)?;
    for (position, searcher) in (1..=count as i64).zip(searchers) {
        context.set_integer(
            list,
            position,
            context.new_function(searcher, &[package.into()])?,
        )?;
    }
    context.set_field(package, "searchers", list)?;
    context.set_field(
        context.globals(),
        "require",
        context.new_function(require::require, &[package.into()])?,
    )
}

fn loadlib(context: &mut Context) -> Result<Return> {
    context.string(0)?;
    context.string(1)?;
    context.return_all([
        Value::NIL,
        context.new_string(NO_C_MODULES)?.into(),
        context.new_string("absent")?.into(),
    ])
}

fn searchpath(context: &mut Context) -> Result<Return> {
    let (name, templates) = (context.bytes(0)?, context.bytes(1)?);
    let separator = context.optional(2, Context::bytes)?.unwrap_or(b".");
    let replacement = context
        .optional(3, Context::bytes)?
        .unwrap_or(path::SEPARATOR);
    match path::search(
        context,
        &path::replace(name, separator, replacement)?,
        templates,
    )? {
        Ok(file) => context.return_string(file),
        Err(tried) => context.with_room(|context| {
            context.return_all([Value::NIL, context.new_string(&tried)?.into()])
        }),
    }
}

fn search_preload(context: &mut Context) -> Result<Return> {
    let name = context.bytes(0)?.to_vec();
    let preload = context.push(shared_entry(context, PRELOAD))?;
    context.push_field(preload, &name)?;
    if context.last().is_nil() && name == b"moonstep" {
        return return_built_in(context, super::moonstep::load);
    }
    if context.last().is_nil() {
        return context.return_string([b"no field package.preload['", &*name, b"']"].concat());
    }
    return_loader(context, b":preload:")
}

/// Returns the loader in the last slot, and where it was found.
fn return_loader(context: &mut Context, origin: &[u8]) -> Result<Return> {
    context.with_room(|context| {
        context.return_all([context.last(), context.new_string(origin)?.into()])
    })
}

fn search_lua(context: &mut Context) -> Result<Return> {
    let name = context.bytes(0)?.to_vec();
    find_file(context, &name, "path", |context, file| {
        match context.load_file(Some(file), b"bt", None)? {
            Ok(()) => return_loader(context, file),
            Err(error) => Err(load_error(context, &name, file, &error.message)),
        }
    })
}

/// Takes the C libraries' turn, so that a module in Lua comes first as it would in the reference.
fn search_built_in(context: &mut Context) -> Result<Return> {
    let name = context.bytes(0)?;
    match BUILT_IN.iter().find(|module| module.0.as_bytes() == name) {
        Some(&(_, loader)) => return_built_in(context, loader),
        None => search_c(context),
    }
}

fn return_built_in(context: &mut Context, loader: NativeFunction) -> Result<Return> {
    context.with_room(|context| {
        context.return_all([
            context.new_function(loader, &[])?.into(),
            context.new_string(":built-in:")?.into(),
        ])
    })
}

fn search_c(context: &mut Context) -> Result<Return> {
    let name = context.bytes(0)?.to_vec();
    find_file(context, &name, "cpath", |context, file| {
        Err(load_error(context, &name, file, NO_C_MODULES))
    })
}

/// Looks for a C library that holds a whole package, such as `a.so` for `a.b`.
fn search_c_root(context: &mut Context) -> Result<Return> {
    let name = context.bytes(0)?.to_vec();
    let Some(dot) = memchr::memchr(b'.', &name) else {
        return context.return_none();
    };
    // The library may well not hold this module, so later searchers still get their turn.
    find_file(context, &name[..dot], "cpath", |context, file| {
        context.return_one(
            context.new_string(
                [
                    b"no module '",
                    &*name,
                    b"' in file '",
                    file,
                    b"' (",
                    NO_C_MODULES,
                    b")",
                ]
                .concat(),
            )?,
        )
    })
}

/// Goes on with the file for `name` on the path `package[field]`, or returns the files it tried.
fn find_file(
    context: &mut Context,
    name: &[u8],
    field: &str,
    found: impl FnOnce(&mut Context, &[u8]) -> Result<Return>,
) -> Result<Return> {
    let package = context.push(context.upvalue(0))?;
    let templates = context.push_field(package, field)?;
    if !context.last().is_text() {
        return Err(context.error(format!("'package.{field}' must be a string")));
    }
    match path::search(
        context,
        &path::replace(name, b".", path::SEPARATOR)?,
        context.bytes(templates)?,
    )? {
        Ok(file) => found(context, &file),
        Err(tried) => context.return_string(tried),
    }
}

fn load_error(context: &Context, name: &[u8], file: &[u8], reason: &[u8]) -> Error {
    context.error(
        [
            b"error loading module '",
            name,
            b"' from file '",
            file,
            b"':\n\t",
            reason,
        ]
        .concat(),
    )
}
