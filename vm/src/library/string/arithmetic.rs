//! The metamethods that let a string stand for the number that it spells.

use moonstep_compiler::BinaryOperator::{self, *};
use moonstep_compiler::number::Number;

use crate::engine::{Context, Metamethod, NativeFunction, Result, Return};

pub const METAMETHODS: &[(&str, NativeFunction)] = &[
    ("__add", |context| binary(context, Add)),
    ("__sub", |context| binary(context, Subtract)),
    ("__mul", |context| binary(context, Multiply)),
    ("__div", |context| binary(context, Divide)),
    ("__idiv", |context| binary(context, FloorDivide)),
    ("__mod", |context| binary(context, Modulo)),
    ("__pow", |context| binary(context, Power)),
    ("__unm", negate),
];

fn binary(context: &mut Context, operator: BinaryOperator) -> Result<Return> {
    let left = context.to_number(context.slot(0))?;
    match left.zip(context.to_number(context.slot(1))?) {
        Some((left, right)) => context.return_one(context.calculate(operator, left, right)?),
        None => defer_to_right(context, operator.into()),
    }
}

fn negate(context: &mut Context) -> Result<Return> {
    match context.to_number(context.slot(0))? {
        Some(Number::Integer(value)) => context.return_one(value.wrapping_neg()),
        Some(Number::Float(value)) => context.return_one(-value),
        None => defer_to_right(context, Metamethod::Negate),
    }
}

/// Gives the right operand's metamethod the turn that the string's took from it.
#[cold]
fn defer_to_right(context: &mut Context, metamethod: Metamethod) -> Result<Return> {
    let (left, right) = (context.slot(0), context.slot(1));
    let handler = context.metamethod(right, metamethod);
    if handler.is_nil() || right.as_string().is_some() {
        return Err(context.error(format!(
            "attempt to {} a '{}' with a '{}'",
            Metamethod::NAMES[metamethod as usize].trim_start_matches('_'),
            left.lua_type().name(),
            right.lua_type().name(),
        )));
    }
    let function = context.push(handler)?;
    context.push(left)?;
    context.push(right)?;
    context.call_unyielding_then(function, |context, results| {
        context.return_one(context.slot(results))
    })
}
