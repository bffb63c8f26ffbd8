//! The expressions of the statements being compiled, with names resolved and constants folded.
//!
//! Nodes live in one vector and refer to each other by index, so dropping a deep tree is flat. A
//! list (arguments, constructor items, the operands of `and` or `or`) is linked through `next`.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use crate::arithmetic;
use crate::budget::vector_bytes;
use crate::bytecode::{BinaryOperator, Comparison, Register, UnaryOperator, UpvalueIndex};
use crate::number::Number;
use crate::proto::Position;
use crate::symbols::{Literal, StringId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NodeId(NonZeroU32);

#[derive(Clone, Copy)]
pub struct Node {
    pub kind: Kind,
    /// The position of the node's own instruction.
    pub position: Position,
    /// The position of the test, if the node is a condition.
    pub tested_at: Position,
    pub next: Option<NodeId>,
    /// Whether [`Tree::settle`] has fixed the position.
    is_settled: bool,
}

#[rustfmt::skip]
#[derive(Clone, Copy)]
pub enum Kind {
    Literal(Literal),
    /// A local, or a part of the expression that is already computed.
    Register(Register),
    Upvalue(UpvalueIndex),
    Vararg,
    /// Parentheses that matter: they yield one value, and read an upvalue at once.
    Parenthesized(NodeId),
    Closure(u32),
    Table { first: Option<NodeId>, end: Position },
    /// A constructor's item that has a key. `is_new` says that no earlier item can have that key.
    Entry { key: NodeId, value: NodeId, is_new: bool },
    /// Constant items of a constructor. The node's position is the last that they pass.
    Packed(Run),
    Index { table: NodeId, key: NodeId },
    Call { function: NodeId, arguments: Option<NodeId> },
    /// `object:name`, as the function of a call.
    Method { object: NodeId, name: StringId },
    Unary { operator: UnaryOperator, operand: NodeId },
    Binary { operator: BinaryOperator, left: NodeId, right: NodeId },
    Compare { relation: Relation, left: NodeId, right: NodeId },
    Concat { left: NodeId, right: NodeId },
    /// A run of `or`, which a true operand decides, or of `and`, which a false one does.
    Logical { decided_by: bool, first: NodeId, last: NodeId },
}

/// A run of [packed data](crate::data).
#[derive(Clone, Copy)]
pub struct Run {
    /// The offset of its first step.
    pub start: u32,
    pub items: u32,
    pub fields: u32,
}

/// One of the six comparison operators, in terms of the three that the VM has.
#[derive(Clone, Copy)]
pub struct Relation {
    pub comparison: Comparison,
    pub is_swapped: bool,
    pub is_negated: bool,
}

/// An operator with two operands.
#[derive(Clone, Copy)]
pub enum Infix {
    Binary(BinaryOperator),
    Compare(Relation),
    Concat,
    Logical { decided_by: bool },
}

/// A list of nodes.
#[derive(Clone, Copy, Default)]
pub struct List {
    pub first: Option<NodeId>,
    pub last: Option<NodeId>,
    pub length: usize,
}

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
}

impl Index<NodeId> for Tree {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0.get() as usize - 1]
    }
}

impl IndexMut<NodeId> for Tree {
    #[inline]
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0.get() as usize - 1]
    }
}

impl Tree {
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn byte_size(&self) -> usize {
        vector_bytes(&self.nodes)
    }

    /// Forgets the nodes added since the tree had this size.
    pub fn truncate(&mut self, size: usize) {
        self.nodes.truncate(size);
    }

    #[inline(always)]
    pub fn add(&mut self, kind: Kind, position: Position) -> NodeId {
        let id = NodeId(NonZeroU32::MIN.saturating_add(self.nodes.len() as u32));
        self.nodes.push(Node {
            kind,
            position,
            tested_at: position,
            next: None,
            is_settled: false,
        });
        id
    }

    #[inline]
    pub fn append(&mut self, list: &mut List, node: NodeId) {
        match list.last.replace(node) {
            Some(last) => self[last].next = Some(node),
            None => list.first = Some(node),
        }
        list.length += 1;
    }

    #[inline]
    pub fn literal(&self, node: NodeId) -> Option<Literal> {
        match self[node].kind {
            Kind::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    #[inline]
    pub fn number(&self, node: NodeId) -> Option<Number> {
        self.literal(node)?.number()
    }

    /// The literal that `node` comes to whichever way its tests go, as `(x or 1) and 2` does.
    pub fn certain_value(&self, node: NodeId) -> Option<Literal> {
        match self[node].kind {
            Kind::Unary {
                operator: UnaryOperator::Not,
                operand,
            } => fold_unary(UnaryOperator::Not, self.certain_value(operand)?),
            Kind::Logical {
                decided_by,
                first,
                last,
            } => {
                let mut tests = self.list(first).take_while(|&operand| operand != last);
                let reaches_last = tests.all(|test| self.is_never(test, decided_by));
                reaches_last.then(|| self.certain_value(last))?
            }
            _ => self.literal(node),
        }
    }

    /// Whether its literals show that `node` cannot have this truth.
    pub fn is_never(&self, node: NodeId, truth: bool) -> bool {
        match self[node].kind {
            Kind::Literal(literal) => literal.is_true() != truth,
            Kind::Unary {
                operator: UnaryOperator::Not,
                operand,
            } => self.is_never(operand, !truth),
            Kind::Logical {
                decided_by, first, ..
            } if decided_by == truth => self
                .list(first)
                .all(|operand| self.is_never(operand, truth)),
            Kind::Logical { last, .. } => self.is_never(last, truth),
            _ => false,
        }
    }

    /// The nodes from `first` to the end of its list.
    pub fn list(&self, first: impl Into<Option<NodeId>>) -> impl Iterator<Item = NodeId> {
        std::iter::successors(first.into(), |&node| self[node].next)
    }

    /// Whether `node` yields all its values when it ends a list.
    #[inline]
    pub fn is_open(&self, node: NodeId) -> bool {
        matches!(self[node].kind, Kind::Call { .. } | Kind::Vararg)
    }

    /// Lua reports a test, and the read of a variable or field, at the token that shows how the
    /// value is used, such as the operator or comma after it. This notes that token's `position`.
    #[inline]
    pub fn settle(&mut self, node: NodeId, position: Position) {
        let node = &mut self[node];
        node.tested_at = position;
        match node.kind {
            Kind::Literal(_) | Kind::Register(_) => node.position = position,
            Kind::Upvalue(_) | Kind::Index { .. } if !node.is_settled => {
                node.position = position;
                node.is_settled = true;
            }
            _ => {}
        }
    }

    pub fn parenthesize(&mut self, node: NodeId, position: Position) -> NodeId {
        self.settle(node, position);
        match self[node].kind {
            Kind::Call { .. } | Kind::Vararg | Kind::Upvalue(_) => {
                self.add(Kind::Parenthesized(node), position)
            }
            _ => node,
        }
    }

    pub fn unary(&mut self, operator: UnaryOperator, operand: NodeId, at: Position) -> NodeId {
        let kind = match (operator, self[operand].kind) {
            (
                UnaryOperator::Not,
                Kind::Compare {
                    mut relation,
                    left,
                    right,
                },
            ) => {
                relation.is_negated ^= true;
                self[operand].kind = Kind::Compare {
                    relation,
                    left,
                    right,
                };
                return operand;
            }
            (_, Kind::Literal(literal)) => fold_unary(operator, literal).map(Kind::Literal),
            _ => None,
        };
        self.add(kind.unwrap_or(Kind::Unary { operator, operand }), at)
    }

    /// Joins two operands with the operator that stands `at`. The right one ends at `end`.
    #[inline]
    pub fn infix(
        &mut self,
        infix: Infix,
        [left, right]: [NodeId; 2],
        at: Position,
        end: Position,
    ) -> NodeId {
        if let (Some(left), Some(right)) = (self.literal(left), self.literal(right))
            && let Some(result) = fold_infix(infix, left, right)
        {
            return self.add(Kind::Literal(result), end);
        }
        match infix {
            Infix::Binary(operator) => self.add(
                Kind::Binary {
                    operator,
                    left,
                    right,
                },
                at,
            ),
            Infix::Compare(relation) => self.add(
                Kind::Compare {
                    relation,
                    left,
                    right,
                },
                end,
            ),
            Infix::Concat => self.add(Kind::Concat { left, right }, at),
            Infix::Logical { decided_by } => {
                let (first, before) = match self[left].kind {
                    Kind::Logical {
                        decided_by: run,
                        first,
                        last,
                    } if run == decided_by => (first, last),
                    _ => (left, left),
                };
                (self[before].next, self[before].tested_at) = (Some(right), at);
                self.add(
                    Kind::Logical {
                        decided_by,
                        first,
                        last: right,
                    },
                    end,
                )
            }
        }
    }
}

fn fold_unary(operator: UnaryOperator, operand: Literal) -> Option<Literal> {
    Some(match (operator, operand.number()) {
        (UnaryOperator::Not, _) => Literal::Boolean(!operand.is_true()),
        (UnaryOperator::Negate, Some(Number::Integer(value))) => {
            Literal::Integer(value.wrapping_neg())
        }
        (UnaryOperator::Negate, Some(Number::Float(value))) => fold_number(Number::Float(-value))?,
        (UnaryOperator::BitNot, Some(number)) => Literal::Integer(!number.to_integer()?),
        _ => return None,
    })
}

/// The result, where the reference works it out too. Folding more would show: an error does not
/// name a folded `<const>` local, and does name the operand that follows a folded test.
fn fold_infix(infix: Infix, left: Literal, right: Literal) -> Option<Literal> {
    use BinaryOperator::{Divide, FloorDivide, Modulo};
    match infix {
        Infix::Binary(Divide | FloorDivide | Modulo) if right.number()?.to_float() == 0.0 => None,
        Infix::Binary(operator) => {
            fold_number(arithmetic::apply(operator, left.number()?, right.number()?).ok()?)
        }
        Infix::Logical { decided_by } => (left.is_true() != decided_by).then_some(right),
        Infix::Compare(_) | Infix::Concat => None,
    }
}

fn fold_number(result: Number) -> Option<Literal> {
    match result {
        Number::Float(float) if float == 0.0 || float.is_nan() => None,
        _ => Some(result.into()),
    }
}
