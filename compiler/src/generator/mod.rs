//! Emits the code of expressions.
//!
//! A value is computed straight into its destination. That is either the first free register,
//! which may serve as scratch on the way, or a variable's, which is written only once nothing more
//! can fail or read it. A local operand is used in place, so it is read when its operation runs.
//!
//! The parser bounds how deeply right operands nest, but not left ones: `a + b + c` and `a.b().c`
//! lean left without limit. Such a *chain* is walked with a list, and all else by recursion.

mod assignment;
mod call;
mod condition;
mod table;

use smallvec::SmallVec;
pub use table::LIST_BATCH;

use crate::budget::Meter;
use crate::bytecode::{ConstantIndex, Count, Instruction, Operand, Register};
use crate::code::Code;
use crate::error::Result;
use crate::proto::Position;
use crate::symbols::{Literal, Symbols};
use crate::tree::{Kind, Node, NodeId, Tree};

pub struct Generator<'a> {
    pub code: &'a mut Code,
    pub tree: &'a mut Tree,
    pub symbols: &'a Symbols,
    pub meter: &'a Meter<'a>,
}

impl Generator<'_> {
    /// Computes `node` into a new register.
    #[inline]
    pub fn push(&mut self, node: NodeId) -> Result<Register> {
        self.store(node, self.code.free)?;
        self.code.reserve(1, self.tree[node].position)
    }

    /// A register that holds the value of `node`: its own, or else a new one.
    #[inline(always)]
    pub fn register(&mut self, node: NodeId) -> Result<Register> {
        match self.tree[node].kind {
            Kind::Register(register) => Ok(register),
            _ => self.push(node),
        }
    }

    #[inline(always)]
    fn constant(&mut self, literal: Literal) -> ConstantIndex {
        self.code.constant(literal, self.symbols)
    }

    #[inline]
    fn load(&mut self, literal: Literal, to: Register, position: Position) {
        let instruction = match literal {
            Literal::Nil => return self.code.load_nil(to, 1, position),
            _ => Instruction::LoadConstant {
                to,
                constant: self.constant(literal),
            },
        };
        self.code.emit(instruction, position);
    }

    /// Computes `node` into `to`, and leaves the same registers free.
    fn store(&mut self, node: NodeId, to: Register) -> Result {
        self.meter.step()?;
        let Node { kind, position, .. } = self.tree[node];
        let free = self.code.free;
        match kind {
            Kind::Literal(literal) => self.load(literal, to, position),
            Kind::Register(from) => self.code.copy(to, from, position),
            Kind::Upvalue(upvalue) => {
                self.code
                    .emit(Instruction::GetUpvalue { to, upvalue }, position);
            }
            Kind::Vararg => {
                self.code.emit(
                    Instruction::Vararg {
                        to,
                        count: Count::Fixed(1),
                    },
                    position,
                );
            }
            Kind::Parenthesized(inner) => self.store(inner, to)?,
            Kind::Closure(child) => {
                self.code.emit(
                    Instruction::Closure {
                        to,
                        live: free,
                        child,
                    },
                    position,
                );
            }
            Kind::Table { first, end } => self.constructor(first, to, [position, end])?,
            Kind::Unary { operator, operand } => {
                let from = self.register(operand)?;
                self.code
                    .emit(Instruction::Unary { operator, to, from }, position);
            }
            Kind::Concat { .. } => self.concat(node, to)?,
            Kind::Logical {
                decided_by, first, ..
            } => self.logical(first, decided_by, to)?,
            _ => self.chain(node, to, Count::Fixed(1))?,
        }
        self.code.free = free;
        Ok(())
    }

    fn concat(&mut self, mut node: NodeId, to: Register) -> Result {
        let first = self.code.free;
        let mut position = self.tree[node].position;
        while let Kind::Concat { left, right } = self.tree[node].kind {
            position = self.tree[node].position;
            self.push(left)?;
            node = right;
        }
        self.push(node)?;
        let count = self.code.free - first;
        self.code
            .emit(Instruction::Concat { to, first, count }, position);
        Ok(())
    }

    /// If `node` can be a link of a chain, the operand that it computes first.
    #[inline(always)]
    fn first_operand(&self, node: NodeId) -> Option<NodeId> {
        match self.tree[node].kind {
            Kind::Index { table: first, .. }
            | Kind::Binary { left: first, .. }
            | Kind::Compare { left: first, .. } => Some(first),
            Kind::Call { function, .. } => match self.tree[function].kind {
                Kind::Method { object, .. } => Some(object),
                _ => Some(function),
            },
            _ => None,
        }
    }

    /// Computes a chain from its innermost link outwards, each into the first free register, which
    /// then stands for that link in the tree. If the last link is a call, it yields `results`.
    fn chain(&mut self, node: NodeId, to: Register, results: Count) -> Result {
        let base = self.code.free;
        let mut links = SmallVec::<[NodeId; 8]>::new();
        let mut operand = self.first_operand(node);
        while let Some(link) = operand {
            operand = self.first_operand(link);
            if operand.is_some() {
                links.push(link);
            }
        }
        while let Some(link) = links.pop() {
            self.link(link, base, base, Count::Fixed(1))?;
            self.code.free = base;
            self.code.reserve(1, self.tree[link].position)?;
            self.tree[link].kind = Kind::Register(base);
        }
        self.link(node, base, to, results)?;
        self.code.free = base;
        Ok(())
    }

    fn link(&mut self, node: NodeId, base: Register, to: Register, results: Count) -> Result {
        self.meter.step()?;
        let Node { kind, position, .. } = self.tree[node];
        match kind {
            Kind::Index { table, key } => {
                let slot = self.slot(table, key)?;
                self.code.emit(slot.get(to), position);
            }
            Kind::Binary {
                operator,
                left,
                right,
            } => {
                let [left, right] = self.numeric_operands(left, right)?;
                self.code.emit(
                    Instruction::Binary {
                        operator,
                        to,
                        left,
                        right,
                    },
                    position,
                );
            }
            Kind::Call {
                function,
                arguments,
            } => {
                self.code.free = base;
                self.call(function, arguments, results, position)?;
                self.code.copy(to, base, position);
            }
            _ => self.boolean(node, to)?,
        }
        Ok(())
    }

    /// Two operands, of which at most one is a constant, and that a number.
    #[inline]
    fn numeric_operands(&mut self, left: NodeId, right: NodeId) -> Result<[Operand; 2]> {
        let left = match self.tree.number(right) {
            Some(_) => Operand::Register(self.register(left)?),
            None => self.numeric_operand(left)?,
        };
        Ok([left, self.numeric_operand(right)?])
    }

    #[inline]
    fn numeric_operand(&mut self, node: NodeId) -> Result<Operand> {
        Ok(match self.tree.number(node) {
            Some(number) => Operand::constant(self.constant(number.into())),
            None => Operand::Register(self.register(node)?),
        })
    }
}
