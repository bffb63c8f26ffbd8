//! What the string library needs for long strings and for patterns.

use std::cell::RefMut;

use moonstep_compiler::MAX_SHORT_STRING;

use super::{Context, Return, Str};
use crate::engine::error::Result;
use crate::engine::runtime::{BYTES_PER_TICK, reserve_within};
use crate::text::pattern::PatternCache;

impl Context {
    /// Makes room for `length` more bytes in a [`buffer`](Self::buffer), if a string can have them.
    #[inline(always)]
    pub(crate) fn reserve(&self, buffer: &mut Vec<u8>, length: usize) -> Result<()> {
        reserve_within(buffer, length, self.memory_left())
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

    /// Makes a string of a [`buffer`](Self::buffer) in a new slot. It collects if that is what it takes.
    #[inline(always)]
    pub(crate) fn push_buffer(&mut self, buffer: Vec<u8>) -> Result<usize> {
        let machine = self.machine();
        machine.spend(buffer.len() / BYTES_PER_TICK)?;
        let string = machine.with_room(|machine| machine.string(&buffer));
        machine.recycle_buffer(buffer);
        self.push(Str::new(string?))
    }

    /// Returns what [`push_buffer`](Self::push_buffer) makes.
    #[inline]
    pub(crate) fn return_buffer(&mut self, buffer: Vec<u8>) -> Result<Return> {
        self.push_buffer(buffer)?;
        self.return_one(self.last())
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
