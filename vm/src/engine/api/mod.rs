//! The safe face of the machine, which the standard library and the hook are written against.
//!
//! A native function gets a [`Context`], and a frame of *slots* that starts with its arguments.
//! Values borrow from the context. Allocating never collects, so it takes `&self`, and borrowed
//! values stay good. Whatever can run Lua code or collect takes `&mut self`: the borrow checker
//! then rejects any value that was kept across it, and what must survive goes in a slot.

mod activations;
mod arguments;
mod calls;
mod collector;
mod context;
mod entry;
mod evaluation;
mod following;
mod hook;
mod limits;
mod loading;
mod modules;
mod moment;
mod objects;
mod operations;
mod owned;
mod program;
mod read_only;
mod reading;
mod rewatching;
mod roots;
mod script_hooks;
mod settings;
mod shared;
mod sources;
mod text;
mod values;
mod variables;
mod write_watches;

pub use activations::{Activation, Depth};
pub use calls::{Continuation, NativeFunction, Return};
pub use context::Context;
pub use evaluation::{Allowance, Binding, EvaluationError, Kept, Snippet};
pub(super) use following::NEW_INDEX;
pub use following::{CLASS_LINKS, CallMark, FollowedKey, Follower, Interest, Sighting, Turn};
pub use hook::{Event, FrameAddress, Hook, Paused, ThreadId, Verdict};
pub use loading::LoadError;
pub(crate) use modules::{LOADED, loaded_modules, shortened};
pub use moment::{Moment, Phase};
pub use owned::Panic;
pub use program::{Checkpoint, Program};
pub use reading::Reading;
pub use roots::{Root, Roots};
pub(crate) use settings::GLOBALS_KEY;
pub use shared::Shared;
pub(crate) use sources::Reach;
pub(super) use sources::Reads;
pub(crate) use text::Splices;
pub use values::{Function, Kind, Str, Table, Thread, UserData, Value};
pub use write_watches::{PendingWrite, WatchId};

pub use crate::engine::runtime::WatchedPlace;
