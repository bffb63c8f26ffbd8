//! Ending the scope of a local that only a debugger's closure has captured.
//!
//! The compiler closes just the variables that the source captures. For any other, the ops at which
//! its scope can end are linked to `ScopeExit`, which closes it first. They stay so, since that does
//! nothing to an activation which has nothing open, and an earlier moment may be restored.

use moonstep_compiler::{Instruction, InstructionIndex, Register, Storage};

use super::code::Code;
use super::op::Pc;
use super::opcodes::Opcode;

impl Code {
    /// Has each local in `register` closed as its scope ends.
    pub(in crate::engine) fn close_at_exits(&self, register: Register) {
        let (proto, mut exits) = (&self.proto, self.exits.borrow_mut());
        let locals = proto.locals.iter();
        for local in locals.filter(|local| local.storage == Storage::Register(register)) {
            let scope = local.start..local.end;
            for index in scope.clone() {
                let instruction = proto.instructions[index as usize];
                let is_return = matches!(instruction, Instruction::Return { .. });
                let next = instruction.target().into_iter().chain([index + 1]);
                let outside = next.filter(|next| !scope.contains(next));
                for exit in outside.chain(is_return.then_some(index)) {
                    if (exit as usize) < proto.instructions.len() {
                        exits.entry(exit).or_insert_with(|| self.kept_at(exit));
                    }
                }
            }
        }
        drop(exits);
        self.link();
    }

    /// How many registers hold variables that outlast this instruction.
    fn kept_at(&self, index: InstructionIndex) -> usize {
        if let Instruction::Return { close: false, .. } = self.proto.instructions[index as usize] {
            return 0;
        }
        let ends = (self.proto.locals_at(index)).filter_map(|local| match local.storage {
            Storage::Register(register) => Some(usize::from(register) + 1),
            Storage::Constant(_) => None,
        });
        ends.max().unwrap_or(0)
    }

    /// The opcode that an instruction starts as.
    #[inline]
    pub(super) fn first_opcode(&self, index: usize, own: Opcode) -> Opcode {
        let exits = self.exits.borrow();
        if !exits.is_empty() && exits.contains_key(&(index as InstructionIndex)) {
            Opcode::ScopeExit
        } else {
            own
        }
    }

    /// For a `ScopeExit` op: how many registers stay open, and what it goes on as.
    pub(super) fn exit_at(&self, pc: Pc) -> (usize, Opcode) {
        let index = self.index_of(pc);
        let lowered = self.lowered.get().expect("a running op is lowered");
        let kept = self.exits.borrow()[&(index as InstructionIndex)];
        (kept, lowered.opcodes[index].get())
    }
}
