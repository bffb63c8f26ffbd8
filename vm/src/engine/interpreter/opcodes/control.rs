//! Opcodes that stand for no instruction.

use super::{Opcode, define_bodies};
use crate::engine::interpreter::op::Pc;
use crate::engine::interpreter::state::{Flow, State};
use crate::engine::machine::Machine;
use crate::engine::value::Slot;

/// Pops a metamethod's stub, and goes back to the op that needed it.
#[inline(always)]
fn return_to_op(state: &mut State) {
    let machine = state.machine();
    machine.frame = machine.frame.below();
    *state = State::load(state.machine, machine.frame.pc.get());
}

#[inline(never)]
fn exit_scope(machine: &mut Machine, pc: Pc, base: Slot) -> Opcode {
    let (kept, opcode) = Machine::closure_at(base).code().exit_at(pc);
    machine.close_upvalues(base.add(kept));
    machine.as_traced(opcode, pc, base)
}

define_bodies! {
    /// The entry of a function that has not run yet.
    Lower(_state) {
        Flow::Slow(|machine, _, base| Ok(machine.lower(Machine::closure_at(base).code())))
    }

    /// The second op of a stub.
    Finish(_state) {
        Flow::Slow(Machine::finish_stub)
    }

    /// This and the next three end the commonest stubs. The result is at the stub's base.
    FinishStore(state) {
        let result = state.base.get();
        return_to_op(state);
        state.a().set(result);
        Flow::NextWith(f64::from_bits(result.payload))
    }

    FinishDiscard(state) {
        return_to_op(state);
        Flow::Next
    }

    FinishClose(state) {
        return_to_op(state);
        Flow::Via(Opcode::Close)
    }

    FinishBranch(state) {
        let jumps = state.base.get().is_truthy() == (state.machine().frame.extra.get() != 0);
        return_to_op(state);
        state.jump_if(jumps)
    }

    /// The second op of the `Exit` stub.
    Leave(_state) {
        Flow::Leave
    }

    /// Takes the place of a marked op's handler: it calls the hook, if there is one, and then runs
    /// the op. Nothing else in the loop tests for a hook.
    Marked(state) {
        state.save();
        if let Err(error) = state.machine().reach_mark() {
            return Flow::Fail(error);
        }
        *state = State::load(state.machine, state.pc);
        Flow::Via(state.closure().code().opcode_at(state.pc))
    }

    /// Takes the place of every op's handler while some thread has a script's hook.
    Traced(state) {
        if let Err(error) = state.machine().trace(state.pc) {
            return Flow::Fail(error);
        }
        *state = State::load(state.machine, state.pc);
        Flow::Via(state.machine().traced_opcode(state.pc, state.base))
    }

    /// Any op at which the scope of a local that a debugger has captured may end.
    ScopeExit(state) {
        Flow::Via(exit_scope(state.machine(), state.pc, state.base))
    }

    /// `Marked`, for a mark with a guard.
    Guarded(state) {
        Flow::Via(state.closure().code().pass_guard(state.machine(), state.pc, state.base))
    }
}
