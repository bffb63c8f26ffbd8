//! Entering a state, and moving values between its slots and Rust.

use std::panic::resume_unwind;

use super::state::Root;
use super::{
    AnyUserData, Error, ErrorKind, FromLua, FromLuaMulti, Function, IntoLuaMulti, Lua, LuaString,
    Result, Table, Thread, Value,
};
use crate::engine::{self, Context, Kind, NativeFunction};

/// How deeply host functions and conversions can nest, counted together. It is what stops a
/// [`FromLua`] that follows a cycle of tables.
pub const MAX_HOST_NESTING: u32 = 220;

/// A state that has been entered. Nothing outside the crate can name it.
pub struct Stack<'a> {
    pub(super) lua: &'a Lua,
    pub(super) context: &'a mut Context,
    /// The slot whose conversion has failed, for the message of a bad argument.
    pub(super) bad_slot: Option<usize>,
}

/// Closes a state that was dropped while it was in use, however that use ends.
struct Leaving<'a>(&'a Lua);

impl Drop for Leaving<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.0.state().is_disowned.get() {
            self.0.close_if_at_rest();
        }
    }
}

impl Lua {
    /// Runs `action` on slots of its own. This is a safe point, since a host may allocate for ever
    /// without running any Lua code.
    #[inline(always)]
    pub(super) fn enter<T>(&self, action: impl FnOnce(&mut Stack) -> Result<T>) -> Result<T> {
        self.enter_plainly(|stack| {
            if stack.context.is_collection_due() {
                stack.safe_point()?;
            }
            action(stack)
        })
    }

    /// The same without the safe point, for what allocates nothing.
    #[inline(always)]
    pub(super) fn enter_plainly<T>(
        &self,
        action: impl FnOnce(&mut Stack) -> Result<T>,
    ) -> Result<T> {
        let _leaving = Leaving(self);
        let entered = (self.shared).enter(|context| action(&mut Stack::new(self, context)));
        entered.unwrap_or_else(|| Err(self.unavailable()))
    }

    /// For what neither allocates nor runs any Lua code, and so works whatever limit has been met.
    pub(super) fn with_context<T>(&self, action: impl FnOnce(&Context) -> T) -> Result<T> {
        self.enter_plainly(|stack| Ok(action(stack.context)))
    }

    /// Makes an object.
    pub(super) fn allocate(
        &self,
        make: impl Fn(&Context) -> engine::Result<engine::Value>,
    ) -> Result<Root> {
        self.enter(|stack| stack.retry(|context| Ok(Root::new(&self.shared, make(context)?))))
    }

    #[cold]
    fn unavailable(&self) -> Error {
        if self.shared.is_closed() {
            Error::new(ErrorKind::Closed, "the Lua state has been dropped")
        } else {
            let message = "the Lua state cannot be used from its host, its hook or a destructor";
            Error::new(ErrorKind::Busy, message)
        }
    }
}

impl<'a> Stack<'a> {
    #[inline(always)]
    pub(super) fn new(lua: &'a Lua, context: &'a mut Context) -> Self {
        Self {
            lua,
            context,
            bad_slot: None,
        }
    }

    #[cold]
    fn safe_point(&mut self) -> Result<()> {
        // No finalizer may run while a halt waits for a host function to return.
        if self.lua.state().halt.get().is_some() {
            return Ok(());
        }
        self.lua.forget_unwanted_errors();
        let outcome = self.context.collect_if_due();
        self.check(outcome)
    }

    /// Allocates. At the memory limit, it collects and tries once more.
    #[inline(always)]
    pub(super) fn retry<T>(&mut self, action: impl Fn(&Context) -> engine::Result<T>) -> Result<T> {
        let outcome = self.context.with_room(action);
        self.check(outcome)
    }

    /// Runs the host's code, which may enter the state in turn.
    #[inline(always)]
    pub(super) fn lend<T>(&mut self, action: impl FnOnce(&Lua) -> Result<T>) -> Result<T> {
        let lua = self.lua;
        if lua.shared.loans() >= MAX_HOST_NESTING {
            return Err(Error::runtime(
                "C stack overflow (host functions or conversions nest too deeply)",
            ));
        }
        lua.shared.lend(self.context, || action(lua))
    }

    /// Turns the machine's failure into the host's, which must be passed on at once.
    #[inline(always)]
    pub(super) fn check<T>(&self, outcome: engine::Result<T>) -> Result<T> {
        outcome.map_err(|error| self.fail(error))
    }

    #[cold]
    fn fail(&self, error: engine::Error) -> Error {
        match error {
            engine::Error::OutOfMemory => {
                self.context.note_starvation();
                Error::out_of_memory()
            }
            engine::Error::Raised if self.context.is_memory_error(self.context.raised()) => {
                self.fail(engine::Error::OutOfMemory)
            }
            engine::Error::Raised => Error::runtime(self.plain_text(self.context.raised())),
            engine::Error::Halted => {
                if let Some(panic) = self.context.take_panic() {
                    resume_unwind(panic);
                }
                let halt = self.context.halt_reason();
                if self.context.native_depth() > 0 {
                    self.lua.state().halt.set(Some(halt));
                }
                Error::of_halt(halt)
            }
        }
    }

    /// Fails if the host function that is running has met a halt.
    #[inline(always)]
    pub(super) fn check_halt(&self) -> Result<()> {
        let halt = self.lua.state().halt.get();
        halt.map_or(Ok(()), |halt| Err(Error::of_halt(halt)))
    }

    pub(super) fn plain_text(&self, value: engine::Value) -> String {
        let mut text = Vec::new();
        self.context.write_plainly(&mut text, value);
        String::from_utf8_lossy(&text).into_owned()
    }

    #[inline(always)]
    pub(super) fn root<'v>(&self, value: impl Into<engine::Value<'v>>) -> Root {
        Root::new(&self.lua.shared, value.into())
    }

    /// What a handle stands for.
    #[inline(always)]
    pub(super) fn view(&self, root: &Root) -> Result<engine::Value<'_>> {
        root.get(self.context).ok_or_else(|| {
            let message = "the value belongs to another Lua state";
            Error::new(ErrorKind::ForeignHandle, message)
        })
    }

    /// Adds a slot, and returns its number.
    #[inline(always)]
    pub(super) fn push<'v>(&'v self, value: impl Into<engine::Value<'v>>) -> Result<usize> {
        self.check(self.context.push(value))
    }

    #[inline(always)]
    pub(super) fn push_root(&self, root: &Root) -> Result<usize> {
        self.push(self.view(root)?)
    }

    #[inline]
    pub(super) fn push_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.retry(|context| context.push(context.new_string(bytes)?).map(drop))
    }

    pub(super) fn push_value(&self, value: &Value) -> Result<()> {
        match *value {
            Value::Nil => self.push(engine::Value::NIL),
            Value::Boolean(value) => self.push(value),
            Value::Integer(value) => self.push(value),
            Value::Number(value) => self.push(value),
            Value::String(LuaString(ref root))
            | Value::Table(Table(ref root))
            | Value::Function(Function(ref root))
            | Value::Thread(Thread(ref root))
            | Value::UserData(AnyUserData(ref root)) => self.push_root(root),
        }
        .map(drop)
    }

    /// A value that stays good after the state is left.
    pub(super) fn keep(&self, value: engine::Value) -> Value {
        match value.kind() {
            Kind::Nil => Value::Nil,
            Kind::Boolean(value) => Value::Boolean(value),
            Kind::Integer(value) => Value::Integer(value),
            Kind::Float(value) => Value::Number(value),
            Kind::String(_) => Value::String(LuaString(self.root(value))),
            Kind::Table(_) => Value::Table(Table(self.root(value))),
            Kind::Function(_) => Value::Function(Function(self.root(value))),
            Kind::Thread(_) => Value::Thread(Thread(self.root(value))),
            _ => Value::UserData(AnyUserData(self.root(value))),
        }
    }

    /// Converts a slot by way of a [`Value`].
    #[inline(never)]
    pub(super) fn convert<T: FromLua>(&mut self, slot: usize) -> Result<T> {
        let value = self.keep(self.context.slot(slot));
        self.lend(|lua| T::from_lua(value, lua))
    }

    /// Starts a call by pushing its message handler. The function and the arguments come next.
    #[inline(always)]
    pub(super) fn begin_call(&self) -> Result<usize> {
        let held = self.lua.state().held.borrow();
        self.push_root(held.handler.as_ref().expect("an open state has one"))
    }

    /// Makes the call that was begun at `start`, and returns the slot of its first result.
    #[inline(always)]
    pub(super) fn finish_call(&mut self, start: usize) -> Result<usize> {
        self.check_halt()?;
        let outcome = self.context.call_handled(start);
        if outcome.is_ok() && self.context.slot(start).is_truthy() {
            Ok(start + 1)
        } else {
            Err(self.failure_of_call(outcome, start + 1))
        }
    }

    /// Calls a native function of the crate's own, for work that can run Lua code.
    pub(super) fn call_native<R: FromLuaMulti>(
        &mut self,
        function: NativeFunction,
        arguments: impl IntoLuaMulti,
    ) -> Result<R> {
        let start = self.begin_native_call(function)?;
        arguments.push_all(self)?;
        let first = self.finish_call(start)?;
        R::read_all(self, first)
    }

    pub(super) fn begin_native_call(&mut self, function: NativeFunction) -> Result<usize> {
        let start = self.begin_call()?;
        self.retry(|context| context.push(context.new_function(function, &[])?))?;
        Ok(start)
    }
}
