//! Calling the hook, and the watches that it can put on returns.

use std::time::Instant;

use crate::engine::api::{Event, Paused, Phase, Verdict};
use crate::engine::error::Result;
use crate::engine::interpreter::Stub;
use crate::engine::machine::Machine;
use crate::engine::object::{FramePointer, Gc, ResumeStyle, ThreadObject};
use crate::engine::value::Raw;

impl Machine {
    /// Calls the hook, if there is one. The top `count` values of the stack are being returned.
    pub fn notify(&mut self, event: Event, count: usize) -> Result<()> {
        if !cfg!(feature = "hook") {
            return Ok(());
        }
        let Some(mut hook) = self.outside.hook.take() else {
            return Ok(());
        };
        let top = self.offset_of(self.top);
        self.cover_frame();
        let stopped = self.outside.deadline.get().map(|deadline| {
            self.set_deadline(None);
            (deadline, Instant::now())
        });
        (self.is_in_hook, self.clock.phase) = (true, event.phase());
        self.renew_sieve();
        let mut paused = Paused::new(self, top - count..top);
        let verdict = hook.event(event, &mut paused);
        let time_limit = paused.time_limit;
        drop(paused);
        (self.is_in_hook, self.clock.phase) = (false, Phase::Writing);
        self.renew_sieve();
        if let Some(time) = time_limit {
            self.set_deadline(Instant::now().checked_add(time));
        } else if let Some((deadline, since)) = stopped {
            self.set_deadline(deadline.checked_add(since.elapsed()));
        }
        self.outside.hook.set(Some(hook));
        self.top = self.slot_at(top);
        match verdict {
            Verdict::GoOn => Ok(()),
            Verdict::Halt(reason) => {
                // A restore that follows must know how far the run came.
                self.take_present_turn();
                Err(self.halt(reason))
            }
        }
    }

    /// Calls the hook about an error, which stays alive meanwhile.
    pub(super) fn notify_of_error(&mut self, event: Event, error: Raw) -> Result<()> {
        if self.is_in_hook {
            return Ok(());
        }
        self.error_in_hook = error;
        let outcome = self.notify(event, 0);
        self.error_in_hook = Raw::NIL;
        outcome
    }

    pub fn has_hook(&self) -> bool {
        let hook = self.outside.hook.take();
        let has_hook = hook.is_some();
        self.outside.hook.set(hook);
        has_hook
    }

    #[inline(never)]
    pub fn reach_mark(&mut self) -> Result<()> {
        self.notify(Event::Mark, 0)
    }

    /// Tells the hook of the error that is being raised, once, and returns its value.
    pub(super) fn report_error(&mut self) -> Result<Raw> {
        let error = self.error;
        if self.has_hook() && !self.is_error_reported {
            self.notify_of_error(
                Event::Error {
                    is_caught: self.is_error_caught(),
                },
                error,
            )?;
        }
        Ok(error)
    }

    /// The running thread, and then each that waits for the one before.
    pub fn active_threads(&self) -> impl Iterator<Item = Gc<ThreadObject>> + use<> {
        std::iter::successors(Some(self.thread), |thread| thread.resumer.get())
    }

    /// A thread's newest frame.
    pub fn newest_frame(&self, thread: Gc<ThreadObject>) -> FramePointer {
        if thread == self.thread {
            self.frame
        } else {
            thread.frame.get()
        }
    }

    /// Whether the script will catch an error that is raised now.
    pub(super) fn is_error_caught(&self) -> bool {
        self.active_threads().any(|thread| {
            let mut stubs = thread
                .frames_from(self.newest_frame(thread))
                .filter_map(|frame| frame.pc.get().stub());
            match stubs.find(|stub| stub.catches()) {
                Some(Stub::Outermost) | None => false,
                Some(Stub::Bottom) => thread.style.get() != ResumeStyle::Wrap,
                Some(_) => true,
            }
        })
    }

    /// Slips a watch in beneath a function's frame, unless the thread has all that it can.
    pub fn watch(&mut self, thread: Gc<ThreadObject>, frame: FramePointer) -> bool {
        let caller = frame.below();
        if caller.pc.get().stub() == Some(Stub::Watch) {
            return true;
        }
        let is_host_program = thread == self.main_thread && caller == thread.frames.get();
        if is_host_program || usize::from(thread.watches.get()) == ThreadObject::MAX_WATCHES {
            return false;
        }
        self.save_thread();
        frame.move_to(frame.above(), thread.frame.get().since(frame) + 1);
        frame.begin(caller.base.get().add_bytes(caller.pc.get().a()));
        frame.pc.set(Stub::Watch.pc());
        thread.frame.set(thread.frame.get().above());
        thread.watches.set(thread.watches.get() + 1);
        self.load_thread(self.thread);
        true
    }

    /// Takes every watch out of a thread.
    pub fn unwatch(&mut self, thread: Gc<ThreadObject>) {
        self.save_thread();
        for frame in thread.frames_from(thread.frame.get()) {
            if thread.watches.get() == 0 {
                break;
            } else if frame.pc.get().stub() == Some(Stub::Watch) {
                frame
                    .above()
                    .move_to(frame, thread.frame.get().since(frame));
                thread.frame.set(thread.frame.get().below());
                thread.watches.set(thread.watches.get() - 1);
            }
        }
        self.load_thread(self.thread);
    }

    /// Notes that this many of the running thread's watches have been popped.
    pub(super) fn forget_watches(&mut self, count: u8) {
        self.thread.watches.set(self.thread.watches.get() - count);
        self.last_frame = self.thread.last_frame();
    }
}
