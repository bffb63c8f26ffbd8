//! What a debugger is built on: the [`Hook`], and views that borrow from a [`Paused`] program.

pub use crate::engine::{
    Activation, Allowance, Binding, CLASS_LINKS, CallMark, Chunk, CodeId, Context, Depth,
    EVALUATION_MEMORY, EvaluationError, Event, FollowedKey, Follower, FrameAddress, Function,
    FunctionCode, Guard, GuardInput, Hook, Interest, Kept, Kind, LoadError, Mark, Moment, Paused,
    PendingWrite, Phase, Reading, Sighting, Snippet, Status, Str, Table, Thread, ThreadId, Turn,
    Type, UserData, Value, Verdict, WatchId, WatchedPlace,
};
