//! A machine as its owner sees it: running code in it, in slices if need be, and saving its state.

use std::rc::Rc;

use super::Context;
use crate::engine::error::{Error, Halt, Result};
use crate::engine::heap::{Archive, SavedHeap};
use crate::engine::interpreter::{RetiredChunks, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::Metamethod;
use crate::engine::value::Raw;
use crate::host::Host;

/// Between runs, its context is that of a native function at the bottom of the main thread.
pub struct Program {
    machine: Box<Machine>,
    archive: Archive,
}

/// All the state of a program at one moment, but for that of its host.
pub struct Checkpoint {
    machine: Box<Machine>,
    heap: SavedHeap,
    /// Near the memory limit, it decides whether a string can be built.
    scratch_capacity: usize,
}

impl Program {
    pub fn new(host: Box<dyn Host>, collects_at_every_safe_point: bool) -> Result<Self> {
        Ok(Self {
            machine: Box::new(Machine::new(host, collects_at_every_safe_point)?),
            archive: Archive::default(),
        })
    }

    pub fn context(&mut self) -> &mut Context {
        Context::of(&mut self.machine)
    }

    #[cfg(feature = "hook")]
    pub fn set_hook(&mut self, hook: Option<Box<dyn super::Hook>>) {
        self.machine.outside.hook.set(hook);
    }

    /// Readies a call of slot 1, with slot 0 as its message handler. Until [`proceed`] has seen it
    /// through, or it is [`abandon`]ed, the context must not be used.
    ///
    /// [`proceed`]: Self::proceed
    /// [`abandon`]: Self::abandon
    pub fn begin(&mut self) -> Result<()> {
        let handler = self.context().address(1).sub(1);
        let pc = self.machine.begin_reentry(handler, Some(Stub::Outermost))?;
        self.machine.frame.pc.set(pc);
        Ok(())
    }

    /// Runs on until the call has returned what `xpcall` would, or halts. It pauses at its first
    /// chance after `ticks`.
    pub fn proceed(&mut self, ticks: u64) -> Result<()> {
        self.machine.clock.pause_after(ticks);
        let outcome = self.machine.drive(self.machine.frame.pc.get());
        self.machine.clock.pause_after(u64::MAX);
        outcome
    }

    /// Why the last [`Error::Halted`] happened.
    pub fn halt(&self) -> Halt {
        self.machine.halt
    }

    /// Calls `__close` for the main thread's variables that a halt has left open.
    pub fn close_variables(&mut self) -> Result<()> {
        let machine = &mut *self.machine;
        machine.return_to_thread(machine.main_thread);
        machine.cover_frame();
        let start = machine.offset_of(machine.top);
        machine.push(Raw::NIL)?;
        while let Some(variable) = machine.take_to_close(machine.slot_at(0)) {
            let (value, error) = (variable.get(), machine.slot_at(start).get());
            let call = [
                Raw::NIL,
                machine.metamethod(value, Metamethod::Close),
                value,
                error,
            ];
            call.into_iter().try_for_each(|value| machine.push(value))?;
            machine.reenter(machine.slot_at(start + 1), Some(Stub::Protected))?;
            machine.top = machine.slot_at(start + 1);
            if !machine.top.get().is_truthy() {
                machine.slot_at(start).set(machine.top.add(1).get());
            }
        }
        Ok(())
    }

    /// Drops whatever was running, without running any Lua code, and empties the context's slots.
    pub fn abandon(&mut self) {
        let machine = &mut *self.machine;
        machine.return_to_thread(machine.main_thread);
        machine.abandon_reentry(machine.slot_at(1));
    }

    /// Runs every finalizer, as the program ends.
    pub fn finalize(&mut self) -> Result<()> {
        self.context().queue_all_finalizers();
        self.run_queued_finalizers()
    }

    /// Goes on with the finalizers after one that halted.
    pub fn run_queued_finalizers(&mut self) -> Result<()> {
        self.machine.run_finalizers()
    }

    /// It shares what it can with the checkpoint that was last taken or restored, of those that are
    /// left. Any may be dropped at any time.
    pub fn checkpoint(&self) -> std::result::Result<Checkpoint, Error> {
        let mut machine = self.machine.clone();
        machine.heap.retired = RetiredChunks::default();
        let heap = (self.archive).save(&self.machine.heap, size_of::<Machine>())?;
        Ok(Checkpoint {
            machine,
            heap,
            scratch_capacity: self.machine.scratch.capacity(),
        })
    }

    /// Goes back, or forward, to a checkpoint; unless that is another program's.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> bool {
        let is_own = Rc::ptr_eq(&self.machine.outside, &checkpoint.machine.outside);
        if is_own {
            self.machine.settle_strangers();
            let former = std::mem::replace(&mut *self.machine, (*checkpoint.machine).clone());
            // SAFETY: the clone was made as the heap was saved, and values borrow from `self`.
            unsafe { checkpoint.heap.restore(&mut self.machine.heap, former.heap) };
            self.machine.scratch = Vec::with_capacity(checkpoint.scratch_capacity);
            self.machine.relink();
        }
        is_own
    }

    /// The memory that all of the program's checkpoints need together: what they share counts once,
    /// and so do the blocks and the code that only they keep alive.
    pub fn checkpoint_bytes(&self) -> usize {
        self.archive.bytes_beside(&self.machine.heap)
    }

    /// The room that dropped checkpoints leave is kept for later ones. This frees all but about
    /// `spare` bytes of it. If there is too little for the next, another thread readies more.
    pub fn shrink_checkpoint_room(&self, spare: usize) {
        self.archive.set_room(spare);
    }
}
