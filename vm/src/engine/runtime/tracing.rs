//! Calling the hooks that scripts set.
//!
//! While some thread has a hook, the machine is *tracing*: every op is linked to one handler, which
//! comes here first, and every native function is called by a slow path. Relinking all the code
//! takes time, so tracing ends only once it has run idle for about as long. A script may therefore
//! set and clear a hook as often as it likes.

use moonstep_compiler::{Count, Instruction, Proto};

use super::LoopState;
use super::line_events::Arrival;
use crate::engine::api::Return;
use crate::engine::error::Result;
use crate::engine::interpreter::{Opcode, Pc, Step, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::{Frame, Gc, HookEvents, Status, TableObject, ThreadObject};
use crate::engine::value::{Raw, Slot};

#[derive(Clone, Copy, Default)]
pub struct Tracing {
    /// Each thread's hook function, by thread.
    pub functions: Option<Gc<TableObject>>,
    /// Left for the next op, by one from which that could not tell.
    carried: Option<Arrival>,
    /// How many ops have run without a hook since the last look at whether tracing can end.
    idle: usize,
    /// How many it takes to pay for that look, and for relinking.
    patience: usize,
}

impl Machine {
    /// Starts tracing if it is off and a thread may have a hook. Says whether it did.
    pub fn start_tracing(&mut self) -> bool {
        let was_off = !self.heap.is_traced;
        if was_off {
            self.set_traced(true);
        }
        was_off
    }

    fn set_traced(&mut self, is_traced: bool) {
        self.heap.is_traced = is_traced;
        self.choose_call_barrier();
        self.relink();
        self.renew_patience();
    }

    /// Brings the code, which is outside the heap, into line with whether the machine is tracing,
    /// and with what is followed.
    pub fn relink(&mut self) {
        self.resume_following();
        for chunk in self.heap.chunks.all() {
            chunk.set_traced(self.heap.is_traced);
        }
    }

    fn renew_patience(&mut self) {
        let chunks = self.heap.chunks.all().iter();
        let instructions: usize = chunks.map(|chunk| chunk.instruction_count()).sum();
        self.tracing.patience = instructions + self.heap.threads.all().len();
        self.tracing.idle = 0;
    }

    /// Counts an op that ran with no hook, and ends tracing if nobody has needed it for long.
    fn idle(&mut self) {
        self.tracing.idle += 1;
        if self.tracing.idle > self.tracing.patience {
            // A coroutine that an error killed may still have variables to close.
            let needs_tracing = |thread: &Gc<ThreadObject>| {
                thread.hook.events.get().any()
                    && (thread.status.get() != Status::Dead || thread.error.get().is_some())
            };
            if self.heap.threads.all().iter().any(needs_tracing) {
                self.renew_patience();
            } else {
                self.set_traced(false);
            }
        }
    }

    pub fn hook_function(&self, thread: Gc<ThreadObject>) -> Raw {
        let functions = self.tracing.functions;
        functions.map_or(Raw::NIL, |functions| functions.get(thread.into()))
    }

    /// What the running thread's hook is to hear of now. It never hears of itself, of finalizers,
    /// or of what a debugger evaluates.
    #[inline]
    fn hooked_events(&self) -> HookEvents {
        if self.thread.hook.is_running.get() || self.is_finalizing || self.is_in_hook {
            HookEvents::default()
        } else {
            self.thread.hook.events.get()
        }
    }

    /// Calls the hook about the newest frame. `transferred` are the values that a call or return
    /// hands over. The stack may move.
    fn call_hook(
        &mut self,
        event: &str,
        line: Raw,
        transferred: Option<(Slot, usize)>,
    ) -> Result<()> {
        let (thread, function) = (self.thread, self.hook_function(self.thread));
        if !function.is_function() {
            return Ok(());
        }
        let transferred = transferred.filter(|&(_, count)| count > 0);
        let (first, count) = transferred.map_or((0, 0), |(first, count)| {
            (first.since(self.frame.base.get()) + 1, count)
        });
        let event = self.with_loan(|machine| machine.string(event.as_bytes()))?;
        let top = self.offset_of(self.top);
        self.cover_frame();
        self.push_call(Stub::Hook, first as u32, &[function, event.into(), line])?;
        self.frame.tail_calls.set(count as u32);
        // After an error it stays set, for the message handler, until the stub is dropped.
        thread.hook.is_running.set(true);
        self.reenter(self.frame.base.get(), None)?;
        thread.hook.is_running.set(false);
        // A resume may be next, and only a new tick may lead to deeper frames.
        self.spend_in_op(1)?;
        self.frame = self.frame.below();
        self.top = self.slot_at(top);
        Ok(())
    }

    /// Does all that comes before the op at `pc`: the script's hook first, and then the debugger's.
    #[inline(never)]
    pub fn trace(&mut self, pc: Pc) -> Result<()> {
        let previous = self.frame.pc.replace(pc);
        if self.stands_for.is_some() && self.note_reads() {
            return Ok(());
        }
        if self.hooked_events().any() {
            self.trace_op(pc, previous)?;
        } else if !self.thread.hook.events.get().any() && self.heap.is_traced && !self.is_in_hook {
            self.idle();
        }
        let base = self.frame.base.get();
        if Self::closure_at(base).code().stops_at(self, pc, base) {
            self.reach_mark()?;
        }
        Ok(())
    }

    fn trace_op(&mut self, pc: Pc, previous: Pc) -> Result<()> {
        let code = Self::closure_at(self.frame.base.get()).code();
        let (proto, index) = (&*code.proto, code.index_of(pc));
        let instruction = proto.instructions[index];
        let arrival = match self.tracing.carried.take() {
            _ if instruction == Instruction::VarargPrepare => return Ok(()),
            Some(arrival) => arrival,
            None if index == usize::from(proto.is_vararg) => Arrival::ByCall,
            None => Arrival::between(proto, code.index_of(previous), index),
        };
        if instruction != Instruction::Nop {
            if arrival == Arrival::ByCall {
                self.trace_lua_call(proto)?;
            }
            self.trace_count()?;
        }
        let (starts_line, carried) = arrival.pass(proto, index);
        if starts_line {
            self.trace_line(proto.line(index as u32))?;
        }
        self.tracing.carried = carried.filter(|_| self.hooked_events().any());
        self.trace_lua_return(instruction)
    }

    #[inline]
    pub(super) fn trace_line(&mut self, line: Option<u32>) -> Result<()> {
        if !self.hooked_events().lines {
            return Ok(());
        }
        let line = line.map_or(Raw::NIL, |line| Raw::integer(line.into()));
        self.call_hook("line", line, None)
    }

    fn trace_count(&mut self) -> Result<()> {
        let (interval, hook) = (self.hooked_events().interval, &self.thread.hook);
        if interval > 0 {
            hook.elapsed.set((hook.elapsed.get() + 1) % interval);
            if hook.elapsed.get() == 0 {
                return self.call_hook("count", Raw::NIL, None);
            }
        }
        Ok(())
    }

    fn trace_lua_call(&mut self, proto: &Proto) -> Result<()> {
        if !self.hooked_events().calls {
            return Ok(());
        }
        let is_tail_call = self.frame.tail_calls.get() & !Frame::FLAGGED > 0;
        let parameters = (self.frame.base.get(), proto.parameters.into());
        let event = if is_tail_call { "tail call" } else { "call" };
        self.call_hook(event, Raw::NIL, Some(parameters))
    }

    /// Reports a `Return`, unless it has variables left to close: it then comes here after each.
    pub(super) fn trace_lua_return(&mut self, instruction: Instruction) -> Result<()> {
        let base = self.frame.base.get();
        match instruction {
            Instruction::Return { first, count, .. }
                if self.thread.last_to_close() < Some(base) =>
            {
                let first = base.add(first.into());
                let count = match count {
                    Count::Fixed(count) => count.into(),
                    Count::Open => self.top.since(first),
                };
                self.trace_return(first, count)
            }
            _ => Ok(()),
        }
    }

    fn trace_return(&mut self, first: Slot, count: usize) -> Result<()> {
        if self.hooked_events().returns {
            self.call_hook("return", Raw::NIL, Some((first, count)))?;
        }
        Ok(())
    }

    /// The opcode to run a traced op as. A hook hears of the calls of `next` and of `ipairs`'
    /// iterator, which a loop otherwise does without.
    #[inline(never)]
    pub fn traced_opcode(&self, pc: Pc, base: Slot) -> Opcode {
        self.as_traced(Self::closure_at(base).code().opcode_at(pc), pc, base)
    }

    #[inline(always)]
    pub fn as_traced(&self, opcode: Opcode, pc: Pc, base: Slot) -> Opcode {
        let events = self.hooked_events();
        match opcode {
            Opcode::IteratorCall if events.calls || events.returns => {
                LoopState::below(base.add_bytes(pc.a())).drop_cursor();
                Opcode::IteratorCallPlainly
            }
            _ => opcode,
        }
    }

    /// Reports the call of the native function in the newest frame.
    pub(super) fn trace_native_call(&mut self) -> Result<()> {
        if self.hooked_events().calls {
            let base = self.frame.base.get();
            self.call_hook("call", Raw::NIL, Some((base, self.top.since(base))))?;
        }
        Ok(())
    }

    /// Reports the return of `function`, the native one in the newest frame, if that is its
    /// `outcome`. Answers with the outcome to go on with.
    pub fn trace_outcome(&mut self, function: Raw, outcome: Return) -> Result<Return> {
        if !outcome.has_results() || !self.hooked_events().returns {
            return Ok(outcome);
        }
        let count = outcome.count();
        if outcome.is_in_place() {
            // The hook must find the function in its place.
            let place = self.frame.base.get().sub(1);
            let result = place.get();
            place.set(function);
            (0..count).try_for_each(|_| self.push(result))?;
        }
        self.trace_return(self.top.sub(count), count)?;
        Ok(Return::from_top(count))
    }

    /// [`return_values`](Self::return_values) for a native function that was waiting for them.
    #[cold]
    #[inline(never)]
    pub(super) fn return_traced(&mut self, first: Slot, count: usize) -> Step {
        let offset = self.offset_of(first);
        self.top = first.add(count);
        self.trace_return(first, count)?;
        Ok(self.return_values(self.slot_at(offset), count))
    }

    /// The same for `pcall` or `xpcall`, with a status before the values from `results` up.
    #[cold]
    #[inline(never)]
    pub(super) fn return_status_traced(&mut self, results: Slot, is_success: bool) -> Step {
        // The slot below them may be the function's own.
        let count = self.top.since(results);
        let status = self.reserve(results, count + 1)?;
        status.move_to(status.add(1), count);
        status.set(Raw::boolean(is_success));
        self.return_traced(status, count + 1)
    }
}
