//! The instructions, constants, registers and stop points of one function, as they are emitted.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::budget::{map_bytes, vector_bytes};
use crate::bytecode::{
    ConstantIndex, Count, Instruction, InstructionIndex, MAX_REGISTERS, Register,
};
use crate::error::{Failure, Result};
use crate::proto::{Constant, Position, StopKind, StopPoint};
use crate::symbols::{Literal, Symbols};

/// Forward jumps that wait for the same target.
pub type Jumps = SmallVec<[InstructionIndex; 4]>;

/// The target of a jump that is still waiting.
pub const PENDING: InstructionIndex = InstructionIndex::MAX;

#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    pub positions: Vec<Position>,
    pub constants: Vec<Constant>,
    pub stop_points: Vec<StopPoint>,
    constant_indices: HashMap<Literal, ConstantIndex>,
    /// The first register that is not in use.
    pub free: Register,
    pub frame_size: u8,
    /// The last instruction that is known to be the target of a jump.
    pub last_target: InstructionIndex,
    /// Set if control certainly cannot reach the next instruction.
    pub is_unreachable: bool,
}

/// Where a statement or test starts, in the code and in the source.
#[derive(Clone, Copy)]
pub struct Start {
    pub instruction: InstructionIndex,
    pub position: Position,
}

impl Code {
    /// The index of the next instruction.
    pub fn here(&self) -> InstructionIndex {
        self.instructions.len() as InstructionIndex
    }

    #[inline]
    pub fn emit(&mut self, instruction: Instruction, position: Position) -> InstructionIndex {
        let index = self.here();
        self.instructions.push(instruction);
        self.positions.push(position);
        index
    }

    pub fn jump(&mut self, target: InstructionIndex, position: Position) -> InstructionIndex {
        self.is_unreachable = true;
        self.emit(Instruction::Jump { target }, position)
    }

    /// Makes the next instruction the target of `jumps`.
    pub fn land(&mut self, jumps: &[InstructionIndex]) {
        let here = self.here();
        for &jump in jumps {
            self.instructions[jump as usize].set_target(here);
            (self.last_target, self.is_unreachable) = (here, false);
        }
    }

    /// The reference makes one instruction of neighbouring nils, so they have the first's line.
    pub fn load_nil(&mut self, to: Register, count: u8, position: Position) {
        let end = |to: Register, count: u8| usize::from(to) + usize::from(count);
        let joined = match self.instructions.last() {
            Some(&Instruction::LoadNil {
                to: first,
                count: before,
            }) if self.last_target < self.here()
                && usize::from(first) <= end(to, count)
                && usize::from(to) <= end(first, before) =>
            {
                self.positions.last().copied()
            }
            _ => None,
        };
        self.emit(
            Instruction::LoadNil { to, count },
            joined.unwrap_or(position),
        );
    }

    pub fn copy(&mut self, to: Register, from: Register, position: Position) {
        if to != from {
            self.emit(Instruction::Move { to, from }, position);
        }
    }

    /// Closes the variables in `from` and above, if control can get here.
    pub fn close(&mut self, from: Register, position: Position) {
        if !self.is_unreachable {
            self.emit(Instruction::Close { from }, position);
        }
    }

    pub fn constant(&mut self, literal: Literal, symbols: &Symbols) -> ConstantIndex {
        *self.constant_indices.entry(literal).or_insert_with(|| {
            self.constants.push(symbols.constant(literal));
            (self.constants.len() - 1) as ConstantIndex
        })
    }

    /// Takes `count` registers, and returns the first.
    #[inline]
    pub fn reserve(&mut self, count: usize, position: Position) -> Result<Register> {
        let first = self.free;
        let end = usize::from(first) + count;
        if end > MAX_REGISTERS {
            return Err(Box::new(Failure::OutOfRegisters(position)));
        }
        self.free = end as Register;
        self.frame_size = self.frame_size.max(self.free);
        Ok(first)
    }

    /// Makes a stop point of the code emitted since `start`, with a `Nop` if there is none.
    pub fn stop_point(&mut self, start: Start, kind: StopKind, last_line: u32) {
        let Start {
            instruction,
            position,
        } = start;
        if instruction == self.here() {
            self.emit(Instruction::Nop, position);
        }
        self.stop_points.push(StopPoint {
            instruction,
            kind,
            position,
            last_line,
        });
    }

    fn is_stop_point(&self, instruction: InstructionIndex) -> bool {
        let found = self
            .stop_points
            .binary_search_by_key(&instruction, |stop| stop.instruction);
        found.is_ok()
    }

    /// Shortens each jump to a jump or a return, unless that would pass over a stop point.
    ///
    /// Going backwards, a forward jump's target is already final, so one step is enough.
    pub fn thread_jumps(&mut self) {
        for index in (0..self.instructions.len()).rev() {
            let instruction = self.instructions[index];
            let Some(target) = instruction.target() else {
                continue;
            };
            let is_unconditional = matches!(instruction, Instruction::Jump { .. });
            match self.instructions[target as usize] {
                Instruction::Jump { target: next }
                    if (is_unconditional || next > target) && !self.is_stop_point(target) =>
                {
                    self.instructions[index].set_target(next);
                }
                exit @ Instruction::Return {
                    count: Count::Fixed(_),
                    ..
                } if is_unconditional && !self.is_stop_point(target) => {
                    self.instructions[index] = exit;
                    self.positions[index] = self.positions[target as usize];
                }
                _ => {}
            }
        }
    }

    pub fn byte_size(&self) -> usize {
        vector_bytes(&self.instructions)
            + vector_bytes(&self.positions)
            + vector_bytes(&self.constants)
            + vector_bytes(&self.stop_points)
            + map_bytes(&self.constant_indices)
    }

    /// Gets ready for another function, once the vectors have been emptied.
    pub fn reset(&mut self) {
        // Clearing takes time in proportion to the capacity, which one huge function would set.
        self.constant_indices.clear();
        self.constant_indices.shrink_to(256);
        self.last_target = 0;
        (self.free, self.frame_size, self.is_unreachable) = (0, 0, false);
    }
}
