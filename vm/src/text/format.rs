//! The directives of `string.format`, which are those of C's `printf` with a few limits.

use std::io::Write;

use super::number::{
    write_fixed, write_general, write_integer, write_not_finite, write_scientific,
};

/// The reference's limit on the flags, width and precision of one directive.
const MAX_MODIFIERS_LENGTH: usize = 20;
/// No directive writes more for a number: `%.99f` of the largest float is 410 bytes.
pub(crate) const MAX_NUMBER_LENGTH: usize = 512;

/// The text of one directive, after its `%`.
#[derive(Clone, Copy)]
pub(crate) struct Directive<'a> {
    /// The flags, width and precision.
    pub modifiers: &'a [u8],
    /// The letter, or 0 if the format ends before it.
    pub conversion: u8,
}

impl<'a> Directive<'a> {
    /// Reads the directive that `text` starts with. `None` if it is too long.
    #[inline(always)]
    pub fn read(text: &'a [u8]) -> Option<Self> {
        let is_modifier =
            |byte: &&u8| matches!(byte, b'-' | b'+' | b' ' | b'#' | b'.' | b'0'..=b'9');
        let length = text.iter().take_while(is_modifier).count();
        (length <= MAX_MODIFIERS_LENGTH).then(|| Self {
            modifiers: &text[..length],
            conversion: text.get(length).copied().unwrap_or(0),
        })
    }

    /// The directive as it was written, for a message.
    pub fn spelling(&self) -> Vec<u8> {
        let conversion = Some(self.conversion).filter(|&letter| letter != 0);
        [b"%", self.modifiers, conversion.as_slice()].concat()
    }

    /// What the modifiers ask for. `None` if the conversion does not allow them.
    #[inline(always)]
    pub fn layout(&self) -> Option<Layout> {
        let allowed_flags: &[u8] = match self.conversion {
            b'c' | b'p' | b's' => b"-",
            b'd' | b'i' => b"-+ 0",
            b'u' => b"-0",
            b'o' | b'x' | b'X' => b"-#0",
            _ => b"-+ #0",
        };
        let mut layout = Layout {
            conversion: self.conversion,
            ..Layout::default()
        };
        let mut rest = self.modifiers;
        while let [flag @ (b'-' | b'+' | b' ' | b'#' | b'0'), after @ ..] = rest {
            match allowed_flags.iter().find(|&allowed| allowed == flag)? {
                b'-' => layout.left_justified = true,
                b'+' => layout.plus_sign = Some(b'+'),
                b' ' => layout.plus_sign = layout.plus_sign.or(Some(b' ')),
                b'#' => layout.alternate = true,
                _ => layout.zero_padded = true,
            }
            rest = after;
        }
        layout.width = read_two_digits(&mut rest);
        if let [b'.', after @ ..] = rest
            && !matches!(self.conversion, b'c' | b'p')
        {
            rest = after;
            layout.precision = Some(read_two_digits(&mut rest));
        }
        rest.is_empty().then_some(layout)
    }
}

fn read_two_digits(text: &mut &[u8]) -> usize {
    let (value, length) = match **text {
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] => ((tens - b'0') * 10 + (ones - b'0'), 2),
        [ones @ b'0'..=b'9', ..] => (ones - b'0', 1),
        _ => (0, 0),
    };
    *text = &text[length..];
    value.into()
}

/// A valid directive.
#[derive(Default)]
pub(crate) struct Layout {
    conversion: u8,
    left_justified: bool,
    zero_padded: bool,
    alternate: bool,
    /// What a number that is not negative starts with.
    plus_sign: Option<u8>,
    width: usize,
    precision: Option<usize>,
}

impl Layout {
    /// Appends `text` for `%s`, `%c` or `%p`.
    pub fn write_text(&self, out: &mut Vec<u8>, text: &[u8]) {
        let start = out.len();
        out.extend_from_slice(&text[..text.len().min(self.precision.unwrap_or(usize::MAX))]);
        self.pad(out, start, None);
    }

    /// Appends `value` for `%d`, `%i`, `%u`, `%o`, `%x` or `%X`.
    pub fn write_integer(&self, out: &mut Vec<u8>, value: i64) {
        let start = out.len();
        let is_signed = matches!(self.conversion, b'd' | b'i');
        let magnitude = if is_signed {
            value.unsigned_abs()
        } else {
            value as u64
        };
        self.write_sign(out, is_signed && value < 0);
        if self.alternate && self.conversion != b'o' && value != 0 {
            out.extend_from_slice(b"0x");
        }
        let (mut decimal, mut groups) = (itoa::Buffer::new(), [0; _]);
        let digits = match self.conversion {
            _ if value == 0 => &[],
            b'o' => bit_groups(&mut groups, magnitude, 3),
            b'x' | b'X' => bit_groups(&mut groups, magnitude, 4),
            _ => decimal.format(magnitude).as_bytes(),
        };
        let fewest = match self.precision {
            None if self.zero_padded && !self.left_justified => {
                self.width.saturating_sub(out.len() - start).max(1)
            }
            precision => precision.unwrap_or(1),
        };
        let octal_mark = self.alternate && self.conversion == b'o';
        let zeros = fewest.saturating_sub(digits.len()).max(octal_mark.into());
        out.resize(out.len() + zeros, b'0');
        out.extend_from_slice(digits);
        self.finish_number(out, start, None);
    }

    /// Appends `value` for `%a`, `%A`, `%e`, `%E`, `%f`, `%g` or `%G`.
    pub fn write_float(&self, out: &mut Vec<u8>, value: f64) {
        let start = out.len();
        self.write_sign(out, value.is_sign_negative());
        if !value.is_finite() {
            write_not_finite(out, value);
            return self.finish_number(out, start, None);
        }
        let mut digits = out.len();
        let (magnitude, precision) = (value.abs(), self.precision.unwrap_or(6));
        match self.conversion {
            b'f' => write_fixed(out, magnitude, precision, self.alternate),
            b'e' | b'E' => write_scientific(out, magnitude, precision, self.alternate),
            b'g' | b'G' => write_general(out, magnitude, precision, self.alternate),
            _ => {
                out.extend_from_slice(b"0x");
                digits = out.len();
                self.write_hexadecimal_float(out, magnitude);
            }
        }
        self.finish_number(out, start, Some(digits));
    }

    fn write_hexadecimal_float(&self, out: &mut Vec<u8>, magnitude: f64) {
        const FRACTION_DIGITS: usize = 13;
        let bits = magnitude.to_bits();
        let exponent = if bits == 0 {
            0
        } else {
            (bits >> 52).max(1) as i64 - 1023
        };
        let mut mantissa = bits & ((1 << 52) - 1) | u64::from(magnitude.is_normal()) << 52;
        let needed = FRACTION_DIGITS.saturating_sub(mantissa.trailing_zeros() as usize / 4);
        let precision = self.precision.unwrap_or(needed);
        if precision < FRACTION_DIGITS {
            let dropped_bits = 4 * (FRACTION_DIGITS - precision);
            let is_odd = (mantissa >> dropped_bits) & 1;
            mantissa += (1 << (dropped_bits - 1)) - 1 + is_odd;
        }
        out.push(hexadecimal_digit(mantissa >> 52));
        if precision > 0 || self.alternate {
            out.push(b'.');
        }
        for _ in 0..precision {
            mantissa <<= 4;
            out.push(hexadecimal_digit((mantissa >> 52) & 0xf));
        }
        out.extend_from_slice(if exponent < 0 { b"p" } else { b"p+" });
        write_integer(out, exponent);
    }

    fn write_sign(&self, out: &mut Vec<u8>, is_negative: bool) {
        if let Some(sign) = is_negative.then_some(b'-').or(self.plus_sign) {
            out.push(sign);
        }
    }

    fn finish_number(&self, out: &mut Vec<u8>, start: usize, zeros_at: Option<usize>) {
        if self.conversion.is_ascii_uppercase() {
            out[start..].make_ascii_uppercase();
        }
        self.pad(out, start, zeros_at);
    }

    /// Widens `out[start..]` to the width. `zeros_at` is where zeros go, if they are allowed.
    fn pad(&self, out: &mut Vec<u8>, start: usize, zeros_at: Option<usize>) {
        let missing = self.width.saturating_sub(out.len() - start);
        let (position, byte) = match zeros_at {
            _ if self.left_justified => (out.len(), b' '),
            Some(position) if self.zero_padded => (position, b'0'),
            _ => (start, b' '),
        };
        insert_repeated(out, position, byte, missing);
    }
}

#[inline]
fn insert_repeated(out: &mut Vec<u8>, position: usize, byte: u8, count: usize) {
    if count > 0 {
        let end = out.len();
        out.resize(end + count, byte);
        out.copy_within(position..end, position + count);
        out[position..position + count].fill(byte);
    }
}

fn hexadecimal_digit(value: u64) -> u8 {
    b"0123456789abcdef"[value as usize]
}

/// `value` with one digit for each `bits` bits, at least 3. Zero has no digits.
#[inline(always)]
fn bit_groups(room: &mut [u8; 22], mut value: u64, bits: u32) -> &[u8] {
    let mut start = room.len();
    while value != 0 {
        start -= 1;
        room[start] = hexadecimal_digit(value & ((1 << bits) - 1));
        value >>= bits;
    }
    &room[start..]
}

/// Appends `value` as `%q` does: a numeral that reads back as the same integer.
pub(crate) fn write_integer_literal(out: &mut Vec<u8>, value: i64) {
    // In decimal, the least integer reads as the negation of a float.
    if value == i64::MIN {
        out.extend_from_slice(b"0x8000000000000000");
    } else {
        write_integer(out, value);
    }
}

/// Appends `value` as `%q` does: an expression that reads back as the same float.
pub(crate) fn write_float_literal(out: &mut Vec<u8>, value: f64) {
    match value {
        f64::INFINITY => out.extend_from_slice(b"1e9999"),
        f64::NEG_INFINITY => out.extend_from_slice(b"-1e9999"),
        _ if value.is_nan() => out.extend_from_slice(b"(0/0)"),
        _ => Layout {
            conversion: b'a',
            ..Layout::default()
        }
        .write_float(out, value),
    }
}

/// At least as many bytes as [`write_string_literal`] appends for `text`.
pub(crate) fn string_literal_bound(text: &[u8]) -> usize {
    2 + text.len() + 3 * text.iter().filter(|&&byte| needs_escape(byte)).count()
}

/// Appends `text` as `%q` does: a literal that reads back as the same string.
pub(crate) fn write_string_literal(out: &mut Vec<u8>, mut text: &[u8]) {
    out.push(b'"');
    while let Some(position) = text.iter().position(|&byte| needs_escape(byte)) {
        out.extend_from_slice(&text[..position]);
        out.push(b'\\');
        let byte = text[position];
        text = &text[position + 1..];
        if matches!(byte, b'"' | b'\\' | b'\n') {
            out.push(byte);
        } else if text.first().is_some_and(u8::is_ascii_digit) {
            write!(out, "{byte:03}").expect("writing to a vector cannot fail");
        } else {
            write_integer(out, byte.into());
        }
    }
    out.extend_from_slice(text);
    out.push(b'"');
}

fn needs_escape(byte: u8) -> bool {
    byte.is_ascii_control() || matches!(byte, b'"' | b'\\')
}
