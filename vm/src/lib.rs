//! The Moonstep virtual machine and Lua 5.4 standard library.
//!
//! A [`runner::Runner`] runs whole programs, which reach the world only through a [`host::Host`].
//! A debugger attaches a hook, and looks at a stopped program, through [`inspect`].

mod engine;
pub mod host;
pub mod inspect;
mod library;
pub mod runner;
mod text;
mod traceback;

pub use engine::{Halt, IS_THREADED, MAX_STACK_SIZE, MAX_STRING_LENGTH, Refusal};
pub use library::StdLib;
