//! Stores to a followed key that pass over the new tables of other classes, and so mark them.

use super::observed::{FollowedC, FollowedField, set_list_observed, set_observed};
use super::operands::{B, C, Extent, Key, Name, Source};
use super::writes::*;
use super::{Opcode, define_bodies};
use crate::engine::hints::likely;
use crate::engine::interpreter::state::{Flow, State};
use crate::engine::value::Tag;

/// Has the op's table ignored from now on, if it is one that may be passed over.
#[inline(always)]
fn pass_over(state: &State) -> bool {
    (B::value(state).as_table()).is_some_and(|table| state.machine().pass_over_any(table))
}

define_bodies! {
    /// A `FollowedField` that mostly gives new tables of other classes their first value.
    PassingField(state) {
        if let Some(table) = writable(state, B::value(state))
            && !table.may_have(state.pc.filter_bit())
            && let Some(mark) = state.machine().passing_mark(table, table.metatable.get())
        {
            let flow = add_field::<B>(state, table);
            mark.set(true);
            return flow;
        }
        Flow::Aside(Opcode::PassingAnyField)
    }

    /// What that goes on as.
    PassingAnyField(state) {
        if pass_over(state) {
            return Flow::Via(Opcode::SetField);
        }
        FollowedField::<B>::run(state)
    }

    /// The same for a `FollowedInteger`.
    PassingInteger(state) {
        Flow::Via(if pass_over(state) { Opcode::SetInteger } else { Opcode::FollowedInteger })
    }

    /// The same for a store with a computed key.
    PassingIndex(state) {
        let name = Name::value(state);
        if C::tag(state) == Tag::ShortString
            && let Some(table) = writable(state, B::value(state))
            && (likely(!state.machine().may_follow(name))
                || (state.machine().is_only_key(name) && state.machine().pass_over(table, table.metatable.get())))
        {
            return set_entry::<Name>(table, name, state.a().get());
        }
        Flow::Via(if state.machine().is_only_key(C::value(state)) { Opcode::PassingAnyIndex } else { Opcode::SetIndex })
    }

    /// The same for a `FollowedIndex`, which mostly appends to a list that has no metatable.
    PassingItem(state) {
        if C::tag(state) != Tag::Integer || !FollowedC::is_followed(state) {
            return SetIndex::<FollowedC>::run(state);
        }
        if let Some(table) = writable(state, B::value(state))
            && likely(C::integer(state) == table.length() as i64 + 1)
            && likely(table.metatable.get().is_none())
            && likely(state.a().tag() != Tag::Nil)
            && let Some(mark) = state.machine().passing_mark(table, None)
            && likely(table.try_push(state.a().get()))
        {
            mark.set(true);
            return Flow::Next;
        }
        Flow::Via(Opcode::PassingAnyIndex)
    }

    /// What those go on as.
    PassingAnyIndex(state) {
        Flow::Via(if pass_over(state) { Opcode::SetIndex } else { Opcode::FollowedIndex })
    }

    /// The same for a `FollowedList`, whose table has no metatable yet.
    PassingList<Values: Extent>(state) {
        if let Some(table) = writable(state, state.a().get())
            && let Some(mark) = state.machine().passing_mark(table, None)
        {
            let flow = set_list::<Values>(state, table);
            mark.set(true);
            return flow;
        }
        Flow::Slow(set_list_observed)
    }

    /// The same for an `InitField`.
    PassingInit(state) {
        if let Some(table) = writable(state, B::value(state))
            && let Some(mark) = state.machine().passing_mark(table, None)
        {
            let flow = init_field(state, table);
            mark.set(true);
            return flow;
        }
        Flow::Slow(set_observed)
    }
}
