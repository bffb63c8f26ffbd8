//! Switching between threads. It happens within one dispatch loop, with no Rust recursion.
//!
//! A thread that waits, for the coroutine that it resumed or to be resumed itself, has a native
//! function's frame as its newest. The values that come its way are that function's results.

use super::MAX_NESTING;
use super::stack::MAX_STACK_SIZE;
use crate::engine::api::Event;
use crate::engine::error::{Error, Result};
use crate::engine::interpreter::{Pc, Step, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::{FramePointer, Gc, ResumeStyle, Status, ThreadObject};
use crate::engine::value::{Raw, Slot};

impl Machine {
    /// Whether a thread could yield now, if it were running.
    pub fn is_yieldable(&self, thread: Gc<ThreadObject>) -> bool {
        match thread.status.get() {
            Status::Running => {
                thread != self.main_thread && thread.native_depth.get() == self.native_depth
            }
            Status::Normal => thread != self.main_thread && !Self::waits_unyieldingly(thread),
            _ => thread != self.main_thread,
        }
    }

    /// Whether a thread has resumed another from where it may not yield.
    #[cold]
    #[inline(never)]
    fn waits_unyieldingly(thread: Gc<ThreadObject>) -> bool {
        let mut frames = thread.frames_from(thread.frame.get());
        thread.native_depth.get() == u16::MAX
            || frames.any(|frame| frame.pc.get().stub() == Some(Stub::Exit))
    }

    /// For a coroutine that is being closed.
    pub(super) fn forbid_yields(&self) {
        self.thread.native_depth.set(u16::MAX);
    }

    /// The same until the newest frame, a `Handler` or `Continue` stub, has gone.
    pub fn forbid_yields_within_stub(&self) {
        let depth = u32::from(self.thread.native_depth.get());
        self.frame.extra.set(depth + 1);
        self.forbid_yields();
    }

    /// Undoes that, if it was done for this stub.
    #[inline]
    pub(super) fn allow_yields_after(&self, stub: FramePointer) {
        if let Some(depth) = stub.extra.get().checked_sub(1) {
            self.thread.native_depth.set(depth as u16);
        }
    }

    /// Makes room in a waiting thread for `count` more values, unless they would overflow it. It
    /// may collect.
    #[inline(always)]
    fn reserve_in(&mut self, thread: Gc<ThreadObject>, count: usize) -> Result<bool> {
        if count > thread.stack_end().since(thread.top.get()) {
            let needed = thread.top.get().since(thread.stack.get()) + count;
            if needed > MAX_STACK_SIZE {
                return Ok(false);
            }
            let size = (needed * 2).min(MAX_STACK_SIZE);
            self.with_room(move |machine| machine.heap.resize_stack(thread, size))?;
        }
        Ok(true)
    }

    /// Switches to a coroutine, and moves the top `count` values to it; or says why it cannot.
    #[inline]
    pub fn switch_to_coroutine(
        &mut self,
        coroutine: Gc<ThreadObject>,
        count: usize,
        style: ResumeStyle,
    ) -> Result<Option<&'static str>> {
        let resumer = self.thread;
        match coroutine.status.get() {
            Status::Suspended => {}
            Status::Dead if style == ResumeStyle::Close => {}
            Status::Dead => return Ok(Some("cannot resume dead coroutine")),
            Status::Running | Status::Normal => {
                return Ok(Some("cannot resume non-suspended coroutine"));
            }
        }
        self.before_change(coroutine)?;
        if resumer.resume_depth.get() >= MAX_NESTING {
            return Ok(Some("C stack overflow"));
        }
        if !self.reserve_in(coroutine, count)? {
            return Ok(Some("too many arguments to resume"));
        }
        // A failure must always find room for its status and message.
        self.top = self.reserve_few(2)?.sub(count);
        let values = self.top;
        coroutine.resumer.set(Some(resumer));
        coroutine.resume_depth.set(resumer.resume_depth.get() + 1);
        coroutine.native_depth.set(self.native_depth);
        coroutine.style.set(style);
        self.switch(coroutine, Status::Normal);
        values.copy_to(self.top, count);
        self.top = self.top.add(count);
        Ok(None)
    }

    #[inline(always)]
    fn switch(&mut self, to: Gc<ThreadObject>, left_as: Status) {
        self.thread.status.set(left_as);
        self.save_thread();
        self.load_thread(to);
        to.status.set(Status::Running);
    }

    /// Sets going the coroutine that has just been switched to.
    #[inline]
    pub fn start_resumed_thread(&mut self) -> Step {
        let bottom = self.thread.frames.get();
        if self.thread.style.get() == ResumeStyle::Close {
            if self.drop_frames_above(bottom) {
                bottom.extra.set(Self::WATCH_WAS_UNWOUND);
            }
            self.forbid_yields();
            return self.close_for_catcher(self.thread.error.get().unwrap_or(Raw::NIL));
        }
        if self.frame == bottom {
            return Ok(Stub::Bottom.pc());
        }
        let values = self.frame.base.get();
        self.return_awaited(values, self.top.since(values))
    }

    /// Yields all the slots of the newest frame.
    #[inline]
    pub fn yield_to_resumer(&mut self) -> Step {
        let values = self.frame.base.get();
        self.hand_over(values, Status::Suspended)
    }

    /// Ends the running coroutine, with its error or else with its bottom frame's slots.
    pub fn finish_coroutine(&mut self, error: Option<Raw>) -> Step {
        let bottom = self.thread.frames.get();
        let Some(error) = error else {
            return self.hand_over(bottom.base.get(), Status::Dead);
        };
        let was_watched =
            self.thread.watches.get() > 0 || bottom.extra.take() == Self::WATCH_WAS_UNWOUND;
        let style = self.thread.style.get();
        self.return_to_resumer(Status::Dead);
        if was_watched {
            self.notify_of_error(Event::Unwound, error)?;
        }
        self.fail_resume(style, error)
    }

    /// Switches back to the running coroutine's resumer.
    #[inline(always)]
    pub fn return_to_resumer(&mut self, left_as: Status) {
        let resumer = self
            .thread
            .resumer
            .take()
            .expect("a running coroutine has a resumer");
        self.switch(resumer, left_as);
    }

    /// Makes the values from `first` up the results of the resume.
    #[inline]
    fn hand_over(&mut self, first: Slot, left_as: Status) -> Step {
        let (count, style) = (self.top.since(first), self.thread.style.get());
        let resumer = self
            .thread
            .resumer
            .get()
            .expect("a running coroutine has a resumer");
        let fits = self.reserve_in(resumer, count + 1)?;
        self.top = first;
        self.return_to_resumer(left_as);
        if !fits {
            let message = self.string(b"too many results to resume")?;
            return self.fail_resume(style, message.into());
        }
        let (results, prefix) = (self.top, usize::from(style != ResumeStyle::Wrap));
        results.set(Raw::boolean(true));
        first.copy_to(results.add(prefix), count);
        self.return_awaited(results, prefix + count)
    }

    fn fail_resume(&mut self, style: ResumeStyle, error: Raw) -> Result<Pc> {
        if style == ResumeStyle::Wrap {
            return Err(self.raise_again(error));
        }
        self.top.set(Raw::boolean(false));
        self.top.add(1).set(error);
        self.return_awaited(self.top, 2)
    }

    /// Raises a wrapped coroutine's error where it was called. The hook has seen it already.
    fn raise_again(&mut self, error: Raw) -> Error {
        let raised = match error
            .as_string()
            .filter(|&message| message != self.names.out_of_memory)
        {
            Some(message) => {
                let location = self
                    .function_frames()
                    .nth(1)
                    .map_or_else(Vec::new, FramePointer::location);
                self.raise_joined(&[&location, message.bytes()])
            }
            None => self.raise(error),
        };
        self.is_error_reported = true;
        raised
    }
}
