//! What the string library needs for long strings and for patterns.

use std::cell::RefMut;

use moonstep_compiler::MAX_SHORT_STRING;

use super::{Context, Str};
use crate::engine::MAX_STRING_LENGTH;
use crate::engine::error::{Error, Result};
use crate::text::pattern::PatternCache;

impl Context {
    /// Makes room for `length` more bytes in a [`buffer`](Self::buffer), if a string can have them.
    #[inline(always)]
    pub(crate) fn reserve(&self, buffer: &mut Vec<u8>, length: usize) -> Result<()> {
        if length <= buffer.capacity() - buffer.len() {
            Ok(())
        } else {
            self.machine()
                .heap
                .pages
                .check_limit(buffer.len().saturating_add(length))?;
            grow(buffer, length)
        }
    }

    /// Appends to a [`buffer`](Self::buffer).
    #[inline(always)]
    pub(crate) fn append(&self, buffer: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
        self.reserve(buffer, bytes.len())?;
        match *bytes {
            [] => {}
            [byte] => buffer.push(byte),
            _ => buffer.extend_from_slice(bytes),
        }
        Ok(())
    }

    /// A string too long to be interned, straight from `parts` that add up to `length`.
    pub(crate) fn new_long_string<'a>(
        &self,
        length: usize,
        parts: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<Str<'_>> {
        assert!(length > MAX_SHORT_STRING);
        self.machine()
            .heap
            .joined_string(length, parts)
            .map(Str::new)
    }

    /// The compiled patterns. Drop the borrow before anything else might want it.
    #[inline(always)]
    pub(crate) fn patterns(&self) -> RefMut<'_, PatternCache> {
        self.outside().patterns.borrow_mut()
    }
}

#[cold]
#[inline(never)]
fn grow(buffer: &mut Vec<u8>, length: usize) -> Result<()> {
    if length > MAX_STRING_LENGTH.saturating_sub(buffer.len()) {
        return Err(Error::OutOfMemory);
    }
    Ok(buffer.try_reserve(length)?)
}
