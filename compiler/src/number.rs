//! Lua's numbers, and reading them from text.

/// An integer or a float.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A 64-bit integer, whose arithmetic wraps around.
    Integer(i64),
    /// A double-precision float.
    Float(f64),
}

/// 2⁶³: the first float above every integer.
pub(crate) const INTEGER_LIMIT: f64 = -(i64::MIN as f64);

impl Number {
    /// The nearest float.
    #[inline]
    pub fn to_float(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    /// The integer with exactly this value, if there is one.
    #[inline]
    pub fn to_integer(self) -> Option<i64> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Float(float) => float_to_integer(float),
        }
    }
}

/// The integer with exactly this value, if there is one.
#[inline]
pub fn float_to_integer(float: f64) -> Option<i64> {
    // The cast saturates, so 2⁶³ alone would survive the round trip wrongly.
    let integer = float as i64;
    (integer as f64 == float && integer != i64::MAX).then_some(integer)
}

/// Whether Lua takes `byte` for white space.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Reads a numeral, with an optional sign and white space around it, as `tonumber` does.
///
/// A hexadecimal integer wraps around, and a decimal one that does not fit becomes a float.
#[inline]
pub fn parse(text: &[u8]) -> Option<Number> {
    parse_brief_integer(text)
        .map(Number::Integer)
        .or_else(|| parse_any(text))
}

/// The commonest numerals: decimal digits, too few to overflow.
#[inline]
fn parse_brief_integer(text: &[u8]) -> Option<i64> {
    let (negative, digits) = split_sign(text);
    if !(1..=i64::MAX.ilog10() as usize).contains(&digits.len()) {
        return None;
    }
    let value = digits.iter().try_fold(0, |value, digit| {
        digit
            .is_ascii_digit()
            .then(|| value * 10 + i64::from(digit - b'0'))
    })?;
    Some(if negative { -value } else { value })
}

fn parse_any(text: &[u8]) -> Option<Number> {
    let start = text.iter().position(|&byte| !is_space(byte))?;
    let end = text.iter().rposition(|&byte| !is_space(byte))?;
    let text = &text[start..=end];
    match split_sign(text) {
        (negative, [b'0', b'x' | b'X', digits @ ..]) => Some(match parse_hexadecimal(digits)? {
            Number::Integer(integer) if negative => Number::Integer(integer.wrapping_neg()),
            Number::Float(float) if negative => Number::Float(-float),
            number => number,
        }),
        // The first byte rules out `inf` and `nan`; otherwise Rust's decimal syntax is Lua's.
        (_, [b'0'..=b'9' | b'.', ..]) => {
            let text = str::from_utf8(text).ok()?;
            let integer = text.parse().map(Number::Integer);
            integer.or_else(|_| text.parse().map(Number::Float)).ok()
        }
        _ => None,
    }
}

/// Whether `text` starts with a minus, and what follows any sign.
#[inline]
pub fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

fn split_hexadecimal_digits(text: &[u8]) -> (&[u8], &[u8]) {
    let digits = text.iter().take_while(|byte| byte.is_ascii_hexdigit());
    text.split_at(digits.count())
}

fn digit_values(digits: &[u8]) -> impl Iterator<Item = u64> {
    let values = digits
        .iter()
        .filter_map(|&digit| char::from(digit).to_digit(16));
    values.map(u64::from)
}

fn parse_hexadecimal(text: &[u8]) -> Option<Number> {
    let (whole, rest) = split_hexadecimal_digits(text);
    if rest.is_empty() {
        let value = digit_values(whole).reduce(|value, digit| value << 4 | digit)?;
        return Some(Number::Integer(value as i64));
    }
    let (fraction, rest) = match rest {
        [b'.', rest @ ..] => split_hexadecimal_digits(rest),
        _ => (&[][..], rest),
    };
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = match rest {
        [] => 0,
        [b'p' | b'P', rest @ ..] => parse_exponent(rest)?,
        _ => return None,
    };
    exponent -= 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for digit in digit_values(whole).chain(digit_values(fraction)) {
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits past the precision matter only in breaking a tie.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Some(Number::Float(scale(mantissa, exponent)))
}

fn parse_exponent(text: &[u8]) -> Option<i64> {
    /// Far beyond what any run of digits could cancel, and far from overflow.
    const CAP: i64 = 1 << 56;
    let (negative, digits) = split_sign(text);
    if !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let digits = digit_values(digits).map(|digit| digit as i64);
    let value = digits.reduce(|value, digit| (value * 10 + digit).min(CAP))?;
    Some(if negative { -value } else { value })
}

/// `mantissa` × 2^`exponent`, rounded once, to the nearest float and to even on a tie.
fn scale(mantissa: u64, exponent: i64) -> f64 {
    const LOWEST_BIT: i64 = -1074;
    if mantissa == 0 {
        return 0.0;
    }
    let highest_bit = exponent + i64::from(mantissa.ilog2());
    if highest_bit >= i64::from(f64::MAX_EXP) {
        return f64::INFINITY;
    }
    if highest_bit < LOWEST_BIT - 1 {
        return 0.0;
    }
    let last_bit = (highest_bit - 52).max(LOWEST_BIT);
    // The high half holds the bits that the float keeps, and the low half those that it drops.
    let aligned = u128::from(mantissa) << (64 + exponent - last_bit);
    let (kept, dropped) = ((aligned >> 64) as u64, aligned as u64);
    let rounds_up = dropped > 1 << 63 || (dropped == 1 << 63 && kept & 1 == 1);
    // Adding lets the leading bit, and a carry out of it, raise the exponent field.
    f64::from_bits((((last_bit - LOWEST_BIT) as u64) << 52) + kept + u64::from(rounds_up))
}

#[cfg(test)]
mod tests {
    use super::Number::{Float, Integer};
    use super::*;

    #[test]
    fn reads_numerals() {
        for (text, number) in [
            (" \x0b+12\n", Integer(12)),
            ("-9223372036854775808", Integer(i64::MIN)),
            ("9223372036854775808", Float(INTEGER_LIMIT)),
            ("0x1ffffffffffffffff", Integer(-1)),
            ("-0XA", Integer(-10)),
            ("5.", Float(5.0)),
            ("-.5e1", Float(-5.0)),
            ("1e999", Float(f64::INFINITY)),
            ("0x.8", Float(0.5)),
            ("-0xA.8p+1", Float(-21.0)),
            ("0x1p-1074", Float(f64::from_bits(1))),
            ("0x1p-1075", Float(0.0)),
            ("0x1.1p-1075", Float(f64::from_bits(1))),
            ("0x1.00000000000008", Float(1.0)),
            ("0x1.000000000000080000001", Float(1.0 + f64::EPSILON)),
            ("0x1.fffffffffffffp1023", Float(f64::MAX)),
            ("0x1.fffffffffffff8p1023", Float(f64::INFINITY)),
            ("0x1p99999999999999999999999", Float(f64::INFINITY)),
        ] {
            assert_eq!(parse(text.as_bytes()), Some(number), "{text}");
        }
    }

    #[test]
    fn refuses_other_text() {
        for text in [
            "", " ", "-", ".", "inf", "-nan", "0x", "0x.", "0xp1", "0x1p", "1e", "1 2", "--1",
            "- 1", "1\0", "1_0", "0x-1",
        ] {
            assert_eq!(parse(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn converts_only_exact_floats() {
        assert_eq!(float_to_integer(-0.0), Some(0));
        assert_eq!(float_to_integer(-INTEGER_LIMIT), Some(i64::MIN));
        for float in [0.5, INTEGER_LIMIT, -1e19, f64::NAN, f64::INFINITY] {
            assert_eq!(float_to_integer(float), None);
        }
    }
}
