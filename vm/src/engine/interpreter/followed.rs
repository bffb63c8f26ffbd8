//! Gives the ops that a follower is told of an opcode that tells it.

use moonstep_compiler::{Count, Instruction, InstructionIndex, Operand, Proto, Register, Storage};

use super::code::{Chunk, Code};
use super::op::Pc;
use super::opcodes::Opcode;
use crate::engine::api::{CLASS_LINKS, FollowedKey, Interest};

impl Chunk {
    /// Brings its lowered functions into line with an interest. Says whether that is new to it.
    pub(in crate::engine) fn follow(&self, generation: u64, interest: Option<&Interest>) -> bool {
        let is_new = self.followed.replace(generation) != generation;
        if is_new {
            self.functions.iter().for_each(|code| code.follow(interest));
        }
        is_new
    }
}

impl Code {
    pub(in crate::engine) fn follow(&self, interest: Option<&Interest>) {
        use Opcode::*;
        let Some(lowered) = self.lowered.get() else {
            return;
        };
        let name = interest.and_then(|interest| interest.name.as_deref());
        let namings = name.map_or_else(Vec::new, |name| namings(&self.proto, name));
        let mut has_changed = false;
        for (index, opcode) in lowered.opcodes.iter().enumerate() {
            let wanted = match namings.binary_search(&(index as InstructionIndex)) {
                Ok(_) => Some(Named),
                Err(_) => interest.and_then(|interest| self.followed_opcode(index, interest)),
            };
            let wanted = wanted.unwrap_or_else(|| match opcode.get() {
                Named | FollowedStore | FollowedField | FollowedGlobal | FollowedInteger
                | FollowedLink | FollowedUpvalueLink | FollowedInitLink | FollowedIndex
                | FollowedList | PassingField | PassingInteger | PassingIndex | PassingList
                | PassingListOpen | PassingInit | FollowedOwnIndex | BornOwnIndex | PassingItem
                | BornInit | BornList | BornItem | BornInteger => self.own_opcode(index),
                own => own,
            });
            has_changed |= opcode.replace(wanted) != wanted;
        }
        if has_changed {
            self.link();
        }
    }

    /// What a `Named` op goes on as.
    #[inline(never)]
    pub(super) fn opcode_after_naming(&self, pc: Pc, interest: Option<&Interest>) -> Opcode {
        let index = self.index_of(pc);
        (interest.and_then(|interest| self.followed_opcode(index, interest)))
            .unwrap_or_else(|| self.own_opcode(index))
    }

    /// The table that an instruction is a constructor's first store to, if there is at most a load
    /// before it, and how many fields that has. The follower cannot know that table yet.
    fn unseen_table(&self, index: usize) -> Option<(Register, u32)> {
        use Instruction::*;
        match self.proto.instructions[..=index] {
            [.., NewTable { to, fields, .. }, InitField { table, .. }]
            | [
                ..,
                NewTable { to, fields, .. },
                GetUpvalue { .. },
                InitField { table, .. },
            ] => (to == table).then_some((table, fields)),
            _ => None,
        }
    }

    /// Whether a constructor starts with `__index` at this instruction.
    pub(super) fn is_unseen_index(&self, index: usize) -> bool {
        let Some(&Instruction::InitField { key, .. }) = self.proto.instructions.get(index) else {
            return false;
        };
        let key = self.constants[key as usize].as_string();
        key.is_some_and(|key| key.bytes() == CLASS_LINKS[0].as_bytes())
            && self.unseen_table(index).is_some()
    }

    /// The same, if it goes on to no other link.
    fn starts_own_metatable(&self, index: usize, interest: &Interest) -> bool {
        let Some((own, fields)) = self.unseen_table(index) else {
            return false;
        };
        let instructions = self.proto.instructions[index..].iter();
        let keys = instructions.filter_map(|instruction| match *instruction {
            Instruction::InitField { table, key, .. } if table == own => {
                Some(self.constants[key as usize])
            }
            _ => None,
        });
        self.is_unseen_index(index)
            && (keys.take(fields as usize).skip(1)).all(|key| !interest.has_link(key))
            && self.own_opcode(index) == Opcode::InitField
    }

    /// The opcode for an instruction that may store to the key, to a link, or to a field with the name.
    fn followed_opcode(&self, index: usize, interest: &Interest) -> Option<Opcode> {
        let for_constant = |constant: u32| {
            use Opcode::*;
            let key = self.constants[constant as usize];
            let (is_key, is_link) = (interest.key.is(key), interest.has_link(key));
            if interest.has_name(key) || (is_key && interest.name.is_none()) {
                return Some(FollowedStore);
            }
            if is_link && !is_key && self.starts_own_metatable(index, interest) {
                return Some(FollowedOwnIndex);
            }
            let is_link = is_link && self.unseen_table(index).is_none();
            // With a name, the follower may ignore tables, and wants to hear of links.
            (is_key || is_link).then(|| match (self.own_opcode(index), is_key, is_link) {
                (SetField, _, false) => FollowedField,
                (SetUpvalueField, _, false) => FollowedGlobal,
                (SetInteger, _, false) => FollowedInteger,
                (SetField, false, _) => FollowedLink,
                (SetUpvalueField, false, _) => FollowedUpvalueLink,
                (InitField, false, _) => FollowedInitLink,
                _ => FollowedStore,
            })
        };
        match (self.proto.instructions[index], &interest.key) {
            (
                Instruction::SetField { key, .. }
                | Instruction::SetUpvalueField { key, .. }
                | Instruction::InitField { key, .. },
                _,
            ) => for_constant(key),
            (Instruction::SetIndex { key, .. }, &FollowedKey::Index(index)) => match key {
                Operand::Constant(key) => for_constant(key.get()),
                // Only a store to the list gets past `key_barrier`.
                Operand::Register(_) => (index > 0).then_some(Opcode::FollowedIndex),
            },
            (Instruction::SetList { count, stored, .. }, &FollowedKey::Index(key)) => {
                let last = match count {
                    Count::Fixed(count) => i64::from(stored) + i64::from(count),
                    Count::Open => i64::MAX,
                };
                (key > stored.into() && key <= last).then_some(Opcode::FollowedList)
            }
            _ => None,
        }
    }
}

/// In order, the instructions before which a variable of this name may have got a new value.
fn namings(proto: &Proto, name: &str) -> Vec<InstructionIndex> {
    let mut found = Vec::new();
    if proto.is_stripped {
        return found;
    }
    for local in proto.locals.iter().filter(|local| local.name == name) {
        if let Storage::Register(register) = local.storage {
            let writes = |at: &u32| proto.instructions[*at as usize].writes(register);
            found.push(local.start);
            found.extend((local.start..local.end).filter(writes).map(|at| at + 1));
        }
    }
    if let Some(index) = proto.upvalues.iter().position(|it| it.name == name) {
        let sets = |instruction: &Instruction| matches!(*instruction, Instruction::SetUpvalue { upvalue, .. } if usize::from(upvalue) == index);
        let after = (1..).zip(&proto.instructions);
        found.extend(after.filter_map(|(next, instruction)| sets(instruction).then_some(next)));
    }
    found.sort_unstable();
    found
}
