//! Opcodes for calls and returns.
//!
//! A call's function is register `a`, and it wants `c` results there. A return finds both in the
//! caller's op, so it need not know whether the caller is a Lua function or a stub.

use super::operands::Extent;
use super::{Opcode, define_bodies};
use crate::engine::hints::{likely, opaque, unlikely};
use crate::engine::interpreter::op::Pc;
use crate::engine::interpreter::state::{Body, Flow, State};
use crate::engine::machine::Machine;
use crate::engine::runtime::MANY_VALUES;
use crate::engine::value::{Raw, Slot, Tag};

/// Starts a function. Going on from the op's own copy of the entry lets the processor fetch ahead
/// while it still checks, through three loads, that the copy is right.
#[inline(always)]
fn start<Arguments: Extent>(state: &mut State, base: Slot, entry: Pc) -> Flow {
    state.base = base;
    // Stubs make open calls, and their ops cannot be written.
    if Arguments::IS_OPEN {
        return state.tick_to(entry);
    }
    let prediction = state.pc.prediction();
    if likely(Pc(opaque(prediction.0)) == entry) {
        return state.tick_to(prediction);
    }
    state.pc.set_prediction(entry);
    state.tick_to(entry)
}

/// Pops the frame and hands the caller `value`, which counts as `count` results, unless the
/// caller wants several.
#[inline(always)]
fn try_return(state: &mut State, value: Raw, count: usize) -> bool {
    let machine = state.machine();
    let caller = machine.frame.below();
    let (call, base) = (caller.pc.get(), caller.base.get());
    if unlikely(call.c() > 1) {
        return false;
    }
    let to = base.add_bytes(call.a());
    to.set(value);
    machine.frame = caller;
    machine.top = to.add(count);
    (state.pc, state.base) = (call.next(), base);
    true
}

define_bodies! {
    Call<Arguments: Extent>(state) {
        let (function, end) = (state.a(), Arguments::end(state));
        let Some(closure) = function.get().as_closure() else {
            return Flow::Via(if Arguments::IS_OPEN { Opcode::CallNativeOpen } else { Opcode::CallNative });
        };
        let (code, base, machine) = (closure.code(), function.add(1), state.machine());
        machine.top = end;
        if unlikely(!machine.has_stack_for(base, code)) || unlikely(!machine.has_spare_frame()) {
            return Flow::Slow(Machine::call_slowly);
        }
        machine.push_lua_frame(state.pc, base, code);
        start::<Arguments>(state, base, code.entry.get())
    }

    CallNative<Arguments: Extent>(state) {
        let (function, end) = (state.a(), Arguments::end(state));
        let machine = state.machine();
        machine.top = end;
        let (Some(native), true) = (function.get().as_native(), likely(machine.has_spare_frame())) else {
            return Flow::Slow(Machine::call_slowly);
        };
        let outcome = match machine.call_native(state.pc, native, function) {
            Ok(outcome) => outcome,
            Err(error) => return Flow::Fail(error),
        };
        if likely(outcome.is_in_place()) && likely(!machine.needs_safe_point()) {
            let caller = machine.frame.below();
            let call = caller.pc.get();
            if likely(call.c() <= 1) {
                machine.top = machine.frame.base.get().sub(1).add(outcome.count());
                machine.frame = caller;
                return Flow::Resume(call.next());
            }
        }
        machine.finish_native(outcome).into()
    }

    /// Its operands are those of a `Call` that wants all results.
    TailCall<Arguments: Extent>(state) {
        let (function, end) = (state.a(), Arguments::end(state));
        if function.tag() == Tag::Native {
            return Flow::Via(if Arguments::IS_OPEN { Opcode::CallNativeOpen } else { Opcode::CallNative });
        }
        let machine = state.machine();
        machine.top = end;
        if let Some(closure) = function.get().as_closure()
            && likely(machine.thread.open_end.get() <= state.base)
            && likely(machine.has_stack_for(state.base, closure.code()))
        {
            let code = closure.code();
            let base = machine.replace_frame(function, code);
            return start::<Arguments>(state, base, code.entry.get());
        }
        Flow::Slow(Machine::tail_call_slowly)
    }

    /// Like all returns, it has the operands of a `Return`.
    ReturnNone(state) {
        if try_return(state, Raw::NIL, 0) { Flow::Jumped } else { Flow::Via(Opcode::Return) }
    }

    ReturnOne(state) {
        if try_return(state, state.a().get(), 1) { Flow::Jumped } else { Flow::Via(Opcode::Return) }
    }

    /// Returns the values from register `a` on. `c` says whether their count is open.
    Return<Values: Extent>(state) {
        let (first, end) = (state.a(), Values::end(state));
        if Values::IS_OPEN && unlikely(end.since(first) >= MANY_VALUES) {
            return Flow::Slow(Machine::return_many);
        }
        state.pc = state.machine().return_values(first, end.since(first));
        state.base = state.machine().frame.base.get();
        Flow::Jumped
    }

    CloseAnd<Then: Body>(state) {
        if state.machine().thread.open_end.get() > state.base {
            return Flow::Slow(Machine::close_and_return);
        }
        Then::run(state)
    }
}
