//! Protected calls, and the way from an error to the frame that catches it.
//!
//! An error first looks for its catcher, and leaves every frame as it is, so that the hook and the
//! message handler can see them. Only then are frames dropped and variables closed. Handlers and
//! `__close` run as frames above the catcher, which therefore catches their errors too.

use super::stack::MAX_STACK_SIZE;
use super::{MAX_NESTING, VALUES_PER_TICK};
use crate::engine::api::Event;
use crate::engine::error::{Error, Result};
use crate::engine::hints::unlikely;
use crate::engine::interpreter::{Pc, Step, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::{FramePointer, Metamethod, ResumeStyle};
use crate::engine::value::{Raw, Slot};

impl Machine {
    /// Pushes a stub that catches the errors of the function at `function`. Its status will go in
    /// the slot below, which until then holds its message handler, if it has one.
    #[inline]
    pub fn push_protected(&mut self, stub: Stub, function: Slot) -> Result<Pc> {
        let pc = self.push_stub(stub, function)?;
        let depth = self.thread.protected_depth.get() + 1;
        self.thread.protected_depth.set(depth);
        // A message handler may go a little deeper, or it could not report the overflow.
        if depth == MAX_NESTING || depth > MAX_NESTING + MAX_NESTING / 10 {
            return Err(self.raise_message(b"C stack overflow"));
        }
        Ok(pc)
    }

    /// Returns a status and the stub's results, from the native function that pushed it, if any.
    #[inline]
    pub fn finish_protected(&mut self, is_success: bool) -> Step {
        let status = self.frame.base.get().sub(1);
        self.thread
            .protected_depth
            .set(self.thread.protected_depth.get() - 1);
        if self.frame.below().pc.get() == Stub::Native.pc() {
            self.frame = self.frame.below();
            if unlikely(self.heap.is_traced) {
                return self.return_status_traced(status.add(1), is_success);
            }
        }
        status.set(Raw::boolean(is_success));
        Ok(self.return_values(status, self.top.since(status)))
    }

    /// Where the dispatch loop goes on after an error, unless the error must leave the loop.
    #[inline(never)]
    pub fn recover(&mut self, mut error: Error) -> Step {
        loop {
            let Some(handlers) = (error != Error::Halted)
                .then(|| self.find_catcher())
                .flatten()
            else {
                return Err(error);
            };
            match self.catch(error, handlers) {
                Ok(pc) => return Ok(pc),
                Err(next) => error = next,
            }
        }
    }

    /// How many message handlers are running above the nearest catcher, unless native code must
    /// return before the error can get there.
    fn find_catcher(&mut self) -> Option<u16> {
        let mut handlers = 0;
        for frame in self.thread.frames_from(self.frame) {
            match frame.pc.get().stub() {
                Some(Stub::Exit) => {
                    frame.pc.set(Stub::Exited.pc());
                    break;
                }
                Some(Stub::Handler) => handlers += 1,
                Some(stub) if stub.catches() => return Some(handlers),
                _ => {}
            }
        }
        None
    }

    /// The nearest frame that catches errors. No native code waits above it.
    fn catcher(&self) -> FramePointer {
        let mut frames = self.thread.frames_from(self.frame);
        frames
            .find(|frame| frame.pc.get().stub().is_some_and(Stub::catches))
            .expect("the bottom frame catches")
    }

    fn catch(&mut self, error: Error, handlers: u16) -> Step {
        // Wording an error can take a pass over the function's code, or over the stack.
        if self.frame.pc.get().stub().is_none() {
            let code = Self::closure_at(self.frame.base.get()).code();
            self.clock
                .count(code.proto.instructions.len() / VALUES_PER_TICK);
        }
        self.check_limits()?;
        self.cover_frame();
        if let Some(message) = self
            .unmade_message
            .take()
            .filter(|_| error == Error::Raised)
        {
            self.make_message(&message)?;
        }
        if error == Error::OutOfMemory {
            self.halt_unless_collecting()?;
            self.heap.note_starvation();
            self.raise(self.names.out_of_memory.into());
        }
        self.tell_of_error();
        let value = self.report_error()?;
        let catcher = self.catcher();
        let has_handler = catcher.pc.get().stub().is_some_and(Stub::has_handler);
        if !has_handler || error == Error::OutOfMemory {
            self.unwind(value, value)
        } else if handlers >= MAX_NESTING
            || (handlers > 0 && value.equals(self.names.error_in_handler.into()))
        {
            let error = self.names.error_in_handler.into();
            self.unwind(error, error)
        } else {
            let handler = catcher.base.get().sub(1).get();
            let pc = self.push_call(Stub::Handler, 0, &[value, handler, value])?;
            // The first copy stays below the stub, out of the handler's reach.
            self.frame.base.set(self.frame.base.get().add(1));
            self.forbid_yields_within_stub();
            Ok(pc)
        }
    }

    /// Drops the frames above the catcher, and gives it `error`, which a message handler may have
    /// made of the one that was `raised`.
    pub fn unwind(&mut self, error: Raw, raised: Raw) -> Step {
        let catcher = self.catcher();
        let is_bottom = catcher == self.thread.frames.get();
        if is_bottom {
            self.thread.error.set(Some(error));
            // A coroutine that `resume` ran keeps its frames for tracebacks, and its variables open.
            if self.thread.style.get() == ResumeStyle::Resume {
                return self.finish_coroutine(Some(error));
            }
        }
        if self.drop_frames_above(catcher) {
            catcher.extra.set(Self::WATCH_WAS_UNWOUND);
        }
        if is_bottom {
            self.forbid_yields();
        } else {
            // It waits for the hook in the slot of the function that the catcher called.
            catcher.base.get().set(raised);
        }
        self.close_for_catcher(error)
    }

    /// In a catcher's frame: an error has dropped a watch, and the hook has yet to be told.
    pub(super) const WATCH_WAS_UNWOUND: u32 = 1;

    /// Says whether one of them was a watch.
    pub fn drop_frames_above(&mut self, kept: FramePointer) -> bool {
        let (thread, mut watches) = (self.thread, 0);
        for frame in thread
            .frames_from(self.frame)
            .take_while(|&frame| frame > kept)
        {
            match frame.pc.get().stub() {
                Some(Stub::Watch) => watches += 1,
                Some(Stub::Handler | Stub::Continue) => self.allow_yields_after(frame),
                Some(Stub::Hook) => thread.hook.is_running.set(false),
                Some(stub) if stub.catches() => {
                    thread.protected_depth.set(thread.protected_depth.get() - 1)
                }
                _ => {}
            }
        }
        self.frame = kept;
        self.forget_watches(watches);
        watches > 0
    }

    /// Closes the next variable above the catcher, which is the newest frame, or else finishes it.
    pub fn close_for_catcher(&mut self, error: Raw) -> Step {
        let level = self.frame.base.get();
        self.close_upvalues(level);
        if let Some(variable) = self.take_to_close(level) {
            let value = variable.get();
            variable.set(error);
            self.top = variable.add(1);
            return self.push_call(
                Stub::Unwinding,
                0,
                &[self.metamethod(value, Metamethod::Close), value, error],
            );
        }
        self.top = level;
        if self.frame == self.thread.frames.get() {
            let error = self.thread.error.take();
            if error.is_none() && self.frame.extra.take() == Self::WATCH_WAS_UNWOUND {
                self.notify(Event::Returned, 0)?;
            }
            return self.finish_coroutine(error);
        }
        let raised = level.get();
        self.push(error)?;
        if self.thread.stack_size.get() > MAX_STACK_SIZE {
            self.shrink_stack(self.thread);
        }
        if self.frame.extra.take() == Self::WATCH_WAS_UNWOUND {
            self.notify_of_error(Event::Unwound, raised)?;
        }
        let next = self.finish_protected(false)?;
        self.safe_point_after_return().map(|()| next)
    }
}
