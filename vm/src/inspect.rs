//! What a debugger is built on: the [`Hook`], and views that borrow from a [`Paused`] program.

pub use crate::engine::{
    Activation, Binding, Chunk, Context, Depth, EVALUATION_MEMORY, EvaluationError, Event,
    FrameAddress, Function, FunctionCode, Guard, GuardInput, Hook, Kept, Kind, LoadError, Mark,
    Moment, Paused, Phase, Snippet, Status, Str, Table, Thread, ThreadId, Type, UserData, Value,
    Verdict, WatchId,
};
