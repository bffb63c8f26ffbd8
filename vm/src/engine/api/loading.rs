//! From source to a function.

use moonstep_compiler::{CompileError, compile, short_source};

use super::{Context, Event, Value};
use crate::engine::error::Result;

/// Compiling this many bytes counts as one tick.
const BYTES_PER_TICK: usize = 8;
/// The first byte of every binary chunk, which no source can start with.
const BINARY_MARK: u8 = 0x1b;

/// Why a chunk did not load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    /// The message, as `load` returns it.
    pub message: Vec<u8>,
    /// Whether more text could still make the source a chunk.
    pub is_incomplete: bool,
}

impl From<Vec<u8>> for LoadError {
    fn from(message: Vec<u8>) -> Self {
        Self {
            message,
            is_incomplete: false,
        }
    }
}

impl LoadError {
    fn of_syntax(error: &CompileError, name: &[u8]) -> Self {
        Self {
            message: error.render(&short_source(name)),
            is_incomplete: error.is_incomplete(),
        }
    }
}

impl Context {
    /// Pushes the main function of `source`, whose `_ENV` is in the slot `environment`, or else is
    /// the globals. `mode` has `t` if it may be text, and `b` if it may be binary.
    pub(crate) fn load(
        &mut self,
        source: &[u8],
        name: &[u8],
        mode: &[u8],
        environment: Option<usize>,
    ) -> Result<std::result::Result<(), LoadError>> {
        let is_binary = source.first() == Some(&BINARY_MARK);
        let kind = if is_binary { "binary" } else { "text" };
        if !mode.contains(&kind.as_bytes()[0]) {
            return Ok(Err([
                b"attempt to load a ",
                kind.as_bytes(),
                b" chunk (mode is '",
                mode,
                b"')",
            ]
            .concat()
            .into()));
        }
        if is_binary {
            return Ok(Err([
                &short_source(name),
                &b": binary chunks are not supported"[..],
            ]
            .concat()
            .into()));
        }
        self.spend(source.len() / BYTES_PER_TICK)?;
        let main = match compile(source) {
            Ok(main) => main,
            Err(error) => return Ok(Err(LoadError::of_syntax(&error, name))),
        };
        let environment: Value = environment.map_or(self.globals().into(), |slot| self.slot(slot));
        let (environment, machine) = (environment.0, self.machine());
        let chunk = machine.heap.load(main, name)?;
        machine.keep_source(&chunk, source);
        let closure = machine
            .heap
            .closure(chunk.main(), |heap, _| heap.closed_upvalue(environment))?;
        machine.push(closure.into())?;
        machine.notify(Event::Loaded(chunk), 0).map(Ok)
    }

    /// [`load`](Self::load) for the file at `path`, or for standard input.
    pub(crate) fn load_file(
        &mut self,
        path: Option<&[u8]>,
        mode: &[u8],
        environment: Option<usize>,
    ) -> Result<std::result::Result<(), LoadError>> {
        let name = path.map_or(b"=stdin".to_vec(), |path| [b"@", path].concat());
        let file = self.host().read_source(path);
        match file {
            Ok(file) => self.load(
                moonstep_compiler::script_text(&file),
                &name,
                mode,
                environment,
            ),
            Err(error) => Ok(Err(error.message(&name[1..]).into())),
        }
    }
}
