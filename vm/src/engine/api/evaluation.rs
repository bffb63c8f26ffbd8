//! Running code in a stopped program, on the variables of its own frames.

use moonstep_compiler::{Capture, Constant, Register, Sealed, UpvalueIndex};

use super::{FrameAddress, Paused, Value};
use crate::engine::error::{Error, Halt, Result};
use crate::engine::interpreter::Stub;
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Status, ThreadObject, Upvalue};
use crate::engine::runtime::EVALUATION_MEMORY;
use crate::engine::value::{Raw, Slot};

/// The variable that an upvalue of the evaluated code stands for. An assignment changes it.
#[derive(Clone, Debug, PartialEq)]
pub enum Binding {
    /// A register of a Lua function that has not returned. One that the machine relies on, such as
    /// a callee's or a loop's, can be bound only read-only.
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
    pub main: Sealed,
    /// The name of its chunk.
    pub name: &'a [u8],
}

impl Snippet<'_> {
    /// Whether a function that it makes, which may outlive it, has this upvalue too.
    fn passes_on(&self, index: UpvalueIndex) -> bool {
        let mut upvalues = self.main.children.iter().flat_map(|child| &child.upvalues);
        upvalues.any(|upvalue| upvalue.capture == Capture::Upvalue(index))
    }
}

/// Why an evaluation gave no results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvaluationError {
    /// It raised an error, which is the one value of [`Paused::evaluated`].
    Raised,
    /// There was no memory or stack to start it, or a binding named no variable.
    CannotStart,
    /// The program was interrupted in the middle of native code, and can only be looked at there.
    InNativeWork,
    /// It ran out of ticks, called `os.exit`, or was refused a change.
    Halted(Halt),
}

/// How far an evaluation may run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowance {
    /// The ticks that it may spend.
    pub ticks: u64,
    /// How far it may go in the tick after those.
    checks: u32,
}

impl From<u64> for Allowance {
    fn from(ticks: u64) -> Self {
        Self { ticks, checks: 0 }
    }
}

/// Names the results of an evaluation, for as long as the program is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kept(usize);

/// Registers that were captured for the evaluation alone, and are closed as it ends.
type Borrowed = Vec<(Gc<ThreadObject>, usize)>;

impl Paused<'_> {
    /// Runs a snippet, with one binding for each of its upvalues, and with the `...` of the
    /// activation at `varargs`. The program's clock does not count its ticks. Whatever it changes
    /// stays changed.
    pub fn evaluate(
        &mut self,
        snippet: Snippet,
        bindings: &[Binding],
        varargs: FrameAddress,
        allowance: Allowance,
    ) -> std::result::Result<(), EvaluationError> {
        if self.machine().is_in_native_work {
            return Err(EvaluationError::InNativeWork);
        }
        self.forget_evaluation();
        let held = self.hold_idle_threads(bindings)?;
        let (moment, machine) = (self.moment(), self.machine());
        let (start, thread) = (machine.offset_of(machine.top), machine.thread);
        let (clock, limit) = (machine.clock, machine.heap.pages.limit);
        machine.clock.evaluating_at = Some(moment);
        machine.set_alarm(None);
        // What a watch keeps alive must make no difference to a collection.
        if let Some(write) = machine.writes.first_mut() {
            (write.old, write.new) = (Raw::NIL, Raw::NIL);
        }
        machine.clock.limit_to(allowance.ticks);
        (machine.clock.checks, machine.clock.limit_checks) = (0, allowance.checks);
        machine.heap.pages.limit = limit.min(
            machine
                .heap
                .pages
                .bytes_in_use()
                .saturating_add(EVALUATION_MEMORY),
        );
        let mut borrowed = Borrowed::new();
        let upvalues = (0..=UpvalueIndex::MAX)
            .zip(bindings)
            .map(|(index, binding)| self.bind(binding, snippet.passes_on(index), &mut borrowed));
        let outcome = upvalues.collect::<Result<Vec<_>>>().and_then(|upvalues| {
            let arguments = self.varargs_at(varargs);
            let machine = self.machine();
            machine.push_snippet(snippet, &upvalues, &arguments)?;
            machine.reenter(machine.slot_at(start), Some(Stub::Protected))
        });

        let machine = self.context.machine();
        self.reached = Allowance {
            ticks: (machine.clock.ticks() - clock.ticks()).saturating_sub(1),
            checks: machine.clock.checks,
        };
        (machine.clock, machine.heap.pages.limit) = (clock, limit);
        machine.choose_call_barrier();
        if outcome.is_err() {
            machine.return_to_thread(thread);
            machine.abandon_reentry(machine.slot_at(start));
        }
        for (thread, offset) in borrowed {
            thread.release(&mut machine.heap, thread.stack.get().add(offset));
        }
        for (thread, status) in held {
            thread.status.set(status);
        }
        self.evaluated = start..machine.offset_of(machine.top);
        EvaluationError::of(outcome, machine, start)
    }

    /// What would halt the last [`evaluate`](Self::evaluate) just where Ctrl-C has.
    pub fn reached(&self) -> Allowance {
        self.reached
    }

    /// Keeps the threads whose registers are bound from being collected, resumed or closed, which
    /// would take those registers away. Returns the statuses to put back.
    fn hold_idle_threads(
        &self,
        bindings: &[Binding],
    ) -> std::result::Result<Vec<(Gc<ThreadObject>, Status)>, EvaluationError> {
        let threads = bindings.iter().filter_map(|binding| match *binding {
            Binding::Register(address, _) => self.thread_at(address),
            _ => None,
        });
        let held: Vec<_> = threads
            .map(|thread| (thread, thread.status.get()))
            .filter(|(_, status)| matches!(status, Status::Suspended | Status::Dead))
            .collect();
        let machine = self.machine();
        machine.top = machine.slot_at(self.top);
        for &(thread, _) in &held {
            machine
                .push(thread.into())
                .map_err(|_| EvaluationError::CannotStart)?;
        }
        held.iter()
            .for_each(|(thread, _)| thread.status.set(Status::Normal));
        Ok(held)
    }

    /// The results of the last evaluation, or its error.
    pub fn evaluated(&self) -> impl Iterator<Item = Value<'_>> {
        let (first, count) = match &self.onlooker {
            Some(onlooker) => (
                onlooker.frame.base.get(),
                onlooker.top.since(onlooker.frame.base.get()),
            ),
            None => (
                self.machine().slot_at(self.evaluated.start),
                self.evaluated.len(),
            ),
        };
        first.values(count).skip(1).map(Value::new)
    }

    /// Keeps those results alive until the program goes on, unless the evaluation was read-only.
    pub fn keep_evaluated(&mut self) -> Option<Kept> {
        if self.onlooker.is_some() {
            return None;
        }
        self.top = self.evaluated.end;
        self.kept.push(self.evaluated.clone());
        Some(Kept(self.kept.len() - 1))
    }

    /// Results that were kept at this stop.
    pub fn kept(&self, kept: Kept) -> impl Iterator<Item = Value<'_>> {
        let offsets = self.kept.get(kept.0).into_iter();
        offsets.flat_map(|offsets| self.values(offsets).skip(1))
    }

    pub(super) fn varargs_at(&self, address: FrameAddress) -> Vec<Raw> {
        self.activation(address)
            .into_iter()
            .flat_map(|frame| frame.varargs())
            .map(|value| value.0)
            .collect()
    }

    /// A register's thread and slot.
    pub(super) fn locate(
        &self,
        address: FrameAddress,
        register: Register,
    ) -> Option<(Gc<ThreadObject>, Slot)> {
        let activation = self
            .activation(address)
            .filter(|frame| frame.register(register).is_some())?;
        Some((
            self.thread_at(address)?,
            activation.frame.base.get().add(register.into()),
        ))
    }

    /// The upvalue through which closures share a variable, if there is one.
    pub(super) fn shared_variable(&self, variable: &Binding) -> Option<Gc<Upvalue>> {
        match *variable {
            Binding::Register(address, register) => {
                let (thread, slot) = self.locate(address, register)?;
                thread
                    .all_open_upvalues()
                    .find(|upvalue| upvalue.slot() == slot)
            }
            Binding::Upvalue(address, index) => self
                .activation(address)?
                .function()
                .0
                .as_closure()?
                .upvalues()
                .nth(index.into()),
            Binding::Constant(_) | Binding::Globals => None,
        }
    }

    /// The value of any binding but a constant.
    pub fn variable(&self, variable: &Binding) -> Option<Value<'_>> {
        match *variable {
            Binding::Register(address, register) => self.activation(address)?.register(register),
            Binding::Globals => Some(self.globals().into()),
            _ => self
                .shared_variable(variable)
                .map(|upvalue| Value::new(upvalue.slot().get())),
        }
    }

    /// A variable that is passed on stays shared until its scope ends. Any other register is borrowed.
    fn bind(
        &self,
        binding: &Binding,
        is_passed_on: bool,
        borrowed: &mut Borrowed,
    ) -> Result<Gc<Upvalue>> {
        if let Some(upvalue) = self.shared_variable(binding) {
            return Ok(upvalue);
        }
        let value = match *binding {
            Binding::Register(address, register) => {
                let (thread, slot) = self.locate(address, register).ok_or(Error::Raised)?;
                let activation = (self.activation(address))
                    .filter(|&activation| self.is_free(activation, register))
                    .ok_or(Error::Raised)?;
                if is_passed_on && activation.has_variable_in(register) {
                    let closure = Machine::closure_at(activation.frame.base.get());
                    closure.code().close_at_exits(register);
                } else {
                    borrowed.push((thread, slot.since(thread.stack.get())));
                }
                let heap = &mut self.machine().heap;
                heap.remember(thread);
                return thread.capture(heap, slot);
            }
            Binding::Constant(ref constant) => self.machine().heap.constant(constant)?,
            _ => self.variable(binding).ok_or(Error::Raised)?.0,
        };
        self.machine().heap.closed_upvalue(value)
    }
}

impl Machine {
    /// Pushes a slot for the status, the snippet's function, and its arguments.
    pub(super) fn push_snippet(
        &mut self,
        snippet: Snippet,
        upvalues: &[Gc<Upvalue>],
        arguments: &[Raw],
    ) -> Result<()> {
        let chunk = self.heap.load(snippet.main.into_proto(), snippet.name)?;
        let closure = self.heap.closure(chunk.main(), |_, index| {
            upvalues.get(index).copied().ok_or(Error::Raised)
        })?;
        [Raw::NIL, closure.into()]
            .iter()
            .chain(arguments)
            .try_for_each(|&value| self.push(value))
    }
}

impl EvaluationError {
    /// How a protected call went, whose status is at the offset `status`.
    pub(super) fn of(
        outcome: Result<()>,
        machine: &Machine,
        status: usize,
    ) -> std::result::Result<(), Self> {
        match outcome {
            Ok(()) if machine.slot_at(status).get().is_truthy() => Ok(()),
            Ok(()) => Err(Self::Raised),
            Err(Error::Halted) => Err(Self::Halted(machine.halt)),
            Err(_) => Err(Self::CannotStart),
        }
    }
}
