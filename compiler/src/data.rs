//! Packed data: the constant parts of a data file's constructors.
//!
//! As instructions, a record would take several times the memory of the table that it makes. So a
//! *run* of constant items is a few bytes for each [`Step`] of a stack machine, and one loop:
//!
//! ```text
//!       DataPrepare table, start, test
//! body: SetIndex    (table + TARGET)[table + KEY] = table + VALUE
//! test: DataLoop    table, body
//! ```
//!
//! Each pass takes steps until it has the operands of a store. That store is an instruction like
//! any other, so a debugger sees it. Only its line is not fixed, and stands in a register.

use crate::bytecode::{ConstantIndex, Instruction, InstructionIndex, Register};
use crate::proto::Proto;

/// The loop's registers, counted from the constructor's table.
pub mod registers {
    /// The offset of the next step.
    pub const OFFSET: u8 = 1;
    /// How many values stand on the stack.
    pub const HEIGHT: u8 = 2;
    /// The line that the loop has reached.
    pub const LINE: u8 = 3;
    /// The table to store to.
    pub const TARGET: u8 = 4;
    /// The key to store at.
    pub const KEY: u8 = 5;
    /// The value to store.
    pub const VALUE: u8 = 6;
    /// The bottom of the stack, which is the constructor's table again.
    pub const STACK: u8 = 7;
}

/// One step of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// Ends the run.
    End,
    /// What follows is on this line.
    Line(u32),
    /// Pushes nil.
    Nil,
    /// Pushes a boolean.
    Boolean(bool),
    /// Pushes an integer.
    Integer(i64),
    /// Pushes a float.
    Float(f64),
    /// Pushes one of the function's constants.
    Constant(ConstantIndex),
    /// Pushes a new table.
    Table {
        /// How many list items it has room for.
        items: u32,
        /// How many other entries it has room for.
        fields: u32,
    },
    /// Pops a value, and stores it at this index of the table beneath.
    Item(u32),
    /// The same, at the index after that of the last store.
    NextItem,
    /// Pops a value and a key, and stores them in the table beneath.
    Entry,
}

impl Step {
    /// A step is a byte for its kind and its number's length, and then the bytes of that number
    /// that are not zero. Each number is arranged so that common values are small.
    #[inline(always)]
    pub(crate) fn write(self, data: &mut Vec<u8>) {
        let (kind, number) = match self {
            Self::End => (0, 0),
            Self::Line(line) => (1, line.into()),
            Self::Nil => (2, 0),
            Self::Boolean(boolean) => (3, boolean.into()),
            Self::Integer(integer @ 0..) => (4, integer as u64),
            Self::Integer(negative) => (5, !negative as u64),
            Self::Float(float) => (6, float.to_bits().swap_bytes()),
            Self::Constant(index) => (7, index.into()),
            Self::Table {
                items: items @ 0..16,
                fields,
            } => (8, u64::from(fields) << 4 | u64::from(items)),
            Self::Table { items, fields } => (9, u64::from(fields) << 32 | u64::from(items)),
            Self::Item(index) => (10, index.into()),
            Self::NextItem => (11, 0),
            Self::Entry => (12, 0),
        };
        let length = (u64::BITS - u64::leading_zeros(number)).div_ceil(8) as u8;
        let end = data.len() + 1 + usize::from(length);
        // A copy of a fixed size takes no call.
        let bytes = u128::from(number) << 8 | u128::from(kind << 4 | length);
        data.extend_from_slice(&bytes.to_le_bytes());
        data.truncate(end);
    }

    /// The step at `offset`, which moves on to the next.
    #[inline(always)]
    pub fn read(data: &[u8], offset: &mut usize) -> Self {
        let (head, start) = (data[*offset], *offset + 1);
        *offset = start + usize::from(head & 15);
        let bytes = data[start..*offset].iter().rev();
        let number = bytes.fold(0, |number, &byte| number << 8 | u64::from(byte));
        let table = |bits: u32| Self::Table {
            items: (number & ((1 << bits) - 1)) as u32,
            fields: (number >> bits) as u32,
        };
        match head >> 4 {
            0 => Self::End,
            1 => Self::Line(number as u32),
            2 => Self::Nil,
            3 => Self::Boolean(number != 0),
            4 => Self::Integer(number as i64),
            5 => Self::Integer(!number as i64),
            6 => Self::Float(f64::from_bits(number.swap_bytes())),
            7 => Self::Constant(number as u32),
            8 => table(4),
            9 => table(32),
            10 => Self::Item(number as u32),
            11 => Self::NextItem,
            _ => Self::Entry,
        }
    }
}

impl Proto {
    /// If the instruction is the body or the test of a data loop, that loop's table.
    #[inline]
    pub fn data_table(&self, at: InstructionIndex) -> Option<Register> {
        if self.data.is_empty() {
            return None;
        }
        let mut near = self.instructions[at as usize..].iter().take(2);
        near.find_map(|instruction| match *instruction {
            Instruction::DataLoop { table, .. } => Some(table),
            _ => None,
        })
    }

    /// The constants that its runs use as keys.
    pub fn data_keys(&self) -> impl Iterator<Item = ConstantIndex> {
        let mut stack = Vec::new();
        self.data_steps().filter_map(move |step| {
            match step {
                Step::End | Step::Line(_) => {}
                Step::Item(_) | Step::NextItem => drop(stack.pop()),
                Step::Entry => return stack.pop().and(stack.pop())?,
                Step::Constant(index) => stack.push(Some(index)),
                _ => stack.push(None),
            }
            None
        })
    }

    /// The lines that a line hook may hear of, in no order and with repeats.
    pub fn active_lines(&self) -> impl Iterator<Item = u32> {
        let code = self.instructions.iter().zip(&self.positions);
        let code = code.filter_map(|(instruction, position)| match instruction {
            Instruction::Nop | Instruction::VarargPrepare => None,
            _ => Some(position.line),
        });
        let data = self.data_steps().filter_map(|step| match step {
            Step::Line(line) => Some(line),
            _ => None,
        });
        code.chain(data).filter(|_| !self.is_stripped)
    }

    /// The steps of all its runs.
    pub fn data_steps(&self) -> impl Iterator<Item = Step> {
        let mut offset = 0;
        std::iter::from_fn(move || {
            (offset < self.data.len()).then(|| Step::read(&self.data, &mut offset))
        })
    }
}
