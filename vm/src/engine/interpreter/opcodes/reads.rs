//! Opcodes that read a table into register `a`.
//!
//! Each has tiers. The first tries only the likeliest place, and is small enough to need no
//! saved registers. The last searches, and follows `__index` through tables.

use super::operands::{B, Field, Holder, Key, Source};
use super::{Opcode, define_bodies};
use crate::engine::hints::likely;
use crate::engine::interpreter::op::Pc;
use crate::engine::interpreter::state::{Flow, State, Step};
use crate::engine::machine::Machine;
use crate::engine::object::{Entry, Gc, Metamethod, TableObject};
use crate::engine::value::{Raw, Slot, Tag};

/// The op's field, if it is where it was last found and is not nil.
#[inline(always)]
fn hinted_field(table: Gc<TableObject>, pc: Pc) -> Option<Raw> {
    let value = table.field_at(pc.hint(), pc.key())?.value();
    likely(!value.is_nil()).then_some(value)
}

/// The op's field in this one table. It notes where that was.
#[inline(always)]
fn searched_field(table: Gc<TableObject>, pc: Pc) -> Raw {
    if !table.may_have(pc.filter_bit()) {
        return Raw::NIL;
    }
    if let Some(entry) = table.field_at(pc.hint(), pc.key()) {
        return entry.value();
    }
    table.search_field(pc.key(), |position| pc.set_hint(position))
}

/// Stores what `get_plainly` gave, or else reads the op's key from its table, whatever that takes.
#[inline(always)]
fn store_or_get_slowly<Table: Source, Index: Source>(state: &State, value: Option<Raw>) -> Flow {
    let Some(value) = value else {
        return Flow::Slow(|machine, pc, base| {
            let state = State::new(pc, base, machine);
            let (object, key) = (Table::value(&state), Index::value(&state));
            match state.machine().try_call_index(base, object, key) {
                Some(entry) => Ok(entry),
                None => get_slowly::<Table, Index>(machine, pc, base),
            }
        });
    };
    state.a().set(value);
    Flow::Next
}

#[inline(never)]
fn get_slowly<Table: Source, Index: Source>(machine: &mut Machine, pc: Pc, base: Slot) -> Step {
    let state = State::new(pc, base, machine);
    let (object, key) = (Table::value(&state), Index::value(&state));
    state.machine().get_and_go_on(pc, base, object, key)
}

/// The op's method, if the object's class has it where it was last found.
#[inline(always)]
fn hinted_method(state: &State) -> Option<Raw> {
    let machine = state.machine();
    let metatable = match B::value(state).as_table() {
        Some(object) if likely(!object.may_have(state.pc.filter_bit())) => object.metatable.get(),
        Some(object) => return hinted_field(object, state.pc),
        None => machine.type_metatables[B::tag(state) as usize],
    };
    let index = metatable?.hinted_index_entry(machine.names.metamethod(Metamethod::Index))?;
    hinted_field(index.value().as_table()?, state.pc)
}

#[inline(always)]
fn store_method(state: &State, method: Raw) -> Flow {
    let to = state.a();
    to.add(1).set(B::value(state));
    to.set(method);
    Flow::Next
}

define_bodies! {
    GetField<Table: Holder>(state) {
        if likely(Table::tag(state) == Tag::Table)
            && let Some(table) = Table::value(state).as_table()
            && let Some(value) = hinted_field(table, state.pc)
        {
            state.a().set(value);
            return Flow::Next;
        }
        Flow::Via(Table::GET_SEARCH)
    }

    GetFieldSearch<Table: Source>(state) {
        let pc = state.pc;
        let value = state.machine().get_plainly(Table::value(state), #[inline(always)] move |table| searched_field(table, pc));
        store_or_get_slowly::<Table, Field>(state, value)
    }

    /// The object is register `b`, and is copied to the register after `a`.
    GetMethod(state) {
        match hinted_method(state) {
            Some(method) => store_method(state, method),
            None => Flow::Via(Opcode::GetMethodSearch),
        }
    }

    GetMethodSearch(state) {
        let pc = state.pc;
        match state.machine().get_plainly(B::value(state), #[inline(always)] move |table| searched_field(table, pc)) {
            Some(method) => store_method(state, method),
            None => Flow::Slow(|machine, pc, base| {
                let object = base.add_bytes(pc.b()).get();
                base.add_bytes(pc.a()).add(1).set(object);
                machine.get_and_go_on(pc, base, object, pc.key().into())
            }),
        }
    }

    /// The table is register `b`.
    GetIndex<Index: Key>(state) {
        if likely(B::tag(state) == Tag::Table)
            && Index::tag(state) == Tag::Integer
            && let Some(table) = B::value(state).as_table()
            && let Some(item) = table.item(Index::integer(state))
            && likely(item.tag() != Tag::Nil)
        {
            state.a().set(item.get());
            return Flow::Next;
        }
        Flow::Via(Index::GET_ENTRY)
    }

    /// Looks among the table's own entries, for the keys that take no call.
    GetEntry<Index: Key>(state) {
        let key = Index::value(state);
        if let Some(table) = B::value(state).as_table() && likely(key.is_plain_key()) {
            let value = table.find_plain(key).map_or(Raw::NIL, Entry::value);
            if !value.is_nil() || table.is_free_of(Metamethod::Index) {
                state.a().set(value);
                return Flow::Next;
            }
        }
        Flow::Via(Index::GET_SEARCH)
    }

    GetIndexSearch<Index: Source>(state) {
        let key = Index::value(state);
        // Comparing it may take long enough to count.
        if key.tag == Tag::LongString {
            return Flow::Slow(get_slowly::<B, Index>);
        }
        let value = state.machine().get_plainly(B::value(state), #[inline(always)] move |table| table.get(key));
        store_or_get_slowly::<B, Index>(state, value)
    }
}
