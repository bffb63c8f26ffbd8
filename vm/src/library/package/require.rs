//! `require`.
//!
//! Searchers and loaders are called by continuation, so nested modules use no native stack. As in the
//! reference, they may not yield. The search keeps its state in the slots named below.

use crate::engine::{Context, MAX_NESTING, Result, Return, Value};
use crate::library::{self, shared_entry};

const NAME: usize = 0;
const LOADED: usize = 1;
const SEARCHERS: usize = 2;
/// How many searchers have been asked.
const ASKED: usize = 3;
/// What they said of not finding the module.
const REASONS: usize = 4;
/// A searcher's call, and then its results: the loader, and the data to pass to it.
const LOADER: usize = 5;
const LOADER_DATA: usize = 6;

/// Its one upvalue is the `package` table.
pub(super) fn require(context: &mut Context) -> Result<Return> {
    context.string(NAME)?;
    context.set_count(LOADED)?;
    context.push(shared_entry(context, library::LOADED))?;
    push_loaded_module(context)?;
    if context.last().is_truthy() {
        return context.return_one(context.last());
    }
    check_nesting(context)?;

    context.set_slot(SEARCHERS, context.upvalue(0));
    context.push_field(SEARCHERS, "searchers")?;
    context.set_slot(SEARCHERS, context.pop());
    context.push(0)?;
    context.push_buffer(context.buffer())?;
    ask_next_searcher(context)
}

fn push_loaded_module(context: &mut Context) -> Result<()> {
    context.push(context.slot(NAME))?;
    context.index(LOADED)
}

/// Pops a value, and makes it the loaded module.
fn store_loaded_module(context: &mut Context) -> Result<()> {
    let module = context.pop();
    context.push(context.slot(NAME))?;
    context.push(module)?;
    context.assign(LOADED)
}

/// Modules that require each other would otherwise be read and compiled until the stack is full, a
/// hundred thousand times.
fn check_nesting(context: &Context) -> Result<()> {
    let mut functions = context
        .activations(context.running_thread())
        .map(|activation| Value::from(activation.function()));
    let this = functions.next();
    if functions.filter(|&function| Some(function) == this).count() < MAX_NESTING.into() {
        return Ok(());
    }
    Err(context.error(
        [
            b"C stack overflow (module '",
            context.bytes(NAME)?,
            b"' may require itself)",
        ]
        .concat(),
    ))
}

fn ask_next_searcher(context: &mut Context) -> Result<Return> {
    let searchers = context.slot(SEARCHERS).as_table();
    let searchers =
        searchers.ok_or_else(|| context.error("'package.searchers' must be a table"))?;
    let position = context.integer(ASKED)?.wrapping_add(1);
    let searcher = searchers.get_integer(position);
    if searcher.is_nil() {
        return Err(context.error(
            [
                b"module '",
                context.bytes(NAME)?,
                b"' not found:",
                context.bytes(REASONS)?,
            ]
            .concat(),
        ));
    }
    context.set_slot(ASKED, position);
    context.set_count(LOADER)?;
    context.push(searcher)?;
    context.push(context.slot(NAME))?;
    context.call_unyielding_then(LOADER, take_answer)
}

fn take_answer(context: &mut Context, _: usize) -> Result<Return> {
    context.set_count(LOADER_DATA + 1)?;
    let answer = context.slot(LOADER);
    if answer.as_function().is_some() {
        let loader = context.push(answer)?;
        context.push(context.slot(NAME))?;
        context.push(context.slot(LOADER_DATA))?;
        return context.call_unyielding_then(loader, take_module);
    }
    if answer.is_text() {
        let reasons = [context.bytes(REASONS)?, b"\n\t", context.bytes(LOADER)?].concat();
        context.push_buffer(reasons)?;
        context.set_slot(REASONS, context.pop());
    }
    ask_next_searcher(context)
}

fn take_module(context: &mut Context, results: usize) -> Result<Return> {
    context.set_count(results + 1)?;
    if !context.last().is_nil() {
        store_loaded_module(context)?;
    }
    // The loader may have stored the module itself.
    push_loaded_module(context)?;
    if context.last().is_nil() {
        context.push(true)?;
        store_loaded_module(context)?;
        context.push(true)?;
    }
    context.return_all([context.last(), context.slot(LOADER_DATA)])
}
