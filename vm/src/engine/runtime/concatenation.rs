//! The `..` operator.

use moonstep_compiler::MAX_SHORT_STRING;
use moonstep_compiler::number::Number;

use super::clock::BYTES_PER_TICK;
use crate::engine::error::{Error, Result};
use crate::engine::interpreter::{Pc, Step, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, MAX_STRING_LENGTH, Metamethod, StringObject};
use crate::engine::value::{Raw, Slot, Tag};
use crate::text::{write_float, write_integer};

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
    pub fn concatenate(&mut self, pc: Pc, mut count: usize) -> Step {
        self.top = self.frame.base.get().add_bytes(pc.b()).add(count);
        self.collect_if_due()?;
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
        self.call_metamethod(Stub::Concat, count as u32 - 1, &[handler, left, right])
    }

    /// Joins strings and numbers.
    #[inline(always)]
    fn join(&mut self, first: Slot, count: usize) -> Result<Gc<StringObject>> {
        let length = first.values(count).try_fold(0usize, |sum, value| {
            sum.checked_add(value.as_string()?.length())
        });
        if let Some(length) = length.filter(|&length| length > MAX_SHORT_STRING) {
            self.spend(length / BYTES_PER_TICK)?;
            let parts = first
                .values(count)
                .filter_map(Raw::as_string)
                .map(Gc::bytes);
            return self.heap.joined_string(length, parts);
        }
        let most = self.memory_left();
        self.build_string(|out| {
            for value in first.values(count) {
                if let Some(string) = value.as_string() {
                    reserve_within(out, string.length(), most)?;
                    out.extend_from_slice(string.bytes());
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
    #[inline]
    pub fn finish_buffer(&mut self, buffer: Vec<u8>) -> Result<Gc<StringObject>> {
        self.spend(buffer.len() / BYTES_PER_TICK)?;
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
