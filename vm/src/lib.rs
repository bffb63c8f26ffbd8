//! The Moonstep virtual machine and Lua 5.4 standard library.
//!
//! To script a Rust program, start from [`Lua`].
//!
//! ```
//! let lua = moonstep_vm::Lua::new();
//! let double = lua.create_function(|_, number: i64| Ok(number * 2))?;
//! lua.globals().set("double", double)?;
//! assert_eq!(lua.load("double(21)").eval::<i64>()?, 42);
//! # Ok::<(), moonstep_vm::Error>(())
//! ```
//!
//! Scripts reach the world only through a [`host::Host`]. A [`runner::Runner`] runs whole programs,
//! as a command does. A debugger attaches a hook, and looks at a stopped program, through [`inspect`].

mod embed;
mod engine;
pub mod host;
pub mod inspect;
mod library;
mod memory;
pub mod runner;
mod text;
mod ticks;
mod traceback;

pub use embed::*;
pub use engine::{Halt, MAX_STACK_SIZE, MAX_STRING_LENGTH, Refusal};
pub use library::StdLib;
