//! Gives a followed op that has turned out hot an opcode that passes over tables.

use moonstep_compiler::Instruction;

use super::code::Code;
use super::op::Pc;
use super::opcodes::Opcode;
use crate::engine::api::Interest;
use crate::engine::object::{Gc, Metamethod, SiteId, TableObject};

impl Code {
    /// Has an op pass over new tables like this one, if it is of a kind that can. `add_births` is
    /// to have all from the table's constructor passed over, and say whether they are.
    pub(in crate::engine) fn pass_over_at(
        &self,
        index: usize,
        interest: &Interest,
        table: Gc<TableObject>,
        add_births: impl FnOnce() -> bool,
    ) {
        let Some(lowered) = self.lowered.get() else {
            return;
        };
        let opcode = &lowered.opcodes[index];
        let Some((marking, born)) = self.passing_opcodes(opcode.get(), index, interest) else {
            return;
        };
        let born = born.filter(|&born| {
            self.makes_strangers_like(table)
                && (born == Opcode::BornOwnIndex || !self.site_starts_with_index(table.site))
                && add_births()
        });
        let pc = Pc(lowered.ops[index].get());
        match born {
            Some(Opcode::BornItem) => pc.set_constant(table.site.0.into()),
            Some(Opcode::BornInteger) => pc.set_hint(table.site.0.into()),
            _ => {}
        }
        let wanted = born.unwrap_or(marking);
        if opcode.replace(wanted) != wanted {
            self.link();
        }
    }

    /// Whether all tables from this one's constructor are likely to go its way. That of another
    /// function, or one whose tables get their class first, may well serve the follower's class too.
    /// And one with an `__index` makes tables that can be of that class at once.
    pub(in crate::engine) fn makes_strangers_like(&self, table: Gc<TableObject>) -> bool {
        self.sites.contains(&table.site)
            && table.metatable.get().is_none()
            && table.lacks(Metamethod::Index)
            && !self.is_wary.get()
    }

    /// The follower is not told of such an `__index`, and a table may have dropped one that is nil.
    fn site_starts_with_index(&self, site: SiteId) -> bool {
        let ops = self.lowered.get().into_iter().flat_map(|it| &it.ops);
        let start = ops.enumerate().position(|(index, op)| {
            Pc(op.get()).c() == site.0.into() && self.own_opcode(index) == Opcode::NewTable
        });
        start.is_none_or(|start| (1..=2).any(|step| self.is_unseen_index(start + step)))
    }

    /// The opcode that takes tables one by one, and any that takes all from a constructor.
    fn passing_opcodes(
        &self,
        opcode: Opcode,
        index: usize,
        interest: &Interest,
    ) -> Option<(Opcode, Option<Opcode>)> {
        use Opcode::*;
        let is_only_key = |constant: u32| {
            let key = self.constants[constant as usize];
            !interest.has_name(key) && !interest.has_link(key)
        };
        Some(match (opcode, self.proto.instructions[index]) {
            (FollowedField, _) => (PassingField, None),
            (SetIndex, _) => (PassingIndex, None),
            (FollowedInteger | BornInteger, _) => (PassingInteger, Some(BornInteger)),
            (FollowedIndex | BornItem, _) => (PassingItem, Some(BornItem)),
            (FollowedList | BornList, _) if !self.is_wary.get() => match self.own_opcode(index) {
                SetList => (PassingList, Some(BornList)),
                _ => (PassingListOpen, None),
            },
            (FollowedStore | BornInit, Instruction::InitField { key, .. })
                if is_only_key(key) && self.own_opcode(index) == InitField =>
            {
                (PassingInit, Some(BornInit))
            }
            (FollowedOwnIndex | BornOwnIndex, _) => (InitField, Some(BornOwnIndex)),
            _ => return None,
        })
    }
}
