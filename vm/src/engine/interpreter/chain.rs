//! Chains of arithmetic.
//!
//! A float takes several times as long to go through memory as to be added. So an operator also
//! passes its result on in a processor register, and an op that needs it at once takes it from
//! there. That holds only for an op that can be reached in no other way, and has no mark.

use std::cell::OnceCell;

use moonstep_compiler::{Instruction, Operand};

use super::opcodes::Opcode;

/// Finds the chained ops of one function.
pub struct Chains<'a> {
    instructions: &'a [Instruction],
    /// Whether each instruction is jumped to.
    targets: OnceCell<Vec<bool>>,
}

impl<'a> Chains<'a> {
    pub fn of(instructions: &'a [Instruction]) -> Self {
        Self {
            instructions,
            targets: OnceCell::new(),
        }
    }

    /// The chained form of an instruction's opcode if it can have one, or else that opcode.
    #[inline]
    pub fn opcode(&self, index: usize, opcode: Opcode) -> Opcode {
        use Opcode::*;
        let (on_left, on_right) = match opcode {
            Add => (LastAdd, AddLast),
            Subtract => (LastSubtract, SubtractLast),
            Multiply => (LastMultiply, MultiplyLast),
            Divide => (LastDivide, DivideLast),
            // Their register is `b`, on whichever side it was written.
            AddFloat => (LastAddFloat, LastAddFloat),
            MultiplyFloat => (LastMultiplyFloat, LastMultiplyFloat),
            _ => return opcode,
        };
        let [
            ..,
            Instruction::Binary { to, .. },
            Instruction::Binary { left, right, .. },
        ] = self.instructions[..=index]
        else {
            return opcode;
        };
        let last = Operand::Register(to);
        if (left != last && right != last) || self.is_target(index) {
            opcode
        } else if left == last {
            on_left
        } else {
            on_right
        }
    }

    fn is_target(&self, index: usize) -> bool {
        self.targets.get_or_init(|| {
            let mut targets = vec![false; self.instructions.len()];
            for target in self.instructions.iter().filter_map(|jump| jump.target()) {
                targets[target as usize] = true;
            }
            targets
        })[index]
    }
}
