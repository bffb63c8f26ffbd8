//! The machine itself, and the crate's boundary of safety.
//!
//! Within this module, small types such as `Gc`, `Slot` and `Pc` wrap raw pointers, and each states
//! the rule that its users keep. None of them can be named outside. The rest of the crate is safe
//! code, and sees the machine only through [`api`], whose values borrow from a [`Context`].

#![allow(unsafe_code)]

mod api;
mod error;
mod hashing;
mod heap;
mod hints;
mod interpreter;
mod machine;
mod names;
mod object;
mod runtime;
mod value;

pub use api::*;
pub use error::{Error, Halt, Refusal, Result};
pub(crate) use heap::{Mode as CollectorMode, Tuning};
pub use interpreter::{Chunk, CodeId, FunctionCode, Guard, GuardInput, Mark};
pub use object::{HookEvents, MAX_STRING_LENGTH, Metamethod, ResumeStyle, Role, Status};
pub use runtime::{EVALUATION_MEMORY, MAX_NESTING, MAX_STACK_SIZE};
pub use value::Type;
