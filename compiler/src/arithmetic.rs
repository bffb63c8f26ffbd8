//! Lua's operators on numbers. Constant folding and the VM both use these, so they cannot differ.

use std::cmp::Ordering;

use crate::bytecode::BinaryOperator;
use crate::number::{INTEGER_LIMIT, Number};

/// 2⁵²: from here on, every float is a whole number.
pub const WHOLE_FLOATS: f64 = (1_u64 << 52) as f64;

/// Why an operator has no result for two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArithmeticError {
    /// Integer `//` by zero.
    DivideByZero,
    /// Integer `%` by zero.
    ModuloByZero,
    /// A bitwise operand is a float that equals no integer.
    NoIntegerRepresentation,
}

/// The operands of the usual division, which cannot fail and needs no correction for signs.
#[inline(always)]
fn unsigned(left: i64, right: i64) -> Option<(u64, u64)> {
    if left >= 0 && right > 0 {
        return Some((left as u64, right as u64));
    }
    std::hint::cold_path();
    None
}

/// Integer `//`: rounds towards minus infinity. `None` if `right` is zero.
#[inline]
pub fn floor_divide(left: i64, right: i64) -> Option<i64> {
    if let Some((left, right)) = unsigned(left, right) {
        return Some((left / right) as i64);
    }
    if right == 0 {
        return None;
    }
    let rounded_up = (left ^ right) < 0 && left.wrapping_rem(right) != 0;
    Some(left.wrapping_div(right) - i64::from(rounded_up))
}

/// Integer `%`: the result has the sign of `right`. `None` if `right` is zero.
#[inline]
pub fn modulo(left: i64, right: i64) -> Option<i64> {
    if let Some((left, right)) = unsigned(left, right) {
        return Some((left % right) as i64);
    }
    if right == 0 {
        return None;
    }
    let remainder = left.wrapping_rem(right);
    let wrong_sign = remainder != 0 && (remainder ^ right) < 0;
    Some(if wrong_sign {
        remainder + right
    } else {
        remainder
    })
}

/// `f64::floor`, which is a library call on baseline x86-64.
#[inline(always)]
fn floor(value: f64) -> f64 {
    if value.abs() < WHOLE_FLOATS {
        // The sum has no room for a fraction.
        let nearest = (value.abs() + WHOLE_FLOATS - WHOLE_FLOATS).copysign(value);
        nearest - if nearest > value { 1.0 } else { 0.0 }
    } else {
        value
    }
}

/// C's `fmod`: the result has the sign of `left`.
///
/// Unless the quotient is huge, the mantissas are divided as integers, mostly in one step.
#[inline(never)]
pub fn float_remainder(left: f64, right: f64) -> f64 {
    const FRACTION_BITS: u64 = 52;
    const SPARE_BITS: u64 = 63 - FRACTION_BITS;
    const MAX_GAP: u64 = 128;
    const NOT_FINITE: u64 = 0x7ff;
    if left.abs() < right.abs() {
        return left;
    }
    let [(dividend, high), (divisor, low)] = [left, right].map(|value| {
        let bits = value.abs().to_bits();
        (
            bits & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS,
            bits >> FRACTION_BITS,
        )
    });
    let gap = high.wrapping_sub(low);
    // The last test keeps the unit below from being subnormal.
    if gap > MAX_GAP || high.max(low) == NOT_FINITE || low <= FRACTION_BITS {
        return left % right;
    }
    let lowered = gap.min(divisor.trailing_zeros().into());
    let unit = f64::from_bits((low + lowered - FRACTION_BITS) << FRACTION_BITS);
    let (mut units, mut rest) = (dividend, gap - lowered);
    loop {
        let step = rest.min(SPARE_BITS);
        units = (units << step) % (divisor >> lowered);
        rest -= step;
        if rest == 0 {
            return (units as i64 as f64 * unit).copysign(left);
        }
    }
}

/// Float `%`: a result other than zero has the sign of `right`.
#[inline]
pub fn float_modulo(left: f64, right: f64) -> f64 {
    let remainder = float_remainder(left, right);
    let wrong_sign = (remainder < 0.0 && right > 0.0) || (remainder > 0.0 && right < 0.0);
    if wrong_sign {
        remainder + right
    } else {
        remainder
    }
}

/// `^`.
#[inline]
pub fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        base * base
    } else {
        base.powf(exponent)
    }
}

/// `<<`: fills with zeros, and a negative `distance` shifts the other way.
#[inline]
pub fn shift_left(value: i64, distance: i64) -> i64 {
    match distance {
        0..64 => value << distance,
        -63..0 => (value as u64 >> -distance) as i64,
        _ => 0,
    }
}

/// `>>`: fills with zeros, and a negative `distance` shifts the other way.
#[inline]
pub fn shift_right(value: i64, distance: i64) -> i64 {
    match distance {
        0..64 => (value as u64 >> distance) as i64,
        _ => shift_left(value, distance.wrapping_neg()),
    }
}

/// Applies an arithmetic or bitwise operator.
#[inline(always)]
pub fn apply(
    operator: BinaryOperator,
    left: Number,
    right: Number,
) -> Result<Number, ArithmeticError> {
    use ArithmeticError::*;
    use BinaryOperator::*;
    use Number::{Float, Integer};

    let bits = |number: Number| number.to_integer().ok_or(NoIntegerRepresentation);
    Ok(match (operator, left, right) {
        (Add, Integer(left), Integer(right)) => Integer(left.wrapping_add(right)),
        (Subtract, Integer(left), Integer(right)) => Integer(left.wrapping_sub(right)),
        (Multiply, Integer(left), Integer(right)) => Integer(left.wrapping_mul(right)),
        (FloorDivide, Integer(left), Integer(right)) => {
            Integer(floor_divide(left, right).ok_or(DivideByZero)?)
        }
        (Modulo, Integer(left), Integer(right)) => {
            Integer(modulo(left, right).ok_or(ModuloByZero)?)
        }
        (Add, ..) => Float(left.to_float() + right.to_float()),
        (Subtract, ..) => Float(left.to_float() - right.to_float()),
        (Multiply, ..) => Float(left.to_float() * right.to_float()),
        (Divide, ..) => Float(left.to_float() / right.to_float()),
        (FloorDivide, ..) => Float(floor(left.to_float() / right.to_float())),
        (Modulo, ..) => Float(float_modulo(left.to_float(), right.to_float())),
        (Power, ..) => Float(power(left.to_float(), right.to_float())),
        (BitAnd, ..) => Integer(bits(left)? & bits(right)?),
        (BitOr, ..) => Integer(bits(left)? | bits(right)?),
        (BitXor, ..) => Integer(bits(left)? ^ bits(right)?),
        (ShiftLeft, ..) => Integer(shift_left(bits(left)?, bits(right)?)),
        (ShiftRight, ..) => Integer(shift_right(bits(left)?, bits(right)?)),
    })
}

/// Orders two numbers by their exact values. `None` if either is NaN.
#[inline]
pub fn compare(left: Number, right: Number) -> Option<Ordering> {
    match (left, right) {
        (Number::Integer(left), Number::Integer(right)) => Some(left.cmp(&right)),
        (Number::Float(left), Number::Float(right)) => left.partial_cmp(&right),
        (Number::Integer(left), Number::Float(right)) => compare_mixed(left, right),
        (Number::Float(left), Number::Integer(right)) => {
            compare_mixed(right, left).map(Ordering::reverse)
        }
    }
}

#[inline]
fn compare_mixed(integer: i64, float: f64) -> Option<Ordering> {
    // Rounding keeps order, so only a tie needs a closer look; and then the float is whole.
    Some(match (integer as f64).partial_cmp(&float)? {
        Ordering::Equal if float == INTEGER_LIMIT => Ordering::Less,
        Ordering::Equal => integer.cmp(&(float as i64)),
        order => order,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::Number::{Float, Integer};

    #[test]
    fn division_rounds_down() {
        for (left, right, quotient, remainder) in [
            (7, 2, 3, 1),
            (-7, 2, -4, 1),
            (7, -2, -4, -1),
            (-7, -2, 3, -1),
            (-6, 2, -3, 0),
            (i64::MIN, -1, i64::MIN, 0),
        ] {
            assert_eq!(floor_divide(left, right), Some(quotient));
            assert_eq!(modulo(left, right), Some(remainder));
            assert_eq!(float_modulo(left as f64, right as f64), remainder as f64);
        }
        assert_eq!((floor_divide(1, 0), modulo(1, 0)), (None, None));
        assert_eq!(float_modulo(-1.0, f64::INFINITY), f64::INFINITY);
    }

    #[test]
    fn remainders_and_floors_are_those_of_the_library() {
        let mut values = vec![
            0.0,
            f64::INFINITY,
            f64::NAN,
            f64::MAX,
            5e-324,
            WHOLE_FLOATS - 0.5,
        ];
        for mantissa in [
            1.0,
            1.25,
            1.1,
            1.0 + f64::EPSILON,
            2.0 - f64::EPSILON,
            1.999_999_999,
        ] {
            let powers = (-3..70).chain([-1022, -971, -970, -969, -950, 125, 129, 1000, 1023]);
            values.extend(powers.map(|power| mantissa * 2f64.powi(power)));
        }
        let values: Vec<_> = values.iter().flat_map(|&value| [value, -value]).collect();
        let bits = |value: f64| (!value.is_nan()).then_some(value.to_bits());
        for &left in &values {
            assert_eq!(bits(floor(left)), bits(left.floor()), "{left:e}");
            for &right in &values {
                let remainder = float_remainder(left, right);
                assert_eq!(bits(remainder), bits(left % right), "{left:e} % {right:e}");
            }
        }
    }

    #[test]
    fn shifts_fill_with_zeros() {
        assert_eq!(shift_right(-1, 63), 1);
        assert_eq!(shift_right(1, -63), i64::MIN);
        for distance in [64, -64, i64::MIN, i64::MAX] {
            assert_eq!(
                (shift_left(-1, distance), shift_right(-1, distance)),
                (0, 0)
            );
        }
    }

    #[test]
    fn bitwise_operands_must_be_whole() {
        let or = |left| apply(BinaryOperator::BitOr, Float(left), Integer(1));
        assert_eq!(or(2.0), Ok(Integer(3)));
        assert_eq!(or(2.5), Err(ArithmeticError::NoIntegerRepresentation));
    }

    #[test]
    fn comparison_is_exact() {
        let order = |integer, float| compare(Integer(integer), Float(float));
        assert_eq!(order(i64::MAX, INTEGER_LIMIT), Some(Ordering::Less));
        assert_eq!(order(i64::MIN, -INTEGER_LIMIT), Some(Ordering::Equal));
        assert_eq!(
            order((1 << 53) + 1, 9007199254740992.0),
            Some(Ordering::Greater)
        );
        assert_eq!(order(0, f64::NAN), None);
        assert_eq!(compare(Float(0.5), Integer(1)), Some(Ordering::Less));
    }
}
