//! Entering and leaving functions.
//!
//! A function stands in a slot, with its arguments from there up to the top of the stack. Its
//! results take its place.

use super::{MAX_STACK_SIZE, VALUES_PER_TICK};
use crate::engine::api::{Context, Return};
use crate::engine::error::{Halt, Refusal, Result};
use crate::engine::hints::unlikely;
use crate::engine::interpreter::{Code, Pc, RESULTS_IN_PLACE, Step, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::{Frame, Gc, Metamethod, Native};
use crate::engine::value::{Raw, SLOT_SIZE, Slot};

impl Machine {
    /// Gives each parameter that has no argument nil.
    #[inline(always)]
    fn fill_parameters(&self, base: Slot, code: &Code) {
        let end = base.add_bytes(code.parameter_bytes);
        if unlikely(self.top < end) {
            self.top.clear_until(end);
        }
    }

    /// Starts a frame, for which there is room, for the call op at `call`.
    #[inline(always)]
    pub fn push_lua_frame(&mut self, call: Pc, base: Slot, code: &Code) {
        let caller = self.frame;
        self.fill_parameters(base, code);
        self.frame = caller.above();
        caller.pc.set(call);
        caller.above().begin(base);
    }

    /// Gives the newest frame to a function that it calls, and returns the new base.
    #[inline(always)]
    pub fn replace_frame(&mut self, function: Slot, code: &Code) -> Slot {
        let (frame, caller) = (self.frame, self.frame.below());
        let to = caller.base.get().add_bytes(caller.pc.get().a());
        let count = self.top.since(function);
        function.copy_to(to, count);
        self.top = to.add(count);
        let base = to.add(1);
        frame.base.set(base);
        frame.extra.set(0);
        frame
            .tail_calls
            .set(((frame.tail_calls.get() & !Frame::FLAGGED) + 1).min(Frame::FLAGGED - 1));
        self.fill_parameters(base, code);
        base
    }

    /// Runs a native function in a frame of its own, for which there is room.
    #[inline(always)]
    pub fn call_native(&mut self, call: Pc, native: Gc<Native>, function: Slot) -> Result<Return> {
        let (caller, frame) = (self.frame, self.frame.above());
        self.frame = frame;
        self.clock.fuel -= 1;
        caller.pc.set(call);
        frame.pc.set(Stub::Native.pc());
        frame.base.set(function.add(1));
        if unlikely(native.header.has(self.call_barrier)) {
            return self.call_native_slowly(native);
        }
        (native.function)(Context::of(self))
    }

    #[cold]
    #[inline(never)]
    fn call_native_slowly(&mut self, native: Gc<Native>) -> Result<Return> {
        if native.header.has(self.foreign) {
            return Err(self.halt(Halt::Refused(Refusal::ImpureCall)));
        }
        self.sound_alarm(true)?;
        // The call that starts the tracing reports its own return.
        let is_traced = self.heap.is_traced;
        self.trace_native_call()?;
        let outcome = (native.function)(Context::of(self))?;
        if outcome == Return::RESUMED {
            self.sound_alarm(true)?;
        }
        if !is_traced {
            return Ok(outcome);
        }
        self.trace_outcome(native.into(), outcome)
    }

    /// Returns from the native function in the newest frame, which was waiting for these values.
    #[inline(always)]
    pub(super) fn return_awaited(&mut self, first: Slot, count: usize) -> Step {
        if unlikely(self.heap.is_traced) {
            return self.return_traced(first, count);
        }
        Ok(self.return_values(first, count))
    }

    /// Does what the native function in the newest frame answered. This is a safe point.
    #[inline(never)]
    pub fn finish_native(&mut self, outcome: Return) -> Step {
        let next = match outcome {
            few if few.is_in_place() => {
                self.return_values(self.frame.base.get().sub(1), few.count())
            }
            Return::CALL => return Ok(self.frame.pc.get()),
            Return::YIELD => self.yield_to_resumer()?,
            Return::RESUMED => self.start_resumed_thread()?,
            many => self.return_values(self.top.sub(many.count()), many.count()),
        };
        // A stub that has yet to make its call has its arguments up to the top too.
        if unlikely(self.needs_safe_point()) {
            self.safe_point_after_return()?;
        }
        Ok(next)
    }

    #[inline(always)]
    pub fn needs_safe_point(&self) -> bool {
        self.heap.pages.is_collection_due | self.has_writes
    }

    #[cold]
    pub(super) fn safe_point_after_return(&mut self) -> Result<()> {
        // A watch holds results that the real caller may not want, and a hook that ran now could
        // take it away. So it is finished first, which keeps the run as it is without a debugger.
        if self.frame.pc.get().stub() == Some(Stub::Watch) {
            self.frame.extra.set(1);
            return Ok(());
        }
        self.report_writes()?;
        self.collect_if_due()?;
        // More returns may follow the collection's ticks, with no mark between.
        self.sound_alarm(true)
    }

    /// Pops the newest frame, and gives its caller as many of these values as that wants.
    #[inline(always)]
    pub fn return_values(&mut self, first: Slot, count: usize) -> Pc {
        self.return_by(Slot::copy_to, first, count)
    }

    #[inline(always)]
    fn return_by(&mut self, copy: impl Fn(Slot, Slot, usize), first: Slot, count: usize) -> Pc {
        let caller = self.frame.below();
        let call = caller.pc.get();
        let to = caller.base.get().add_bytes(call.a());
        let wanted = usize::try_from(call.c()).unwrap_or(count);
        self.frame = caller;
        if unlikely(call.c() == RESULTS_IN_PLACE) {
            caller.base.set(first);
            self.top = first.add(count);
            return call.next();
        }
        // The function's own slot is always overwritten, as the quick returns do too. Then the
        // stale values that a collection may see do not depend on which way a function returned.
        let written = wanted.max(1);
        copy(first, to, count.min(written));
        to.add(count).clear_until(to.add(written));
        self.top = to.add(wanted);
        call.next()
    }

    /// A `Return` op of so many values that copying them counts.
    pub fn return_many(&mut self, pc: Pc, base: Slot) -> Step {
        let first = base.add_bytes(pc.a());
        let count = self.top.since(first);
        self.spend_in_op(count / VALUES_PER_TICK)?;
        // No mark comes between these ticks and the return, which the hook may want to watch.
        self.sound_alarm(true)?;
        Ok(self.return_by(Slot::move_to, first, count))
    }

    /// Puts `__call` metamethods before the value at `function` until a function stands there.
    #[inline(always)]
    fn resolve_callable(&mut self, function: Slot) -> Result<Slot> {
        let value = function.get();
        if value.is_function() {
            return Ok(function);
        }
        let handler = self.metamethod(value, Metamethod::Call);
        if unlikely(!handler.is_function()) {
            return self.with_room(move |machine| machine.resolve_call_chain(function));
        }
        let count = self.top.since(function);
        self.spend(count / VALUES_PER_TICK)?;
        let function = self.reserve_few(1)?.sub(count);
        function.shift_up(count);
        function.set(handler);
        self.top = self.top.add(1);
        Ok(function)
    }

    /// The same for any number of them. The chain is measured first, so the arguments move once.
    #[cold]
    #[inline(never)]
    fn resolve_call_chain(&mut self, function: Slot) -> Result<Slot> {
        let count = self.top.since(function);
        self.spend_in_op(count / VALUES_PER_TICK)?;
        let length = self.call_chain_length(function.get())?;
        let function = self.reserve(function, count.saturating_add(length))?;
        function.move_to(function.add(length), count);
        for place in (0..length).rev().map(|offset| function.add(offset)) {
            place.set(self.metamethod(place.add(1).get(), Metamethod::Call));
        }
        self.top = function.add(length + count);
        Ok(function)
    }

    /// How many steps lead from `value` to a function, or `usize::MAX` if no stack could hold them.
    fn call_chain_length(&mut self, mut value: Raw) -> Result<usize> {
        // A cycle comes back to the value that was noted at the last power of two.
        let mut noted = value;
        for length in 1..MAX_STACK_SIZE {
            let handler = self.metamethod(value, Metamethod::Call);
            if handler.is_function() {
                return Ok(length);
            } else if handler.is_nil() {
                return Err(self.call_error(value));
            } else if handler.equals(noted) {
                break;
            } else if length.is_power_of_two() {
                noted = handler;
            }
            self.spend_in_op(1)?;
            value = handler;
        }
        Ok(usize::MAX)
    }

    pub fn call_slowly(&mut self, pc: Pc, base: Slot) -> Step {
        let function = self.resolve_callable(base.add_bytes(pc.a()))?;
        self.with_room(Self::reserve_frame)?;
        if let Some(native) = function.get().as_native() {
            let outcome = self.call_native(pc, native, function)?;
            return self.finish_native(outcome);
        }
        let code = Self::closure_at(function.add(1)).code();
        let slots = code.frame_bytes / SLOT_SIZE;
        let base = self.with_room(move |machine| machine.reserve(function.add(1), slots))?;
        self.push_lua_frame(pc, base, code);
        self.tick_before(code.entry.get())
    }

    pub fn tail_call_slowly(&mut self, pc: Pc, base: Slot) -> Step {
        let function = self.resolve_callable(base.add_bytes(pc.a()))?;
        let Some(closure) = function.get().as_closure() else {
            return self.call_slowly(pc, self.frame.base.get());
        };
        let code = closure.code();
        let slots = code.frame_bytes / SLOT_SIZE;
        let base =
            self.with_room(move |machine| machine.reserve(machine.frame.base.get(), slots))?;
        self.close_upvalues(base);
        self.replace_frame(base.add_bytes(pc.a()), code);
        self.tick_before(code.entry.get())
    }
}
