//! Opcodes for operators. The result goes to register `a`.

use moonstep_compiler::arithmetic::apply;
use moonstep_compiler::number::Number;
use moonstep_compiler::{BinaryOperator, UnaryOperator};

use super::define_bodies;
use super::operands::{B, Source};
use crate::engine::hints::{likely, to_float};
use crate::engine::interpreter::state::{Flow, State};
use crate::engine::machine::Machine;
use crate::engine::runtime::unary_plainly;
use crate::engine::value::Tag;

pub trait Operator {
    const OPERATOR: BinaryOperator;
}

macro_rules! operators {
    ($($name:ident)*) => {$(
        pub struct $name;

        impl Operator for $name {
            const OPERATOR: BinaryOperator = BinaryOperator::$name;
        }
    )*};
}

operators!(Add Subtract Multiply Divide FloorDivide Modulo Power BitAnd BitOr BitXor ShiftLeft ShiftRight);

/// Runs `action`, inlined once for each mix of integer and float, if both operands are numbers.
macro_rules! with_numbers {
    ($state:ident, $left:ident, $right:ident, $action:expr, $otherwise:expr) => {{
        let integer = |value| Number::Integer(value);
        if $left::tag($state) == Tag::Integer {
            if likely($right::tag($state) == Tag::Integer) {
                $action(
                    $state,
                    integer($left::integer($state)),
                    integer($right::integer($state)),
                )
            } else if likely($right::tag($state) == Tag::Float) {
                $action(
                    $state,
                    integer($left::integer($state)),
                    Number::Float($right::float($state)),
                )
            } else {
                $otherwise
            }
        } else if likely($left::tag($state) == Tag::Float) {
            if likely($right::tag($state) == Tag::Float) {
                $action(
                    $state,
                    Number::Float($left::float($state)),
                    Number::Float($right::float($state)),
                )
            } else if likely($right::tag($state) == Tag::Integer) {
                $action(
                    $state,
                    Number::Float($left::float($state)),
                    integer($right::integer($state)),
                )
            } else {
                $otherwise
            }
        } else {
            $otherwise
        }
    }};
}

pub(super) use with_numbers;

#[inline(always)]
fn calculate<O: Operator>(state: &State, left: Number, right: Number) -> Flow {
    use BinaryOperator::{Add, Divide, FloorDivide, Modulo, Multiply, Power, Subtract};
    let takes_floats = match (O::OPERATOR, left, right) {
        (Divide | Power, ..) => true,
        (_, Number::Integer(_), Number::Integer(_)) => false,
        (operator, ..) => matches!(operator, Add | Subtract | Multiply | FloorDivide | Modulo),
    };
    let convert = |number| match number {
        Number::Integer(integer) if takes_floats => Number::Float(to_float(integer)),
        _ => number,
    };
    match apply(O::OPERATOR, convert(left), convert(right)) {
        Ok(result) => {
            state.a().set(result.into());
            match result {
                Number::Float(float) => Flow::NextWith(float),
                Number::Integer(_) => Flow::Next,
            }
        }
        Err(_) => Flow::Slow(Machine::binary_slowly),
    }
}

#[inline(always)]
fn calculate_unary(state: &State, operator: UnaryOperator) -> Flow {
    let Some(result) = unary_plainly(operator, B::value(state)) else {
        return Flow::Slow(match operator {
            UnaryOperator::Length => Machine::length_slowly,
            _ => Machine::unary_slowly,
        });
    };
    state.a().set(result);
    Flow::Next
}

define_bodies! {
    Binary<O: Operator, Left: Source, Right: Source>(state) {
        with_numbers!(state, Left, Right, calculate::<O>, Flow::Slow(Machine::binary_slowly))
    }

    Negate(state) {
        calculate_unary(state, UnaryOperator::Negate)
    }

    BitNot(state) {
        calculate_unary(state, UnaryOperator::BitNot)
    }

    Not(state) {
        calculate_unary(state, UnaryOperator::Not)
    }

    Length(state) {
        calculate_unary(state, UnaryOperator::Length)
    }

    /// Joins `c` values from register `b` on.
    Concat(_state) {
        Flow::Slow(|machine, pc, _| machine.concatenate(pc, pc.c() as usize))
    }
}
