//! The instructions, constants, registers and stop points of one function, as they are emitted.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smallvec::SmallVec;

use crate::budget::vector_bytes;
use crate::bytecode::{
    ConstantIndex, Count, Instruction, InstructionIndex, MAX_REGISTERS, Register,
};
use crate::error::{Failure, Result};
use crate::proto::{Constant, Position, StopKind, StopPoint, TableSize};
use crate::symbols::{Literal, Seat, StringId, Symbols};

/// Forward jumps that wait for the same target.
pub type Jumps = SmallVec<[InstructionIndex; 4]>;

/// The target of a jump that is still waiting.
pub const PENDING: InstructionIndex = InstructionIndex::MAX;

#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    pub positions: Vec<Position>,
    pub constants: Vec<Constant>,
    pub data: Vec<u8>,
    /// The most values that any run of the data puts on its stack.
    pub data_height: usize,
    pub stop_points: Vec<StopPoint>,
    pub table_sizes: SmallVec<[TableSize; 8]>,
    /// The indices of the constants that are not strings.
    constant_indices: HashTable<ConstantIndex>,
    hasher: RandomState,
    /// The strings among the constants, with the seats that they had in the functions around.
    outer_seats: Vec<(StringId, Seat)>,
    /// How many functions are open, with this one.
    pub depth: u32,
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
    #[inline]
    pub fn here(&self) -> InstructionIndex {
        self.instructions.len() as InstructionIndex
    }

    #[inline(always)]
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
    #[inline]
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

    #[inline]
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

    #[inline(always)]
    pub fn constant(&mut self, literal: Literal, symbols: &Symbols) -> ConstantIndex {
        match literal {
            Literal::String(string) => self.string_constant(string, symbols),
            _ => self.plain_constant(literal, symbols),
        }
    }

    fn string_constant(&mut self, string: StringId, symbols: &Symbols) -> ConstantIndex {
        let seat = symbols.seat(string);
        if seat.get().depth != self.depth {
            let (depth, index) = (self.depth, self.constants.len() as ConstantIndex);
            self.outer_seats
                .push((string, seat.replace(Seat { depth, index })));
            self.constants
                .push(Constant::String(symbols.bytes(string).clone()));
        }
        seat.get().index
    }

    fn plain_constant(&mut self, literal: Literal, symbols: &Symbols) -> ConstantIndex {
        // Floats go by their bits, which tell the two zeros apart.
        let identity = |constant: &Constant| match *constant {
            Constant::Integer(integer) => (0, integer as u64),
            Constant::Float(float) => (1, float.to_bits()),
            Constant::Boolean(boolean) => (2, boolean.into()),
            Constant::Nil | Constant::String(_) => (3, 0),
        };
        let constant = symbols.constant(literal);
        let wanted: (u8, u64) = identity(&constant);
        let known = |&index: &ConstantIndex| identity(&self.constants[index as usize]);
        let hash = self.hasher.hash_one(wanted.1);
        if let Some(&index) = (self.constant_indices).find(hash, |index| known(index) == wanted) {
            return index;
        }
        let index = self.constants.len() as ConstantIndex;
        (self.constant_indices)
            .insert_unique(hash, index, |index| self.hasher.hash_one(known(index).1));
        self.constants.push(constant);
        index
    }

    /// Takes `count` registers, and returns the first.
    #[inline(always)]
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
    #[inline]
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
            + vector_bytes(&self.data)
            + vector_bytes(&self.stop_points)
            + self.table_sizes.capacity() * size_of::<TableSize>()
            + vector_bytes(&self.outer_seats)
            + self.constant_indices.allocation_size()
    }

    /// Gets ready for another function, once the vectors have been emptied.
    pub fn reset(&mut self, symbols: &Symbols) {
        for (string, seat) in self.outer_seats.drain(..) {
            symbols.seat(string).set(seat);
        }
        // Clearing takes time in proportion to the capacity, which one huge function would set.
        if self.constant_indices.capacity() > 256 {
            self.constant_indices = HashTable::new();
        }
        self.constant_indices.clear();
        (self.last_target, self.data_height) = (0, 0);
        (self.free, self.frame_size, self.is_unreachable) = (0, 0, false);
    }
}
