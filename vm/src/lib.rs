//! The Moonstep virtual machine and Lua 5.4 standard library.
//!
//! [`Lua`] runs scripts, which reach the world only through a [`host::Host`]. A debugger attaches
//! a [`Hook`], and looks at a stopped program through [`Paused`].

mod engine;
pub mod host;
mod library;
mod lua;
mod text;
mod traceback;

pub use engine::{
    Activation, Binding, Chunk, Context, Depth, EVALUATION_MEMORY, EvaluationError, Event,
    FrameAddress, Function, FunctionCode, Guard, GuardInput, Halt, Hook, IS_THREADED, Kept, Kind,
    LoadError, MAX_STACK_SIZE, MAX_STRING_LENGTH, Mark, Paused, Refusal, Snippet, Status, Str,
    Table, Thread, ThreadId, Type, UserData, Value, Verdict, WatchId,
};
pub use lua::{Checkpoint, Failure, Lua, Options, Outcome, Source};
