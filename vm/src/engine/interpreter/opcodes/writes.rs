//! Opcodes that make tables and write to them. A store's value is register `a`.

use super::observed::{is_observed, set_observed};
use super::operands::{B, Extent, Field, Holder, Key, Source};
use super::{Opcode, define_bodies};
use crate::engine::hints::likely;
use crate::engine::interpreter::op::Pc;
use crate::engine::interpreter::state::{Flow, State, Step};
use crate::engine::machine::Machine;
use crate::engine::object::{Entry, Gc, Metamethod, SiteId, TableObject};
use crate::engine::value::{Raw, Slot, Tag};

/// The value as a table that needs no barrier.
#[inline(always)]
pub(super) fn writable(state: &State, value: Raw) -> Option<Gc<TableObject>> {
    table_without(|| state.machine().barrier, value)
}

#[inline(always)]
fn table_without(flags: impl Fn() -> u8, value: Raw) -> Option<Gc<TableObject>> {
    table_if(value, |table| !table.header.has(flags()))
}

/// The value as a table that passes a test, as it is likely to.
#[inline(always)]
pub(super) fn table_if(
    value: Raw,
    test: impl Fn(Gc<TableObject>) -> bool,
) -> Option<Gc<TableObject>> {
    likely(value.tag == Tag::Table).then_some(())?;
    value.as_table().filter(|&table| likely(test(table)))
}

/// Stores the op's value, whatever that takes, with the op's table and key.
#[inline(always)]
fn set_slowly<Table: Source, Index: Source>() -> Flow {
    Flow::Slow(set_in_full::<Table, Index>)
}

#[inline(never)]
fn set_in_full<Table: Source, Index: Source>(machine: &mut Machine, pc: Pc, base: Slot) -> Step {
    let state = State::new(pc, base, machine);
    if is_observed(&state, Table::value(&state), Index::value(&state)) {
        return set_observed(state.machine(), pc, base);
    }
    (state.machine()).op_with_room(pc, base, try_set::<Table, Index>)
}

/// The same for a writable table that lacks the field, and may have `__newindex`.
#[inline(always)]
fn divert<Table: Source>() -> Flow {
    Flow::Slow(|machine, pc, base| {
        let state = State::new(pc, base, machine);
        let call = [Table::value(&state), Field::value(&state), state.a().get()];
        match state.machine().try_call_new_index(base, call) {
            Some(entry) => Ok(entry),
            None => set_in_full::<Table, Field>(machine, pc, base),
        }
    })
}

#[inline(always)]
fn try_set<Table: Source, Index: Source>(machine: &mut Machine, pc: Pc, base: Slot) -> Step {
    let state = State::new(pc, base, machine);
    let (table, key) = (Table::value(&state), Index::value(&state));
    state
        .machine()
        .set_and_go_on(pc, table, key, state.a().get())
}

/// Stores to a field that has an entry, unless `__newindex` has a say.
#[inline(always)]
fn replace<Table: Source>(state: &State, table: Gc<TableObject>, entry: &Entry) -> Flow {
    if likely(!entry.value().is_nil()) {
        entry.set_value(state.a().get());
    } else if table.is_free_of(Metamethod::NewIndex) {
        table.revive(entry, state.a().get());
    } else {
        return set_slowly::<Table, Field>();
    }
    Flow::Next
}

/// Stores to a field that has no entry. A nil gets one too, so that objects that are built alike
/// keep their later fields in the same places.
#[inline(always)]
pub(super) fn add_field<Table: Source>(state: &State, table: Gc<TableObject>) -> Flow {
    if !likely(table.is_free_of(Metamethod::NewIndex)) {
        return divert::<Table>();
    }
    if table.try_add_field(state.pc.key(), state.pc.filter_bit(), state.a().get()) {
        return Flow::Next;
    }
    set_slowly::<Table, Field>()
}

/// Stores a constructor's field.
#[inline(always)]
pub(super) fn init_field(state: &State, table: Gc<TableObject>) -> Flow {
    if table.try_add_field(state.pc.key(), state.pc.filter_bit(), state.a().get()) {
        return Flow::Next;
    }
    set_slowly::<B, Field>()
}

/// Stores a constructor's items.
#[inline(always)]
pub(super) fn set_list<Values: Extent>(state: &State, table: Gc<TableObject>) -> Flow {
    let values = state.a().add(1);
    let count = Values::end(state).since(values);
    if table.try_set_list(state.pc.constant() as usize, values, count) {
        return Flow::Next;
    }
    set_list_slowly::<Values>(state)
}

#[inline(always)]
fn set_list_slowly<Values: Extent>(state: &State) -> Flow {
    state.machine().top = Values::end(state);
    Flow::Slow(Machine::set_list)
}

/// Clears an item, or stores to an entry, if that takes no call. The key is a plain one.
#[inline(always)]
pub(super) fn set_entry<Index: Source>(table: Gc<TableObject>, key: Raw, value: Raw) -> Flow {
    if let Some(item) = key
        .as_integer()
        .and_then(|key| table.item(key))
        .filter(|item| item.tag() != Tag::Nil)
    {
        item.set(value);
        table.trim_list();
        return Flow::Next;
    }
    let entry = table.find_plain(key);
    if let Some(entry) = entry.filter(|entry| !entry.value().is_nil()) {
        entry.set_value(value);
        return Flow::Next;
    }
    if key.as_integer().is_none_or(|key| table.is_beyond_list(key))
        && table.is_free_of(Metamethod::NewIndex)
    {
        if let Some(entry) = entry {
            table.revive(entry, value);
            return Flow::Next;
        } else if value.is_nil() || table.try_add(key, value) {
            return Flow::Next;
        }
    }
    set_slowly::<B, Index>()
}

/// Stores to a computed key of register `b`, which is given if it is a writable table.
#[inline(always)]
pub(super) fn set_index<Index: Key>(state: &State, writable: Option<Gc<TableObject>>) -> Flow {
    if let Some(table) = writable
        && Index::tag(state) == Tag::Integer
        && likely(state.a().tag() != Tag::Nil)
        && likely(!Index::is_followed(state))
    {
        let (key, value) = (Index::integer(state), state.a().get());
        if let Some(item) = table.item(key) {
            if likely(item.tag() != Tag::Nil) {
                item.set(value);
                return Flow::Next;
            } else if table.is_free_of(Metamethod::NewIndex) {
                // Lowering the count instead would take registers that every store then saves.
                table.forget_holes();
                item.set(value);
                return Flow::Next;
            }
        } else if key == table.length() as i64 + 1
            && table.is_free_of(Metamethod::NewIndex)
            && table.try_push(value)
        {
            return Flow::Next;
        }
    }
    if Index::tag(state) == Tag::ShortString {
        return Flow::Via(Opcode::SetNameEntry);
    }
    Flow::Via(Index::SET_ENTRY)
}

define_bodies! {
    SetField<Table: Holder>(state) {
        let Some(table) = writable(state, Table::value(state)) else { return set_slowly::<Table, Field>() };
        match table.field_at(state.pc.hint(), state.pc.key()) {
            Some(entry) => replace::<Table>(state, table, entry),
            None => Flow::Via(Table::ADD),
        }
    }

    AddField<Table: Holder>(state) {
        match Table::value(state).as_table() {
            Some(table) if likely(!table.may_have(state.pc.filter_bit())) => add_field::<Table>(state, table),
            _ => Flow::Via(Table::SET_SEARCH),
        }
    }

    SetFieldSearch<Table: Source>(state) {
        let Some(table) = writable(state, Table::value(state)) else { return set_slowly::<Table, Field>() };
        let Some(entry) = table.find_field(state.pc.key()) else { return add_field::<Table>(state, table) };
        state.pc.set_hint(table.position_of(entry));
        replace::<Table>(state, table, entry)
    }

    /// The table is register `b`.
    SetIndex<Index: Key>(state) {
        set_index::<Index>(state, writable(state, B::value(state)))
    }

    SetEntry<Index: Source>(state) {
        let (key, value) = (Index::value(state), state.a().get());
        let object = B::value(state);
        if let Some(table) = table_without(|| state.machine().key_barrier, object).filter(|_| key.is_plain_key()) {
            return set_entry::<Index>(table, key, value);
        }
        // While a key is followed, every table comes here. A copy of the store keeps that test
        // from costing the first one anything.
        std::hint::cold_path();
        match object.as_table() {
            Some(table) if key.is_plain_key() && !state.machine().is_singled_out(table, key) => {
                set_entry::<Index>(table, key, value)
            }
            _ => set_slowly::<B, Index>(),
        }
    }

    /// Goes to register `a`. The site is `c`, and the live registers end at `b`.
    NewTable(state) {
        let Some(table) = state.machine().heap.try_table_from(SiteId(state.pc.c() as u16)) else {
            return Flow::Slow(Machine::make_table);
        };
        state.a().set(table.into());
        Flow::Next
    }

    /// The constant counts its items, and `c` its other keys.
    NewLargeTable(_state) {
        Flow::Slow(Machine::make_large_table)
    }

    InitField(state) {
        let Some(table) = writable(state, B::value(state)) else { return set_slowly::<B, Field>() };
        init_field(state, table)
    }

    /// The table is register `a`, and the constant says how many items are stored already.
    SetList<Values: Extent>(state) {
        match writable(state, state.a().get()) {
            Some(table) => set_list::<Values>(state, table),
            None => set_list_slowly::<Values>(state),
        }
    }

    /// The table is register `a`, and the constant is the offset of the first step.
    DataPrepare(_state) {
        Flow::Slow(Machine::prepare_data)
    }

    DataLoop(_state) {
        Flow::Slow(Machine::next_datum)
    }
}
