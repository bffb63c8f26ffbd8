//! The embedding API, as a host program uses it.

mod callbacks;
mod checkpoints;
mod chunks;
mod conversions;
mod errors;
mod host_log;
#[cfg(feature = "hook")]
mod inspection;
mod lifetimes;
mod limits;
mod panics;
#[cfg(feature = "serde")]
mod serde;
mod tables;
mod threads;
mod user_data;

use std::cell::Cell;
use std::rc::Rc;

use moonstep_vm::{Error, FromLuaMulti, Lua, LuaOptions, Result, StdLib, UserData};

/// Runs a test on a new state, and again on one that collects at every safe point.
fn both(test: impl Fn(Lua) -> Result<()>) {
    for collects in [false, true] {
        let options = LuaOptions::new().collect_at_every_safe_point(collects);
        test(Lua::new_with(StdLib::ALL_SAFE, options).unwrap()).unwrap();
    }
}

/// Runs code as the chunk `test`.
fn eval<R: FromLuaMulti>(lua: &Lua, code: &str) -> Result<R> {
    lua.load(code).set_name("=test").eval()
}

#[track_caller]
fn failure(lua: &Lua, code: &str) -> Error {
    eval::<()>(lua, code).unwrap_err()
}

/// Gives scripts `through(f, ...)`, a host function that calls `f` and passes on what comes of it.
fn add_through(lua: &Lua) -> Result<()> {
    use moonstep_vm::{Function, MultiValue};
    let through = lua.create_function(|_, (function, arguments): (Function, MultiValue)| {
        function.call::<MultiValue>(arguments)
    })?;
    lua.globals().set("through", through)
}

/// Counts the drops of its tokens.
#[derive(Clone, Default)]
struct Drops(Rc<Cell<usize>>);

struct Token(Drops);

impl Drops {
    fn token(&self) -> Token {
        Token(self.clone())
    }

    fn count(&self) -> usize {
        self.0.get()
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.0.0.set(self.0.count() + 1);
    }
}

impl UserData for Token {}

/// Runs a test on a thread with the stack that Rust gives by default.
fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(test);
    thread.unwrap().join().unwrap();
}
