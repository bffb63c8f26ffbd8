//! Coroutines.

use super::stack::Stack;
use super::state::Root;
use super::{Error, FromLuaMulti, Function, IntoLuaMulti, Lua, Result};
use crate::engine::{self, Context, ResumeStyle, Return, Status};

/// A handle to a coroutine.
#[derive(Clone, PartialEq)]
pub struct Thread(pub(super) Root);

/// What a coroutine is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadStatus {
    /// It has not started, or has yielded.
    Resumable,
    /// It is running, or waits for a coroutine that it resumed.
    Running,
    /// It has returned, or has been closed.
    Finished,
    /// An error or a limit has ended it.
    Error,
}

impl Lua {
    /// A coroutine that will run `body`.
    pub fn create_thread(&self, body: Function) -> Result<Thread> {
        self.enter(|stack| {
            let slot = stack.push_root(&body.0)?;
            stack.retry(|context| context.push(context.new_coroutine(context.function(slot)?)?))?;
            Ok(Thread(stack.root(stack.context.last())))
        })
    }
}

fn switch(context: &mut Context, style: ResumeStyle) -> engine::Result<Return> {
    context
        .return_resume(|context| context.thread(0), 1, style)?
        .map_err(|problem| context.bare_error(problem))
}

impl Thread {
    fn view<'a>(&self, stack: &'a Stack) -> Result<engine::Thread<'a>> {
        Ok(stack.view(&self.0)?.as_thread().expect("it is a thread"))
    }

    /// Starts it, or lets it go on, and returns what it yields or returns. An error that ends it has
    /// the coroutine's own traceback.
    pub fn resume<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<R> {
        self.run(|context| switch(context, ResumeStyle::Resume), arguments)
    }

    /// Closes its to-be-closed variables and ends it, as `coroutine.close` does. If an error has
    /// ended it already, that is returned again.
    pub fn close(&self) -> Result<()> {
        if self.status()? == ThreadStatus::Running {
            return Err(Error::runtime("cannot close a running coroutine"));
        }
        self.run(|context| switch(context, ResumeStyle::Close), ())
    }

    fn run<R: FromLuaMulti>(
        &self,
        switch: engine::NativeFunction,
        arguments: impl IntoLuaMulti,
    ) -> Result<R> {
        Lua::of(&self.0).enter(|stack| {
            let start = stack.begin_native_call(switch)?;
            (self, arguments).push_all(stack)?;
            let status = stack.finish_call(start)?;
            if stack.context.slot(status).is_truthy() {
                return R::read_all(stack, status + 1);
            }
            let sighting = stack.lua.sight(stack.context, self.view(stack)?, 0);
            Err(stack.error_of(status + 1, sighting))
        })
    }

    /// What it is doing.
    pub fn status(&self) -> Result<ThreadStatus> {
        Lua::of(&self.0).enter_plainly(|stack| {
            let thread = self.view(stack)?;
            // One that did not return keeps its frames until it is closed.
            let has_frames = stack.context.activations(thread).next().is_some();
            Ok(match thread.status() {
                Status::Suspended => ThreadStatus::Resumable,
                Status::Running | Status::Normal => ThreadStatus::Running,
                Status::Dead if has_frames => ThreadStatus::Error,
                Status::Dead => ThreadStatus::Finished,
            })
        })
    }
}
