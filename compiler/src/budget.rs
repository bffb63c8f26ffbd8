//! What one compilation may use up, and keeping it to that.

use std::cell::Cell;

use crate::error::{CompileError, ErrorKind, Result};
use crate::limits::MAX_NESTING;

/// How much work the compiler does between two polls: bytes that it reads, or steps that it takes
/// in generating code.
pub(crate) const POLL_INTERVAL: u32 = 4096;
/// The most that a step adds, on average: instructions, their positions, and a constant.
const BYTES_PER_STEP: usize = 64;
/// A compilation that holds less does not ask the system for room ahead.
const FIRST_ASKING: usize = 1 << 20;

/// What one compilation may use up. The default is as much as it needs.
#[derive(Clone, Copy)]
pub struct Budget<'a> {
    /// The most bytes that it may hold besides the source. It checks as often as it polls.
    pub memory: usize,
    /// How deeply the source may nest. More than [`MAX_NESTING`] counts as that.
    pub nesting: usize,
    /// Hears of the work done since the last call, in bytes of source or as much, and says whether
    /// to go on. The same source always makes the same calls.
    pub poll: &'a dyn Fn(usize) -> bool,
}

impl Default for Budget<'_> {
    fn default() -> Self {
        Self {
            memory: usize::MAX,
            nesting: MAX_NESTING,
            poll: &|_| true,
        }
    }
}

impl Budget<'_> {
    /// Reports `work`, after which the compiler holds `bytes`.
    pub(crate) fn check(&self, work: usize, bytes: usize) -> Result {
        if !(self.poll)(work) {
            return Err(CompileError::of_kind(ErrorKind::Stopped).into());
        }
        if bytes > self.memory {
            return Err(CompileError::of_kind(ErrorKind::OutOfMemory).into());
        }
        Ok(())
    }

    /// What is left once `bytes` more are held.
    pub(crate) fn without(self, bytes: usize) -> Result<Self> {
        self.check(0, bytes)?;
        Ok(Self {
            memory: self.memory - bytes,
            ..self
        })
    }
}

/// A budget, and how much of it is in use. The parser measures that, and between two measurements
/// the generator estimates it.
pub(crate) struct Meter<'a> {
    pub budget: Budget<'a>,
    bytes: Cell<usize>,
    steps: Cell<u32>,
    /// How much it may hold before it next asks the system for room.
    next_asking: Cell<usize>,
}

impl<'a> Meter<'a> {
    pub fn new(budget: Budget<'a>) -> Self {
        Self {
            budget,
            bytes: Cell::new(0),
            steps: Cell::new(0),
            next_asking: Cell::new(FIRST_ASKING),
        }
    }

    #[cold]
    pub fn report(&self, work: usize, bytes: usize) -> Result {
        self.bytes.set(bytes);
        self.budget
            .check(work + self.steps.take() as usize, bytes)?;
        self.ask_for_room(bytes)
    }

    /// A vector aborts the process if it may not grow. So the room for all of them to double is
    /// asked for ahead, in a way that can fail.
    fn ask_for_room(&self, bytes: usize) -> Result {
        if bytes < self.next_asking.get() {
            return Ok(());
        }
        self.next_asking.set(bytes + bytes / 8);
        let mut room = Vec::<u8>::new();
        let outcome = room.try_reserve_exact(bytes.saturating_mul(2));
        std::hint::black_box(room);
        outcome.map_err(|_| CompileError::of_kind(ErrorKind::OutOfMemory).into())
    }

    /// Counts a piece of work that reads no source.
    #[inline]
    pub fn step(&self) -> Result {
        self.steps.set(self.steps.get() + 1);
        if self.steps.get() < POLL_INTERVAL {
            return Ok(());
        }
        self.report(
            0,
            self.bytes.get() + POLL_INTERVAL as usize * BYTES_PER_STEP,
        )
    }
}

/// The bytes that a vector has allocated.
pub(crate) fn vector_bytes<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// About the bytes that a hash map has allocated, with its control bytes and spare buckets.
pub(crate) fn map_bytes<K, V>(map: &foldhash::HashMap<K, V>) -> usize {
    map.capacity() * (size_of::<(K, V)>() + 1) * 8 / 7
}
