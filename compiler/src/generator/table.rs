//! Indexing and table constructors.

use super::Generator;
use crate::bytecode::{ConstantIndex, Count, Instruction, Operand, Register, UpvalueIndex};
use crate::data::registers;
use crate::error::Result;
use crate::proto::{Position, TableSize};
use crate::symbols::Literal;
use crate::tree::{Kind, Node, NodeId};

/// How many list items wait in registers before they are stored. A script can see this number,
/// through a keyed item with the same index as one of them.
pub const LIST_BATCH: u8 = 50;

/// A table and a key, both evaluated.
#[derive(Clone, Copy)]
pub enum Slot {
    UpvalueField {
        upvalue: UpvalueIndex,
        key: ConstantIndex,
    },
    Field {
        table: Register,
        key: ConstantIndex,
    },
    Index {
        table: Register,
        key: Operand,
    },
}

impl Slot {
    #[inline(always)]
    pub fn get(self, to: Register) -> Instruction {
        match self {
            Self::UpvalueField { upvalue, key } => {
                Instruction::GetUpvalueField { to, upvalue, key }
            }
            Self::Field { table, key } => Instruction::GetField { to, table, key },
            Self::Index { table, key } => Instruction::GetIndex { to, table, key },
        }
    }

    #[inline(always)]
    pub fn set(self, from: Register) -> Instruction {
        match self {
            Self::UpvalueField { upvalue, key } => {
                Instruction::SetUpvalueField { upvalue, key, from }
            }
            Self::Field { table, key } => Instruction::SetField { table, key, from },
            Self::Index { table, key } => Instruction::SetIndex { table, key, from },
        }
    }
}

impl Generator<'_> {
    pub(super) fn slot(&mut self, table: NodeId, key: NodeId) -> Result<Slot> {
        if let Kind::Upvalue(upvalue) = self.tree[table].kind {
            if let Some(key) = self.field_key(key) {
                return Ok(Slot::UpvalueField { upvalue, key });
            }
            // Like a local, an upvalue is read after the key, whose evaluation may change it.
            if self.tree.literal(key).is_none() {
                let key = Operand::Register(self.register(key)?);
                return Ok(Slot::Index {
                    table: self.push(table)?,
                    key,
                });
            }
        }
        let table = self.register(table)?;
        self.slot_of(table, key)
    }

    #[inline(always)]
    fn slot_of(&mut self, table: Register, key: NodeId) -> Result<Slot> {
        if let Some(key) = self.field_key(key) {
            return Ok(Slot::Field { table, key });
        }
        let key = match self.tree.literal(key) {
            Some(integer @ Literal::Integer(_)) => Operand::constant(self.constant(integer)),
            _ => Operand::Register(self.register(key)?),
        };
        Ok(Slot::Index { table, key })
    }

    #[inline(always)]
    fn field_key(&mut self, key: NodeId) -> Option<ConstantIndex> {
        match self.tree.literal(key)? {
            key @ Literal::String(string) if self.symbols.is_short(string) => {
                Some(self.constant(key))
            }
            _ => None,
        }
    }

    pub(super) fn constructor(
        &mut self,
        mut next: Option<NodeId>,
        to: Register,
        [start, end]: [Position; 2],
    ) -> Result {
        let live = self.code.free;
        // The items may read the variable in `to`, and list items must follow their table.
        let table = if next.is_none() {
            to
        } else {
            self.code.reserve(1, start)?
        };
        let new_table = |items, fields| Instruction::NewTable {
            to: table,
            live,
            items,
            fields,
        };
        let creation = self.code.emit(new_table(0, 0), start);
        let number = self.code.table_sizes.len();
        self.code.table_sizes.push(TableSize::default());
        let (mut stored, mut waiting, mut fields) = (0, 0, 0);
        while let Some(node) = next {
            let Node { kind, position, .. } = self.tree[node];
            next = self.tree[node].next;
            let is_open = next.is_none() && self.tree.is_open(node);
            if let Kind::Entry { key, value, is_new } = kind {
                self.entry(table, [key, value], is_new, position)?;
                fields += 1;
            } else if let Kind::Packed(run) = kind {
                self.data_loop(table, run.start, position)?;
                (stored, fields) = (stored + run.items, fields + run.fields);
            } else if is_open {
                self.push_values(node, Count::Open)?;
            } else {
                self.push(node)?;
                waiting += 1;
            }
            if is_open || waiting == LIST_BATCH || (next.is_none() && waiting > 0) {
                let count = if is_open {
                    Count::Open
                } else {
                    Count::Fixed(waiting)
                };
                let position = if next.is_none() { end } else { position };
                self.code.emit(
                    Instruction::SetList {
                        table,
                        count,
                        stored,
                    },
                    position,
                );
                stored += u32::from(std::mem::take(&mut waiting));
                self.code.free = table + 1;
            }
        }
        self.code.instructions[creation as usize] = new_table(stored, fields);
        self.code.table_sizes[number] = TableSize {
            items: stored.try_into().unwrap_or(u8::MAX),
            fields: fields.try_into().unwrap_or(u8::MAX),
        };
        self.code.copy(to, table, end);
        Ok(())
    }

    /// No list item may be waiting.
    #[inline(never)]
    fn data_loop(&mut self, table: Register, start: u32, last: Position) -> Result {
        let before = *self.code.positions.last().expect("the table has been made");
        let size = usize::from(registers::STACK) + self.code.data_height;
        self.code.reserve(size, before)?;
        self.code.free = table + 1;
        let (body, test) = (self.code.here() + 1, self.code.here() + 2);
        let store = Instruction::SetIndex {
            table: table + registers::TARGET,
            key: Operand::Register(table + registers::KEY),
            from: table + registers::VALUE,
        };
        (self.code).emit(Instruction::DataPrepare { table, start, test }, before);
        self.code.emit(store, last);
        self.code.emit(Instruction::DataLoop { table, body }, last);
        Ok(())
    }

    fn entry(
        &mut self,
        table: Register,
        [key, value]: [NodeId; 2],
        is_new: bool,
        position: Position,
    ) -> Result {
        self.meter.step()?;
        let free = self.code.free;
        let slot = self.slot_of(table, key)?;
        let from = self.register(value)?;
        let instruction = match slot {
            Slot::Field { table, key } if is_new => Instruction::InitField { table, key, from },
            _ => slot.set(from),
        };
        self.code.emit(instruction, position);
        self.code.free = free;
        Ok(())
    }
}
