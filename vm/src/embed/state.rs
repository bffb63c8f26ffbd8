//! What the embedding keeps beside a machine, and how the two end.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use foldhash::HashMap;

use super::failure::Failures;
use super::{Lua, Table};
use crate::engine::{self, Halt};

pub type Shared = engine::Shared<State>;
pub type Root = engine::Root<State>;

#[derive(Default)]
pub struct State {
    /// A halt that a call within a host function has met. That function cannot ignore it.
    pub halt: Cell<Option<Halt>>,
    /// The [`Lua`] has been dropped, and the state closes as soon as nobody is in it.
    pub is_disowned: Cell<bool>,
    pub memory_limit: Cell<Option<usize>>,
    /// While many values are being copied out to Rust: the bytes that they take so far.
    pub copied: Cell<Option<usize>>,
    pub held: RefCell<Held>,
}

/// All that has handles, which would keep the state alive for ever if closing did not drop them.
#[derive(Default)]
pub struct Held {
    /// The message handler of every call.
    pub handler: Option<Root>,
    pub metatables: HashMap<TypeId, Table>,
    pub failures: Failures,
    #[cfg(feature = "serde")]
    pub markers: Option<super::serde::Markers>,
}

impl Lua {
    /// Runs the finalizers that are left and drops all Rust values, unless someone is in the state.
    #[cold]
    pub(super) fn close_if_at_rest(&self) {
        if !self.shared.is_at_rest() {
            return;
        }
        self.state().is_disowned.set(false);
        let is_unwinding = std::thread::panicking();
        let finalized = catch_unwind(AssertUnwindSafe(|| {
            // Nobody is left to tell of a finalizer that halts.
            let _ = self.enter(|stack| {
                if is_unwinding {
                    return Ok(());
                }
                stack.context.queue_all_finalizers();
                let outcome = stack.context.run_queued_finalizers();
                stack.check(outcome)
            });
            self.with_context(|context| context.host().flush_all())
        }));
        let dropped = self.shared.close();
        drop(self.state().held.take());
        if let Some(panic) = finalized.err().or(dropped).filter(|_| !is_unwinding) {
            resume_unwind(panic);
        }
    }
}
