//! When a line hook is called: on a new line, and on each pass of a loop, where the reference's
//! code would have it so.

use moonstep_compiler::{Instruction, Proto};

/// How control came to an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    ByCall,
    /// By a new pass of a loop, which starts a line even if it is the same.
    Afresh,
    FromLine(u32),
    /// By a jump from this line to another jump. The reference takes the two as one.
    ByJumpFromLine(u32),
}

impl Arrival {
    /// For the instruction at `index`, when the frame's last one was at `previous`.
    pub fn between(proto: &Proto, previous: usize, index: usize) -> Self {
        use Instruction::*;
        // The first test of a generic loop stands before its body, and the reference's after it.
        let starts_pass = index >= 2
            && matches!(proto.instructions[index - 2],
                IteratorLoop { body, .. } if body as usize == index);
        let line = proto.positions[previous].line;
        match proto.instructions[previous] {
            _ if previous >= index || starts_pass => Self::Afresh,
            // What follows each is part of the same instruction in the reference.
            IteratorPrepare { .. } | TailCall { .. } => Self::FromLine(proto.positions[index].line),
            Jump { target } | Test { target, .. } | Compare { target, .. }
                if target as usize == index =>
            {
                Self::ByJumpFromLine(line)
            }
            _ => Self::FromLine(line),
        }
    }

    /// Whether it starts the line of the instruction at `index`; and how control will have come to
    /// the next instruction, if [`between`](Self::between) could not tell.
    pub fn pass(self, proto: &Proto, index: usize) -> (bool, Option<Self>) {
        let is_new_line = match self {
            Self::ByCall | Self::Afresh => true,
            Self::FromLine(line) | Self::ByJumpFromLine(line) => {
                line != proto.positions[index].line
            }
        };
        let is_merged = matches!(self, Self::ByJumpFromLine(_));
        match proto.instructions[index] {
            // A data loop reports its own lines.
            _ if proto.data_table(index as u32).is_some() => (false, None),
            Instruction::Nop => (false, Some(self)),
            Instruction::Jump { target } if target as usize <= index => {
                (is_new_line && !is_merged, Some(Self::Afresh))
            }
            Instruction::Jump { .. } if is_merged => (false, Some(self)),
            _ => (is_new_line, None),
        }
    }
}
