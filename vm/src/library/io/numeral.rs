//! The `n` format of `read`.
//!
//! It takes the longest run of bytes that could begin a numeral, deciding on each byte alone, and
//! then converts that. What it took stays consumed even if it is no numeral.

use moonstep_compiler::number::{self, Number};

use super::waiting::{Reading, through_pauses};
use crate::engine::Context;
use crate::host::FileHandle;

/// The longest numeral that can be read, as in the reference implementation.
const LENGTH_LIMIT: usize = 200;

/// How far to peek at a time: enough for most numerals and the byte after.
const WINDOW_SIZE: usize = 32;

/// Reads a number, using the empty `text` as scratch space.
pub(super) fn read(
    context: &Context,
    file: FileHandle,
    text: &mut Vec<u8>,
) -> Reading<Option<Number>> {
    let mut scanner = Scanner::new(context, file, text)?;
    while scanner.take(|byte| number::is_space(*byte))? {
        scanner.length = 0;
    }
    scanner.take_numeral()?;
    scanner.consume()?;
    let numeral = &scanner.text[scanner.text.len() - scanner.length..];
    Ok(number::parse(numeral).filter(|_| !scanner.is_too_long))
}

struct Scanner<'a> {
    context: &'a Context,
    file: FileHandle,
    /// The bytes consumed lately, which end with those of the numeral.
    text: &'a mut Vec<u8>,
    /// The file's next bytes: `peeked` of them, of which the first `taken` are to be consumed.
    window: [u8; WINDOW_SIZE],
    peeked: usize,
    taken: usize,
    /// How many bytes of the numeral have been taken.
    length: usize,
    is_too_long: bool,
}

impl<'a> Scanner<'a> {
    fn new(context: &'a Context, file: FileHandle, text: &'a mut Vec<u8>) -> Reading<Self> {
        let mut window = [0; WINDOW_SIZE];
        let peeked = through_pauses(context, |host| host.peek(file, &mut window))?;
        Ok(Self {
            context,
            file,
            text,
            window,
            peeked,
            taken: 0,
            length: 0,
            is_too_long: false,
        })
    }

    fn take_numeral(&mut self) -> Reading<()> {
        self.take_either(b"+-")?;
        let has_zero = self.take(|&byte| byte == b'0')?;
        let is_hexadecimal = has_zero && self.take_either(b"xX")?;
        let mut has_digits = has_zero && !is_hexadecimal;
        has_digits |= self.take_digits(is_hexadecimal)?;
        if self.take(|&byte| byte == b'.')? {
            has_digits |= self.take_digits(is_hexadecimal)?;
        }
        if has_digits && self.take_either(if is_hexadecimal { b"pP" } else { b"eE" })? {
            self.take_either(b"+-")?;
            self.take_digits(false)?;
        }
        Ok(())
    }

    fn take_digits(&mut self, is_hexadecimal: bool) -> Reading<bool> {
        let start = self.length;
        while self
            .take(|byte| byte.is_ascii_digit() || is_hexadecimal && byte.is_ascii_hexdigit())?
        {
        }
        Ok(self.length > start)
    }

    #[inline]
    fn take_either(&mut self, [one, other]: &[u8; 2]) -> Reading<bool> {
        self.take(|byte| byte == one || byte == other)
    }

    /// Takes the next byte if it is wanted.
    #[inline]
    fn take(&mut self, is_wanted: impl Fn(&u8) -> bool) -> Reading<bool> {
        if !self.window[..self.peeked]
            .get(self.taken)
            .is_some_and(is_wanted)
        {
            return Ok(false);
        }
        if self.length == LENGTH_LIMIT {
            self.is_too_long = true;
            return Ok(false);
        }
        self.length += 1;
        self.taken += 1;
        if self.taken == self.peeked {
            self.move_window()?;
        }
        Ok(true)
    }

    #[cold]
    fn move_window(&mut self) -> Reading<()> {
        self.consume()?;
        self.context.spend(1)?;
        // White space before the numeral may be of any length.
        self.text.drain(..self.text.len() - self.length);
        self.peeked = through_pauses(self.context, |host| host.peek(self.file, &mut self.window))?;
        Ok(())
    }

    fn consume(&mut self) -> Reading<()> {
        let count = std::mem::take(&mut self.taken);
        Ok(self.context.host().read(self.file, count, self.text)?)
    }
}
