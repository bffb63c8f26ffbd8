//! The functions that are active on a thread's stack.

use std::marker::PhantomData;

use moonstep_compiler::{InstructionIndex, Origin, Position, Register};

use super::{Context, Function, Thread, Value};
use crate::engine::interpreter::{FunctionCode, Stub};
use crate::engine::object::{Frame, FramePointer, Gc, Status, ThreadObject};

/// The depth of the host's own frame, at the bottom of a main thread.
const HOST_DEPTH: usize = 1;

/// One call of a Lua or native function that has not returned.
#[derive(Clone, Copy)]
pub struct Activation<'a> {
    pub(super) frame: FramePointer,
    pub(super) thread: Gc<ThreadObject>,
    depth: usize,
    context: PhantomData<&'a Context>,
}

/// How deep an activation is in its thread. A tail call is deeper than the call that it replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Depth {
    frames: usize,
    tail_calls: u32,
}

impl Depth {
    /// How many frames lie beneath it in its thread.
    pub fn frames(self) -> usize {
        self.frames
    }
}

impl Context {
    /// A thread's activations, the innermost first. Each takes constant time.
    #[inline]
    pub fn activations<'a>(&'a self, thread: Thread<'a>) -> impl Iterator<Item = Activation<'a>> {
        // A read-only evaluation sees the program's frames beneath its own, as any other does.
        let beneath = self.posed_as(thread);
        let own = self
            .own_activations(thread)
            .take_while(move |activation| beneath.is_none() || activation.depth > HOST_DEPTH);
        own.chain(
            beneath
                .into_iter()
                .flat_map(|thread| self.own_activations(thread)),
        )
    }

    /// The first of those, which is nearly always the newest frame.
    #[inline(always)]
    pub(super) fn innermost_activation<'a>(&'a self, thread: Thread<'a>) -> Option<Activation<'a>> {
        let frame = self.machine().newest_frame(thread.0);
        if !frame.is_function() || self.posed_as(thread).is_some() {
            return self.activations(thread).next();
        }
        Some(Activation {
            frame,
            thread: thread.0,
            depth: frame.since(thread.0.frames.get()) - usize::from(thread.0.watches.get()),
            context: PhantomData,
        })
    }

    /// The running thread as a script knows it, and whether that is the main one.
    pub(crate) fn apparent_thread(&self) -> (Thread<'_>, bool) {
        let thread = self
            .posed_as(self.running_thread())
            .unwrap_or(self.running_thread());
        (thread, thread.0.resumer.get().is_none())
    }

    #[inline]
    pub(super) fn posed_as(&self, thread: Thread) -> Option<Thread<'_>> {
        let machine = self.machine();
        machine
            .stands_for
            .filter(|_| thread.0 == machine.main_thread)
            .map(Thread::new)
    }

    #[inline]
    fn own_activations<'a>(&'a self, thread: Thread<'a>) -> impl Iterator<Item = Activation<'a>> {
        let (bottom, mut watches) = (thread.0.frames.get(), usize::from(thread.0.watches.get()));
        let machine = self.machine();
        // Only the machine that runs a thread knows its newest frame. Another program's shows none.
        let is_known = thread.0 == machine.thread
            || thread.status() != Status::Running
            || machine.stands_for == Some(thread.0);
        let newest = if is_known {
            machine.newest_frame(thread.0)
        } else {
            bottom
        };
        thread.0.frames_from(newest).filter_map(move |frame| {
            watches -= usize::from(frame.pc.get().stub() == Some(Stub::Watch));
            let depth = frame.since(bottom) - watches;
            frame.is_function().then_some(Activation {
                frame,
                thread: thread.0,
                depth,
                context: PhantomData,
            })
        })
    }

    /// The running thread, and then each that waits for the one before, down to the main thread.
    #[inline]
    pub fn active_threads(&self) -> impl Iterator<Item = Thread<'_>> {
        self.machine().active_threads().map(Thread::new)
    }
}

impl ThreadObject {
    /// How many frames the threads that wait for it have, their watches apart.
    #[inline]
    pub(super) fn frames_beneath(&self) -> usize {
        let resumers = std::iter::successors(self.resumer.get(), |thread| thread.resumer.get());
        let count = |thread: Gc<Self>| {
            thread.frame.get().since(thread.frames.get()) + 1 - usize::from(thread.watches.get())
        };
        resumers.map(count).sum()
    }
}

impl<'a> Activation<'a> {
    /// The function that is running.
    pub fn function(self) -> Function<'a> {
        Function::new(self.frame.base.get().sub(1).get())
    }

    /// Whether it is the host program's own frame, or that of one of its closures.
    pub(super) fn is_hosts(self) -> bool {
        let is_main = self.thread.resumer.get().is_none()
            && matches!(self.thread.status.get(), Status::Running | Status::Normal);
        (self.function().0.as_native()).is_some_and(|native| {
            native.owned.get().is_some() || (is_main && self.depth == HOST_DEPTH)
        })
    }

    /// That function's code, unless it is native.
    pub fn code(self) -> Option<FunctionCode> {
        self.function().code()
    }

    /// The instruction that a Lua function is running, or is about to run at a mark.
    #[inline]
    pub fn instruction(self) -> Option<InstructionIndex> {
        self.frame.instruction().map(|(_, at)| at)
    }

    /// The line of that instruction, unless the function is stripped.
    pub fn line(self) -> Option<u32> {
        self.frame.line()
    }

    /// Where in the source that instruction is, or one that has just run.
    ///
    /// # Panics
    ///
    /// If the function is native.
    pub fn position_of(self, instruction: InstructionIndex) -> Position {
        let (proto, _) = self.frame.instruction().expect("a Lua function");
        self.frame.position_of(proto, instruction)
    }

    /// How deep it is.
    pub fn depth(self) -> Depth {
        Depth {
            frames: self.depth,
            tail_calls: self.tail_calls(),
        }
    }

    /// How many frames lie beneath it, in its thread and in those that wait for that.
    #[inline]
    pub fn nesting(self) -> usize {
        self.thread.frames_beneath() + self.depth
    }

    fn tail_calls(self) -> u32 {
        if self.frame.pc.get().stub().is_none() {
            self.frame.tail_calls.get() & !Frame::FLAGGED
        } else {
            0
        }
    }

    /// Flags a Lua activation, so that it can be told from later ones at the same depth. The flag
    /// is saved with a checkpoint.
    pub fn flag(self) {
        if self.instruction().is_some() {
            self.frame
                .tail_calls
                .set(self.frame.tail_calls.get() | Frame::FLAGGED);
        }
    }

    /// Whether it has been [`flag`](Self::flag)ged.
    pub fn is_flagged(self) -> bool {
        self.instruction().is_some() && self.frame.tail_calls.get() & Frame::FLAGGED != 0
    }

    /// Whether it took the place of its caller.
    pub fn is_tail_call(self) -> bool {
        self.tail_calls() > 0
    }

    /// What the caller's code calls the function.
    pub fn origin(self) -> Option<Origin> {
        self.frame
            .below()
            .callee_origin()
            .filter(|_| !self.is_tail_call())
    }

    /// One of a Lua function's registers.
    pub fn register(self, register: Register) -> Option<Value<'a>> {
        let (proto, _) = self.frame.instruction()?;
        (register < proto.frame_size)
            .then(|| Value::new(self.frame.base.get().add(register.into()).get()))
    }

    /// The register of this Lua function that an upvalue of `closure` still stands for, if any.
    pub fn register_shared_with(self, closure: Function, upvalue: usize) -> Option<Register> {
        self.register_at(closure.0.as_closure()?.upvalues().nth(upvalue)?.slot())
    }

    pub(super) fn register_at(self, slot: crate::engine::value::Slot) -> Option<Register> {
        let (proto, _) = self.frame.instruction()?;
        let base = self.frame.base.get();
        (base <= slot && slot < base.add(proto.frame_size.into()))
            .then(|| slot.since(base) as Register)
    }

    /// The values of a Lua function's `...`.
    pub fn varargs(self) -> impl Iterator<Item = Value<'a>> {
        let count = self
            .frame
            .instruction()
            .map_or(0, |_| self.frame.extra.get() as usize);
        self.frame
            .base
            .get()
            .sub(count + 1)
            .values(count)
            .map(Value::new)
    }
}
