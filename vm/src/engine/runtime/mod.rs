//! The slow paths of the interpreter, and all else that the machine does outside its loop.
//!
//! A slow path takes the op and its frame's base. Anything that grows the stack or collects may
//! move the stack, and the base must then be read from the frame again.

mod alarm;
mod allocation;
mod barrier;
mod births;
mod calls;
mod clock;
mod closing;
mod collection;
mod concatenation;
mod coroutines;
mod data;
mod events;
mod following;
mod indexing;
mod line_events;
mod messages;
mod numeric_loop;
mod onlooker;
mod operators;
mod reentry;
mod room;
mod serials;
mod sieve;
mod stack;
mod strangers;
mod stubs;
mod tracing;
mod traversal;
mod unwinding;
mod varargs;

pub use barrier::{Part, WatchedPlace, WeakKey, Write, WriteWatch};
pub use clock::{Clock, MANY_VALUES, VALUES_PER_TICK};
pub use concatenation::{append_within, reserve_within, write_number};
pub use following::{Followers, Following};
pub use indexing::Resolved;
pub use onlooker::EVALUATION_MEMORY;
pub use operators::{Compared, compare_plainly, unary_plainly};
pub use sieve::Sieve;
pub use stack::MAX_STACK_SIZE;
pub use strangers::Strangers;
pub use tracing::Tracing;
pub use traversal::LoopState;

/// How deep each of these can nest: native code that calls Lua, protected calls in one thread,
/// coroutines that resume one another, and message handlers that fail. The first uses the native
/// stack, and must fit 2 MiB; for the others, work would grow with the square of the depth.
pub const MAX_NESTING: u16 = 200;
/// The most steps along a chain of `__index` or `__newindex` values.
pub const MAX_CHAIN: usize = 2000;
