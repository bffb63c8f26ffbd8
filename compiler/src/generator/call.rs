//! Calls, returns and lists of values.

use super::Generator;
use super::table::Slot;
use crate::bytecode::{Count, Instruction, Operand, Register};
use crate::error::Result;
use crate::proto::Position;
use crate::symbols::{Literal, StringId};
use crate::tree::{Kind, List, Node, NodeId};

impl Generator<'_> {
    /// Emits a call whose function stands in the first free register.
    pub(super) fn call(
        &mut self,
        callee: NodeId,
        arguments: Option<NodeId>,
        results: Count,
        position: Position,
    ) -> Result {
        let function = self.code.free;
        match self.tree[callee].kind {
            Kind::Method { object, name } => {
                self.method(object, name, self.tree[callee].position)?
            }
            _ => drop(self.push(callee)?),
        }
        let arguments = self.push_list(arguments, function + 1)?;
        self.code.emit(
            Instruction::Call {
                function,
                arguments,
                results,
            },
            position,
        );
        Ok(())
    }

    /// Pushes a method and then its object.
    fn method(&mut self, object: NodeId, name: StringId, position: Position) -> Result {
        let to = self.code.free;
        let object = self.register(object)?;
        self.code.free = to;
        self.code.reserve(2, position)?;
        let key = self.constant(Literal::String(name));
        if self.symbols.is_short(name) {
            self.code
                .emit(Instruction::GetMethod { to, object, key }, position);
        } else {
            self.code.copy(to + 1, object, position);
            self.code
                .emit(Instruction::LoadConstant { to, constant: key }, position);
            let slot = Slot::Index {
                table: to + 1,
                key: Operand::Register(to),
            };
            self.code.emit(slot.get(to), position);
        }
        Ok(())
    }

    /// Pushes `count` of the values of a call or `...`.
    pub fn push_values(&mut self, node: NodeId, count: Count) -> Result {
        let Node { kind, position, .. } = self.tree[node];
        let to = self.code.free;
        match (kind, count) {
            (Kind::Vararg, Count::Fixed(0)) => {}
            (Kind::Vararg, _) => drop(self.code.emit(Instruction::Vararg { to, count }, position)),
            _ => self.chain(node, to, count)?,
        }
        let registers = match count {
            Count::Fixed(count) => count.into(),
            Count::Open => 1,
        };
        self.code.reserve(registers, position).map(drop)
    }

    /// Pushes all the values of a list, and counts the values from `base` on.
    fn push_list(&mut self, mut next: Option<NodeId>, base: Register) -> Result<Count> {
        while let Some(node) = next {
            next = self.tree[node].next;
            if next.is_none() && self.tree.is_open(node) {
                self.push_values(node, Count::Open)?;
                return Ok(Count::Open);
            }
            self.push(node)?;
        }
        Ok(Count::Fixed(self.code.free - base))
    }

    /// Evaluates a list, and pushes exactly `wanted` values: extra ones are dropped, and missing
    /// ones are nil.
    pub fn push_adjusted(&mut self, mut next: Option<NodeId>, wanted: u8, end: Position) -> Result {
        let base = self.code.free;
        let missing = |free: Register| wanted.saturating_sub(free - base);
        while let Some(node) = next {
            next = self.tree[node].next;
            if next.is_none() && self.tree.is_open(node) {
                self.push_values(node, Count::Fixed(missing(self.code.free)))?;
            } else {
                self.push(node)?;
            }
        }
        let count = missing(self.code.free);
        if count > 0 {
            let to = self.code.reserve(count.into(), end)?;
            self.code.load_nil(to, count, end);
        }
        self.code.free = base + wanted;
        Ok(())
    }

    /// Evaluates what a `return` gives back, and says where that is. `closes` is set in the scope
    /// of a to-be-closed variable, whose handler runs between this and the return.
    pub fn results(&mut self, values: List, closes: bool) -> Result<(Register, Count)> {
        if let Some(first) = self.adjacent_locals(values)
            && (values.length <= 1 || !closes)
        {
            return Ok((first, Count::Fixed(values.length as u8)));
        }
        let first = self.code.free;
        let count = self.push_list(values.first, first)?;
        if values.length == 1
            && count == Count::Open
            && !closes
            && let Some(last) = self.code.instructions.last_mut()
            && let Instruction::Call {
                function,
                arguments,
                ..
            } = *last
        {
            *last = Instruction::TailCall {
                function,
                arguments,
            };
        }
        Ok((first, count))
    }

    /// The first register, if the values already stand side by side.
    fn adjacent_locals(&self, values: List) -> Option<Register> {
        let mut first = None;
        let nodes = std::iter::successors(values.first, |&node| self.tree[node].next);
        for (offset, node) in nodes.enumerate() {
            let Kind::Register(register) = self.tree[node].kind else {
                return None;
            };
            if usize::from(*first.get_or_insert(register)) + offset != usize::from(register) {
                return None;
            }
        }
        Some(first.unwrap_or(0))
    }
}
