//! The API for Rust programs that run Lua scripts.
//!
//! A [`Lua`] and all its handles share one machine. Each operation *enters* the machine, works on a
//! [`Stack`](stack::Stack) of slots above whatever is running, and leaves. Before the host's own code
//! runs, be it a function or a conversion, the machine is *lent* back, so that code can enter in turn.
//!
//! Handles are roots. Rust values belong to their objects, and are dropped after the collection that
//! frees those, or when the state closes. Closing also ends any cycle through a handle.

mod callback;
mod chunk;
mod collections;
mod conversion;
mod error;
mod failure;
mod function;
mod limits;
mod lua;
mod members;
mod metatable;
mod multi;
#[cfg(feature = "serde")]
mod serde;
mod stack;
mod state;
mod string;
mod table;
mod thread;
mod user_data;
mod value;

pub use chunk::{AsChunk, Chunk, ChunkMode};
pub use conversion::{FromLua, IntoLua};
pub use error::{Error, ErrorKind, Result};
pub use function::Function;
pub use lua::{Lua, LuaOptions};
pub use members::{MetaMethod, UserDataFields, UserDataMethods};
pub use multi::{FromLuaMulti, IntoLuaMulti, MultiValue, Variadic};
#[cfg(feature = "serde")]
pub use serde::MAX_SERDE_NESTING;
pub use stack::MAX_HOST_NESTING;
pub use string::{ByteString, LuaString};
pub use table::{Table, TablePairs, TableSequence};
pub use thread::{Thread, ThreadStatus};
pub use user_data::{AnyUserData, UserData, UserDataRef, UserDataRefMut};
pub use value::Value;
