//! Assignments.
//!
//! The targets' tables and keys are evaluated from left to right, then the values, and then the
//! stores run from right to left.

use smallvec::SmallVec;

use super::Generator;
use super::table::Slot;
use crate::bytecode::{Instruction, Operand, Register, UpvalueIndex};
use crate::error::Result;
use crate::proto::Position;
use crate::tree::{Kind, List, NodeId};

/// What an assignment can write to.
#[derive(Clone, Copy)]
enum Place {
    Local(Register),
    Upvalue(UpvalueIndex),
    Slot(Slot),
}

impl Generator<'_> {
    /// `target = value`, with the store at `position`.
    pub fn assign(&mut self, target: NodeId, value: NodeId, position: Position) -> Result {
        let free = self.code.free;
        let place = self.place(target)?;
        self.write_value(place, value, position)?;
        self.code.free = free;
        Ok(())
    }

    /// `function target ... end`. The store is always an instruction of its own, so that a line
    /// hook sees the line of `function`, at `position`.
    pub fn define(&mut self, target: NodeId, closure: NodeId, position: Position) -> Result {
        let free = self.code.free;
        let place = self.place(target)?;
        let from = self.push(closure)?;
        self.write(place, from, position);
        self.code.free = free;
        Ok(())
    }

    /// `targets = values`, with the stores at `position`.
    pub fn assign_all(&mut self, targets: List, values: List, position: Position) -> Result {
        let free = self.code.free;
        let mut places = SmallVec::<[Place; 4]>::new();
        let mut next = targets.first;
        while let Some(target) = next {
            next = self.tree[target].next;
            let place = self.place(target)?;
            self.preserve(place, &mut places, position)?;
            places.push(place);
        }
        if targets.length == values.length {
            self.write_pairs(&places, values, position)?;
        } else {
            self.push_adjusted(values.first, places.len() as u8, position)?;
            for (&place, from) in places.iter().rev().zip((0..self.code.free).rev()) {
                self.write(place, from, position);
            }
        }
        self.code.free = free;
        Ok(())
    }

    /// Assigns one value to each place. Constants and the last value need not wait in a register.
    fn write_pairs(&mut self, places: &[Place], values: List, position: Position) -> Result {
        let mut nodes = SmallVec::<[NodeId; 4]>::new();
        let mut next = values.first;
        while let Some(node) = next {
            next = self.tree[node].next;
            if next.is_some() && self.tree.literal(node).is_none() {
                self.tree[node].kind = Kind::Register(self.push(node)?);
            }
            if next.is_some() {
                self.tree.settle(node, position);
            }
            nodes.push(node);
        }
        let free = self.code.free;
        for (&place, &node) in places.iter().zip(&nodes).rev() {
            self.write_value(place, node, position)?;
            self.code.free = free;
        }
        Ok(())
    }

    fn place(&mut self, target: NodeId) -> Result<Place> {
        Ok(match self.tree[target].kind {
            Kind::Register(register) => Place::Local(register),
            Kind::Upvalue(upvalue) => Place::Upvalue(upvalue),
            Kind::Index { table, key } => Place::Slot(self.slot(table, key)?),
            _ => unreachable!("the parser accepts only variables and fields as targets"),
        })
    }

    /// If `earlier` places use the variable that is about to be assigned, gives them a copy.
    fn preserve(&mut self, assigned: Place, earlier: &mut [Place], position: Position) -> Result {
        let copy = self.code.free;
        let mut is_used = false;
        for place in earlier {
            let Place::Slot(slot) = place else { continue };
            let mut redirect = |register: &mut Register, local| {
                if *register == local {
                    (*register, is_used) = (copy, true);
                }
            };
            match (assigned, &mut *slot) {
                (Place::Upvalue(assigned), &mut Slot::UpvalueField { upvalue, key })
                    if assigned == upvalue =>
                {
                    (*slot, is_used) = (Slot::Field { table: copy, key }, true);
                }
                (
                    Place::Local(local),
                    Slot::Index {
                        table,
                        key: Operand::Register(key),
                    },
                ) => {
                    redirect(table, local);
                    redirect(key, local);
                }
                (Place::Local(local), Slot::Field { table, .. } | Slot::Index { table, .. }) => {
                    redirect(table, local);
                }
                _ => {}
            }
        }
        let instruction = match assigned {
            Place::Local(from) if is_used => Instruction::Move { to: copy, from },
            Place::Upvalue(upvalue) if is_used => Instruction::GetUpvalue { to: copy, upvalue },
            _ => return Ok(()),
        };
        self.code.emit(instruction, position);
        self.code.reserve(1, position).map(drop)
    }

    fn write_value(&mut self, place: Place, value: NodeId, position: Position) -> Result {
        // A call's result is moved anyway, and that belongs to the line on which the statement ends.
        if let Place::Local(to) = place
            && !matches!(self.tree[value].kind, Kind::Call { .. })
        {
            return self.store(value, to);
        }
        let from = self.register(value)?;
        self.write(place, from, position);
        Ok(())
    }

    fn write(&mut self, place: Place, from: Register, position: Position) {
        let instruction = match place {
            Place::Local(to) => Instruction::Move { to, from },
            Place::Upvalue(upvalue) => Instruction::SetUpvalue { upvalue, from },
            Place::Slot(slot) => slot.set(from),
        };
        self.code.emit(instruction, position);
    }
}
