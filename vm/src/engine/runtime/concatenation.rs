//! The `..` operator.

use moonstep_compiler::MAX_SHORT_STRING;
use moonstep_compiler::number::Number;

use crate::engine::error::{Error, Result};
use crate::engine::interpreter::{Pc, Step, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, MAX_STRING_LENGTH, Metamethod, Packed, StringObject};
use crate::engine::value::{Raw, Slot, Tag};
use crate::text::{write_float, write_integer};
use crate::ticks::COPIED_PER_TICK;

#[inline(always)]
fn is_text(value: Raw) -> bool {
    matches!(
        value.tag,
        Tag::ShortString | Tag::LongString | Tag::Integer | Tag::Float
    )
}

/// Makes room for `length` more bytes, unless the buffer would then have more than `most`.
#[inline(always)]
pub fn reserve_within(buffer: &mut Vec<u8>, length: usize, most: usize) -> Result<()> {
    if length <= buffer.capacity() - buffer.len() {
        Ok(())
    } else {
        grow(buffer, length, most)
    }
}

/// Appends a string, unless the buffer would then have more than `most` bytes.
#[inline(always)]
pub fn append_within(buffer: &mut Vec<u8>, string: Gc<StringObject>, most: usize) -> Result<()> {
    if string.length() <= Packed::SIZE && Packed::SIZE <= buffer.capacity() - buffer.len() {
        // A copy of a fixed size takes no call and no branch.
        let end = buffer.len() + string.length();
        buffer.extend_from_slice(&string.head());
        buffer.truncate(end);
    } else {
        reserve_within(buffer, string.length(), most)?;
        buffer.extend_from_slice(string.bytes());
    }
    Ok(())
}

/// The sum of the lengths, if these values are all strings.
#[inline(always)]
fn total_length(first: Slot, count: usize) -> Option<usize> {
    first.values(count).try_fold(0usize, |sum, value| {
        sum.checked_add(value.as_string()?.length())
    })
}

#[cold]
#[inline(never)]
fn grow(buffer: &mut Vec<u8>, length: usize, most: usize) -> Result<()> {
    let room = most.min(MAX_STRING_LENGTH).saturating_sub(buffer.len());
    if length > room {
        return Err(Error::OutOfMemory);
    }
    Ok(buffer.try_reserve_exact(length.max(buffer.capacity()).max(64).min(room))?)
}

pub fn write_number(out: &mut Vec<u8>, number: Number) {
    match number {
        Number::Integer(value) => write_integer(out, value),
        Number::Float(value) => write_float(out, value),
    }
}

impl Machine {
    /// Joins the first `count` operands of a `Concat` op, from the right. This is a safe point.
    pub fn concatenate(&mut self, pc: Pc, count: usize) -> Step {
        self.top = self.frame.base.get().add_bytes(pc.b()).add(count);
        self.collect_if_due()?;
        let base = self.frame.base.get();
        let first = base.add_bytes(pc.b());
        let Some(length) = total_length(first, count).filter(|_| count > 1) else {
            return self.concatenate_mixed(pc, count);
        };
        let string = self.with_room(move |machine| machine.join_strings(first, count, length))?;
        base.add_bytes(pc.a()).set(string.into());
        Ok(pc.next())
    }

    #[inline(never)]
    fn concatenate_mixed(&mut self, pc: Pc, mut count: usize) -> Step {
        let base = self.frame.base.get();
        let first = base.add_bytes(pc.b());
        let texts = first
            .values(count)
            .rev()
            .take_while(|&value| is_text(value))
            .count();
        if texts > 1 {
            count -= texts - 1;
            let run = first.add(count - 1);
            run.set(
                self.with_room(move |machine| machine.join(run, texts))?
                    .into(),
            );
        }
        if count == 1 {
            base.add_bytes(pc.a()).set(first.get());
            return Ok(pc.next());
        }
        let operands = [first.add(count - 2), first.add(count - 1)];
        let [left, right] = operands.map(Slot::get);
        let handler = self.binary_metamethod(left, right, Metamethod::Concat);
        if handler.is_nil() {
            let culprit = operands[usize::from(is_text(left))];
            let origin = self.register_origin(culprit.since(base) as u8);
            return Err(self.type_error(culprit.get(), "concatenate", origin));
        }
        let stub = if count == 2 {
            Stub::Store
        } else {
            Stub::Concat
        };
        self.call_metamethod(stub, count as u32 - 1, &[handler, left, right])
    }

    /// Joins strings that add up to `length`.
    #[inline(always)]
    fn join_strings(
        &mut self,
        first: Slot,
        count: usize,
        length: usize,
    ) -> Result<Gc<StringObject>> {
        if length <= Packed::MAX_LENGTH {
            let parts = first
                .values(count)
                .filter_map(Raw::as_string)
                .map(Gc::packed);
            self.heap
                .packed_string(parts.fold(Packed::default(), Packed::followed_by))
        } else if length <= MAX_SHORT_STRING {
            self.join_in_buffer(first, count)
        } else {
            self.join_in_place(first, count, length)
        }
    }

    /// Joins strings and numbers.
    fn join(&mut self, first: Slot, count: usize) -> Result<Gc<StringObject>> {
        match total_length(first, count) {
            Some(length) => self.join_strings(first, count, length),
            None => self.join_in_buffer(first, count),
        }
    }

    #[inline(never)]
    fn join_in_place(
        &mut self,
        first: Slot,
        count: usize,
        length: usize,
    ) -> Result<Gc<StringObject>> {
        self.spend(length / COPIED_PER_TICK)?;
        let parts = first.values(count).filter_map(Raw::as_string);
        self.heap.joined_string(length, parts.map(Gc::bytes))
    }

    #[inline(never)]
    fn join_in_buffer(&mut self, first: Slot, count: usize) -> Result<Gc<StringObject>> {
        let most = self.memory_left();
        self.build_string(|out| {
            for value in first.values(count) {
                if let Some(string) = value.as_string() {
                    append_within(out, string, most)?;
                } else if let Some(number) = value.as_number() {
                    write_number(out, number);
                }
            }
            Ok(())
        })
    }

    /// Makes a string of what `write` puts in an empty buffer.
    #[inline]
    pub fn build_string(
        &mut self,
        write: impl FnOnce(&mut Vec<u8>) -> Result<()>,
    ) -> Result<Gc<StringObject>> {
        let mut buffer = self.take_buffer();
        write(&mut buffer)?;
        self.finish_buffer(buffer)
    }

    /// The most bytes that native code may hold outside the heap while it works.
    #[inline(always)]
    pub fn memory_left(&self) -> usize {
        self.heap.pages.limit.saturating_sub(self.held_bytes)
    }

    /// An empty buffer, which usually has room already.
    #[inline(always)]
    pub fn take_buffer(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.scratch)
    }

    /// Makes a string of a buffer's bytes, and recycles the buffer.
    #[inline(always)]
    pub fn finish_buffer(&mut self, buffer: Vec<u8>) -> Result<Gc<StringObject>> {
        self.spend(buffer.len() / COPIED_PER_TICK)?;
        let string = self.string(&buffer);
        self.recycle_buffer(buffer);
        string
    }

    /// Keeps a buffer for next time, unless it is large.
    #[inline]
    pub fn recycle_buffer(&mut self, mut buffer: Vec<u8>) {
        const MAX_KEPT_CAPACITY: usize = 1 << 16;
        if buffer.capacity() <= MAX_KEPT_CAPACITY {
            buffer.clear();
            self.scratch = buffer;
        }
    }
}
