//! Collecting and trying once more, when memory is refused.
//!
//! Allocating never collects, since its caller may hold values that no root reaches. So work that
//! can ask for much is written to be started afresh, and holds nothing between the two attempts.

use crate::engine::error::{Error, Result};
use crate::engine::heap::Collection;
use crate::engine::interpreter::{Pc, SlowPath, Step};
use crate::engine::machine::Machine;
use crate::engine::value::Slot;

impl Machine {
    /// Makes an attempt that changes nothing if it fails. All that it needs must be on the stack,
    /// in the newest frame or below the top.
    #[inline(always)]
    pub fn with_room<T>(&mut self, attempt: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        match attempt(self) {
            Err(Error::OutOfMemory) => self.try_again(attempt),
            outcome => outcome,
        }
    }

    /// The same for the slow path of the op at `pc`, unless it has gone on to a metamethod.
    #[inline(always)]
    pub fn op_with_room(&mut self, pc: Pc, base: Slot, path: SlowPath) -> Step {
        match path(self, pc, base) {
            Err(Error::OutOfMemory) if self.frame.pc.get() == pc => {
                self.try_again(move |machine| path(machine, pc, machine.frame.base.get()))
            }
            outcome => outcome,
        }
    }

    /// Collects, and makes the last attempt.
    #[cold]
    #[inline(never)]
    pub fn try_again<T>(&mut self, attempt: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        self.make_room()?;
        // Not every refusal becomes an error: `load` returns it.
        attempt(self).inspect_err(|&error| {
            if error == Error::OutOfMemory {
                self.heap.note_starvation()
            }
        })
    }

    /// Frees all garbage, and leaves the stack and its top as they are.
    #[cold]
    fn make_room(&mut self) -> Result<()> {
        if !self.heap.can_collect() {
            return Err(Error::OutOfMemory);
        }
        let top = self.top;
        self.cover_frame();
        let outcome = self.free_garbage(Collection::Major);
        self.top = top;
        if !self.heap.to_finalize.is_empty() || !self.heap.orphans.is_empty() {
            self.heap.pages.set_allowance(-1);
        }
        outcome
    }
}
