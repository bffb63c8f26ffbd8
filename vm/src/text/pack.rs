//! The format strings of `string.pack`, and the encoding of its numbers.

use std::ffi::{c_int, c_long, c_short};

/// The reference's limit on a size in a format, and on a whole format's size.
pub(crate) const MAX_SIZE: usize = i32::MAX as usize;
const MAX_INTEGER_SIZE: usize = 16;
/// The bytes of a Lua integer, which are written whole before a narrower field is cut to size.
pub(crate) const WORD_SIZE: usize = size_of::<i64>();
/// What `!` alone aligns to: the strictest of Lua's own types.
const NATIVE_ALIGNMENT: usize = align_of::<f64>();

/// What is wrong with a format.
#[derive(Debug)]
pub(crate) enum FormatError {
    UnknownOption(u8),
    SizeOutOfLimits(usize),
    MissingSize,
    NothingToAlignTo,
    AlignmentNotPowerOfTwo,
}

/// What a field holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Signed,
    Unsigned,
    Float,
    /// `cn`.
    FixedString,
    /// `s`: the field is the length, and the text follows it.
    CountedString,
    /// `z`: the field is empty, and the text and a zero follow it.
    TerminatedString,
    /// No value: `x`, `X`, a space, or an option that changes a setting.
    Filler,
}

/// One option of a format.
pub(crate) struct Field {
    pub kind: Kind,
    /// How many zeros come first, to align the field.
    pub padding: usize,
    pub size: usize,
    is_little_endian: bool,
}

/// Reads a format one option at a time.
pub(crate) struct FormatReader<'a> {
    rest: &'a [u8],
    is_little_endian: bool,
    max_alignment: usize,
}

impl<'a> FormatReader<'a> {
    pub fn new(format: &'a [u8]) -> Self {
        Self {
            rest: format,
            is_little_endian: cfg!(target_endian = "little"),
            max_alignment: 1,
        }
    }

    /// The next field, where `offset` bytes of data come before it.
    #[inline(always)]
    pub fn next_field(&mut self, offset: usize) -> Result<Option<Field>, FormatError> {
        let Some(option) = self.next_byte() else {
            return Ok(None);
        };
        let (kind, size) = self.read_option(option)?;
        let alignment = match kind {
            _ if option == b'X' => self.read_alignment()?,
            Kind::FixedString => 1,
            _ => size,
        };
        let mut padding = 0;
        if self.max_alignment > 1 {
            let alignment = alignment.min(self.max_alignment).max(1);
            if !alignment.is_power_of_two() {
                return Err(FormatError::AlignmentNotPowerOfTwo);
            }
            padding = offset.wrapping_neg() & (alignment - 1);
        }
        Ok(Some(Field {
            kind,
            padding,
            size,
            is_little_endian: self.is_little_endian,
        }))
    }

    /// As in the reference, a zero byte ends the format.
    #[inline(always)]
    fn next_byte(&mut self) -> Option<u8> {
        self.rest
            .split_off_first()
            .copied()
            .filter(|&byte| byte != 0)
    }

    #[inline(always)]
    fn read_option(&mut self, option: u8) -> Result<(Kind, usize), FormatError> {
        let integer = if option.is_ascii_lowercase() {
            Kind::Signed
        } else {
            Kind::Unsigned
        };
        Ok(match option {
            b'b' | b'B' => (integer, 1),
            b'h' | b'H' => (integer, size_of::<c_short>()),
            b'i' | b'I' => (integer, self.read_integer_size(size_of::<c_int>())?),
            b'l' | b'L' => (integer, size_of::<c_long>()),
            b'j' | b'J' => (integer, size_of::<i64>()),
            b'T' => (integer, size_of::<usize>()),
            b'f' => (Kind::Float, size_of::<f32>()),
            b'd' | b'n' => (Kind::Float, size_of::<f64>()),
            b'c' => (
                Kind::FixedString,
                self.read_size().ok_or(FormatError::MissingSize)?,
            ),
            b's' => (
                Kind::CountedString,
                self.read_integer_size(size_of::<usize>())?,
            ),
            b'z' => (Kind::TerminatedString, 0),
            b'x' => (Kind::Filler, 1),
            _ => {
                match option {
                    b' ' | b'X' => {}
                    b'<' => self.is_little_endian = true,
                    b'>' => self.is_little_endian = false,
                    b'=' => self.is_little_endian = cfg!(target_endian = "little"),
                    b'!' => self.max_alignment = self.read_integer_size(NATIVE_ALIGNMENT)?,
                    _ => return Err(FormatError::UnknownOption(option)),
                }
                (Kind::Filler, 0)
            }
        })
    }

    /// Reads the option after an `X`.
    #[inline(always)]
    fn read_alignment(&mut self) -> Result<usize, FormatError> {
        let option = self.next_byte().ok_or(FormatError::NothingToAlignTo)?;
        match self.read_option(option)? {
            (Kind::FixedString, _) | (_, 0) => Err(FormatError::NothingToAlignTo),
            (_, size) => Ok(size),
        }
    }

    /// Reads digits for as long as one more cannot pass the limit.
    #[inline(always)]
    fn read_size(&mut self) -> Option<usize> {
        let (mut size, length) = (0, self.rest.len());
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest
            && size <= (MAX_SIZE - 9) / 10
        {
            size = size * 10 + usize::from(digit - b'0');
            self.rest = rest;
        }
        (self.rest.len() < length).then_some(size)
    }

    #[inline(always)]
    fn read_integer_size(&mut self, default: usize) -> Result<usize, FormatError> {
        match self.read_size().unwrap_or(default) {
            size @ 1..=MAX_INTEGER_SIZE => Ok(size),
            size => Err(FormatError::SizeOutOfLimits(size)),
        }
    }
}

impl Field {
    /// Appends `value`, unless the field is too narrow for it.
    #[must_use]
    #[inline(always)]
    pub fn write_integer(&self, out: &mut Vec<u8>, value: i64) -> bool {
        self.write_bits(out, value as u64, self.extension(value));
        self.narrow(value as u64) == value
    }

    /// Appends `value`, rounded to the field's precision.
    #[inline(always)]
    pub fn write_float(&self, out: &mut Vec<u8>, value: f64) {
        let is_single = self.size == size_of::<f32>();
        let bits = if is_single {
            (value as f32).to_bits().into()
        } else {
            value.to_bits()
        };
        self.write_bits(out, bits, 0);
    }

    /// The integer in the field's `bytes`, if Lua's integers can hold it.
    #[inline(always)]
    pub fn read_integer(&self, bytes: &[u8]) -> Option<i64> {
        let value = self.narrow(self.read_bits(bytes));
        let Some(excess @ 1..) = bytes.len().checked_sub(WORD_SIZE) else {
            return Some(value);
        };
        let high = if self.is_little_endian {
            &bytes[WORD_SIZE..]
        } else {
            &bytes[..excess]
        };
        high.iter()
            .all(|&byte| byte == self.extension(value))
            .then_some(value)
    }

    /// The float in the field's `bytes`.
    #[inline(always)]
    pub fn read_float(&self, bytes: &[u8]) -> f64 {
        let bits = self.read_bits(bytes);
        if self.size == size_of::<f32>() {
            f32::from_bits(bits as u32).into()
        } else {
            f64::from_bits(bits)
        }
    }

    /// What each byte is, above those of a Lua integer.
    #[inline(always)]
    fn extension(&self, value: i64) -> u8 {
        if self.kind == Kind::Signed && value < 0 {
            u8::MAX
        } else {
            0
        }
    }

    /// What is left of `bits` after a trip through the field.
    #[inline(always)]
    fn narrow(&self, bits: u64) -> i64 {
        let unused = 8 * WORD_SIZE.saturating_sub(self.size);
        if self.kind == Kind::Signed {
            (bits << unused) as i64 >> unused
        } else {
            (bits << unused >> unused) as i64
        }
    }

    #[inline(always)]
    fn write_bits(&self, out: &mut Vec<u8>, bits: u64, extension: u8) {
        let (start, end) = (out.len(), out.len() + self.size);
        // A copy of a fixed size takes no call.
        out.extend_from_slice(&bits.to_le_bytes());
        out.resize(end, extension);
        if !self.is_little_endian {
            out[start..].reverse();
        }
    }

    /// The lowest bits of the field.
    #[inline(always)]
    fn read_bits(&self, bytes: &[u8]) -> u64 {
        let append = |bits, &byte| bits << 8 | u64::from(byte);
        if self.is_little_endian {
            bytes.iter().rfold(0, append)
        } else {
            bytes.iter().fold(0, append)
        }
    }
}
