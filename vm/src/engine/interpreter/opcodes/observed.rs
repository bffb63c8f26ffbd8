//! Stores that a watch or a follower is told of.
//!
//! A fast store differs from a slow one in ways that a script can see: it may leave an entry for a
//! nil, and it never collects. So an observed store is made just as it would be otherwise, by the
//! same bodies, and told of afterwards.

use super::operands::{
    B, C, Extent, Field, Fixed, Holder, Integer, Key, Name, Open, Source, UpvalueB,
};
use super::writes::*;
use super::{Opcode, define_bodies};
use crate::engine::hints::{likely, unlikely};
use crate::engine::interpreter::op::Pc;
use crate::engine::interpreter::state::{Body, Flow, State, Step};
use crate::engine::machine::Machine;
use crate::engine::object::flags;
use crate::engine::value::{Raw, Slot, Tag};

/// Whether a store may have left the fast paths only because it is observed.
#[inline(always)]
pub(super) fn is_observed(state: &State, object: Raw, key: Raw) -> bool {
    let machine = state.machine();
    object.as_table().is_some_and(|table| {
        machine.is_singled_out(table, key) && !table.header.has(flags::UNCHANGED | machine.foreign)
    })
}

fn own_opcode(state: &State) -> Opcode {
    let code = state.closure().code();
    code.own_opcode(code.index_of(state.pc))
}

/// Runs a store's bodies as if nobody were looking. Says whether they could finish it.
fn run_unobserved(mut opcode: Opcode, state: &mut State) -> bool {
    let machine = state.machine();
    let masks = (machine.barrier, machine.key_barrier);
    machine.barrier = flags::UNCHANGED | machine.foreign;
    machine.key_barrier = machine.barrier;
    let is_done = loop {
        let run = match opcode {
            Opcode::SetField => SetField::<B>::run,
            Opcode::AddField => AddField::<B>::run,
            Opcode::SetFieldSearch => SetFieldSearch::<B>::run,
            Opcode::SetUpvalueField => SetField::<UpvalueB>::run,
            Opcode::AddUpvalueField => AddField::<UpvalueB>::run,
            Opcode::SetUpvalueFieldSearch => SetFieldSearch::<UpvalueB>::run,
            Opcode::SetIndex => SetIndex::<C>::run,
            Opcode::SetIndexEntry => SetEntry::<C>::run,
            Opcode::SetNameEntry => SetEntry::<Name>::run,
            Opcode::SetInteger => SetIndex::<Integer>::run,
            Opcode::SetIntegerEntry => SetEntry::<Integer>::run,
            Opcode::InitField => InitField::run,
            Opcode::SetList => SetList::<Fixed>::run,
            Opcode::SetListOpen => SetList::<Open>::run,
            _ => unreachable!("the op is a store"),
        };
        match run(state) {
            Flow::Via(next) => opcode = next,
            flow => break matches!(flow, Flow::Next),
        }
    };
    let machine = state.machine();
    (machine.barrier, machine.key_barrier) = masks;
    is_done
}

/// A store's table and key.
fn target(opcode: Opcode, state: &State) -> (Raw, Raw) {
    match opcode {
        Opcode::SetUpvalueField => (UpvalueB::value(state), Field::value(state)),
        Opcode::SetIndex => (B::value(state), C::value(state)),
        Opcode::SetInteger => (B::value(state), Integer::value(state)),
        _ => (B::value(state), Field::value(state)),
    }
}

#[inline(never)]
pub(super) fn set_observed(machine: &mut Machine, pc: Pc, base: Slot) -> Step {
    let state = &mut State::new(pc, base, machine);
    let opcode = own_opcode(state);
    let (object, key) = target(opcode, state);
    if let Some(table) = object.as_table() {
        let old = table.get(key);
        if run_unobserved(opcode, state) {
            state
                .machine()
                .after_store(table, key, old, state.a().get());
            return state.machine().report_writes().map(|()| pc.next());
        }
    }
    // The slow path tells of its store by itself.
    state.machine().op_with_room(pc, base, |machine, pc, base| {
        let state = &State::new(pc, base, machine);
        let (object, key) = target(own_opcode(state), state);
        (state.machine()).set_and_go_on(pc, object, key, state.a().get())
    })
}

pub(super) fn set_list_observed(machine: &mut Machine, pc: Pc, base: Slot) -> Step {
    let state = &State::new(pc, base, machine);
    let opcode = own_opcode(state);
    let end = match opcode {
        Opcode::SetList => Fixed::end(state),
        _ => Open::end(state),
    };
    let first = pc.constant() as i64 + 1;
    let keys = first..first + end.since(state.a().add(1)) as i64;
    let set = |machine: &mut Machine| {
        if run_unobserved(opcode, &mut State::new(pc, base, machine)) {
            return Ok(pc.next());
        }
        machine.set_list(pc, base)
    };
    match state.a().get().as_table() {
        Some(table) => state.machine().change_items(table, keys, set),
        None => set(state.machine()),
    }
}

fn finish_diverted(machine: &mut Machine, _: Pc, _: Slot) -> Step {
    machine.frame = machine.frame.below();
    let (pc, base) = (machine.frame.pc.get(), machine.frame.base.get());
    let state = &State::new(pc, base, machine);
    (state.machine()).end_diversion(target(own_opcode(state), state).0);
    Ok(pc.next())
}

/// Whether the op's table is one whose stores the follower has no use for.
#[inline(always)]
fn is_ignored<Table: Source>(state: &State) -> bool {
    (Table::value(state).as_table()).is_some_and(|table| state.machine().is_ignored(table))
}

/// Whether the op's store may give a table that the follower knows another class.
#[inline(always)]
fn may_relink<Table: Source>(state: &State) -> bool {
    Table::value(state).as_table().is_some_and(|table| {
        let old = table.field_at(state.pc.hint(), state.pc.key());
        let (old, new) = (old.map_or(Raw::NIL, |it| it.value()), state.a().get());
        state.machine().may_follower_know(table)
            && (old.is_nil() || new.is_nil() || old.as_table() != new.as_table())
    })
}

#[inline(never)]
fn pass_naming(machine: &mut Machine, pc: Pc, base: Slot) -> Opcode {
    machine.tell_of_variables(machine.frame);
    let code = Machine::closure_at(base).code();
    let opcode = code.opcode_after_naming(pc, machine.interest().as_deref());
    machine.as_traced(opcode, pc, base)
}

/// Register `c`, as a key of register `b` that may be the followed integer.
pub(super) struct FollowedC;

impl Source for FollowedC {
    #[inline(always)]
    fn tag(state: &State) -> Tag {
        C::tag(state)
    }

    #[inline(always)]
    fn payload(state: &State) -> u64 {
        C::payload(state)
    }
}

impl Key for FollowedC {
    const GET_ENTRY: Opcode = C::GET_ENTRY;
    const GET_SEARCH: Opcode = C::GET_SEARCH;
    const SET_ENTRY: Opcode = Opcode::FollowedEntry;

    #[inline(always)]
    fn is_followed(state: &State) -> bool {
        C::integer(state) == state.machine().following.index
            && !state.machine().is_last_ignored_list(B::payload(state))
    }
}

define_bodies! {
    /// A store whose constant is the followed key.
    FollowedStore(_state) {
        Flow::Slow(set_observed)
    }

    /// The same for a `SetField`, if the follower may ignore tables.
    FollowedField<Table: Holder>(state) {
        if is_ignored::<Table>(state) {
            return SetField::<Table>::run(state);
        }
        Flow::Slow(set_observed)
    }

    /// The same for a `SetUpvalueField`, which mostly sets a global.
    FollowedGlobal(state) {
        match UpvalueB::value(state).as_table() {
            Some(table) if likely(state.machine().is_ignored_globals(table)) => SetField::<UpvalueB>::run(state),
            _ => Flow::Aside(Opcode::FollowedUpvalueField),
        }
    }

    /// The same for a `SetInteger`.
    FollowedInteger(state) {
        if is_ignored::<B>(state) {
            return SetIndex::<Integer>::run(state);
        }
        Flow::Slow(set_observed)
    }

    /// A `SetField` of a link between classes. Many constructors set `__index` anew on each call.
    FollowedLink<Table: Holder>(state) {
        if may_relink::<Table>(state) {
            return Flow::Slow(set_observed);
        }
        SetField::<Table>::run(state)
    }

    /// An `InitField` of one, which may come after that of the key.
    FollowedInitLink(state) {
        match writable(state, B::value(state)) {
            Some(table) if !state.machine().may_follower_know(table) => init_field(state, table),
            _ => Flow::Slow(set_observed),
        }
    }

    /// Ends the stub of a `__newindex` for the followed key.
    FinishDiverted(_state) {
        Flow::Slow(finish_diverted)
    }

    /// `SetIndex`, while an integer is followed. A float as its key takes the slow path anyway.
    FollowedIndex(state) {
        SetIndex::<FollowedC>::run(state)
    }

    /// What that goes on as.
    FollowedEntry(state) {
        if C::tag(state) == Tag::Integer && unlikely(FollowedC::is_followed(state)) {
            let is_ignored = B::value(state).as_table().is_some_and(|table| state.machine().is_ignored_list(table));
            return Flow::Via(if is_ignored { Opcode::SetIndex } else { Opcode::FollowedStore });
        }
        SetEntry::<C>::run(state)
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
