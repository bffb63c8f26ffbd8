//! Numbers as decimal text, digit for digit as C's `printf` writes them.
//!
//! A float of everyday size is scaled by a power of ten and rounded in 128-bit integers, which is
//! exact. The rest go through `std::fmt`, which is also exact, but slower.

use std::io::Write;

/// How many significant digits `tostring` shows of a float.
const TOSTRING_DIGITS: usize = 14;

const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// Appends `value` in decimal.
pub(crate) fn write_integer(out: &mut Vec<u8>, value: i64) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Appends `value` as `tostring` shows it: `%.14g`, with `.0` if that looks like an integer.
pub(crate) fn write_float(out: &mut Vec<u8>, value: f64) {
    if value.is_sign_negative() {
        out.push(b'-');
    }
    if !value.is_finite() {
        return write_not_finite(out, value);
    }
    let magnitude = value.abs();
    let whole = magnitude as i64;
    if whole as f64 == magnitude && (whole as u64) < POWERS_OF_TEN[TOSTRING_DIGITS] {
        write_integer(out, whole);
    } else {
        let start = out.len();
        write_general(out, magnitude, TOSTRING_DIGITS, false);
        if !out[start..].iter().all(u8::is_ascii_digit) {
            return;
        }
    }
    out.extend_from_slice(b".0");
}

/// Appends the name of an infinity or a NaN, without its sign.
pub(super) fn write_not_finite(out: &mut Vec<u8>, value: f64) {
    out.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" });
}

/// Appends a finite `magnitude` as `%f` does. `alternate` keeps a point that no digit follows.
pub(super) fn write_fixed(out: &mut Vec<u8>, magnitude: f64, decimals: usize, alternate: bool) {
    if let Some(scaled) = round_scaled(magnitude, decimals) {
        let start = out.len();
        out.extend_from_slice(itoa::Buffer::new().format(scaled).as_bytes());
        place_point(out, start, decimals);
    } else {
        write!(out, "{magnitude:.decimals$}").expect("writing to a vector cannot fail");
        if decimals == 0 {
            out.push(b'.');
        }
    }
    if decimals == 0 && !alternate {
        out.pop();
    }
}

/// Appends a finite `magnitude` as `%e` does. `alternate` keeps a point that no digit follows.
pub(super) fn write_scientific(
    out: &mut Vec<u8>,
    magnitude: f64,
    decimals: usize,
    alternate: bool,
) {
    with_significant_digits(magnitude, decimals + 1, |digits, exponent| {
        write_with_point(out, digits.split_at(1), alternate);
        write_exponent(out, exponent);
    });
}

/// Appends a finite `magnitude` as `%g` does. `alternate` keeps the point and trailing zeros.
#[inline]
pub(super) fn write_general(out: &mut Vec<u8>, magnitude: f64, count: usize, alternate: bool) {
    with_significant_digits(magnitude, count.max(1), |digits, exponent| {
        let is_fixed = (-4..digits.len() as i32).contains(&exponent);
        let whole = if is_fixed { exponent + 1 } else { 1 };
        let (before, mut after) = digits.split_at(whole.max(0) as usize);
        if !alternate {
            // Short fractions are common, and have many zeros.
            while let [rest @ .., b'0', b'0', b'0', b'0'] | [rest @ .., b'0'] = after {
                after = rest;
            }
        }
        if whole > 0 {
            write_with_point(out, (before, after), alternate);
        } else {
            out.extend_from_slice(b"0.");
            (whole..0).for_each(|_| out.push(b'0'));
            out.extend_from_slice(after);
        }
        if !is_fixed {
            write_exponent(out, exponent);
        }
    });
}

#[inline]
fn write_with_point(out: &mut Vec<u8>, (before, after): (&[u8], &[u8]), alternate: bool) {
    out.extend_from_slice(before);
    if alternate || !after.is_empty() {
        out.push(b'.');
        out.extend_from_slice(after);
    }
}

/// Puts a point before the last `decimals` digits of `out[start..]`, with the zeros that it needs.
fn place_point(out: &mut Vec<u8>, start: usize, decimals: usize) {
    for _ in out.len() - start..=decimals {
        out.insert(start, b'0');
    }
    out.insert(out.len() - decimals, b'.');
}

fn write_exponent(out: &mut Vec<u8>, exponent: i32) {
    out.extend_from_slice(if exponent < 0 { b"e-" } else { b"e+" });
    if exponent.abs() < 10 {
        out.push(b'0');
    }
    write_integer(out, exponent.abs().into());
}

/// Shows `look` the first `count` digits of `magnitude`, rounded, and the first one's power of ten.
#[inline(always)]
fn with_significant_digits(magnitude: f64, count: usize, look: impl FnOnce(&[u8], i32)) {
    let mut buffer = itoa::Buffer::new();
    let text;
    let (digits, exponent) = match round_to_digits(magnitude, count) {
        Some((digits, exponent)) => (buffer.format(digits), exponent),
        None => {
            text = spell_digits(magnitude, count);
            (&*text.0, text.1)
        }
    };
    look(digits.as_bytes(), exponent);
}

#[inline(never)]
fn spell_digits(magnitude: f64, count: usize) -> (String, i32) {
    let text = format!("{magnitude:.*e}", count - 1);
    let (digits, exponent) = text.split_once('e').expect("`{:e}` writes an exponent");
    let exponent = exponent.parse().expect("`{:e}` writes a decimal exponent");
    (digits.replace('.', ""), exponent)
}

/// The first `count` digits of `magnitude` and the first one's power of ten, if integers suffice.
#[inline]
fn round_to_digits(magnitude: f64, count: usize) -> Option<(u64, i32)> {
    let limit = *POWERS_OF_TEN.get(count)?;
    let binary_exponent = (magnitude.to_bits() >> 52) as i32 - 1023;
    // 78913 / 2^18 is log10(2), so this is the exponent or one less.
    let mut exponent = (binary_exponent * 78913) >> 18;
    loop {
        let digits = round_scaled(
            magnitude,
            usize::try_from(count as i32 - 1 - exponent).ok()?,
        )?;
        if digits < limit {
            return Some((digits, exponent));
        }
        exponent += 1;
    }
}

/// `magnitude * 10^power`, rounded half to even, if integers suffice.
fn round_scaled(magnitude: f64, power: usize) -> Option<u64> {
    let bits = magnitude.to_bits();
    let shift = 1075 - (bits >> 52) as i32;
    if !(1..128).contains(&shift) {
        return None;
    }
    let mantissa = bits & ((1 << 52) - 1) | 1 << 52;
    let product = u128::from(mantissa) * u128::from(*POWERS_OF_TEN.get(power)?);
    let is_odd = (product >> shift) & 1;
    u64::try_from((product + (1 << (shift - 1)) - 1 + is_odd) >> shift).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_read_as_tostring_shows_them() {
        for (value, expected) in [
            (0.0, "0.0"),
            (-0.0, "-0.0"),
            (100.0, "100.0"),
            (0.1, "0.1"),
            (-1.0 / 3.0, "-0.33333333333333"),
            (0.0001, "0.0001"),
            (0.00001234, "1.234e-05"),
            (0.999_999_999_999_999, "1.0"),
            (99_999_999_999_999.0, "99999999999999.0"),
            (99_999_999_999_999.5, "1e+14"),
            (12_345_678_901_234.5, "12345678901234.0"),
            (1e100, "1e+100"),
            (5e-324, "4.9406564584125e-324"),
            (f64::NEG_INFINITY, "-inf"),
            (f64::NAN.copysign(1.0), "nan"),
            (f64::NAN.copysign(-1.0), "-nan"),
        ] {
            let mut out = b"10".to_vec();
            write_float(&mut out, value);
            assert_eq!(String::from_utf8_lossy(&out[2..]), expected);
        }
    }

    #[test]
    fn integer_rounding_agrees_with_the_standard_library() {
        for numerator in 0..3000 {
            for denominator in [7.0, 8.0, 1000.0, 65536.0, 3e-9] {
                let value = f64::from(numerator) / denominator;
                let decimals = numerator as usize % 21;
                let mut out = Vec::new();
                write_fixed(&mut out, value, decimals, false);
                assert_eq!(String::from_utf8_lossy(&out), format!("{value:.decimals$}"));

                out.clear();
                write_scientific(&mut out, value, decimals, false);
                assert_eq!(
                    String::from_utf8_lossy(&out).parse::<f64>(),
                    format!("{value:.decimals$e}").parse()
                );
            }
        }
    }
}
