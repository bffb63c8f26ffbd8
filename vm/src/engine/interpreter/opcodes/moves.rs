//! Opcodes for constants, locals, upvalues and varargs. The destination is register `a`.

use super::define_bodies;
use super::operands::{Source, UpvalueB};
use crate::engine::hints::unlikely;
use crate::engine::interpreter::state::Flow;
use crate::engine::machine::Machine;
use crate::engine::value::{Raw, Tag};

define_bodies! {
    Nop(_state) {
        Flow::Next
    }

    Move(state) {
        state.a().set(state.b().get());
        Flow::Next
    }

    /// Clears up to register `b`.
    LoadNil(state) {
        state.a().clear_until(state.b());
        Flow::Next
    }

    /// The tag is in `b`.
    LoadConstant(state) {
        // SAFETY: lowering put a tag there.
        let tag = unsafe { std::mem::transmute::<u8, Tag>(state.pc.b() as u8) };
        state.a().set(Raw { payload: state.pc.constant(), tag });
        Flow::Next
    }

    GetUpvalue(state) {
        state.a().set(UpvalueB::value(state));
        Flow::Next
    }

    /// Here register `a` is the source.
    SetUpvalue(state) {
        let upvalue = state.closure().upvalue_at_offset(state.pc.b());
        if unlikely(upvalue.header.has(state.machine().barrier)) {
            return Flow::Slow(Machine::set_upvalue_slowly);
        }
        upvalue.slot().set(state.a().get());
        Flow::Next
    }

    /// The constant points to the code, and the live registers end at `b`.
    Closure(_state) {
        Flow::Slow(Machine::make_closure)
    }

    Close(state) {
        if state.machine().thread.open_end.get() > state.a() {
            return Flow::Slow(Machine::close_scope);
        }
        Flow::Next
    }

    ToBeClosed(_state) {
        Flow::Slow(Machine::declare_to_be_closed)
    }

    VarargPrepare(state) {
        let Some(base) = state.machine().try_set_varargs_aside(state.base) else {
            return Flow::Slow(Machine::set_varargs_aside);
        };
        state.base = base;
        Flow::Next
    }

    /// The count is in `c`.
    Vararg(state) {
        if !state.machine().try_copy_varargs(state.pc, state.base) {
            return Flow::Slow(Machine::copy_varargs);
        }
        Flow::Next
    }
}
