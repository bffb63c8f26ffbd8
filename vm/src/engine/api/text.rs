//! What the string library needs for long strings and for patterns.

use std::cell::RefMut;

use moonstep_compiler::MAX_SHORT_STRING;

use super::{Context, Return, Str};
use crate::engine::error::{Error, Result};
use crate::engine::object::MAX_STRING_LENGTH;
use crate::engine::runtime::{append_within, reserve_within};
use crate::text::pattern::PatternCache;
use crate::ticks::COPIED_PER_TICK;

/// A string this long is not worth copying twice.
const MIN_SPLICED_LENGTH: usize = 1024;

/// The long strings that belong in a buffer, but stay in their slots until it becomes a string.
#[derive(Default)]
pub(crate) struct Splices {
    /// The offset in the buffer of each, and its slot.
    places: Vec<(usize, usize)>,
    length: usize,
}

impl Splices {
    /// How many bytes they add to the buffer.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.length
    }
}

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

    /// The same, faster, for a whole string.
    #[inline(always)]
    pub(crate) fn append_string(&self, buffer: &mut Vec<u8>, string: Str) -> Result<()> {
        append_within(buffer, string.0, self.memory_left())
    }

    /// Appends the string in a slot, which must stay there for [`return_spliced`](Self::return_spliced).
    #[inline(always)]
    pub(crate) fn splice(
        &self,
        buffer: &mut Vec<u8>,
        splices: &mut Splices,
        slot: usize,
    ) -> Result<()> {
        let string = self.string(slot)?;
        if string.bytes().len() < MIN_SPLICED_LENGTH {
            return self.append_string(buffer, string);
        }
        splices.places.try_reserve(1)?;
        splices.places.push((buffer.len(), slot));
        splices.length += string.bytes().len();
        if splices.length > self.memory_left().min(MAX_STRING_LENGTH) {
            return Err(Error::OutOfMemory);
        }
        Ok(())
    }

    /// Returns a string of a [`buffer`](Self::buffer) and its splices.
    #[inline(always)]
    pub(crate) fn return_spliced(&mut self, buffer: Vec<u8>, splices: &Splices) -> Result<Return> {
        if splices.places.is_empty() {
            return self.return_buffer(buffer);
        }
        self.spend((buffer.len() + splices.length) / COPIED_PER_TICK)?;
        let outcome = self.with_room(|context| context.return_one(context.join(&buffer, splices)?));
        self.recycle_buffer(buffer);
        outcome
    }

    #[inline(never)]
    fn join(&self, buffer: &[u8], splices: &Splices) -> Result<Str<'_>> {
        // The parts are gathered first, since making the string borrows the machine.
        let (mut parts, mut copied) = (Vec::new(), 0);
        parts.try_reserve_exact(2 * splices.places.len() + 1)?;
        for &(offset, slot) in &splices.places {
            parts.extend([&buffer[copied..offset], self.bytes(slot)?]);
            copied = offset;
        }
        parts.push(&buffer[copied..]);
        let length = buffer.len() + splices.length;
        if parts.iter().map(|part| part.len()).sum::<usize>() != length {
            return Err(self.changed_value_error());
        }
        self.new_long_string(length, parts)
    }

    /// Makes a string of a [`buffer`](Self::buffer) in a new slot. It collects if that is what it takes.
    #[inline(always)]
    pub(crate) fn push_buffer(&mut self, buffer: Vec<u8>) -> Result<usize> {
        self.push(self.string_with_room(buffer)?)
    }

    /// Returns what [`push_buffer`](Self::push_buffer) makes.
    #[inline]
    pub(crate) fn return_buffer(&mut self, buffer: Vec<u8>) -> Result<Return> {
        self.return_one(self.string_with_room(buffer)?)
    }

    /// Returns a string, and collects if that is what it takes.
    #[inline]
    pub(crate) fn return_string(&mut self, bytes: impl AsRef<[u8]>) -> Result<Return> {
        self.with_room(|context| context.return_one(context.new_string(bytes.as_ref())?))
    }

    /// It may collect, so the caller must have the context to itself.
    #[inline(always)]
    pub(super) fn string_with_room(&self, buffer: Vec<u8>) -> Result<Str<'_>> {
        let machine = self.machine();
        machine.spend(buffer.len() / COPIED_PER_TICK)?;
        let string = machine.with_room(|machine| machine.string(&buffer));
        machine.recycle_buffer(buffer);
        string.map(Str::new)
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

    /// A string's hash, which it keeps. No script may see it.
    #[inline(always)]
    pub(crate) fn hash_of(&self, string: Str) -> u32 {
        let string = string.0;
        if string.is_short() {
            string.short_hash()
        } else {
            string.long_hash(self.machine().heap.seed)
        }
    }

    /// The compiled patterns. Drop the borrow before anything else might want it.
    #[inline(always)]
    pub(crate) fn patterns(&self) -> RefMut<'_, PatternCache> {
        self.outside().patterns.borrow_mut()
    }
}
