//! From source or a binary chunk to a function, and from a function to a binary chunk.
//!
//! The compiler works outside the heap. It gets the memory that is left for such work, spends ticks
//! as it goes, and shares one limit of nesting with the native calls that are under way.

use std::cell::Cell;
use std::sync::Arc;

use moonstep_compiler::limits::{MAX_NESTING, MAX_SOURCE};
use moonstep_compiler::{
    Budget, CompileError, ErrorKind, Proto, binary, compile_within, script_text, short_source,
};

use super::{Context, Event};
use crate::engine::error::{Error, Result};
use crate::engine::interpreter::FunctionCode;
use crate::engine::value::Raw;
use crate::ticks::COMPILED_PER_TICK;

/// About how many bytes of loaded code a byte of source makes.
const CODE_PER_SOURCE_BYTE: usize = 8;
/// From this length on, a source's code alone is enough to make a collection due in a small heap.
const LONG_SOURCE: usize = 128 << 10;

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
    fn of_compiler(error: &CompileError, name: &[u8]) -> Self {
        let name = match (error.kind(), name) {
            (ErrorKind::BadBinary, [b'@' | b'=', name @ ..]) => name.to_vec(),
            (ErrorKind::BadBinary, _) if binary::is_binary(name) => b"binary string".to_vec(),
            (ErrorKind::BadBinary, _) => name.to_vec(),
            _ => short_source(name),
        };
        Self {
            message: error.render(&name),
            is_incomplete: error.is_incomplete(),
        }
    }

    /// The error of a chunk called `name` that is longer than any may be.
    pub(crate) fn too_long(name: &[u8]) -> Self {
        Self::of_compiler(&CompileError::too_long(), name)
    }
}

/// What the compiler made, or why it would not.
type Compiled<T> = std::result::Result<T, CompileError>;

/// Whether a chunk's function was pushed.
type Loaded = std::result::Result<(), LoadError>;

impl Context {
    /// Pushes the function of `source`. Its first upvalue, which for text is `_ENV`, is what the
    /// slot `environment` holds, or else the global one. `mode` has `t` if it may be text, and `b` if
    /// it may be binary.
    pub(crate) fn load(
        &mut self,
        source: &[u8],
        name: &[u8],
        mode: &[u8],
        environment: Option<usize>,
    ) -> Result<Loaded> {
        self.check_room(source.len())?;
        self.load_shared(&source.into(), name, mode, environment)
    }

    /// [`load`](Self::load) for a source that the function can keep without another copy.
    pub(crate) fn load_shared(
        &mut self,
        source: &Arc<[u8]>,
        name: &[u8],
        mode: &[u8],
        environment: Option<usize>,
    ) -> Result<Loaded> {
        if let Some(error) = self.refusal(source, mode) {
            return Ok(Err(error));
        }
        self.free_old_code(source.len())?;
        let (main, name) = match self.compile(source, name)? {
            Ok(compiled) => compiled,
            Err(error) => return Ok(Err(LoadError::of_compiler(&error, name))),
        };
        let environment = environment.map_or(self.global_environment(), |slot| self.slot(slot));
        let (environment, machine) = (environment.0, self.machine());
        let chunk = machine.with_room(|machine| {
            let chunk = machine.heap.load(Arc::clone(&main), name)?;
            let closure = machine.heap.closure(chunk.main(), |heap, index| {
                heap.closed_upvalue(if index == 0 { environment } else { Raw::NIL })
            })?;
            machine.push(closure.into()).map(|()| chunk)
        })?;
        // A debugger that attaches later needs this too. A read-only evaluation must ask nothing of
        // the host, whose log is of the program alone.
        if matches!(chunk.name(), [b'@', first, ..] if cfg!(windows) || *first != b'/')
            && machine.stands_for.is_none()
            && let Some(directory) = machine.outside.host.borrow_mut().moved_directory()
        {
            chunk.directory.get_or_init(|| directory.into());
        }
        machine.choose_poll_interval();
        machine.notify(Event::Loaded(chunk), 0).map(Ok)
    }

    /// [`load`](Self::load) for the file at `path`, or for standard input.
    pub(crate) fn load_file(
        &mut self,
        path: Option<&[u8]>,
        mode: &[u8],
        environment: Option<usize>,
    ) -> Result<Loaded> {
        self.load_file_as(path, None, mode, environment)
    }

    /// The same, with a `chunk_name` in place of the file's own.
    pub(crate) fn load_file_as(
        &mut self,
        path: Option<&[u8]>,
        chunk_name: Option<&[u8]>,
        mode: &[u8],
        environment: Option<usize>,
    ) -> Result<Loaded> {
        let name = path.map_or(b"=stdin".to_vec(), |path| [b"@", path].concat());
        // The file is held twice for a moment.
        let most = MAX_SOURCE.min(self.memory_left() / 2);
        let mut file = self.host().read_source(path, most + 1);
        while file.as_ref().is_err_and(|error| error.is_interrupt()) {
            // While the script itself is awaited, a debugger has nothing to pause.
            let is_idle = (self.activations(self.main_thread())).all(|it| it.code().is_none());
            if is_idle && self.host().take_interrupt() {
                return Err(self.error("interrupted!"));
            }
            self.check_interrupt()?;
            file = self.host().read_source(path, most + 1);
        }
        let source = match file {
            Ok(file) if file.len() > MAX_SOURCE => return Ok(Err(LoadError::too_long(&name))),
            Ok(file) => {
                self.check_room(2 * file.len())?;
                script_text(&file).into()
            }
            Err(error) => {
                self.check_limits()?;
                return Ok(Err(error.message(&name[1..]).into()));
            }
        };
        self.load_shared(&source, chunk_name.unwrap_or(&name), mode, environment)
    }

    /// The error of every chunk that begins with `start`, if that is enough to tell.
    pub(crate) fn error_in_start(
        &mut self,
        start: &Arc<[u8]>,
        name: &[u8],
        mode: &[u8],
    ) -> Result<Option<LoadError>> {
        if let Some(error) = self.refusal(start, mode) {
            return Ok(Some(error));
        }
        let error = self.compile(start, name)?.err();
        let error = error.filter(CompileError::is_final);
        Ok(error.map(|error| LoadError::of_compiler(&error, name)))
    }

    /// The binary chunk of a function, or a message that says why there is none.
    pub(crate) fn dump(
        &mut self,
        code: &FunctionCode,
        strips: bool,
    ) -> Result<std::result::Result<Vec<u8>, Vec<u8>>> {
        let (proto, name) = (code.proto(), code.chunk().name());
        let chunk = self.run_compiler(0, |budget| binary::dump(proto, name, strips, budget))?;
        Ok(chunk.map_err(|error| error.message))
    }

    /// Fails unless this many bytes may be held outside the heap.
    pub(crate) fn check_room(&self, bytes: usize) -> Result<()> {
        if bytes > self.memory_left() {
            return Err(Error::OutOfMemory);
        }
        Ok(())
    }

    /// Frees dead code before a source of this length is compiled, so that the new code can have its
    /// memory. For a long source, the collection that it would soon bring on comes first.
    fn free_old_code(&mut self, length: usize) -> Result<()> {
        self.machine().heap.retired.free_one();
        if length < LONG_SOURCE || self.is_collector_stopped() {
            return Ok(());
        }
        self.hasten_collection(length.saturating_mul(CODE_PER_SOURCE_BYTE));
        self.collect_if_due()
    }

    /// Why a chunk of this kind may not be loaded, if it may not.
    fn refusal(&self, source: &[u8], mode: &[u8]) -> Option<LoadError> {
        let is_binary = binary::is_binary(source);
        let kind: &[u8] = if is_binary { b"binary" } else { b"text" };
        let reason = if !mode.contains(&kind[0]) {
            [b"mode is '", mode, b"'"].concat()
        } else if is_binary && !self.allows_binary_chunks() {
            b"binary chunks are turned off".to_vec()
        } else {
            return None;
        };
        let message: [&[u8]; _] = [b"attempt to load a ", kind, b" chunk (", &reason, b")"];
        Some(message.concat().into())
    }

    /// A chunk's function, and its name: a binary chunk has its own.
    fn compile<'a>(
        &mut self,
        source: &'a Arc<[u8]>,
        name: &'a [u8],
    ) -> Result<Compiled<(Arc<Proto>, &'a [u8])>> {
        self.run_compiler(source.len(), |budget| {
            if binary::is_binary(source) {
                binary::load(source, budget).map(|loaded| (loaded.main, loaded.name))
            } else {
                compile_within(Arc::clone(source), budget).map(|main| (main, name))
            }
        })
    }

    /// Does `work` within the program's limits, while `held` bytes are held outside the heap. The
    /// hook may be called meanwhile, and collect.
    fn run_compiler<T>(
        &mut self,
        held: usize,
        work: impl FnOnce(Budget) -> Compiled<T>,
    ) -> Result<Compiled<T>> {
        let spent = Cell::new(Ok(()));
        let compiled = work(Budget {
            memory: self.memory_left().saturating_sub(held),
            // The first level is the program itself.
            nesting: MAX_NESTING
                .saturating_sub((self.machine().native_depth as usize).saturating_sub(1)),
            poll: &|bytes| {
                spent.set(self.spend(bytes / COMPILED_PER_TICK));
                spent.get().is_ok()
            },
        });
        spent.get()?;
        match compiled {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Err(Error::OutOfMemory),
            compiled => Ok(compiled),
        }
    }
}
