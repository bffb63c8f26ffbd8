//! What a host program needs in order to call into a machine, at any depth.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Context, Value};
use crate::engine::error::{Halt, Result};
use crate::engine::interpreter::Stub;
use crate::engine::machine::Machine;

impl Machine {
    /// Whether another thread has asked for the hook, by this machine's flag or through its host.
    pub(in crate::engine) fn take_wake(&self) -> bool {
        let flag = self.outside.wake.get();
        flag.is_some_and(|flag| flag.swap(false, Ordering::Relaxed))
            || self.outside.host.borrow_mut().take_wake()
    }
}

impl Context {
    /// Calls the slot after `handler`, with all later slots as arguments, and leaves what `xpcall`
    /// would from `handler` on. To the hook, an error that reaches the outermost is uncaught.
    #[inline]
    pub(crate) fn call_handled(&mut self, handler: usize) -> Result<()> {
        let handler = self.address(handler + 1).sub(1);
        let machine = self.machine();
        machine.check_limits()?;
        let stub = match machine.native_depth {
            0 => Stub::Outermost,
            _ => Stub::Handled,
        };
        let pc = machine.begin_reentry(handler, Some(stub))?;
        // Short calls would otherwise run for thousands of ticks before the hook heard of a wake.
        let wake = machine.outside.wake.get();
        if wake.is_some_and(|wake| wake.load(Ordering::Relaxed)) {
            machine.clock.poll_at_next_tick();
        }
        machine.drive(pc)
    }

    /// How many calls from Rust into Lua have not returned.
    #[inline(always)]
    pub(crate) fn native_depth(&self) -> u16 {
        self.machine().native_depth
    }

    #[inline(always)]
    pub(crate) fn is_collection_due(&self) -> bool {
        self.machine().heap.pages.is_collection_due
    }

    pub(crate) fn collect_if_due(&mut self) -> Result<()> {
        self.machine().collect_if_due()
    }

    /// Has the next safe point free all that it can.
    pub(crate) fn note_starvation(&self) {
        self.machine().heap.note_starvation();
    }

    /// Why the last [`Error::Halted`](crate::engine::Error::Halted) happened.
    pub(crate) fn halt_reason(&self) -> Halt {
        self.machine().halt
    }

    /// The value of the last [`Error::Raised`](crate::engine::Error::Raised).
    pub(crate) fn raised(&self) -> Value<'_> {
        Value::new(self.machine().error)
    }

    /// Whether this is the error that a failed allocation raises.
    pub(crate) fn is_memory_error(&self, error: Value) -> bool {
        error.0.equals(self.machine().names.out_of_memory.into())
    }

    /// Queues every finalizer, reachable or not, as the program ends.
    pub(crate) fn queue_all_finalizers(&self) {
        self.machine().heap.finalize_everything();
        self.machine().heap.set_stopped(true);
    }

    pub(crate) fn run_queued_finalizers(&mut self) -> Result<()> {
        self.machine().run_finalizers()
    }

    /// A flag that any thread can set to have the hook told of [`Woken`](super::Event::Woken).
    #[cfg_attr(not(feature = "hook"), allow(dead_code))]
    pub(crate) fn wake_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(self.outside().wake.get_or_init(Arc::default))
    }

    /// Attaches a hook, and tells it of the chunks that are loaded already; or takes it off.
    #[cfg(feature = "hook")]
    pub(crate) fn replace_hook(&mut self, hook: Option<Box<dyn super::Hook>>) -> Result<()> {
        self.outside().hook.set(hook);
        let chunks = self.machine().heap.chunks.all().to_vec();
        let mut events = chunks.into_iter().map(super::Event::Loaded);
        events.try_for_each(|event| self.machine().notify(event, 0))
    }
}
