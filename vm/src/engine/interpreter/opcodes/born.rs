//! Stores that fill the tables of a constructor which is passed over as a whole. These need no mark,
//! and the test that they are fresh takes the place of the barrier's.

use super::operands::{B, C, Fixed, Integer, Key, Source};
use super::writes::*;
use super::{Opcode, define_bodies};
use crate::engine::interpreter::state::{Flow, State};
use crate::engine::object::{Gc, TableObject};
use crate::engine::value::Raw;

/// The value as a fresh table. It must be from the op's own constructor.
#[inline(always)]
fn freshly_born(state: &State, value: Raw) -> Option<Gc<TableObject>> {
    table_if(value, |table| state.machine().is_freshly_born(table))
}

/// Stores to the list of a fresh table from this site, or else goes on as the other opcode.
#[inline(always)]
fn set_item<Index: Key>(state: &State, site: u16, other: Opcode) -> Flow {
    let is_fit = |table| state.machine().is_freshly_born(table) && table.site.0 == site;
    match set_index::<Index>(state, table_if(B::value(state), is_fit)) {
        Flow::Next => Flow::Next,
        _ => Flow::Aside(other),
    }
}

define_bodies! {
    BornInit(state) {
        let Some(table) = freshly_born(state, B::value(state)) else { return Flow::Aside(Opcode::PassingInit) };
        init_field(state, table)
    }

    BornList(state) {
        let Some(table) = freshly_born(state, state.a().get()) else { return Flow::Aside(Opcode::PassingList) };
        set_list::<Fixed>(state, table)
    }

    /// It stands outside the constructor, so its constant says which site it is for.
    BornItem(state) {
        set_item::<C>(state, state.pc.constant() as u16, Opcode::PassingItem)
    }

    /// The same with its hint.
    BornInteger(state) {
        set_item::<Integer>(state, state.pc.hint() as u16, Opcode::PassingInteger)
    }

    /// The `InitField` that a constructor such as `{ __index = Box }` starts with.
    FollowedOwnIndex(state) {
        match B::value(state).as_table() {
            Some(table) if state.machine().is_like_passed_metatables(table, state.a().get()) => Flow::Aside(Opcode::HotOwnIndex),
            _ => InitField::run(state),
        }
    }

    /// What that goes on as, to have all of the constructor's tables passed over.
    HotOwnIndex(state) {
        if let Some(table) = B::value(state).as_table() {
            state.save();
            state.machine().pass_over_metatables_here(table);
        }
        Flow::Via(Opcode::InitField)
    }

    /// What it has then become.
    BornOwnIndex(state) {
        match freshly_born(state, B::value(state)) {
            Some(table) if state.machine().pass_over_like_last(table, state.a().get()) => init_field(state, table),
            _ => Flow::Aside(Opcode::BornAnyOwnIndex),
        }
    }

    /// What that goes on as, for another class than last time.
    BornAnyOwnIndex(state) {
        let Some(table) = freshly_born(state, B::value(state)) else { return Flow::Aside(Opcode::FollowedOwnIndex) };
        state.machine().pass_over_born_metatable(table, state.a().get());
        init_field(state, table)
    }
}
