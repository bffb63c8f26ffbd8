//! Stores that a watch or a follower is told of.
//!
//! A fast store differs from a slow one in ways that a script can see: it may leave an entry for a
//! nil, and it never collects. So an observed store is made just as it would be otherwise, by the
//! same bodies, and told of afterwards.

use super::operands::{B, C, Extent, Field, Fixed, Integer, Open, Source, UpvalueB};
use super::writes::*;
use super::{Opcode, define_bodies};
use crate::engine::interpreter::op::Pc;
use crate::engine::interpreter::state::{Body, Flow, SlowPath, State, Step};
use crate::engine::machine::Machine;
use crate::engine::object::flags;
use crate::engine::value::{Raw, Slot};

/// For a store whose table has a flag of the barrier, or whose key may be followed.
#[inline(always)]
pub fn set_past_barrier<Table: Source, Index: Source>() -> Flow {
    Flow::Slow(|machine, pc, base| {
        let object = Table::value(&State::new(pc, base, machine));
        match object.as_table() {
            Some(table) if !table.header.has(flags::UNCHANGED | machine.foreign) => {
                set_observed(machine, pc, base)
            }
            _ => machine.op_with_room(pc, base, try_set::<Table, Index>),
        }
    })
}

fn own_opcode(state: &State) -> Opcode {
    let code = state.closure().code();
    code.own_opcode(code.index_of(state.pc))
}

/// Runs a store's bodies as if nobody were looking. If they cannot finish, gives their slow path.
fn run_unobserved(mut opcode: Opcode, state: &mut State) -> Option<SlowPath> {
    let machine = state.machine();
    let masks = (machine.barrier, machine.key_barrier);
    machine.barrier = flags::UNCHANGED | machine.foreign;
    machine.key_barrier = machine.barrier;
    let rest = loop {
        let run = match opcode {
            Opcode::SetField => SetField::<B>::run,
            Opcode::AddField => AddField::<B>::run,
            Opcode::SetFieldSearch => SetFieldSearch::<B>::run,
            Opcode::SetUpvalueField => SetField::<UpvalueB>::run,
            Opcode::AddUpvalueField => AddField::<UpvalueB>::run,
            Opcode::SetUpvalueFieldSearch => SetFieldSearch::<UpvalueB>::run,
            Opcode::SetIndex => SetIndex::<C>::run,
            Opcode::SetIndexEntry => SetEntry::<C>::run,
            Opcode::SetInteger => SetIndex::<Integer>::run,
            Opcode::SetIntegerEntry => SetEntry::<Integer>::run,
            Opcode::InitField => InitField::run,
            Opcode::SetList => SetList::<Fixed>::run,
            Opcode::SetListOpen => SetList::<Open>::run,
            _ => unreachable!("the op is a store"),
        };
        match run(state) {
            Flow::Via(next) => opcode = next,
            Flow::Slow(path) => break Some(path),
            _ => break None,
        }
    };
    let machine = state.machine();
    (machine.barrier, machine.key_barrier) = masks;
    rest
}

#[inline(never)]
fn set_observed(machine: &mut Machine, pc: Pc, base: Slot) -> Step {
    let state = &mut State::new(pc, base, machine);
    let opcode = own_opcode(state);
    let (object, key) = match opcode {
        Opcode::SetUpvalueField => (UpvalueB::value(state), Field::value(state)),
        Opcode::SetIndex => (B::value(state), C::value(state)),
        Opcode::SetInteger => (B::value(state), Integer::value(state)),
        _ => (B::value(state), Field::value(state)),
    };
    let old = object.as_table().map_or(Raw::NIL, |table| table.get(key));
    match (run_unobserved(opcode, state), object.as_table()) {
        // A slow path tells of its store by itself.
        (Some(path), _) => path(state.machine(), pc, base),
        (None, table) => {
            let (machine, table) = (state.machine(), table.expect("it has been stored to"));
            machine.after_store(table, key, old, state.a().get());
            machine.report_writes().map(|()| pc.next())
        }
    }
}

fn set_list_observed(machine: &mut Machine, pc: Pc, base: Slot) -> Step {
    let state = &State::new(pc, base, machine);
    let opcode = own_opcode(state);
    let end = match opcode {
        Opcode::SetList => Fixed::end(state),
        _ => Open::end(state),
    };
    let first = pc.constant() as i64 + 1;
    let keys = first..first + end.since(state.a().add(1)) as i64;
    let set = |machine: &mut Machine| {
        let rest = run_unobserved(opcode, &mut State::new(pc, base, machine));
        rest.map_or(Ok(pc.next()), |path| path(machine, pc, base))
    };
    match state.a().get().as_table() {
        Some(table) => state.machine().change_items(table, keys, set),
        None => set(state.machine()),
    }
}

#[inline(never)]
fn pass_naming(machine: &mut Machine, pc: Pc, base: Slot) -> Opcode {
    machine.tell_of_variables(machine.frame);
    let code = Machine::closure_at(base).code();
    let opcode = code.opcode_after_naming(pc, machine.interest().as_deref());
    machine.as_traced(opcode, pc, base)
}

define_bodies! {
    /// A store whose constant is the followed key.
    FollowedStore(_state) {
        Flow::Slow(set_observed)
    }

    /// `SetIndex`, while an integer is followed.
    FollowedIndex(state) {
        if state.machine().may_follow(C::value(state)) {
            return Flow::Slow(set_observed);
        }
        SetIndex::<C>::run(state)
    }

    /// A `SetList` that may store to the followed integer.
    FollowedList(_state) {
        Flow::Slow(set_list_observed)
    }

    /// Any op before which a variable with the follower's name may have got a table.
    Named(state) {
        state.save();
        Flow::Via(pass_naming(state.machine(), state.pc, state.base))
    }
}
