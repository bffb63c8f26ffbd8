//! Opcodes that jump by `c`. Those that test something look at register `a`.

use moonstep_compiler::Comparison;
use moonstep_compiler::number::Number;

use super::arithmetic::with_numbers;
use super::define_bodies;
use super::operands::{A, B, Source};
use crate::engine::hints::{likely, to_float};
use crate::engine::interpreter::state::{Flow, State};
use crate::engine::machine::Machine;
use crate::engine::object::Metamethod;
use crate::engine::value::Tag;

/// On which outcome a test jumps.
pub trait When {
    const OUTCOME: bool;
}

pub struct If;
pub struct Unless;

impl When for If {
    const OUTCOME: bool = true;
}

impl When for Unless {
    const OUTCOME: bool = false;
}

pub trait Relation {
    const COMPARISON: Comparison;

    fn holds<T: PartialOrd>(left: T, right: T) -> bool;
}

pub struct Less;
pub struct AtMost;
pub struct Same;

macro_rules! relations {
    ($($name:ident $comparison:ident $operator:tt),*) => {$(
        impl Relation for $name {
            const COMPARISON: Comparison = Comparison::$comparison;

            #[inline(always)]
            fn holds<T: PartialOrd>(left: T, right: T) -> bool {
                left $operator right
            }
        }
    )*};
}

relations!(Less Less <, AtMost LessOrEqual <=, Same Equal ==);

#[inline(always)]
fn branch<W: When, R: Relation>(state: &mut State, left: Number, right: Number) -> Flow {
    // Every integer of 53 bits or fewer is a float too.
    let is_exact = |integer: i64| likely(integer.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS);
    let holds = match (left, right) {
        (Number::Integer(left), Number::Integer(right)) => R::holds(left, right),
        (Number::Float(left), Number::Float(right)) => R::holds(left, right),
        (Number::Integer(left), Number::Float(right)) if is_exact(left) => {
            R::holds(to_float(left), right)
        }
        (Number::Float(left), Number::Integer(right)) if is_exact(right) => {
            R::holds(left, to_float(right))
        }
        _ => return Flow::Slow(Machine::compare_slowly),
    };
    state.jump_if(holds == W::OUTCOME)
}

/// Compares registers `a` and `b`, whatever that takes.
#[inline(always)]
fn compare_registers<W: When, R: Relation>() -> Flow {
    Flow::Slow(|machine, pc, base| {
        let operands = [pc.a(), pc.b()].map(|register| base.add_bytes(register).get());
        machine.compare_and_go_on(pc, R::COMPARISON, operands, W::OUTCOME)
    })
}

define_bodies! {
    Jump(state) {
        state.pc = state.pc.target();
        Flow::Jumped
    }

    JumpBack(state) {
        state.tick_to(state.pc.target())
    }

    Test<W: When>(state) {
        state.jump_if(A::value(state).is_truthy() == W::OUTCOME)
    }

    /// Compares with nil or a boolean, whose tag is `b`.
    HasTag<W: When>(state) {
        state.jump_if((A::tag(state) as u8 == state.pc.b() as u8) == W::OUTCOME)
    }

    /// Compares with a short string.
    IsString<W: When>(state) {
        let is_same = A::payload(state) == state.pc.constant() && A::tag(state) == Tag::ShortString;
        state.jump_if(is_same == W::OUTCOME)
    }

    EqualNumber<W: When, Constant: Source>(state) {
        with_numbers!(state, A, Constant, branch::<W, Same>, state.jump_if(!W::OUTCOME))
    }

    /// Compares with register `b`.
    Equal<W: When>(state) {
        let (left, right) = (A::value(state), B::value(state));
        if left.tag != right.tag || left.tag == Tag::Float {
            return with_numbers!(state, A, B, branch::<W, Same>, state.jump_if(!W::OUTCOME));
        }
        if left.payload == right.payload || left.tag <= Tag::True {
            return state.jump_if(W::OUTCOME);
        }
        if left.tag < Tag::LongString {
            return state.jump_if(!W::OUTCOME);
        }
        let is_settled = match (left.as_table(), right.as_table()) {
            (Some(left), Some(right)) => {
                left.is_free_of(Metamethod::Equal) && right.is_free_of(Metamethod::Equal)
            }
            _ => !matches!(left.tag, Tag::LongString | Tag::UserData),
        };
        if likely(is_settled) { state.jump_if(!W::OUTCOME) } else { compare_registers::<W, Same>() }
    }

    OrderRegisters<W: When, R: Relation>(state) {
        with_numbers!(state, A, B, branch::<W, R>, compare_registers::<W, R>())
    }

    Order<W: When, R: Relation, Left: Source, Right: Source>(state) {
        with_numbers!(state, Left, Right, branch::<W, R>, Flow::Slow(Machine::compare_slowly))
    }
}
