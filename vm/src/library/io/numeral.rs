//! The `n` format of `read`.
//!
//! It takes the longest run of bytes that could begin a numeral, looking only one byte ahead, and
//! then converts that. What it took stays consumed even if it is no numeral.

use moonstep_compiler::number::{self, Number};

use crate::host::{FileHandle, Host, HostError};

/// The longest numeral that can be read, as in the reference implementation.
const LENGTH_LIMIT: usize = 200;

/// Reads a number, using `text` as scratch space.
pub(super) fn read(
    host: &mut dyn Host,
    file: FileHandle,
    text: &mut Vec<u8>,
) -> Result<Option<Number>, HostError> {
    text.clear();
    let next = host.peek(file)?;
    let mut scanner = Scanner {
        host,
        file,
        text,
        next,
        is_too_long: false,
    };
    while scanner.take(|byte| number::is_space(*byte))? {
        scanner.text.clear();
    }
    scanner.take_numeral()?;
    Ok(number::parse(scanner.text).filter(|_| !scanner.is_too_long))
}

struct Scanner<'a> {
    host: &'a mut dyn Host,
    file: FileHandle,
    text: &'a mut Vec<u8>,
    next: Option<u8>,
    is_too_long: bool,
}

impl Scanner<'_> {
    fn take_numeral(&mut self) -> Result<(), HostError> {
        self.take_one_of(b"+-")?;
        let has_zero = self.take_one_of(b"0")?;
        let is_hexadecimal = has_zero && self.take_one_of(b"xX")?;
        let mut has_digits = has_zero && !is_hexadecimal;
        has_digits |= self.take_digits(is_hexadecimal)?;
        if self.take_one_of(b".")? {
            has_digits |= self.take_digits(is_hexadecimal)?;
        }
        if has_digits && self.take_one_of(if is_hexadecimal { b"pP" } else { b"eE" })? {
            self.take_one_of(b"+-")?;
            self.take_digits(false)?;
        }
        Ok(())
    }

    fn take_digits(&mut self, is_hexadecimal: bool) -> Result<bool, HostError> {
        let start = self.text.len();
        while self
            .take(|byte| byte.is_ascii_digit() || is_hexadecimal && byte.is_ascii_hexdigit())?
        {
        }
        Ok(self.text.len() > start)
    }

    fn take_one_of(&mut self, bytes: &[u8]) -> Result<bool, HostError> {
        self.take(|byte| bytes.contains(byte))
    }

    /// Moves the next byte to the text if it is wanted.
    fn take(&mut self, is_wanted: impl Fn(&u8) -> bool) -> Result<bool, HostError> {
        if !self.next.as_ref().is_some_and(is_wanted) {
            return Ok(false);
        }
        if self.text.len() == LENGTH_LIMIT {
            self.is_too_long = true;
            return Ok(false);
        }
        self.host.read(self.file, 1, self.text)?;
        self.next = self.host.peek(self.file)?;
        Ok(true)
    }
}
