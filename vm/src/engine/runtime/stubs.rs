//! What each stub does when its call has returned.

use crate::engine::api::{Context, Event};
use crate::engine::interpreter::{Pc, Step, Stub};
use crate::engine::machine::Machine;
use crate::engine::value::Slot;

impl Machine {
    /// The results stand from `results` on.
    pub fn finish_stub(&mut self, pc: Pc, results: Slot) -> Step {
        let stub = pc.stub().expect("only stubs have this opcode");
        let frame = self.frame;
        match stub {
            Stub::Bottom => return self.finish_coroutine(None),
            Stub::Protected | Stub::Handled | Stub::Outermost | Stub::Finalizer => {
                return self.finish_protected(true);
            }
            _ => self.frame = frame.below(),
        }
        // For a metamethod, these are the op that needed it, and that op's frame.
        let (op, base) = (self.frame.pc.get(), self.frame.base.get());
        match stub {
            Stub::Concat => {
                let count = frame.extra.get() as usize;
                base.add_bytes(op.b()).add(count - 1).set(results.get());
                self.concatenate(op, count)
            }
            Stub::CloseAndReturn => {
                // A top that was stale may lie beyond a stack that has shrunk since.
                self.top = self.slot_at(frame.extra.get() as usize).min(results);
                self.trace_lua_return(Self::closure_at(base).code().instruction_at(op))?;
                self.close_and_return(op, self.frame.base.get())
            }
            Stub::Continue => {
                // SAFETY: whoever pushes this stub gives it a continuation.
                let continuation = unsafe { frame.continuation.get().assume_init() };
                self.allow_yields_after(frame);
                let function = base.sub(1).get();
                let outcome = continuation(Context::of(self), results.since(base))?;
                let outcome = self.trace_outcome(function, outcome)?;
                self.finish_native(outcome)
            }
            Stub::Handler => {
                self.allow_yields_after(frame);
                self.unwind(results.get(), results.sub(1).get())
            }
            Stub::Unwinding => self.close_for_catcher(results.sub(1).get()),
            Stub::Watch => {
                let owes_safe_point = frame.extra.get() != 0;
                self.forget_watches(1);
                let (first, count) = (self.offset_of(results), self.top.since(results));
                self.notify(Event::Returned, count)?;
                self.frame = self.frame.above();
                let next = self.return_values(self.slot_at(first), count);
                if owes_safe_point {
                    self.safe_point_after_return()?;
                }
                Ok(next)
            }
            _ => unreachable!("nothing returns to {stub:?}"),
        }
    }
}
