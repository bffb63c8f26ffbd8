//! The `math` library, with the functions from Lua 5.2 that the reference's default build keeps.

use std::cmp::Ordering;
use std::f64::consts::PI;

use moonstep_compiler::Comparison;
use moonstep_compiler::arithmetic::{self, WHOLE_FLOATS};
use moonstep_compiler::number::{Number, float_to_integer};

use super::{new_module, random};
use crate::engine::{Context, Result, Return, Value};

pub fn open(context: &Context) -> Result<()> {
    let module = new_module(
        context,
        "math",
        &[
            ("abs", abs),
            ("acos", |context| unary(context, f64::acos)),
            ("asin", |context| unary(context, f64::asin)),
            ("atan", atan),
            ("atan2", atan),
            ("ceil", |context| round(context, ceiling)),
            ("cos", |context| unary(context, f64::cos)),
            ("cosh", |context| unary(context, f64::cosh)),
            ("deg", |context| {
                unary(context, |angle| angle * (180.0 / PI))
            }),
            ("exp", |context| unary(context, f64::exp)),
            ("floor", |context| round(context, floor)),
            ("fmod", fmod),
            ("frexp", frexp),
            ("ldexp", ldexp),
            ("log", log),
            ("log10", |context| unary(context, f64::log10)),
            ("max", |context| extreme(context, Ordering::Greater)),
            ("min", |context| extreme(context, Ordering::Less)),
            ("modf", modf),
            ("pow", pow),
            ("rad", |context| {
                unary(context, |angle| angle * (PI / 180.0))
            }),
            ("random", random::random),
            ("randomseed", random::randomseed),
            ("sin", |context| unary(context, f64::sin)),
            ("sinh", |context| unary(context, f64::sinh)),
            ("sqrt", |context| unary(context, f64::sqrt)),
            ("tan", |context| unary(context, f64::tan)),
            ("tanh", |context| unary(context, f64::tanh)),
            ("tointeger", tointeger),
            ("type", type_of),
            ("ult", ult),
        ],
    )?;
    random::seed(context, context.seed() as i64, 0);
    context.set_field(module, "huge", f64::INFINITY)?;
    context.set_field(module, "maxinteger", i64::MAX)?;
    context.set_field(module, "mininteger", i64::MIN)?;
    context.set_field(module, "pi", PI)
}

#[inline(always)]
fn unary(context: &Context, function: impl FnOnce(f64) -> f64) -> Result<Return> {
    context.return_one(function(context.float(0)?))
}

fn abs(context: &mut Context) -> Result<Return> {
    match context.slot(0).as_integer() {
        Some(value) => context.return_one(value.wrapping_abs()),
        None => unary(context, f64::abs),
    }
}

// These two avoid `f64::floor` and `ceil`, which are library calls on baseline x86-64.
fn floor(value: f64) -> i64 {
    value as i64 - i64::from((value as i64 as f64) > value)
}

fn ceiling(value: f64) -> i64 {
    value as i64 + i64::from((value as i64 as f64) < value)
}

/// Returns the first argument as a whole number. `rounding` gets it if it may have a fraction.
#[inline(always)]
fn round(context: &Context, rounding: impl FnOnce(f64) -> i64) -> Result<Return> {
    if let Some(value) = context.slot(0).as_integer() {
        return context.return_one(value);
    }
    match context.float(0)? {
        value if value.abs() < WHOLE_FLOATS => context.return_one(rounding(value)),
        value => context.return_one(integer_if_possible(value)),
    }
}

fn integer_if_possible(whole: f64) -> Number {
    float_to_integer(whole).map_or(Number::Float(whole), Number::Integer)
}

fn modf(context: &mut Context) -> Result<Return> {
    if let Some(value) = context.slot(0).as_integer() {
        return context.return_all([value.into(), 0.0.into()]);
    }
    let value = context.float(0)?;
    if value.abs() < WHOLE_FLOATS {
        let whole = value as i64;
        // Adding zero makes a negative one positive.
        return context.return_all([whole.into(), (value - whole as f64 + 0.0).into()]);
    }
    let fraction = if value.is_nan() { value } else { 0.0 };
    context.return_all([integer_if_possible(value).into(), fraction.into()])
}

fn fmod(context: &mut Context) -> Result<Return> {
    match context
        .slot(0)
        .as_integer()
        .zip(context.slot(1).as_integer())
    {
        Some((_, 0)) => Err(context.argument_error(1, "zero")),
        Some((left, right)) => context.return_one(left.wrapping_rem(right)),
        None => {
            // When both arguments are bad, the reference names the second.
            let divisor = context.float(1)?;
            context.return_one(arithmetic::float_remainder(context.float(0)?, divisor))
        }
    }
}

/// Returns the first argument that no other is `beyond`.
#[inline(always)]
fn extreme(context: &mut Context, beyond: Ordering) -> Result<Return> {
    if context.count() == 2
        && let Some(first) = context.slot(0).as_number()
        && let Some(second) = context.slot(1).as_number()
    {
        let is_second = arithmetic::compare(second, first) == Some(beyond);
        return context.return_one(context.slot(is_second.into()));
    }
    extreme_of_any(context, beyond)
}

#[inline(never)]
fn extreme_of_any(context: &mut Context, beyond: Ordering) -> Result<Return> {
    context.any(0)?;
    let mut best = 0;
    for slot in 1..context.count() {
        let (left, right) = if beyond.is_lt() {
            (slot, best)
        } else {
            (best, slot)
        };
        if context.compare(Comparison::Less, left, right)? {
            best = slot;
        }
    }
    context.return_one(context.slot(best))
}

fn atan(context: &mut Context) -> Result<Return> {
    let rise = context.float(0)?;
    context.return_one(rise.atan2(context.optional(1, Context::float)?.unwrap_or(1.0)))
}

fn log(context: &mut Context) -> Result<Return> {
    let value = context.float(0)?;
    context.return_one(match context.optional(1, Context::float)? {
        None => value.ln(),
        Some(2.0) => value.log2(),
        Some(10.0) => value.log10(),
        Some(base) => value.ln() / base.ln(),
    })
}

fn pow(context: &mut Context) -> Result<Return> {
    context.return_one(context.float(0)?.powf(context.float(1)?))
}

fn frexp(context: &mut Context) -> Result<Return> {
    let (fraction, exponent) = libm::frexp(context.float(0)?);
    context.return_all([fraction.into(), i64::from(exponent).into()])
}

fn ldexp(context: &mut Context) -> Result<Return> {
    context.return_one(libm::ldexp(context.float(0)?, context.integer(1)? as i32))
}

fn tointeger(context: &mut Context) -> Result<Return> {
    context.return_one(context.to_integer(context.any(0)?)?)
}

fn type_of(context: &mut Context) -> Result<Return> {
    match context.any(0)?.as_number() {
        Some(Number::Integer(_)) => context.return_string("integer"),
        Some(Number::Float(_)) => context.return_string("float"),
        None => context.return_one(Value::NIL),
    }
}

fn ult(context: &mut Context) -> Result<Return> {
    context.return_one((context.integer(0)? as u64) < context.integer(1)? as u64)
}
