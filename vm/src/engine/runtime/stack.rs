//! Room on the running thread's stack, and in its array of frames.

use crate::engine::error::{Error, Result};
use crate::engine::hints::{likely, unlikely};
use crate::engine::interpreter::{Code, Pc, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, ThreadObject};
use crate::engine::value::{Raw, Slot};

/// The most slots in a thread's stack, which is what ends endless recursion.
pub const MAX_STACK_SIZE: usize = 1_000_000;
/// The further slots that a message handler, a `__close` or the hook may use after an overflow.
const HANDLER_ALLOWANCE: usize = 5_000;
/// No Lua frame reaches further than this past the top of the stack.
const MAX_FRAME_SIZE: usize = moonstep_compiler::MAX_REGISTERS + 1;

impl Machine {
    #[inline(always)]
    pub fn has_stack_for(&self, base: Slot, code: &Code) -> bool {
        base.add_bytes(code.frame_bytes) <= self.stack_end
    }

    #[inline(always)]
    pub fn has_spare_frame(&self) -> bool {
        self.frame < self.last_frame
    }

    /// Where the registers of the Lua frame at `base` end.
    #[inline(always)]
    pub fn frame_end(base: Slot) -> Slot {
        base.add_bytes(Self::closure_at(base).code().frame_bytes)
    }

    /// Raises the top above all that the newest frame may be using.
    pub fn cover_frame(&mut self) {
        if self.frame.pc.get().stub().is_none() {
            self.top = self.top.max(Self::frame_end(self.frame.base.get()));
        }
    }

    /// A slot's place in the running thread's stack, which stays good when the stack moves.
    #[inline(always)]
    pub fn offset_of(&self, slot: Slot) -> usize {
        slot.since(self.thread.stack.get())
    }

    #[inline(always)]
    pub fn slot_at(&self, offset: usize) -> Slot {
        self.thread.stack.get().add(offset)
    }

    /// Stores in the thread what the machine holds for it.
    #[inline(always)]
    pub fn save_thread(&mut self) {
        self.thread.frame.set(self.frame);
        self.thread.top.set(self.top);
    }

    #[inline(always)]
    pub fn load_thread(&mut self, thread: Gc<ThreadObject>) {
        self.thread = thread;
        self.frame = thread.frame.get();
        self.top = thread.top.get();
        self.last_frame = thread.last_frame();
        self.stack_end = thread.stack_end();
        // Writes to a stack have no barrier.
        self.heap.remember(thread);
    }

    /// Makes room for `count` slots from `from` on, and returns where `from` then is.
    #[inline(always)]
    pub fn reserve(&mut self, from: Slot, count: usize) -> Result<Slot> {
        if likely(count <= self.stack_end.since(from)) {
            Ok(from)
        } else {
            self.grow_stack(from, count)
        }
    }

    /// The same for a few slots past the top, for code that could not try again.
    #[inline(always)]
    pub fn reserve_few(&mut self, count: usize) -> Result<Slot> {
        if likely(count <= self.stack_end.since(self.top)) {
            Ok(self.top)
        } else {
            self.grow_stack_a_little(count)
        }
    }

    #[cold]
    fn grow_stack_a_little(&mut self, count: usize) -> Result<Slot> {
        match self.grow_stack(self.top, count) {
            Err(Error::OutOfMemory) => {
                let size = self.offset_of(self.top) + count;
                self.with_loan(|machine| machine.resize_stack(size))?;
                Ok(self.top)
            }
            outcome => outcome,
        }
    }

    #[cold]
    fn grow_stack(&mut self, from: Slot, count: usize) -> Result<Slot> {
        let offset = self.offset_of(from);
        let needed = offset.saturating_add(count);
        let is_in_handler = || {
            self.thread
                .frames_from(self.frame)
                .any(|frame| match frame.pc.get().stub() {
                    Some(Stub::Handler) => true,
                    // The variables of the frames that overflowed must still be closed.
                    Some(Stub::Unwinding) => {
                        self.offset_of(frame.base.get()) + HANDLER_ALLOWANCE > MAX_STACK_SIZE
                    }
                    _ => false,
                })
        };
        let hook_allowance = usize::from(self.is_in_hook) * HANDLER_ALLOWANCE;
        let size = if needed <= MAX_STACK_SIZE {
            needed
                .max(self.thread.stack_size.get() * 2)
                .min(MAX_STACK_SIZE)
        } else if needed > MAX_STACK_SIZE + hook_allowance && !is_in_handler() {
            return Err(self.runtime_error(self.overflow_message()));
        } else if needed <= MAX_STACK_SIZE + HANDLER_ALLOWANCE {
            MAX_STACK_SIZE + HANDLER_ALLOWANCE
        } else {
            return Err(self.raise(self.names.error_in_handler.into()));
        };
        // Near the memory limit, a little may be had where twice as much cannot.
        let least = size.min(needed + MAX_FRAME_SIZE);
        (self.resize_stack(size)).or_else(|_| self.resize_stack(least))?;
        Ok(self.slot_at(offset))
    }

    /// The reference nests metamethods on its native stack, so that is the one that it blames.
    fn overflow_message(&self) -> &'static str {
        use Stub::{Branch, Close, Concat, Discard, Diverted, Store};
        let stubs = self
            .thread
            .frames_from(self.frame)
            .map(|frame| frame.pc.get().stub());
        let mut metamethods = stubs.filter(|stub| {
            matches!(
                stub,
                Some(Store | Discard | Diverted | Branch | Concat | Close)
            )
        });
        match metamethods.nth(super::MAX_NESTING.into()) {
            Some(_) => "C stack overflow",
            None => "stack overflow",
        }
    }

    fn resize_stack(&mut self, size: usize) -> Result<()> {
        self.save_thread();
        self.heap.resize_stack(self.thread, size)?;
        self.load_thread(self.thread);
        Ok(())
    }

    /// Gives back most of a stack that a deep recursion has left large. Nothing above its top may
    /// be in use. If there is no memory for the smaller copy, the larger one serves.
    pub fn shrink_stack(&mut self, thread: Gc<ThreadObject>) {
        self.save_thread();
        let (used, size) = (
            thread.top.get().since(thread.stack.get()) + MAX_FRAME_SIZE,
            thread.stack_size.get(),
        );
        if size > used * 8 {
            let _ = self.heap.resize_stack(thread, used * 2);
        } else if size > MAX_STACK_SIZE && used <= MAX_STACK_SIZE {
            let _ = self.heap.resize_stack(thread, MAX_STACK_SIZE);
        }
        // Watches do not count, or a debugger would change how much memory the program has.
        let used =
            thread.frame.get().since(thread.frames.get()) - usize::from(thread.watches.get()) + 32;
        if thread.frame_capacity.get() > used * 8 {
            let _ = self.heap.resize_frames(thread, used * 2);
        }
        self.load_thread(self.thread);
    }

    #[inline(always)]
    pub fn reserve_frame(&mut self) -> Result<()> {
        if likely(self.has_spare_frame()) {
            Ok(())
        } else {
            self.resize_frames(self.thread.frame_capacity.get() * 2)
        }
    }

    #[cold]
    fn resize_frames(&mut self, capacity: usize) -> Result<()> {
        self.save_thread();
        self.heap.resize_frames(self.thread, capacity)?;
        self.load_thread(self.thread);
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, value: Raw) -> Result<()> {
        self.reserve_few(1)?.set(value);
        self.top = self.top.add(1);
        Ok(())
    }

    /// Pushes a stub that calls the function at `function`, with the arguments up to the top. It
    /// may collect.
    #[inline(always)]
    pub fn push_stub(&mut self, stub: Stub, function: Slot) -> Result<Pc> {
        self.with_room(Self::reserve_frame)?;
        let frame = self.frame.above();
        self.frame = frame;
        frame.begin(function);
        frame.pc.set(stub.pc());
        Ok(stub.pc())
    }

    /// Pushes a function and its arguments, and a stub that calls it and remembers `extra`.
    #[inline(always)]
    pub fn push_call(&mut self, stub: Stub, extra: u32, values: &[Raw]) -> Result<Pc> {
        if unlikely(!self.has_spare_frame()) {
            self.with_room_for(values.to_vec(), Self::reserve_frame)?;
        }
        // The stub comes first, so that a handler can be seen to be one if the stack is full.
        let (pc, count) = (self.push_stub(stub, self.top)?, values.len());
        self.frame.extra.set(extra);
        if unlikely(count > self.stack_end.since(self.top)) {
            self.with_room_for(values.to_vec(), |machine| {
                machine.reserve(machine.top, count)
            })?;
        }
        let function = self.top;
        for (offset, &value) in values.iter().enumerate() {
            function.add(offset).set(value);
        }
        self.top = function.add(values.len());
        Ok(pc)
    }

    /// [`push_call`](Self::push_call) for an op of the newest frame, which is a Lua function's.
    #[inline(always)]
    pub fn call_metamethod(&mut self, stub: Stub, extra: u32, values: &[Raw]) -> Result<Pc> {
        let function = Self::frame_end(self.frame.base.get());
        if let Some(entry) = self.try_enter(stub, extra, function, values) {
            return Ok(entry);
        }
        self.top = function;
        self.push_call(stub, extra, values)
    }

    /// Does what [`push_call`](Self::push_call) and then the stub's first op would, with the top
    /// at `function`, if it is a Lua function and that takes only stores. Gives its first op.
    #[inline(always)]
    pub fn try_enter(
        &mut self,
        stub: Stub,
        extra: u32,
        function: Slot,
        values: &[Raw],
    ) -> Option<Pc> {
        let (code, frame) = (values[0].as_closure()?.code(), self.frame.above());
        let top = function.add(values.len());
        if !likely(self.has_stack_for(top, code) && frame < self.last_frame && self.clock.fuel > 0)
        {
            return None;
        }
        for (offset, &value) in values.iter().enumerate() {
            function.add(offset).set(value);
        }
        frame.begin(function);
        frame.extra.set(extra);
        (self.frame, self.top) = (frame, top);
        self.clock.fuel -= 1;
        self.push_lua_frame(stub.pc(), function.add(1), code);
        Some(code.entry.get())
    }
}
