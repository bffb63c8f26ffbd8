//! How a native function returns, fails, and calls other functions.

use std::mem::MaybeUninit;

use super::{Context, Thread, Value};
use crate::engine::error::{Error, Result};
use crate::engine::interpreter::Stub;
use crate::engine::object::{FramePointer, ResumeStyle};

pub type NativeFunction = fn(&mut Context) -> Result<Return>;

/// The rest of a native function, which is told the slot where its callee's results start.
pub type Continuation = fn(&mut Context, usize) -> Result<Return>;

/// What a native function wants done next. Return it as soon as you have it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Return(usize);

impl Return {
    /// No result, and nil in the function's place.
    const NONE: Self = Self(0);
    /// One result, in the function's place.
    const ONE: Self = Self(1);
    /// A stub has been pushed, and must make its call.
    pub(in crate::engine) const CALL: Self = Self(2);
    pub(in crate::engine) const YIELD: Self = Self(3);
    /// A coroutine has been switched to, and must be set going.
    pub(in crate::engine) const RESUMED: Self = Self(4);
    /// The rest stand for as many values from the top of the stack as they exceed this by.
    const FROM_TOP: usize = 5;

    pub(in crate::engine) fn from_top(count: usize) -> Self {
        Self(Self::FROM_TOP + count)
    }

    /// Whether the function has ended.
    pub(in crate::engine) fn has_results(self) -> bool {
        self.is_in_place() || self.0 >= Self::FROM_TOP
    }

    #[inline(always)]
    pub(in crate::engine) fn is_in_place(self) -> bool {
        self.0 <= Self::ONE.0
    }

    #[inline(always)]
    pub(in crate::engine) fn count(self) -> usize {
        if self.is_in_place() {
            self.0
        } else {
            self.0 - Self::FROM_TOP
        }
    }
}

impl Context {
    #[inline(always)]
    pub(crate) fn return_none(&self) -> Result<Return> {
        self.base().sub(1).set(Value::NIL.0);
        Ok(Return::NONE)
    }

    #[inline(always)]
    pub(crate) fn return_one<'a>(&'a self, value: impl Into<Value<'a>>) -> Result<Return> {
        self.base().sub(1).set(value.into().0);
        Ok(Return::ONE)
    }

    #[inline(always)]
    pub(crate) fn return_all<'a, const N: usize>(
        &'a self,
        values: [Value<'a>; N],
    ) -> Result<Return> {
        let machine = self.machine();
        let first = machine.reserve_few(N)?;
        for (offset, value) in values.into_iter().enumerate() {
            first.add(offset).set(value.0);
        }
        machine.top = first.add(N);
        Ok(Return(Return::FROM_TOP + N))
    }

    /// Returns the slots from `first` to the last.
    #[inline(always)]
    pub(crate) fn return_from(&self, first: usize) -> Result<Return> {
        match self.count().saturating_sub(first) {
            1 => self.return_one(self.last()),
            count => Ok(Return(Return::FROM_TOP + count)),
        }
    }

    /// Raises any value as an error.
    #[cold]
    pub(crate) fn raise<'a>(&'a self, value: impl Into<Value<'a>>) -> Error {
        self.machine().raise(value.into().0)
    }

    /// Raises a message, after the place that this function was called from.
    #[cold]
    pub(crate) fn error(&self, message: impl AsRef<[u8]>) -> Error {
        self.error_at(1, message.as_ref())
    }

    /// The place of the function `level` calls down as it starts a message, if that is a Lua one.
    pub(crate) fn location(&self, level: usize) -> Vec<u8> {
        self.machine()
            .function_frames()
            .nth(level)
            .map_or_else(Vec::new, FramePointer::location)
    }

    /// Raises a message, after that [`location`](Self::location).
    #[cold]
    pub(crate) fn error_at(&self, level: usize, message: &[u8]) -> Error {
        let location = self.location(level);
        self.machine().raise_joined(&[&location, message])
    }

    /// For a slot or upvalue that the `debug` library has left unfit for the function's work.
    #[cold]
    #[inline(never)]
    pub(crate) fn changed_value_error(&self) -> Error {
        self.error("a value that a native function was using has been changed")
    }

    /// Raises a message as it is.
    #[cold]
    pub(crate) fn bare_error(&self, message: impl AsRef<[u8]>) -> Error {
        self.machine().raise_message(message.as_ref())
    }

    /// Calls the value in the slot `function`, with all later slots as arguments. Its results
    /// replace them. The callee cannot yield, and an error must be passed on.
    #[inline]
    pub(crate) fn call(&mut self, function: usize) -> Result<()> {
        self.machine().report_writes()?;
        let function = self.address(function);
        self.machine().reenter(function, None)
    }

    /// [`call`](Self::call), leaving exactly one result.
    #[inline]
    pub(crate) fn call_for_one(&mut self, function: usize) -> Result<()> {
        self.call(function)?;
        self.set_count(function + 1)
    }

    /// Like [`call`](Self::call) of the slot after `status`, but it catches errors, and leaves what
    /// `pcall` would from `status` on.
    pub(crate) fn call_protected(&mut self, status: usize) -> Result<()> {
        let status = self.address(status + 1).sub(1);
        self.machine().reenter(status, Some(Stub::Protected))
    }

    /// Like [`call`](Self::call), but with no Rust recursion, so that the callee can yield: this
    /// function returns now, and `continuation` runs in its frame later.
    pub(crate) fn call_then(
        &mut self,
        function: usize,
        continuation: Continuation,
    ) -> Result<Return> {
        let function = self.address(function);
        self.machine().push_stub(Stub::Continue, function)?;
        self.machine()
            .frame
            .continuation
            .set(MaybeUninit::new(continuation));
        Ok(Return::CALL)
    }

    /// [`call_then`](Self::call_then), where the reference does not let the callee yield.
    pub(crate) fn call_unyielding_then(
        &mut self,
        function: usize,
        continuation: Continuation,
    ) -> Result<Return> {
        self.call_then(function, continuation)
            .inspect(|_| self.machine().forbid_yields_within_stub())
    }

    /// Ends as `pcall` of all the slots does.
    #[inline]
    pub(crate) fn return_protected_call(&mut self) -> Result<Return> {
        let function = self.address(0);
        self.machine()
            .push_protected(Stub::Protected, function)
            .map(|_| Return::CALL)
    }

    /// The same from slot 1 on, with the message handler in slot 0.
    #[inline]
    pub(crate) fn return_handled_call(&mut self) -> Result<Return> {
        let function = self.address(1);
        self.machine()
            .push_protected(Stub::Handled, function)
            .map(|_| Return::CALL)
    }

    /// Whether a thread could yield now, if it were running.
    pub(crate) fn is_yieldable(&self, thread: Thread) -> bool {
        self.machine().is_yieldable(thread.0)
    }

    /// Ends by yielding all the slots. The values of the next resume are this function's results.
    #[inline]
    pub(crate) fn return_yield(&self) -> Result<Return> {
        match self.running_thread() {
            thread if self.is_yieldable(thread) => Ok(Return::YIELD),
            thread if thread.0 == self.main_thread().0 => {
                Err(self.bare_error("attempt to yield from outside a coroutine"))
            }
            _ => Err(self.bare_error("attempt to yield across a C-call boundary")),
        }
    }

    /// Ends by resuming a coroutine with the slots from `first` on; or says why it cannot.
    #[inline]
    pub(crate) fn return_resume(
        &mut self,
        coroutine: impl FnOnce(&Self) -> Result<Thread>,
        first: usize,
        style: ResumeStyle,
    ) -> Result<std::result::Result<Return, &'static str>> {
        let (coroutine, count) = (coroutine(self)?.0, self.count().saturating_sub(first));
        Ok(self
            .machine()
            .switch_to_coroutine(coroutine, count, style)?
            .map_or(Ok(Return::RESUMED), Err))
    }
}
