//! `load`, `loadfile` and `dofile`.

use crate::engine::{Context, LoadError, Result, Return, Value};

/// A copy of an optional string argument, which can outlive a collection.
fn owned(context: &Context, slot: usize) -> Result<Option<Vec<u8>>> {
    Ok(context.optional(slot, Context::bytes)?.map(<[u8]>::to_vec))
}

fn return_loaded(context: &Context, loaded: std::result::Result<(), LoadError>) -> Result<Return> {
    match loaded {
        Ok(()) => context.return_one(context.last()),
        Err(error) => context.return_all([Value::NIL, context.new_string(error.message)?.into()]),
    }
}

pub fn load(context: &mut Context) -> Result<Return> {
    let mode = owned(context, 2)?;
    let name = owned(context, 1)?;
    let environment = (context.count() > 3).then_some(3);
    let is_text = context.slot(0).as_string().is_some() || context.slot(0).as_number().is_some();
    let source = if is_text {
        context.bytes(0)?.to_vec()
    } else {
        context.function(0)?;
        let status = context.push(Value::NIL)?;
        context.push(context.new_function(read_pieces, &[context.slot(0)])?)?;
        context.call_protected(status)?;
        if !context.slot(status).is_truthy() {
            return context.return_all([Value::NIL, context.last()]);
        }
        context.bytes(status + 1)?.to_vec()
    };
    let name = name
        .as_deref()
        .unwrap_or(if is_text { &source } else { b"=(load)" });
    let loaded = context.load(&source, name, mode.as_deref().unwrap_or(b"bt"), environment)?;
    return_loaded(context, loaded)
}

/// Returns all that the reader in its upvalue gives, joined.
fn read_pieces(context: &mut Context) -> Result<Return> {
    let mut source = context.buffer();
    loop {
        context.set_count(0)?;
        context.push(context.upvalue(0))?;
        context.call_for_one(0)?;
        let piece = context.slot(0);
        if !piece.is_nil() && piece.as_string().is_none() && piece.as_number().is_none() {
            return Err(context.error_at(2, b"reader function must return a string"));
        }
        match context.optional(0, Context::bytes)? {
            None | Some([]) => return context.return_one(context.finish_buffer(source)?),
            Some(piece) => context.append(&mut source, piece)?,
        }
    }
}

pub fn loadfile(context: &mut Context) -> Result<Return> {
    let (path, mode) = (owned(context, 0)?, owned(context, 1)?);
    let environment = (context.count() > 2).then_some(2);
    let loaded = context.load_file(
        path.as_deref(),
        mode.as_deref().unwrap_or(b"bt"),
        environment,
    )?;
    return_loaded(context, loaded)
}

pub fn dofile(context: &mut Context) -> Result<Return> {
    let path = owned(context, 0)?;
    let function = context.count();
    context
        .load_file(path.as_deref(), b"bt", None)?
        .map_err(|error| context.bare_error(error.message))?;
    context.call_then(function, |context, results| context.return_from(results))
}
