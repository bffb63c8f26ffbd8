//! `load`, `loadfile` and `dofile`.

use std::sync::Arc;

use ecow::EcoBytes;
use moonstep_compiler::copy_bytes;
use moonstep_compiler::limits::MAX_SOURCE;

use crate::engine::{Context, Error, LoadError, Result, Return, Value};
use crate::ticks::SCANNED_PER_TICK;

/// What a reader has given is searched for errors at this length, so that one which never ends is
/// not read until the memory is full.
const FIRST_SEARCH: usize = 64 << 10;
/// It is searched again each time it has grown by this factor.
const GROWTH_BETWEEN_SEARCHES: usize = 16;

/// How loading ended.
enum Outcome {
    /// The function is in the last slot, or else this is why not.
    Loaded(std::result::Result<(), LoadError>),
    /// The reader raised the error in the last slot.
    Raised,
}

/// A copy of an optional string argument, which can outlive a collection.
#[inline]
fn owned(context: &Context, slot: usize) -> Result<Option<EcoBytes>> {
    Ok(context.optional(slot, Context::bytes)?.map(copy_bytes))
}

#[inline]
fn return_outcome(context: &mut Context, outcome: Result<Outcome>) -> Result<Return> {
    let error = match outcome {
        Ok(Outcome::Loaded(Ok(()))) => return context.return_one(context.last()),
        Ok(Outcome::Loaded(Err(error))) => {
            context.push_buffer(error.message)?;
            context.last()
        }
        Ok(Outcome::Raised) => context.last(),
        Err(Error::OutOfMemory) => {
            context.note_starvation();
            context.new_string("not enough memory")?.into()
        }
        Err(error) => return Err(error),
    };
    context.return_all([Value::NIL, error])
}

pub fn load(context: &mut Context) -> Result<Return> {
    let outcome = load_argument(context);
    return_outcome(context, outcome)
}

fn load_argument(context: &mut Context) -> Result<Outcome> {
    // Each of the first three arguments is copied.
    let strings = (0..3).filter_map(|slot| context.slot(slot).as_string());
    context.check_room(strings.map(|string| string.bytes().len()).sum())?;
    let mode = owned(context, 2)?;
    let mode = mode.as_deref().unwrap_or(b"bt");
    let name = owned(context, 1)?;
    let environment = (context.count() > 3).then_some(3);
    if !context.slot(0).is_text() {
        context.function(0)?;
        let name = name.as_deref().unwrap_or(b"=(load)");
        return load_from_reader(context, name, mode, environment);
    }
    let source: Arc<[u8]> = context.bytes(0)?.into();
    let name = name.as_deref().unwrap_or(&source);
    let loaded = context.load_shared(&source, name, mode, environment);
    loaded.map(Outcome::Loaded)
}

/// Loads all that the function in slot 0 gives.
fn load_from_reader(
    context: &mut Context,
    name: &[u8],
    mode: &[u8],
    environment: Option<usize>,
) -> Result<Outcome> {
    let failure = |error| Ok(Outcome::Loaded(Err(error)));
    let (status, piece) = (context.count(), context.count() + 1);
    let (mut source, mut next_search) = (Vec::new(), FIRST_SEARCH);
    loop {
        context.set_count(status)?;
        context.push(Value::NIL)?;
        context.push(context.slot(0))?;
        let held = source.len() + name.len() + mode.len();
        context.holding(held, |context| context.call_protected(status))?;
        context.set_count(piece + 1)?;
        if !context.slot(status).is_truthy() {
            return Ok(Outcome::Raised);
        }
        if !context.slot(piece).is_nil() && !context.slot(piece).is_text() {
            let message = b"reader function must return a string";
            return failure([&*context.location(1), message].concat().into());
        }
        let Some(piece @ [_, ..]) = context.optional(piece, Context::bytes)? else {
            break;
        };
        let length = source.len() + piece.len();
        if length > MAX_SOURCE {
            return failure(LoadError::too_long(name));
        }
        // The compiler gets a copy.
        context.check_room(2 * length)?;
        context.spend(piece.len() / SCANNED_PER_TICK)?;
        context.append(&mut source, piece)?;
        if length >= next_search {
            next_search = length.saturating_mul(GROWTH_BETWEEN_SEARCHES);
            let start = source[..].into();
            let search = |context: &mut Context| context.error_in_start(&start, name, mode);
            if let Some(error) = context.holding(length, search)? {
                return failure(error);
            }
        }
    }
    let loaded = context.load_shared(&source.into(), name, mode, environment);
    loaded.map(Outcome::Loaded)
}

pub fn loadfile(context: &mut Context) -> Result<Return> {
    let (path, mode) = (owned(context, 0)?, owned(context, 1)?);
    let environment = (context.count() > 2).then_some(2);
    let loaded = context.load_file(
        path.as_deref(),
        mode.as_deref().unwrap_or(b"bt"),
        environment,
    );
    return_outcome(context, loaded.map(Outcome::Loaded))
}

pub fn dofile(context: &mut Context) -> Result<Return> {
    let path = owned(context, 0)?;
    let function = context.count();
    context
        .load_file(path.as_deref(), b"bt", None)?
        .map_err(|error| context.bare_error(error.message))?;
    context.call_then(function, |context, results| context.return_from(results))
}
