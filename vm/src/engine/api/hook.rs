//! The hook that a debugger attaches to.
//!
//! The machine knows nothing of breakpoints or steps. It calls the hook before *marked*
//! instructions (see `FunctionCode::set_marks`), when a *watched* function returns, and on a few
//! rare events. All other code runs as it does with no hook. The program is stopped for as long
//! as the hook takes, at whatever depth of native calls.

use std::ops::{Deref, Range};
use std::rc::Rc;
use std::time::Duration;

use super::{Activation, Allowance, Context, Thread, Value, WatchId};
use crate::engine::error::Halt;
use crate::engine::interpreter::Chunk;
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, ThreadObject};

/// Is told what a program does. It is not told of anything that it evaluates itself.
pub trait Hook {
    /// Handles one event, and says whether the program goes on.
    fn event(&mut self, event: Event, paused: &mut Paused) -> Verdict;

    /// Stands for an [`Event::Alarm`] in the middle of an instruction, where nothing can be looked
    /// at. Marks can be set, and so the hook can be called before the next.
    fn alarm(&mut self) {}
}

/// Why the hook is called.
pub enum Event {
    /// The innermost function is about to run a marked instruction.
    Mark,
    /// A watched function has returned [`Paused::returned`]. Its caller is now the innermost, and
    /// has yet to get the values. If it was a coroutine's body, that thread has no activation left.
    /// A coroutine that is closed without an error counts as returning nothing.
    Returned,
    /// [`Paused::error`] has unwound a watched function. The innermost is now the one that gets
    /// the error: `pcall`, say, or the `resume` of a coroutine that has died.
    Unwound,
    /// [`Paused::error`] has been raised, and all frames are as they were.
    Error {
        /// Whether `pcall`, `xpcall` or `coroutine.resume` will catch it.
        is_caught: bool,
    },
    /// A watched field or upvalue has been given a value: see [`Paused::written`]. The innermost
    /// function is the one that wrote it, still at that instruction, or a native one such as `rawset`.
    Written(WatchId),
    /// The host has seen a Ctrl-C. The innermost function may be anywhere, even in native code.
    Interrupted,
    /// Another thread has asked for this call. The innermost function may be anywhere.
    Woken,
    /// The tick of [`Paused::set_alarm`] has come. The innermost function may be anywhere.
    Alarm,
    /// The innermost function is `require("moonstep").breakpoint`.
    Requested,
    /// A chunk has been loaded, and none of it has run.
    Loaded(Rc<Chunk>),
}

/// The hook's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The program goes on.
    GoOn,
    /// The run halts: native frames unwind, and no more Lua code runs in it.
    Halt(Halt),
}

/// Names an activation for as long as the program is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameAddress {
    /// A thread in any state.
    pub thread: ThreadId,
    /// A position in that thread's [`Context::activations`].
    pub level: usize,
}

/// Names a thread from one event to the next, without keeping it alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ThreadId(pub(super) u64);

impl Thread<'_> {
    /// What [`Paused::thread`] finds it by.
    pub fn id(self) -> ThreadId {
        ThreadId(Value::from(self).serial().expect("a thread is an object"))
    }
}

/// A program that is stopped in the hook. Its [`Context`] shows the stacks and values.
pub struct Paused<'a> {
    pub(super) context: &'a mut Context,
    /// These are offsets in the running thread's stack.
    returned: Range<usize>,
    /// Above all that the program is using.
    pub(super) top: usize,
    pub(super) evaluated: Range<usize>,
    /// The results of earlier evaluations that lie below `top`.
    pub(super) kept: Vec<Range<usize>>,
    /// Holds the results instead, if the last evaluation was read-only.
    pub(super) onlooker: Option<Box<Machine>>,
    /// The ticks that the last evaluation took, if it was not read-only.
    pub(super) reached: Allowance,
    pub(in crate::engine) time_limit: Option<Duration>,
}

impl Deref for Paused<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.context
    }
}

impl Context {
    /// Call it as a native function ends that may have spent long in callbacks.
    #[inline(always)]
    pub(crate) fn hasten_pause(&self) {
        self.machine().clock.hasten_pause();
    }

    /// Does something that is no part of the program, and that the hook is not to be told of.
    pub(crate) fn unheard<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        let hook = self.outside().hook.take();
        let result = action(self);
        self.outside().hook.set(hook);
        result
    }

    /// Shows `look` the machine as a hook would see it, and leaves the stack as it was.
    pub(crate) fn inspect<T>(&mut self, look: impl FnOnce(&mut Paused) -> T) -> T {
        let machine = self.machine();
        let top = machine.offset_of(machine.top);
        machine.cover_frame();
        let result = self.unheard(|context| look(&mut Paused::new(context.machine(), 0..0)));
        self.machine().top = self.machine().slot_at(top);
        result
    }
}

impl<'a> Paused<'a> {
    pub(in crate::engine) fn new(machine: &'a mut Machine, returned: Range<usize>) -> Self {
        let top = machine.offset_of(machine.top);
        Self {
            context: Context::of(machine),
            returned,
            top,
            evaluated: top..top,
            kept: Vec::new(),
            onlooker: None,
            reached: Allowance::default(),
            time_limit: None,
        }
    }

    /// Asks for an [`Event::Alarm`] as soon as the count of ticks has reached `tick`, and again at
    /// each later tick until the alarm is changed. It is saved with a checkpoint.
    pub fn set_alarm(&mut self, tick: Option<u64>) {
        self.machine().set_alarm(tick);
    }

    /// Halts the run this long after the hook has returned.
    pub fn limit_time(&mut self, time: Duration) {
        self.time_limit = Some(time);
    }

    pub(super) fn values(
        &self,
        offsets: &Range<usize>,
    ) -> impl Iterator<Item = Value<'_>> + use<'_> {
        self.machine()
            .slot_at(offsets.start)
            .values(offsets.len())
            .map(Value::new)
    }

    /// The values of an [`Event::Returned`].
    pub fn returned(&self) -> impl Iterator<Item = Value<'_>> {
        self.values(&self.returned)
    }

    /// The value of an [`Event::Error`] or [`Event::Unwound`], as it was raised: a message handler
    /// has no say in it.
    pub fn error(&self) -> Value<'_> {
        Value::new(self.machine().error_in_hook)
    }

    /// Every chunk that has not been collected, the oldest first.
    pub fn chunks(&self) -> Vec<Rc<Chunk>> {
        self.machine().heap.chunks.all().to_vec()
    }

    /// Every thread that has not been collected, the oldest first.
    pub fn threads(&self) -> impl Iterator<Item = Thread<'_>> {
        self.machine()
            .heap
            .threads
            .all()
            .iter()
            .copied()
            .map(Thread::new)
    }

    /// A thread in any state, unless it has been collected.
    pub fn thread(&self, id: ThreadId) -> Option<Thread<'_>> {
        if self.running_thread().id() == id {
            return Some(self.running_thread());
        }
        let oldest_first = self.machine().heap.threads.all();
        let index = oldest_first.binary_search_by_key(&id, |&thread| Thread::new(thread).id());
        index.ok().map(|index| Thread::new(oldest_first[index]))
    }

    /// The activation at an address, if there is one.
    pub fn activation(&self, address: FrameAddress) -> Option<Activation<'_>> {
        self.activations(self.thread(address.thread)?)
            .nth(address.level)
    }

    pub(super) fn thread_at(&self, address: FrameAddress) -> Option<Gc<ThreadObject>> {
        self.thread(address.thread).map(|thread| thread.0)
    }

    /// Asks for one [`Event::Returned`] or [`Event::Unwound`] when this activation ends, or when a
    /// tail call that replaces it does. Nothing that runs meanwhile is any slower.
    ///
    /// Says whether it could: a thread has at most two watches, and the host's frame none.
    pub fn watch(&mut self, address: FrameAddress) -> bool {
        let frame = self.activation(address).map(|activation| activation.frame);
        let target = self.thread_at(address).zip(frame);
        target.is_some_and(|(thread, frame)| self.machine().watch(thread, frame))
    }

    /// Takes back every watch, in every thread.
    pub fn unwatch_all(&mut self) {
        let threads = self.machine().heap.threads.all().iter().copied();
        for thread in threads
            .filter(|thread| thread.watches.get() > 0)
            .collect::<Vec<_>>()
        {
            self.machine().unwatch(thread);
        }
    }
}
