//! Running code that can look at a stopped program, and cannot change it.
//!
//! The code runs on a second machine, with its own stack, clock and heap. That heap never collects,
//! and is emptied whole. Its objects may point to the program's, but never the other way round:
//! the barrier refuses a write to any object of the program's, and a call of any of its native
//! functions that is not declared pure.

use super::{Binding, Context, EvaluationError, FrameAddress, Paused, Snippet, Value};
use crate::engine::error::{Error, Result};
use crate::engine::interpreter::Stub;
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Upvalue, flags};
use crate::engine::value::Raw;

impl Machine {
    /// Runs the call that `push` sets up.
    fn run_as_onlooker(
        &mut self,
        budget: u64,
        push: impl FnOnce(&mut Self) -> Result<()>,
    ) -> std::result::Result<(), EvaluationError> {
        self.clock.limit_to(budget);
        let start = self.offset_of(self.top);
        let outcome =
            push(self).and_then(|()| self.reenter(self.slot_at(start), Some(Stub::Protected)));
        if outcome.is_err() {
            self.return_to_thread(self.main_thread);
            self.abandon_reentry(self.slot_at(start));
        }
        EvaluationError::of(outcome, self, start)
    }

    fn unchangeable_upvalue(&mut self, value: Raw) -> Result<Gc<Upvalue>> {
        let copy = self.heap.closed_upvalue(value)?;
        copy.header.set(flags::OF_PROGRAM);
        Ok(copy)
    }
}

impl Context {
    /// False for a string or object that a read-only evaluation, or another program, has made. A
    /// lifetime cannot tell those from the program's own.
    pub(super) fn owns(&self, value: Raw) -> bool {
        let address = (value.as_object().map(|object| object.address()))
            .or(value.as_string().map(|string| string.address()));
        let heap = &self.machine().heap;
        address.is_none_or(|address| heap.can_collect() && heap.pages.owns(address))
    }

    /// Runs a snippet read-only, with one value for each of its upvalues, at any moment. `judge` is
    /// shown how that went, and the first result or the error. Only its budget can end it.
    ///
    /// It cannot start unless the values are the program's: the barrier guards no others.
    pub fn look<'a, T>(
        &'a self,
        snippet: Snippet,
        upvalues: &[Value<'a>],
        budget: u64,
        judge: impl FnOnce(std::result::Result<(), EvaluationError>, Value) -> T,
    ) -> T {
        if !upvalues.iter().all(|value| self.owns(value.0)) {
            return judge(Err(EvaluationError::CannotStart), Value::NIL);
        }
        let push = |onlooker: &mut Machine| {
            let copies = (upvalues.iter()).map(|value| onlooker.unchangeable_upvalue(value.0));
            let copies = copies.collect::<Result<Vec<_>>>()?;
            onlooker.push_snippet(snippet, &copies, &[])
        };
        self.look_at_call(push, budget, judge)
    }

    /// The same for the call that `push` sets up, above a slot for its status.
    pub(super) fn look_at_call<T>(
        &self,
        push: impl FnOnce(&mut Machine) -> Result<()>,
        budget: u64,
        judge: impl FnOnce(std::result::Result<(), EvaluationError>, Value) -> T,
    ) -> T {
        let Ok(mut onlooker) = self.machine().onlooker() else {
            return judge(Err(EvaluationError::CannotStart), Value::NIL);
        };
        onlooker.clock.poll_only_at_limit();
        // The hook is for the program's own marks and errors.
        let hook = self.outside().hook.take();
        let outcome = onlooker.run_as_onlooker(budget, push);
        self.outside().hook.set(hook);
        let status = onlooker.frame.base.get();
        let first = status.values(onlooker.top.since(status)).nth(1);
        let judgement = judge(outcome, first.map_or(Value::NIL, Value::new));
        self.outside().spare_heap.set(Some(Box::new(onlooker.heap)));
        judgement
    }
}

impl Paused<'_> {
    /// Like [`evaluate`](Self::evaluate), but the program runs on afterwards exactly as it would
    /// have: same serial numbers, same collections, same ticks. An attempt to change anything halts
    /// the evaluation with [`Halt::Refused`](crate::Halt::Refused).
    pub fn evaluate_read_only(
        &mut self,
        snippet: Snippet,
        bindings: &[Binding],
        varargs: FrameAddress,
        budget: u64,
    ) -> std::result::Result<(), EvaluationError> {
        self.forget_evaluation();
        let mut onlooker = self
            .machine()
            .onlooker()
            .map_err(|_| EvaluationError::CannotStart)?;
        let outcome = onlooker.run_as_onlooker(budget, |onlooker| {
            self.push_copies(onlooker, snippet, bindings, varargs)
        });
        self.onlooker = Some(onlooker);
        outcome
    }

    fn push_copies(
        &self,
        onlooker: &mut Machine,
        snippet: Snippet,
        bindings: &[Binding],
        varargs: FrameAddress,
    ) -> Result<()> {
        let copies = bindings.iter().map(|binding| {
            let value = match binding {
                Binding::Constant(constant) => onlooker.heap.constant(constant)?,
                variable => self.variable(variable).ok_or(Error::Raised)?.0,
            };
            onlooker.unchangeable_upvalue(value)
        });
        let copies = copies.collect::<Result<Vec<_>>>()?;
        onlooker.push_snippet(snippet, &copies, &self.varargs_at(varargs))
    }

    /// Drops the last evaluation's results.
    pub(super) fn forget_evaluation(&mut self) {
        self.evaluated = self.top..self.top;
        if let Some(onlooker) = self.onlooker.take() {
            self.outside().spare_heap.set(Some(Box::new(onlooker.heap)));
        }
    }
}

impl Drop for Paused<'_> {
    fn drop(&mut self) {
        self.forget_evaluation();
    }
}
