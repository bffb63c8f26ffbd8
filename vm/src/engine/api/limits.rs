//! What a program may reach, and how much memory, work and time it may take.

use std::ops::Range;
use std::time::{Duration, Instant};

use moonstep_compiler::number::Number;

use super::{Context, Value};
use crate::engine::error::{Error, Result};
use crate::engine::machine::Machine;

impl Context {
    pub(crate) fn set_allowances(&self, system: bool, binary_chunks: bool) {
        self.machine().allows_system = system;
        self.machine().allows_binary_chunks = binary_chunks;
    }

    /// Whether the script may reach files, processes and the environment.
    pub(crate) fn allows_system(&self) -> bool {
        self.machine().allows_system
    }

    pub(crate) fn allows_binary_chunks(&self) -> bool {
        self.machine().allows_binary_chunks
    }

    /// Refuses to let the heap grow past this many bytes.
    pub(crate) fn set_memory_limit(&self, bytes: Option<usize>) {
        self.machine().heap.set_limit(bytes.unwrap_or(usize::MAX));
    }

    /// The most bytes that native code may hold outside the heap while it works.
    #[inline(always)]
    pub(crate) fn memory_left(&self) -> usize {
        self.machine().memory_left()
    }

    /// Runs a callback while this many bytes are held outside the heap, which leaves it fewer.
    #[inline(always)]
    pub(crate) fn holding<T>(&mut self, bytes: usize, action: impl FnOnce(&mut Self) -> T) -> T {
        self.machine().held_bytes += bytes;
        let result = action(self);
        self.machine().held_bytes -= bytes;
        result
    }

    /// Makes an attempt, and if memory is refused, drops what it pushed, collects, and makes it once
    /// more. So it must be harmless to start afresh, also after finalizers have run.
    #[inline(always)]
    pub(crate) fn with_room<T>(&mut self, attempt: impl Fn(&Self) -> Result<T>) -> Result<T> {
        let count = self.count();
        match attempt(self) {
            Err(Error::OutOfMemory) => self.try_again(count, attempt),
            outcome => outcome,
        }
    }

    #[cold]
    #[inline(never)]
    fn try_again<T>(&mut self, count: usize, attempt: impl Fn(&Self) -> Result<T>) -> Result<T> {
        self.set_count(count)?;
        self.machine()
            .try_again(Machine::free_all, |machine| attempt(Self::of(machine)))
    }

    /// Refuses some requests for memory, counted from now, to test what happens then.
    pub(crate) fn refuse_allocations(&self, requests: Range<u64>) {
        self.machine().heap.pages.refused = requests;
    }

    /// [`Value::to_number`], with the ticks for reading a long string.
    #[inline(always)]
    pub(crate) fn to_number(&self, value: Value) -> Result<Option<Number>> {
        self.machine().spend_on(value.0)?;
        Ok(value.to_number())
    }

    /// The same for [`Value::to_integer`].
    #[inline(always)]
    pub(crate) fn to_integer(&self, value: Value) -> Result<Option<i64>> {
        match value.as_integer() {
            Some(integer) => Ok(Some(integer)),
            None => Ok(self.to_number(value)?.and_then(Number::to_integer)),
        }
    }

    /// Spends the ticks for reading all of the value in a slot, if it is a long string.
    #[inline(always)]
    pub(crate) fn spend_on(&self, slot: usize) -> Result<()> {
        let value = self.slot(slot).0;
        self.machine().spend_on(value)
    }

    /// Halts the run after this many more ticks.
    pub(crate) fn set_fuel(&self, ticks: Option<u64>) {
        self.machine().clock.limit_to(ticks.unwrap_or(u64::MAX));
    }

    /// Halts the run this long from now. Time in the hook does not count.
    pub(crate) fn set_timeout(&self, time: Option<Duration>) {
        self.machine()
            .set_deadline(time.and_then(|time| Instant::now().checked_add(time)));
    }

    /// How long the run has until its time-out, if it has one.
    pub(crate) fn time_left(&self) -> Option<Duration> {
        let deadline = self.outside().deadline.get()?;
        Some(deadline.saturating_duration_since(Instant::now()))
    }

    /// Halts if the fuel or the time has run out.
    pub(crate) fn check_limits(&self) -> Result<()> {
        self.machine().check_limits()
    }
}
