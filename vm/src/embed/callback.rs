//! Rust closures as Lua functions.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use super::stack::Stack;
use super::{Error, ErrorKind, FromLuaMulti, Function, IntoLuaMulti, Lua, Result};
use crate::engine::{self, Context, Return};

/// A host function that finds its arguments in the slots, and says where its results start.
pub trait Body: Fn(&mut Stack) -> Result<usize> + 'static {}

impl<F: Fn(&mut Stack) -> Result<usize> + 'static> Body for F {}

impl Lua {
    /// A Lua function that calls `function`. The closure is dropped when that is collected.
    ///
    /// A panic in it cannot be caught by a script. It goes on from the call into Lua that led to it.
    pub fn create_function<F, A, R>(&self, function: F) -> Result<Function>
    where
        F: Fn(&Lua, A) -> Result<R> + 'static,
        A: FromLuaMulti + 'static,
        R: IntoLuaMulti + 'static,
    {
        self.create_callback(body_of(function))
    }

    /// The same for a closure that changes its state. A call of it from within itself is an error.
    pub fn create_function_mut<F, A, R>(&self, function: F) -> Result<Function>
    where
        F: FnMut(&Lua, A) -> Result<R> + 'static,
        A: FromLuaMulti + 'static,
        R: IntoLuaMulti + 'static,
    {
        self.create_function(exclusive(function))
    }

    pub(super) fn create_callback(&self, body: impl Body) -> Result<Function> {
        let lua = self.view();
        self.create_closure(move |context: &mut Context| {
            let mut stack = Stack::new(&lua, context);
            let run = || body(&mut stack).map_err(|error| stack.raise(error));
            let outcome = catch_unwind(AssertUnwindSafe(run));
            match (outcome, lua.state().halt.take()) {
                (Ok(Ok(first)), None) => {
                    // A host function may take any time, though it counts as one tick.
                    context.check_limits()?;
                    match context.count() - first {
                        0 => context.return_none(),
                        _ => context.return_from(first),
                    }
                }
                (Err(panic), _) => Err(context.halt_for_panic(panic)),
                (_, Some(halt)) => Err(context.halt(halt)),
                (Ok(Err(error)), None) => Err(error),
            }
        })
    }

    pub(super) fn create_closure(
        &self,
        closure: impl Fn(&mut Context) -> engine::Result<Return> + 'static,
    ) -> Result<Function> {
        let closure = Rc::new(closure);
        self.allocate(|context| Ok(context.new_closure(Rc::clone(&closure))?.into()))
            .map(Function)
    }
}

pub(super) fn body_of<A: FromLuaMulti, R: IntoLuaMulti>(
    function: impl Fn(&Lua, A) -> Result<R> + 'static,
) -> impl Body {
    move |stack: &mut Stack| {
        let arguments = A::read_all(stack, 0)?;
        stack.answer(|lua| function(lua, arguments))
    }
}

pub(super) fn exclusive<A, R>(
    function: impl FnMut(&Lua, A) -> Result<R>,
) -> impl Fn(&Lua, A) -> Result<R> {
    let function = RefCell::new(function);
    move |lua, arguments| match function.try_borrow_mut() {
        Ok(mut function) => function(lua, arguments),
        Err(_) => {
            let message = "a mutable host function was called from within itself";
            Err(Error::new(ErrorKind::Borrowed, message))
        }
    }
}

impl Stack<'_> {
    /// Runs a host function and pushes its results. Returns the slot of the first.
    #[inline(always)]
    pub(super) fn answer<R: IntoLuaMulti>(
        &mut self,
        function: impl FnOnce(&Lua) -> Result<R>,
    ) -> Result<usize> {
        let results = self.lend(function)?;
        let first = self.context.count();
        results.push_all(self)?;
        Ok(first)
    }
}
