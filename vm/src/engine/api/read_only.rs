//! Running code that can look at a stopped program, and cannot change it.
//!
//! The code runs on a second machine, with its own stack, clock and heap. That heap never collects,
//! and is emptied whole. Its objects may point to the program's, but never the other way round:
//! the barrier refuses a write to any object of the program's, and a call of any of its native
//! functions that is not declared pure.

use super::{Binding, EvaluationError, FrameAddress, Paused, Snippet};
use crate::engine::error::{Error, Result};
use crate::engine::interpreter::Stub;
use crate::engine::machine::Machine;
use crate::engine::object::flags;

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
        onlooker.clock.limit_to(budget);
        let start = onlooker.offset_of(onlooker.top);
        let outcome = self
            .push_copies(&mut onlooker, snippet, bindings, varargs)
            .and_then(|()| onlooker.reenter(onlooker.slot_at(start), Some(Stub::Protected)));
        if outcome.is_err() {
            onlooker.return_to_thread(onlooker.main_thread);
            onlooker.abandon_reentry(onlooker.slot_at(start));
        }
        let outcome = EvaluationError::of(outcome, &onlooker, start);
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
            onlooker
                .heap
                .closed_upvalue(value)
                .inspect(|copy| copy.header.set(flags::OF_PROGRAM))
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
