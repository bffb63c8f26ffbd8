//! Calling Lua from Rust, and cleaning up after a run that halted.

use super::MAX_NESTING;
use crate::engine::error::Result;
use crate::engine::interpreter::{self, Pc, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Status, ThreadObject};
use crate::engine::value::Slot;

impl Machine {
    /// Calls the function at `function`, and leaves its results from there to the top. With a
    /// `protection`, the function is one slot higher, and a status comes before the results.
    ///
    /// After an error the callee's frames are still there, for whoever catches it to unwind.
    #[inline]
    pub fn reenter(&mut self, function: Slot, protection: Option<Stub>) -> Result<()> {
        let pc = self.begin_reentry(function, protection)?;
        self.drive(pc)
    }

    #[inline(always)]
    pub fn begin_reentry(&mut self, function: Slot, protection: Option<Stub>) -> Result<Pc> {
        if self.native_depth >= MAX_NESTING {
            return Err(self.raise_message(b"C stack overflow"));
        }
        self.spend(0)?;
        let pc = self.push_stub(Stub::Exit, function)?;
        match protection {
            Some(stub) => self
                .push_protected(stub, function.add(1))
                .or_else(|error| self.recover(error)),
            None => Ok(pc),
        }
    }

    /// Runs from `pc` until the call that was begun last has returned.
    #[inline(always)]
    pub fn drive(&mut self, pc: Pc) -> Result<()> {
        self.native_depth += 1;
        let outcome = interpreter::run(self, pc);
        self.native_depth -= 1;
        outcome?;
        self.frame = self.frame.below();
        Ok(())
    }

    /// Kills the coroutines that `thread` is waiting for.
    pub fn return_to_thread(&mut self, thread: Gc<ThreadObject>) {
        while self.thread != thread {
            self.cover_frame();
            self.return_to_resumer(Status::Dead);
        }
    }

    /// Drops all that is newer than the `Exit` stub at `function`, without running any Lua code.
    pub fn abandon_reentry(&mut self, function: Slot) {
        let frames = self
            .thread
            .frames_from(self.frame)
            .take_while(|frame| frame.base.get() >= function);
        let exits =
            frames.filter(|frame| matches!(frame.pc.get().stub(), Some(Stub::Exit | Stub::Exited)));
        if let Some(exit) = exits.last() {
            self.drop_frames_above(exit.below());
        }
        self.close_upvalues(function);
        while self.take_to_close(function).is_some() {}
        self.top = function;
    }
}
