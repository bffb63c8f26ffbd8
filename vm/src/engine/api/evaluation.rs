//! Running code in a stopped program, on the variables of its own frames.

use std::sync::Arc;

use moonstep_compiler::{Constant, Proto, Register, UpvalueIndex};

use super::{FrameAddress, Paused, Value};
use crate::engine::error::{Error, Halt, Result};
use crate::engine::interpreter::Stub;
use crate::engine::object::{Gc, ThreadObject, Upvalue};
use crate::engine::value::Raw;

/// The variable that an upvalue of the evaluated code stands for. An assignment changes it.
#[derive(Clone, Debug, PartialEq)]
pub enum Binding {
    /// A register of a Lua function that is active.
    Register(FrameAddress, Register),
    /// An upvalue of one.
    Upvalue(FrameAddress, UpvalueIndex),
    /// A variable of its own, with this value.
    Constant(Constant),
    /// A variable of its own, with the table of globals.
    Globals,
}

/// Code to run in a stopped program.
pub struct Snippet<'a> {
    /// Its main function.
    pub main: Arc<Proto>,
    /// The name of its chunk.
    pub name: &'a [u8],
    /// The text that it was compiled from.
    pub source: &'a [u8],
}

/// Why an evaluation gave no results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvaluationError {
    /// It raised an error, which is the one value of [`Paused::evaluated`].
    Raised,
    /// There was no memory or stack to start it, or a binding named no variable.
    CannotStart,
    /// It ran out of ticks, or called `os.exit`.
    Halted(Halt),
}

/// Registers that were captured for the evaluation alone. Their own function will not close them.
type Borrowed = Vec<(Gc<ThreadObject>, usize)>;

impl Paused<'_> {
    /// Runs a snippet, with one binding for each of its upvalues, and with the `...` of the
    /// activation at `varargs`. It may spend `budget` ticks, which the program's clock does not
    /// count. Whatever it changes stays changed.
    pub fn evaluate(
        &mut self,
        snippet: Snippet,
        bindings: &[Binding],
        varargs: FrameAddress,
        budget: u64,
    ) -> std::result::Result<(), EvaluationError> {
        let start = self.evaluated.start;
        let (thread, clock, mut borrowed) =
            (self.machine().thread, self.machine().clock, Borrowed::new());
        self.machine().top = self.machine().slot_at(start);
        self.machine().clock.limit_to(budget);
        let outcome = self
            .push_evaluation(snippet, bindings, varargs, &mut borrowed)
            .and_then(|()| {
                let machine = self.machine();
                machine.reenter(machine.slot_at(start), Some(Stub::Protected))
            });

        let machine = self.context.machine();
        machine.clock = clock;
        if outcome.is_err() {
            machine.return_to_thread(thread);
            machine.abandon_reentry(machine.slot_at(start));
        }
        for (thread, offset) in borrowed {
            thread.release(&mut machine.heap, thread.stack.get().add(offset));
        }
        self.evaluated.end = machine.offset_of(machine.top);
        match outcome {
            Ok(()) if machine.slot_at(start).get().is_truthy() => Ok(()),
            Ok(()) => Err(EvaluationError::Raised),
            Err(Error::Halted) => Err(EvaluationError::Halted(machine.halt)),
            Err(_) => Err(EvaluationError::CannotStart),
        }
    }

    /// The results of the last evaluation, or its error.
    pub fn evaluated(&self) -> impl Iterator<Item = Value<'_>> {
        self.values(&self.evaluated).skip(1)
    }

    /// Pushes a slot for the status, the function, and its arguments.
    fn push_evaluation(
        &self,
        snippet: Snippet,
        bindings: &[Binding],
        varargs: FrameAddress,
        borrowed: &mut Borrowed,
    ) -> Result<()> {
        let upvalues = bindings
            .iter()
            .map(|binding| self.bind(binding, borrowed))
            .collect::<Result<Vec<_>>>()?;
        let arguments: Vec<_> = self
            .activation(varargs)
            .into_iter()
            .flat_map(|frame| frame.varargs())
            .map(|value| value.0)
            .collect();
        let machine = self.machine();
        let chunk = machine.heap.load(snippet.main, snippet.name)?;
        machine.keep_source(&chunk, snippet.source);
        let closure = machine.heap.closure(chunk.main(), |_, index| {
            upvalues.get(index).copied().ok_or(Error::Raised)
        })?;
        [Raw::NIL, closure.into()]
            .into_iter()
            .chain(arguments)
            .try_for_each(|value| machine.push(value))
    }

    fn bind(&self, binding: &Binding, borrowed: &mut Borrowed) -> Result<Gc<Upvalue>> {
        let value = match *binding {
            Binding::Register(address, register) => {
                let activation = self
                    .activation(address)
                    .filter(|frame| frame.register(register).is_some());
                let (thread, activation) = self
                    .thread_at(address)
                    .zip(activation)
                    .ok_or(Error::Raised)?;
                let slot = activation.frame.base.get().add(register.into());
                if thread
                    .all_open_upvalues()
                    .all(|upvalue| upvalue.slot() != slot)
                {
                    borrowed.push((thread, slot.since(thread.stack.get())));
                }
                let heap = &mut self.machine().heap;
                heap.remember(thread);
                return thread.capture(heap, slot);
            }
            Binding::Upvalue(address, index) => {
                let closure = self
                    .activation(address)
                    .and_then(|frame| frame.function().0.as_closure());
                return closure
                    .and_then(|closure| closure.upvalues().nth(index.into()))
                    .ok_or(Error::Raised);
            }
            Binding::Constant(ref constant) => self.machine().heap.constant(constant)?,
            Binding::Globals => self.machine().globals.into(),
        };
        self.machine().heap.closed_upvalue(value)
    }
}
