//! Operators on values that are not plain numbers.

use std::cmp::Ordering;

use moonstep_compiler::arithmetic::{self, ArithmeticError};
use moonstep_compiler::number::Number;
use moonstep_compiler::{BinaryOperator, Comparison, Instruction, Operand, UnaryOperator};

use super::Resolved;
use crate::engine::error::{Error, Result};
use crate::engine::hints::likely;
use crate::engine::interpreter::{Pc, Step, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::Metamethod;
use crate::engine::value::{Raw, SLOT_SIZE, Slot, Tag};

/// How far a comparison gets without calling a function.
pub enum Compared {
    Done(bool),
    /// It holds if the truth of this call's result is `holds_if`.
    Call {
        call: [Raw; 3],
        holds_if: bool,
    },
}

fn is_bitwise(operator: BinaryOperator) -> bool {
    use BinaryOperator::{BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight};
    matches!(operator, BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight)
}

/// A comparison's result, unless it may take a metamethod or fail.
#[inline(always)]
pub fn compare_plainly(comparison: Comparison, left: Raw, right: Raw) -> Option<bool> {
    match (left.tag, right.tag) {
        (Tag::Integer, Tag::Integer) => Some(relate(
            comparison,
            left.payload as i64,
            right.payload as i64,
        )),
        (Tag::Float, Tag::Float) => Some(relate(
            comparison,
            f64::from_bits(left.payload),
            f64::from_bits(right.payload),
        )),
        (Tag::Table, Tag::Table) if comparison != Comparison::Equal => None,
        (Tag::Table, Tag::Table) => equal_plainly(left, right),
        (Tag::ShortString, Tag::ShortString) => Some(relate(
            comparison,
            left.as_string()?.bytes(),
            right.as_string()?.bytes(),
        )),
        _ => compare_other_types(comparison, left, right),
    }
}

#[inline(always)]
fn relate<T: PartialOrd>(comparison: Comparison, left: T, right: T) -> bool {
    match comparison {
        Comparison::Less => left < right,
        Comparison::LessOrEqual => left <= right,
        Comparison::Equal => left == right,
    }
}

#[inline(never)]
fn compare_other_types(comparison: Comparison, left: Raw, right: Raw) -> Option<bool> {
    match (left.as_number(), right.as_number()) {
        (Some(left), Some(right)) => Some(
            arithmetic::compare(left, right)
                .is_some_and(|order| relate(comparison, order, Ordering::Equal)),
        ),
        _ if comparison == Comparison::Equal => equal_plainly(left, right),
        _ => Some(relate(
            comparison,
            left.as_string()?.bytes(),
            right.as_string()?.bytes(),
        )),
    }
}

#[inline(always)]
fn equal_plainly(left: Raw, right: Raw) -> Option<bool> {
    let may_call = match (left.as_table(), right.as_table()) {
        (Some(left), Some(right)) => {
            !(left.is_free_of(Metamethod::Equal) && right.is_free_of(Metamethod::Equal))
        }
        _ => left.tag == Tag::UserData && right.tag == Tag::UserData,
    };
    let is_same = left.equals(right);
    (is_same || !may_call).then_some(is_same)
}

/// A unary operator's result, unless it may take a metamethod or fail.
#[inline(always)]
pub fn unary_plainly(operator: UnaryOperator, value: Raw) -> Option<Raw> {
    Some(match operator {
        UnaryOperator::Not => Raw::boolean(!value.is_truthy()),
        UnaryOperator::BitNot => Raw::integer(!value.as_number()?.to_integer()?),
        UnaryOperator::Negate => match value.as_number()? {
            Number::Integer(value) => Raw::integer(value.wrapping_neg()),
            Number::Float(value) => Raw::float(-value),
        },
        UnaryOperator::Length => Raw::integer(match value.as_table() {
            Some(table) => likely(table.is_free_of(Metamethod::Length)).then(|| table.length())?,
            None => value.as_string()?.length(),
        } as i64),
    })
}

impl Machine {
    /// The left operand's metamethod, or else the right one's.
    #[inline(always)]
    pub fn binary_metamethod(&self, left: Raw, right: Raw, metamethod: Metamethod) -> Raw {
        let handler = self.metamethod(left, metamethod);
        if handler.is_nil() {
            self.metamethod(right, metamethod)
        } else {
            handler
        }
    }

    pub fn binary_slowly(&mut self, pc: Pc, base: Slot) -> Step {
        let Instruction::Binary {
            operator,
            left,
            right,
            ..
        } = Self::closure_at(base).code().instruction_at(pc)
        else {
            unreachable!("only a binary operator takes this path");
        };
        let values = [left, right].map(|operand| Self::operand(base, operand));
        if let [Some(first), Some(second)] = values.map(Raw::as_number) {
            match arithmetic::apply(operator, first, second) {
                Err(ArithmeticError::NoIntegerRepresentation) => {}
                Err(error) => return Err(self.arithmetic_error(error)),
                Ok(_) => unreachable!("the opcode handles all numbers that have a result"),
            }
        }
        self.call_operator(operator.into(), is_bitwise(operator), base, [left, right])
    }

    pub fn arithmetic_error(&mut self, error: ArithmeticError) -> Error {
        self.runtime_error(match error {
            ArithmeticError::DivideByZero => "attempt to divide by zero",
            ArithmeticError::ModuloByZero => "attempt to perform 'n%0'",
            ArithmeticError::NoIntegerRepresentation => "number has no integer representation",
        })
    }

    /// Calls an operator's metamethod, or says which operand is at fault.
    fn call_operator(
        &mut self,
        metamethod: Metamethod,
        is_bitwise: bool,
        base: Slot,
        operands: [Operand; 2],
    ) -> Step {
        let [left, right] = operands.map(|operand| Self::operand(base, operand));
        let handler = self.binary_metamethod(left, right, metamethod);
        if !handler.is_nil() {
            return self.call_metamethod(Stub::Store, 0, &[handler, left, right]);
        }
        Err(match (left.as_number(), right.as_number()) {
            (Some(first), Some(_)) => {
                let origin =
                    self.operand_origin(operands[usize::from(first.to_integer().is_some())]);
                self.runtime_error(
                    [
                        b"number",
                        &*Self::describe(origin),
                        b" has no integer representation",
                    ]
                    .concat(),
                )
            }
            (first, _) => {
                let culprit = operands[usize::from(first.is_some())];
                let action = if is_bitwise {
                    "perform bitwise operation on"
                } else {
                    "perform arithmetic on"
                };
                self.type_error(
                    Self::operand(base, culprit),
                    action,
                    self.operand_origin(culprit),
                )
            }
        })
    }

    pub fn unary_slowly(&mut self, pc: Pc, base: Slot) -> Step {
        let Instruction::Unary { operator, from, .. } =
            Self::closure_at(base).code().instruction_at(pc)
        else {
            unreachable!("only a unary operator takes this path");
        };
        let is_bitwise = operator == UnaryOperator::BitNot;
        let metamethod = if is_bitwise {
            Metamethod::BitNot
        } else {
            Metamethod::Negate
        };
        self.call_operator(metamethod, is_bitwise, base, [Operand::Register(from); 2])
    }

    pub fn length_slowly(&mut self, pc: Pc, base: Slot) -> Step {
        let value = base.add_bytes(pc.b()).get();
        match self.resolve_length(value) {
            Some(Resolved::Done(length)) => {
                base.add_bytes(pc.a()).set(Raw::integer(length));
                Ok(pc.next())
            }
            Some(Resolved::Call { handler, .. }) => {
                self.call_metamethod(Stub::Store, 0, &[handler, value, value])
            }
            None => {
                let origin = self.register_origin((pc.b() / SLOT_SIZE) as u8);
                Err(self.type_error(value, "get length of", origin))
            }
        }
    }

    /// Nothing if the value has no length.
    #[inline(always)]
    pub fn resolve_length(&self, object: Raw) -> Option<Resolved<i64>> {
        if let Some(string) = object.as_string() {
            return Some(Resolved::Done(string.length() as i64));
        }
        match self.metamethod(object, Metamethod::Length) {
            handler if handler.is_nil() => object
                .as_table()
                .map(|table| Resolved::Done(table.length() as i64)),
            handler => Some(Resolved::Call { handler, object }),
        }
    }

    #[inline(always)]
    pub fn resolve_comparison(
        &mut self,
        comparison: Comparison,
        left: Raw,
        right: Raw,
    ) -> Result<Compared> {
        if right.tag == Tag::LongString {
            self.spend_on(left)?;
        }
        if let Some(holds) = compare_plainly(comparison, left, right) {
            return Ok(Compared::Done(holds));
        }
        let metamethod = match comparison {
            Comparison::Equal => Metamethod::Equal,
            Comparison::Less => Metamethod::Less,
            Comparison::LessOrEqual => Metamethod::LessOrEqual,
        };
        let handler = self.binary_metamethod(left, right, metamethod);
        // The reference, as it is usually built, still takes `a <= b` for `not (b < a)`.
        if handler.is_nil() && comparison == Comparison::LessOrEqual {
            let handler = self.binary_metamethod(right, left, Metamethod::Less);
            if !handler.is_nil() {
                return Ok(Compared::Call {
                    call: [handler, right, left],
                    holds_if: false,
                });
            }
        }
        if handler.is_nil() {
            return if comparison == Comparison::Equal {
                Ok(Compared::Done(false))
            } else {
                Err(self.order_error(left, right))
            };
        }
        Ok(Compared::Call {
            call: [handler, left, right],
            holds_if: true,
        })
    }

    pub fn compare_slowly(&mut self, pc: Pc, base: Slot) -> Step {
        let Instruction::Compare {
            comparison,
            left,
            right,
            when,
            ..
        } = Self::closure_at(base).code().instruction_at(pc)
        else {
            unreachable!("only a comparison takes this path");
        };
        let operands = [left, right].map(|operand| Self::operand(base, operand));
        self.compare_and_go_on(pc, comparison, operands, when)
    }

    /// Completes a comparison op, which jumps if the outcome is `when`.
    #[inline(always)]
    pub fn compare_and_go_on(
        &mut self,
        pc: Pc,
        comparison: Comparison,
        [left, right]: [Raw; 2],
        when: bool,
    ) -> Step {
        match self.resolve_comparison(comparison, left, right)? {
            Compared::Done(holds) => Ok(if holds == when {
                pc.target()
            } else {
                pc.next()
            }),
            Compared::Call { call, holds_if } => {
                self.call_metamethod(Stub::Branch, (when == holds_if).into(), &call)
            }
        }
    }
}
