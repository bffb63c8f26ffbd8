//! Conditions as jumps, and the values of comparisons, `and` and `or`.

use super::Generator;
use crate::bytecode::{
    Comparison, Instruction, InstructionIndex, Operand, Register, UnaryOperator,
};
use crate::code::{Jumps, PENDING};
use crate::error::Result;
use crate::proto::Position;
use crate::symbols::Literal;
use crate::tree::{Kind, Node, NodeId, Relation};

impl Generator<'_> {
    /// Jumps if the truth of `node` equals `when`, and otherwise goes on.
    pub fn branch(&mut self, node: NodeId, when: bool, jumps: &mut Jumps) -> Result {
        self.meter.step()?;
        let Node {
            kind,
            position,
            tested_at,
            ..
        } = self.tree[node];
        let free = self.code.free;
        match kind {
            Kind::Literal(literal) if literal.is_true() != when => {}
            Kind::Literal(_) => jumps.push(self.code.jump(PENDING, tested_at)),
            Kind::Unary {
                operator: UnaryOperator::Not,
                operand,
            } => {
                self.tree[operand].tested_at = tested_at;
                self.branch(operand, !when, jumps)?;
            }
            Kind::Compare {
                relation,
                left,
                right,
            } => {
                jumps.push(self.compare(relation, [left, right], when, position)?);
            }
            Kind::Logical {
                decided_by,
                first,
                last,
            } => {
                self.tree[last].tested_at = tested_at;
                self.operands(first, decided_by, when, |this, operand| {
                    this.branch(operand, when, jumps)
                })?;
            }
            _ => {
                let value = self.register(node)?;
                jumps.push(self.test(value, when, tested_at));
            }
        }
        self.code.free = free;
        Ok(())
    }

    /// Goes through a run of `and` or `or`, and calls `leave` for each operand that can give the
    /// run the truth `when`. Any other operand can only rule that out, and then skips the rest.
    fn operands(
        &mut self,
        mut operand: NodeId,
        decided_by: bool,
        when: bool,
        mut leave: impl FnMut(&mut Self, NodeId) -> Result,
    ) -> Result {
        let mut skips = Jumps::new();
        while let Some(next) = self.tree[operand].next {
            if decided_by == when {
                leave(self, operand)?;
            } else {
                self.branch(operand, decided_by, &mut skips)?;
            }
            operand = next;
        }
        leave(self, operand)?;
        self.code.land(&skips);
        Ok(())
    }

    fn test(&mut self, value: Register, when: bool, position: Position) -> InstructionIndex {
        self.code.emit(
            Instruction::Test {
                value,
                when,
                target: PENDING,
            },
            position,
        )
    }

    fn compare(
        &mut self,
        relation: Relation,
        [left, right]: [NodeId; 2],
        when: bool,
        position: Position,
    ) -> Result<InstructionIndex> {
        let Relation {
            comparison,
            is_swapped,
            is_negated,
        } = relation;
        let [left, right] = match comparison {
            Comparison::Equal => self.equality_operands(left, right)?,
            _ => self.numeric_operands(left, right)?,
        };
        let (left, right) = if is_swapped {
            (right, left)
        } else {
            (left, right)
        };
        let when = when != is_negated;
        let compare = Instruction::Compare {
            comparison,
            left,
            right,
            when,
            target: PENDING,
        };
        Ok(self.code.emit(compare, position))
    }

    fn equality_operands(&mut self, left: NodeId, right: NodeId) -> Result<[Operand; 2]> {
        // Equality with a constant calls no metamethod, so its order cannot show.
        let (left, right) = match self.tree.literal(left) {
            Some(_) => (right, left),
            None => (left, right),
        };
        let left = Operand::Register(self.register(left)?);
        let right = match self.tree.literal(right) {
            Some(Literal::String(string)) if !self.symbols.is_short(string) => {
                Operand::Register(self.push(right)?)
            }
            Some(literal) => Operand::constant(self.constant(literal)),
            None => Operand::Register(self.register(right)?),
        };
        Ok([left, right])
    }

    /// Computes a comparison's result into `to`.
    pub(super) fn boolean(&mut self, node: NodeId, to: Register) -> Result {
        let mut exits = Jumps::new();
        self.store_if(node, true, to, &mut exits)?;
        self.load(Literal::Boolean(false), to, self.tree[node].position);
        self.code.land(&exits);
        Ok(())
    }

    /// Computes a run of `and` or `or` into `to`.
    pub(super) fn logical(
        &mut self,
        mut operand: NodeId,
        decided_by: bool,
        to: Register,
    ) -> Result {
        let mut exits = Jumps::new();
        while let Some(next) = self.tree[operand].next {
            self.store_if(operand, decided_by, to, &mut exits)?;
            operand = next;
        }
        self.store(operand, to)?;
        self.code.land(&exits);
        Ok(())
    }

    /// If the truth of `node` equals `when`, puts its value in `to` and jumps. Otherwise goes on,
    /// and a variable in `to` is unchanged.
    fn store_if(&mut self, node: NodeId, when: bool, to: Register, exits: &mut Jumps) -> Result {
        self.meter.step()?;
        let Node {
            kind,
            position,
            tested_at,
            ..
        } = self.tree[node];
        let free = self.code.free;
        match kind {
            Kind::Literal(literal) if literal.is_true() != when => {}
            Kind::Literal(literal) => {
                self.load(literal, to, position);
                exits.push(self.code.jump(PENDING, position));
            }
            Kind::Logical {
                decided_by,
                first,
                last,
            } => {
                self.tree[last].tested_at = tested_at;
                self.operands(first, decided_by, when, |this, operand| {
                    this.store_if(operand, when, to, exits)
                })?;
            }
            Kind::Compare { .. }
            | Kind::Unary {
                operator: UnaryOperator::Not,
                ..
            } => {
                let mut skips = Jumps::new();
                self.branch(node, !when, &mut skips)?;
                // An exit that is never taken would still cost the next operand its name in errors.
                if !self.tree.is_never(node, when) {
                    self.load(Literal::Boolean(when), to, position);
                    exits.push(self.code.jump(PENDING, position));
                }
                self.code.land(&skips);
            }
            _ => {
                let value = if to == free {
                    self.push(node)?
                } else {
                    self.register(node)?
                };
                if value == to {
                    exits.push(self.test(value, when, tested_at));
                } else {
                    let skip = self.test(value, !when, tested_at);
                    self.code.copy(to, value, tested_at);
                    exits.push(self.code.jump(PENDING, tested_at));
                    self.code.land(&[skip]);
                }
            }
        }
        self.code.free = free;
        Ok(())
    }
}
