//! Opcodes for `for` loops.
//!
//! A numeric loop keeps its index, last value and step from register `a` on, then the visible
//! variable. For integers the last value is exact, so the index cannot overflow.
//!
//! A generic loop's ops name its first visible variable as register `a`. Below that stand the
//! iterator, state, control value and closing value. A loop over `next` that has no closing value
//! keeps a cursor there instead.

use super::calls::Call;
use super::operands::Fixed;
use super::{Opcode, define_bodies};
use crate::engine::hints::likely;
use crate::engine::interpreter::state::{Flow, State};
use crate::engine::machine::Machine;
use crate::engine::object::{Cursor, Metamethod, Role};
use crate::engine::value::{Raw, Slot, Tag};

/// Starts a pass of a generic loop, as the `IteratorLoop` that follows this op would.
#[inline(always)]
fn start_pass(state: &mut State, variables: Slot, key: Raw, value: Raw) -> Flow {
    variables.set(key);
    // The frame has room for a call here, even if the loop has one variable.
    variables.add(1).set(value);
    state.tick_to(state.pc.next().target())
}

#[inline(always)]
fn end_loop(state: &mut State) -> Flow {
    state.pc = state.pc.next().next();
    Flow::Jumped
}

define_bodies! {
    ForPrepare(state) {
        let index = state.a();
        let (first, last, step) = (index.get(), index.add(1).get(), index.add(2).get());
        if let (Some(start), Some(limit), Some(step @ (1 | -1))) = (first.as_integer(), last.as_integer(), step.as_integer()) {
            index.add(3).set(first);
            return state.jump_if(if step == 1 { start > limit } else { start < limit });
        }
        Flow::Slow(Machine::prepare_numeric_loop)
    }

    ForLoop(state) {
        let index = state.a();
        let (last, step) = (index.add(1), index.add(2));
        if likely(index.tag() == Tag::Integer) {
            if !likely(index.payload() != last.payload()) {
                return Flow::Next;
            }
            let next = index.payload().wrapping_add(step.payload()) as i64;
            index.replace_integer(next);
            index.add(3).set(Raw::integer(next));
            return state.tick_to(state.pc.target());
        }
        Flow::Via(Opcode::FloatLoop)
    }

    FloatLoop(state) {
        let index = state.a();
        let (last, step) = (index.add(1).float(), index.add(2).float());
        let next = index.float() + step;
        if !if step > 0.0 { next <= last } else { last <= next } {
            return Flow::Next;
        }
        index.set(Raw::float(next));
        index.add(3).set(Raw::float(next));
        state.tick_to(state.pc.target())
    }

    /// `ForLoop`, in [wary](crate::engine::interpreter::wary) code.
    WaryLoop(state) {
        state.save();
        match state.machine().resettle_numeric_loop(state.a()) {
            Ok(0) => Flow::Next,
            Ok(_) => Flow::Via(Opcode::ForLoop),
            Err(error) => Flow::Fail(error),
        }
    }

    IteratorPrepare(state) {
        let (iterator, control, closing) = (state.a().sub(4), state.a().sub(2), state.a().sub(1));
        if closing.get().is_truthy() {
            return Flow::Slow(Machine::declare_closing_value);
        }
        if control.get().is_nil() && iterator.get().as_native().is_some_and(|native| native.role == Role::Next) {
            closing.set(Raw::integer(Cursor::START.0 as i64));
        }
        Flow::Next
    }

    /// For loops with one or two variables, which `next` and `ipairs` serve without a call.
    IteratorCall(state) {
        let variables = state.a();
        let control = variables.sub(2);
        if let Some(native) = variables.sub(4).get().as_native()
            && let Some(table) = variables.sub(3).get().as_table()
        {
            if native.role == Role::NextItem && control.tag() == Tag::Integer {
                let key = (control.payload() as i64).wrapping_add(1);
                match table.item(key).map(Slot::get) {
                    Some(value) if likely(!value.is_nil()) => {
                        control.replace_integer(key);
                        return start_pass(state, variables, Raw::integer(key), value);
                    }
                    _ if key == table.length() as i64 + 1 && table.is_free_of(Metamethod::Index) => {
                        return end_loop(state);
                    }
                    _ => {}
                }
            } else if native.role == Role::Next {
                return Flow::Via(Opcode::IteratorNext);
            }
        }
        Flow::Via(Opcode::IteratorCallPlainly)
    }

    /// It stands apart so that other loops do not save the registers that it needs.
    IteratorNext(state) {
        let (variables, closing) = (state.a(), state.a().sub(1));
        let (Some(table), Some(cursor)) = (variables.sub(3).get().as_table(), closing.get().as_integer()) else {
            return Flow::Via(Opcode::IteratorCallPlainly);
        };
        let Some((key, value, cursor)) = table.next(Cursor(cursor as u64)) else { return end_loop(state) };
        closing.replace_integer(cursor.0 as i64);
        start_pass(state, variables, key, value)
    }

    /// Its operands are those of a `Call`.
    IteratorCallPlainly(state) {
        let function = state.a();
        for offset in 0..3 {
            function.add(offset).set(function.sub(4).add(offset).get());
        }
        Call::<Fixed>::run(state)
    }

    IteratorLoop(state) {
        let first = state.a().get();
        if first.is_nil() {
            return Flow::Next;
        }
        state.a().sub(2).set(first);
        state.tick_to(state.pc.target())
    }
}
