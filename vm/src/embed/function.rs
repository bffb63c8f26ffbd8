//! Calling Lua from Rust.

use super::state::Root;
use super::{FromLuaMulti, IntoLuaMulti, Lua, Result};

/// A handle to a function, written in Lua or in Rust.
#[derive(Clone, PartialEq)]
pub struct Function(pub(super) Root);

impl Function {
    /// Calls it. It cannot yield: for that, run it in a [`Thread`](super::Thread).
    pub fn call<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<R> {
        Lua::of(&self.0).enter(|stack| {
            let start = stack.begin_call()?;
            stack.push_root(&self.0)?;
            arguments.push_all(stack)?;
            let first = stack.finish_call(start)?;
            R::read_all(stack, first)
        })
    }
}
