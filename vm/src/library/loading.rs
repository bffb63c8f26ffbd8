//! `load`, `loadfile` and `dofile`.

use std::io::Write;
use std::iter;
use std::sync::Arc;

use moonstep_compiler::limits::MAX_SOURCE;

use super::string::BYTES_PER_TICK;
use crate::engine::{Context, Error, LoadError, Result, Return, Value};

/// A reader's pieces go into the heap, where they count as memory, once there are this many bytes.
const BLOCK: usize = 16 << 10;
/// What a reader has given is searched for errors each time it has grown by this factor, so that
/// one which never ends is not read until the memory is full.
const GROWTH_BETWEEN_SEARCHES: usize = 16;

/// How loading ended.
enum Outcome {
    /// The function is in the last slot, or else this is why not.
    Loaded(std::result::Result<(), LoadError>),
    /// The reader raised the error in the last slot.
    Raised,
}

/// A copy of an optional string argument, which can outlive a collection.
fn owned(context: &Context, slot: usize) -> Result<Option<Vec<u8>>> {
    Ok(context.optional(slot, Context::bytes)?.map(<[u8]>::to_vec))
}

fn return_outcome(context: &Context, outcome: Result<Outcome>) -> Result<Return> {
    let error = match outcome {
        Ok(Outcome::Loaded(Ok(()))) => return context.return_one(context.last()),
        Ok(Outcome::Loaded(Err(error))) => context.new_string(error.message)?.into(),
        Ok(Outcome::Raised) => context.last(),
        Err(Error::OutOfMemory) => context.new_string("not enough memory")?.into(),
        Err(error) => return Err(error),
    };
    context.return_all([Value::NIL, error])
}

fn is_text(value: Value) -> bool {
    value.as_string().is_some() || value.as_number().is_some()
}

pub fn load(context: &mut Context) -> Result<Return> {
    let outcome = load_argument(context);
    return_outcome(context, outcome)
}

fn load_argument(context: &mut Context) -> Result<Outcome> {
    // Each of the first three arguments is copied.
    let strings = (0..3).filter_map(|slot| context.slot(slot).as_string());
    context.make_room(strings.map(|string| string.bytes().len()).sum())?;
    let mode = owned(context, 2)?;
    let mode = mode.as_deref().unwrap_or(b"bt");
    let name = owned(context, 1)?;
    let environment = (context.count() > 3).then_some(3);
    if !is_text(context.slot(0)) {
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
    let mut pieces = Pieces::new(context)?;
    let (status, piece) = (pieces.blocks + 1, pieces.blocks + 2);
    let mut next_search = 4 * BLOCK;
    loop {
        context.set_count(status)?;
        context.push(Value::NIL)?;
        context.push(context.slot(0))?;
        context.call_protected(status)?;
        context.set_count(piece + 1)?;
        if !context.slot(status).is_truthy() {
            return Ok(Outcome::Raised);
        }
        if !context.slot(piece).is_nil() && !is_text(context.slot(piece)) {
            let message = b"reader function must return a string";
            return failure([&*context.location(1), message].concat().into());
        }
        if context.slot(piece).is_nil() || context.bytes(piece)?.is_empty() {
            break;
        }
        pieces.add(context, piece)?;
        if pieces.length > MAX_SOURCE {
            return failure(LoadError::too_long(name));
        }
        if pieces.length >= next_search {
            next_search = pieces.length.saturating_mul(GROWTH_BETWEEN_SEARCHES);
            let start = pieces.joined(context)?;
            if let Some(error) = context.error_in_start(&start, name, mode)? {
                return failure(error);
            }
        }
    }
    let source = pieces.joined(context)?;
    context.set_count(pieces.blocks)?;
    let loaded = context.load_shared(&source, name, mode, environment);
    loaded.map(Outcome::Loaded)
}

/// What a reader has given so far: a list of strings, and then `rest`.
struct Pieces {
    /// The slot of the list.
    blocks: usize,
    count: i64,
    rest: Vec<u8>,
    length: usize,
}

impl Pieces {
    fn new(context: &Context) -> Result<Self> {
        Ok(Self {
            blocks: context.push(Value::NIL)?,
            count: 0,
            rest: Vec::new(),
            length: 0,
        })
    }

    fn add(&mut self, context: &mut Context, slot: usize) -> Result<()> {
        let piece = context.bytes(slot)?;
        self.length += piece.len();
        if self.rest.len() + piece.len() < BLOCK {
            self.rest.extend_from_slice(piece);
            return Ok(());
        }
        // A reader may give one string many times, yet there must be room to join them all.
        context.make_room(self.length + BLOCK)?;
        if self.count == 0 {
            context.set_slot(self.blocks, context.new_table(0, 0)?);
        }
        let blocks = context.table(self.blocks)?;
        for block in [context.new_string(&self.rest)?, context.string(slot)?] {
            self.count += 1;
            context.set_integer(blocks, self.count, block)?;
        }
        self.rest.clear();
        Ok(())
    }

    fn joined(&self, context: &mut Context) -> Result<Arc<[u8]>> {
        context.spend(self.length / BYTES_PER_TICK)?;
        context.make_room(self.length)?;
        let mut joined: Arc<[u8]> = iter::repeat_n(0, self.length).collect();
        let mut out = Arc::make_mut(&mut joined);
        let blocks = context.slot(self.blocks).as_table();
        let blocks = blocks.into_iter().flat_map(|blocks| blocks.pairs());
        let blocks = blocks.filter_map(|(_, block)| Some(block.as_string()?.bytes()));
        for block in blocks.chain([&*self.rest]) {
            // The `debug` library can change the list, but not the room for it.
            let _ = out.write_all(block);
        }
        Ok(joined)
    }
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
