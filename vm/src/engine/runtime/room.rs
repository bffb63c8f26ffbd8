//! Collecting and trying once more, when memory is refused.
//!
//! Allocating never collects, since its caller may hold values that no root reaches. So work that
//! can ask for much is written to be started afresh, and holds nothing between the two attempts.
//! Work that asks for little, and cannot be started afresh, borrows until the next collection.

use crate::engine::error::{Error, Halt, Refusal, Result};
use crate::engine::heap::Collection;
use crate::engine::interpreter::{Pc, SlowPath, Step};
use crate::engine::machine::Machine;
use crate::engine::value::{Raw, Slot};

impl Machine {
    /// Makes an attempt that changes nothing if it fails. All that it needs must be on the stack,
    /// in the newest frame or below the top.
    #[inline(always)]
    pub fn with_room<T>(&mut self, attempt: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        match attempt(self) {
            Err(Error::OutOfMemory) => self.try_again(Self::free_in_place, attempt),
            outcome => outcome,
        }
    }

    /// The same for an attempt that also needs `values`.
    #[cold]
    #[inline(never)]
    pub fn with_room_for<T>(
        &mut self,
        values: Vec<Raw>,
        attempt: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.pinned, values);
        let outcome = self.with_room(attempt);
        self.pinned = outer;
        outcome
    }

    /// The same for the slow path of the op at `pc`, unless it has gone on to a metamethod.
    #[inline(always)]
    pub fn op_with_room(&mut self, pc: Pc, base: Slot, path: SlowPath) -> Step {
        match path(self, pc, base) {
            Err(Error::OutOfMemory) if self.frame.pc.get() == pc => self
                .try_again(Self::free_all, move |machine| {
                    path(machine, pc, machine.frame.base.get())
                }),
            outcome => outcome,
        }
    }

    /// Makes an attempt that cannot be followed by a collection, with a little more room than is left.
    pub fn with_loan<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let reserve = self.heap.pages.reserve;
        self.heap.pages.reserve = reserve.saturating_sub(self.heap.loan());
        let outcome = attempt(self);
        self.heap.pages.reserve = reserve;
        outcome
    }

    /// Gives the error that is being caught its message, if there was no room for that at first.
    #[cold]
    pub(super) fn make_message(&mut self, message: &[u8]) -> Result<()> {
        let is_reported = self.is_error_reported;
        let message = self.try_again(Self::free_all, |machine| machine.string(message))?;
        (self.error, self.is_error_reported) = (message.into(), is_reported);
        Ok(())
    }

    /// Collects, and makes the last attempt.
    #[cold]
    #[inline(never)]
    pub fn try_again<T>(
        &mut self,
        free: fn(&mut Self) -> Result<()>,
        attempt: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.halt_unless_collecting()?;
        let top = self.offset_of(self.top);
        self.cover_frame();
        free(self)?;
        self.top = self.slot_at(top);
        // Not every refusal becomes an error: `load` returns it.
        attempt(self).inspect_err(|&error| {
            if error == Error::OutOfMemory {
                self.heap.note_starvation()
            }
        })
    }

    /// A heap that never collects may be full of garbage, so its code must not catch a refusal and
    /// go on to a result that the program would not get.
    pub(super) fn halt_unless_collecting(&mut self) -> Result<()> {
        if self.heap.can_collect() {
            return Ok(());
        }
        Err(self.halt(Halt::Refused(Refusal::Memory)))
    }

    /// Frees what it can without moving the stack or running Lua code.
    fn free_in_place(&mut self) -> Result<()> {
        self.free_garbage(Collection::Major)?;
        if !self.heap.to_finalize.is_empty() || !self.heap.orphans.is_empty() {
            self.heap.pages.set_allowance(-1);
        }
        Ok(())
    }

    /// Also shrinks the stacks, and frees the objects whose finalizers it runs.
    pub fn free_all(&mut self) -> Result<()> {
        self.collect(Collection::Major)?;
        self.free_in_place()
    }
}
