//! Running whole programs, as a stand-alone interpreter or a debugger does.

mod checkpoints;
mod standalone;

use std::ops::Range;
use std::time::Duration;

use crate::engine::{Context, Error, Halt, LoadError, Metamethod, Program, Result, Return};
use crate::host::Host;
use crate::library::{self, StdLib};
use crate::traceback::error_object_message;

pub use checkpoints::Checkpoint;

/// How a state is set up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The parts of the standard library to open.
    pub libraries: StdLib,
    /// How much the state may take, over all that it runs.
    pub limits: Limits,
    /// Do not read `LUA_PATH` and the like.
    pub ignores_environment: bool,
    /// Collect at every safe point. This is very slow, and is for testing the VM.
    pub collects_at_every_safe_point: bool,
}

/// How much a state may take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// Bytes of Lua values and code. Past it, a script gets the error `not enough memory`.
    pub memory: Option<usize>,
    /// Ticks. Past it, the run halts with [`Halt::OutOfTicks`].
    pub fuel: Option<u64>,
    /// Time spent running, and not in the hook or between chunks. Past it, the run halts with
    /// [`Halt::TimedOut`].
    pub time: Option<Duration>,
}

/// Where a chunk comes from.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// The file at this path.
    File(&'a [u8]),
    /// All of standard input.
    Stdin,
    /// Source text.
    Text {
        /// The chunk's name, such as `=(command line)`.
        name: &'a [u8],
        /// Its code.
        text: &'a [u8],
    },
}

/// Why a chunk did not run to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It could not be read or compiled.
    Load(LoadError),
    /// It raised an error that nothing caught: the message, with a traceback.
    Error(Vec<u8>),
    /// It called `os.exit`, was abandoned by the hook, or is paused.
    Halted(Halt),
}

/// How running a chunk ended.
pub type Outcome = std::result::Result<(), Failure>;

/// How a run ends that its hook has given up.
pub const ABANDONED: Outcome = Err(Failure::Halted(Halt::Abandoned));

/// A Lua state with the standard library. Dropping it runs the finalizers that are left.
pub struct Runner {
    program: Program,
    phase: Phase,
    /// Its `time` is what is left.
    limits: Limits,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Idle,
    /// A chunk has been started, and has not ended.
    Paused,
    /// It ended in a way after which no finalizer may run.
    Halted,
}

/// The message handler of a whole program.
fn describe_error(context: &mut Context) -> Result<Return> {
    return_message(context, |context, message| {
        context.traceback(context.running_thread(), Some(&message), 1)
    })
}

/// Returns what the error in slot 0 says of itself, or else its message as `finish` leaves that.
fn return_message(
    context: &mut Context,
    finish: fn(&Context, Vec<u8>) -> Vec<u8>,
) -> Result<Return> {
    let error = context.slot(0);
    let message = if error.is_text() {
        context.bytes(0)?.to_vec()
    } else {
        let handler = context.metamethod(error, Metamethod::ToString);
        if !handler.is_nil() {
            let function = context.push(handler)?;
            context.push(error)?;
            context.call_for_one(function)?;
            if context.last().as_string().is_some() {
                return context.return_one(context.last());
            }
        }
        error_object_message(context.slot(0)).into_bytes()
    };
    context.return_one(context.new_string(finish(context, message))?)
}

const NO_MEMORY: &[u8] = b"not enough memory";

fn out_of_memory() -> Failure {
    Failure::Error(NO_MEMORY.to_vec())
}

impl Runner {
    /// A new state, which reaches the world only through `host`.
    pub fn new(host: Box<dyn Host>, options: Options) -> std::result::Result<Self, Failure> {
        let mut program = Program::new(host, options.collects_at_every_safe_point)
            .map_err(|_| out_of_memory())?;
        library::open(
            program.context(),
            options.libraries,
            options.ignores_environment,
        )
        .map_err(|_| out_of_memory())?;
        program.context().set_memory_limit(options.limits.memory);
        program.context().set_fuel(options.limits.fuel);
        Ok(Self {
            program,
            phase: Phase::Idle,
            limits: options.limits,
        })
    }

    /// Refuses some requests for memory, counted from now, to test what the VM does then. With
    /// [`Options::collects_at_every_safe_point`], each allocation is a request.
    pub fn refuse_allocations(&mut self, requests: Range<u64>) {
        self.program.context().refuse_allocations(requests);
    }

    /// Attaches a hook, or takes it off.
    #[cfg(feature = "hook")]
    pub fn set_hook(&mut self, hook: Option<Box<dyn crate::engine::Hook>>) {
        self.program.set_hook(hook);
    }

    /// Turns the output of `warn` on or off.
    pub fn set_warnings(&mut self, are_on: bool) {
        self.program.context().set_warnings(are_on);
    }

    /// Sets the global `arg` to a command line, with the word at `script` under the key 0.
    pub fn set_arguments(&mut self, words: &[impl AsRef<[u8]>], script: usize) -> Outcome {
        self.prepare(|context| {
            let table = context.new_table(words.len(), 0)?;
            for (key, word) in (-(script as i64)..).zip(words) {
                context.set_integer(table, key, context.new_string(word)?)?;
            }
            context.set_field(context.globals(), "arg", table)
        })
    }

    /// Runs a chunk to its end, with `arguments` as its `...`.
    pub fn run(&mut self, source: Source, arguments: &[&[u8]]) -> Outcome {
        self.start(source, arguments)?;
        self.proceed(u64::MAX)
    }

    /// Loads a chunk, to be run by [`proceed`](Self::proceed). One that was paused is dropped.
    pub fn start(&mut self, source: Source, arguments: &[&[u8]]) -> Outcome {
        self.load(source)?;
        let context = self.program.context();
        let pushed = arguments
            .iter()
            .try_for_each(|argument| context.push(context.new_string(argument)?).map(drop));
        self.begin(pushed)
    }

    /// Leaves the message handler and the chunk's function in the slots.
    fn load(&mut self, source: Source) -> Outcome {
        self.prepare(|context| {
            context.push(context.new_function(describe_error, &[])?)?;
            match source {
                Source::File(path) => context.load_file(Some(path), b"bt", None),
                Source::Stdin => context.load_file(None, b"bt", None),
                Source::Text { name, text } => context.load(text, name, b"bt", None),
            }
        })?
        .map_err(Failure::Load)
    }

    /// Runs the chunk that was started. After about `ticks` it stops with [`Halt::Paused`], at the
    /// first moment when no native function is waiting for a callback, and can be proceeded again.
    pub fn proceed(&mut self, ticks: u64) -> Outcome {
        if self.phase != Phase::Paused {
            return Ok(());
        }
        let outcome = self.timed(|program| program.proceed(ticks));
        self.settle(outcome)?;
        let context = self.program.context();
        if context.slot(0).is_truthy() {
            return Ok(());
        }
        let mut message = Vec::new();
        context.write_plainly(&mut message, context.slot(1));
        Err(self.failure(message))
    }

    /// A look at the globals and all that they lead to, unless a chunk is paused.
    pub fn idle_context(&mut self) -> Option<&Context> {
        (self.phase != Phase::Paused).then(|| &*self.program.context())
    }

    /// How many ticks the state has run for.
    pub fn ticks(&mut self) -> u64 {
        self.program.context().ticks()
    }

    /// Runs the finalizers that are left, as dropping the state does, and says if one halted.
    pub fn close(mut self) -> Outcome {
        self.finalize()
    }

    /// The same for a state that is kept, to be [restored](Self::restore).
    pub fn finalize(&mut self) -> Outcome {
        let outcome = if self.phase == Phase::Halted {
            Ok(())
        } else {
            self.program.abandon();
            let first = self.timed(Program::finalize);
            let mut outcome = self.settle(first);
            // A finalizer that exits and closes the state leaves the others their turn.
            while let Err(Failure::Halted(Halt::Exit { close: true, .. })) = outcome {
                let rest = self.timed(Program::run_queued_finalizers);
                let Err(failure) = self.settle(rest) else {
                    break;
                };
                outcome = Err(failure);
            }
            outcome
        };
        // The limit stays on, for all that the host waits for as it closes.
        let context = self.program.context();
        context.set_timeout(self.limits.time);
        context.host().flush_all();
        let was_in_time =
            self.phase == Phase::Halted || context.time_left() != Some(Duration::ZERO);
        self.phase = Phase::Halted;
        if was_in_time {
            outcome
        } else {
            Err(Failure::Halted(Halt::TimedOut))
        }
    }

    /// Lets the time limit run while `action` does.
    fn timed<T>(&mut self, action: impl FnOnce(&mut Program) -> T) -> T {
        self.program.context().set_timeout(self.limits.time);
        let result = action(&mut self.program);
        self.limits.time = self.program.context().time_left();
        // Once the time is up, the host must not wait for anything.
        if self.limits.time != Some(Duration::ZERO) {
            self.program.context().set_timeout(None);
        }
        result
    }

    /// The failure for an error's message, which names the memory limit if that is its cause.
    fn failure(&self, mut message: Vec<u8>) -> Failure {
        if let Some(limit) = self.limits.memory.filter(|_| message == NO_MEMORY) {
            message.extend(format!(" (the memory limit is {limit} bytes)").bytes());
        }
        Failure::Error(message)
    }

    /// Runs native code on an empty stack.
    fn prepare<T>(
        &mut self,
        action: impl FnOnce(&mut Context) -> Result<T>,
    ) -> std::result::Result<T, Failure> {
        self.program.abandon();
        self.work(action)
    }

    /// The same on the slots as they are.
    fn work<T>(
        &mut self,
        action: impl FnOnce(&mut Context) -> Result<T>,
    ) -> std::result::Result<T, Failure> {
        let outcome = self.timed(|program| action(program.context()));
        self.settle(outcome)
    }

    /// Readies the call that the slots hold, unless putting them there failed.
    fn begin(&mut self, pushed: Result<()>) -> Outcome {
        let outcome = pushed.and_then(|()| self.program.begin());
        self.settle(outcome)?;
        self.phase = Phase::Paused;
        Ok(())
    }

    /// Notes how the machine came back, and cleans up after a failure.
    fn settle<T>(&mut self, outcome: Result<T>) -> std::result::Result<T, Failure> {
        self.phase = Phase::Idle;
        let failure = match outcome {
            Ok(value) => return Ok(value),
            Err(Error::OutOfMemory) => self.failure(NO_MEMORY.to_vec()),
            Err(Error::Raised) => {
                let (context, mut message) = (self.program.context(), Vec::new());
                match context.raised() {
                    error if error.is_text() => context.write_plainly(&mut message, error),
                    error => message = error_object_message(error).into_bytes(),
                }
                self.failure(message)
            }
            Err(Error::Halted) => Failure::Halted(self.program.halt()),
        };
        match failure {
            Failure::Halted(Halt::Paused) => {
                self.phase = Phase::Paused;
                return Err(failure);
            }
            Failure::Halted(Halt::Exit { close: true, .. }) => {
                let closed = self.timed(Program::close_variables);
                self.settle(closed)?;
            }
            Failure::Halted(_) => self.phase = Phase::Halted,
            _ => {}
        }
        self.program.abandon();
        Err(failure)
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            // Nobody is left to tell of a finalizer that halts.
            let _ = self.finalize();
        }
    }
}
