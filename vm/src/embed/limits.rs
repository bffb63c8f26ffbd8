//! How much memory, work and time scripts may take.

use std::cell::Cell;
use std::time::Duration;

use super::{Error, Lua, Result};

impl Lua {
    /// Refuses to let the state grow past this many bytes, or with `None` lifts the limit. At the
    /// limit, a script gets the error "not enough memory", which it can catch.
    pub fn set_memory_limit(&self, bytes: impl Into<Option<usize>>) -> Result<()> {
        let bytes = bytes.into();
        self.state().memory_limit.set(bytes);
        self.with_context(|context| context.set_memory_limit(bytes))
    }

    /// Allows this many more ticks, over all calls from now on, or with `None` any number. A call or
    /// a turn of a loop is one tick. Once they are spent, each call fails with
    /// [`OutOfFuel`](super::ErrorKind::OutOfFuel) until this is called again.
    pub fn set_fuel(&self, ticks: impl Into<Option<u64>>) -> Result<()> {
        let ticks = ticks.into();
        self.with_context(|context| context.set_fuel(ticks))
    }

    /// Sets a deadline this long from now, or with `None` takes it away. Past it, each call fails
    /// with [`TimedOut`](super::ErrorKind::TimedOut) until this is called again.
    pub fn set_timeout(&self, time: impl Into<Option<Duration>>) -> Result<()> {
        let time = time.into();
        self.with_context(|context| context.set_timeout(time))
    }

    /// How many ticks the state has run for. The same calls always count the same.
    pub fn ticks(&self) -> Result<u64> {
        self.with_context(|context| context.ticks())
    }

    /// The bytes that the state takes, garbage included.
    pub fn used_memory(&self) -> Result<usize> {
        self.with_context(|context| context.bytes_in_use())
    }

    /// Frees all that is unreachable, drops the Rust values in it, and runs finalizers. What only
    /// those values or finalized objects held is freed by the next collection.
    pub fn gc_collect(&self) -> Result<()> {
        self.enter(|stack| {
            stack.check_halt()?;
            self.forget_unwanted_errors();
            let outcome = stack.context.collect();
            stack.check(outcome)
        })
    }
}

/// Ends the count of copied bytes, if it began it.
pub(super) struct Copying<'a>(Option<&'a Cell<Option<usize>>>);

impl Drop for Copying<'_> {
    fn drop(&mut self) {
        self.0.inspect(|copied| copied.set(None));
    }
}

/// Values that share strings and tables can be far larger as a copy than they are in the heap. So
/// each copy may take as many bytes as the memory limit, and making it spends ticks.
impl Lua {
    /// Starts a copy of many values, unless this is part of one.
    pub(super) fn begin_copy(&self) -> Copying<'_> {
        let copied = &self.state().copied;
        let earlier = copied.replace(copied.get().or(Some(0)));
        Copying(earlier.is_none().then_some(copied))
    }

    #[inline]
    pub(super) fn count_copied(&self, bytes: usize) -> Result<()> {
        let state = self.state();
        let total = state.copied.get().map(|total| total.saturating_add(bytes));
        state.copied.set(total);
        match total.zip(state.memory_limit.get()) {
            Some((total, limit)) if total > limit => Err(Error::out_of_memory()),
            _ => Ok(()),
        }
    }

    /// Counts items of `size` bytes that are about to be copied.
    pub(super) fn count_items(&self, items: usize, size: usize) -> Result<()> {
        self.count_copied(items.saturating_mul(size))?;
        self.enter(|stack| stack.check(stack.context.spend(items)))
    }
}
