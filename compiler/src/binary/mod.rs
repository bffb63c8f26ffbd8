//! Binary chunks, as `string.dump` makes them. The book's "Stored formats" has the layout.
//!
//! A chunk holds no bytecode. It holds a function's text and the variables around it, and loading
//! it compiles that again. So a forged chunk can do only what source can, the interpreter runs
//! nothing but the compiler's own output, and a chunk outlives every change to the bytecode.

mod read;
mod strip;
mod write;

use std::sync::Arc;

use crate::budget::Budget;
use crate::error::{CompileError, ErrorKind, Result};
use crate::limits::MAX_SOURCE;
use crate::parser;
use crate::proto::{Form, Name, Proto};
use crate::unit::Unit;

/// How every binary chunk of Lua 5.4 starts. Programs look for it to tell a chunk from source.
const LUA_HEADER: &[u8; 31] =
    b"\x1bLua\x54\x00\x19\x93\r\n\x1a\n\x04\x08\x08\x78\x56\0\0\0\0\0\0\0\0\0\0\0\x28\x77\x40";
/// PUC Lua reads this as a size that overflows, and so refuses the chunk before it trusts any of it.
const SIGNATURE: &[u8; 14] = b"Moonstep chunk";
/// The version that is written. Every earlier one must stay readable.
const VERSION: u8 = 1;
/// The name of every stripped chunk.
const STRIPPED_NAME: &[u8] = b"=?";

/// Each is stored as its index.
const FORMS: [Form; 3] = [Form::Main, Form::Function, Form::Method];

/// The byte before a constant's value.
mod tag {
    pub const NIL: u8 = 0;
    pub const FALSE: u8 = 1;
    pub const TRUE: u8 = 2;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const STRING: u8 = 5;
}

/// All that a chunk holds.
struct Contents<'a> {
    chunk_name: &'a [u8],
    function_name: Option<Name>,
    unit: Unit,
}

/// A binary chunk that has been compiled.
pub struct Loaded<'a> {
    /// The function. All its upvalues are [`Capture::Outside`](crate::Capture::Outside).
    pub main: Arc<Proto>,
    /// The name of the chunk that it was defined in.
    pub name: &'a [u8],
}

/// Whether `chunk` starts as a binary chunk does, and as no source can.
pub fn is_binary(chunk: &[u8]) -> bool {
    chunk.first() == LUA_HEADER.first()
}

/// Makes a binary chunk of a function that was defined in the chunk called `name`.
///
/// With `strips`, it holds no comments and no names of variables, labels or the chunk, and the
/// function that is loaded from it [has no debug information](Proto::is_stripped).
///
/// ```
/// use moonstep_compiler::{Budget, binary, compile};
///
/// let main = compile(b"local secret = 1").unwrap();
/// let chunk = binary::dump(&main, b"=demo", false, Budget::default()).unwrap();
/// let loaded = binary::load(&chunk, Budget::default()).unwrap();
/// assert_eq!((loaded.name, &*loaded.main.locals[0].name), (&b"=demo"[..], "secret"));
/// ```
pub fn dump(
    proto: &Proto,
    name: &[u8],
    strips: bool,
    budget: Budget,
) -> std::result::Result<Vec<u8>, CompileError> {
    let contents = Contents {
        chunk_name: name,
        function_name: proto.name.clone(),
        unit: Unit {
            definition: proto.definition.clone(),
            first_line: proto.first_line,
            upvalues: (proto.upvalues.iter().map(|upvalue| upvalue.name.clone())).collect(),
            outside: Vec::new(),
            is_stripped: proto.is_stripped,
        },
    };
    encode(contents, strips, budget).map_err(|failure| failure.into_error())
}

fn encode(mut contents: Contents, strips: bool, mut budget: Budget) -> Result<Vec<u8>> {
    if strips && !contents.unit.is_stripped {
        contents.unit = strip::strip(&contents.unit, budget)?;
        budget = budget.without(contents.unit.definition.source.len())?;
    }
    if contents.unit.is_stripped {
        (contents.chunk_name, contents.function_name) = (b"", None);
    }
    if !is_in_range(&contents.unit) {
        return Err(CompileError::too_long().into());
    }
    write::write(&contents, budget)
}

/// Compiles the function in a binary chunk. Whatever follows the chunk is ignored.
pub fn load<'a>(chunk: &'a [u8], budget: Budget) -> std::result::Result<Loaded<'a>, CompileError> {
    decode(chunk, budget).map_err(|failure| failure.into_error())
}

fn decode<'a>(chunk: &'a [u8], budget: Budget) -> Result<Loaded<'a>> {
    let (contents, budget) = read::read(chunk, budget)?;
    if !is_in_range(&contents.unit) {
        return Err(CompileError::bad_binary("its position is out of range").into());
    }
    let mut main = parser::parse(&contents.unit, budget).map_err(|error| match error.kind() {
        ErrorKind::Syntax | ErrorKind::Incomplete => CompileError::bad_binary(&error.to_string()),
        _ => error,
    })?;
    let mut name = STRIPPED_NAME;
    if let Some(main) = Arc::get_mut(&mut main).filter(|main| !main.is_stripped) {
        (main.name, name) = (contents.function_name, contents.chunk_name);
    }
    Ok(Loaded { main, name })
}

/// Whether the unit could be part of a source, so that counting its lines and columns cannot
/// overflow, and only a main chunk is defined on line 0.
fn is_in_range(unit: &Unit) -> bool {
    let start = unit.definition.start;
    let is_placed = match unit.definition.form {
        Form::Main => unit.first_line == 0 && start == crate::Position::START,
        Form::Function | Form::Method => {
            (1..=start.line).contains(&unit.first_line) && start.column > 0
        }
    };
    is_placed
        && start.line.max(start.column) as usize - 1 + unit.definition.text().len() <= MAX_SOURCE
}
