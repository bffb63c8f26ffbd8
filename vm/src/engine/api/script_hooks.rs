//! The hooks that scripts set with `debug.sethook`. `runtime/tracing.rs` calls them.

use super::{Activation, Context, Function, Return, Table, Thread, Value};
use crate::engine::error::Result;
use crate::engine::object::{HookEvents, Metamethod};

impl Context {
    /// Each thread's hook function, by thread. The keys are weak.
    pub(crate) fn hook_functions(&self) -> Result<Table<'_>> {
        if let Some(functions) = self.machine().tracing.functions {
            return Ok(Table::new(functions));
        }
        let (functions, metatable) = (self.new_table(0, 1)?, self.new_table(0, 1)?);
        let mode = Metamethod::NAMES[Metamethod::Mode as usize];
        self.set_privately(metatable, self.new_string(mode)?, self.new_string("k")?)?;
        self.set_metatable(functions, Some(metatable))?;
        self.machine().tracing.functions = Some(functions.0);
        Ok(functions)
    }

    /// A thread's hook function and what it is called for, if it has one.
    pub(crate) fn script_hook<'a>(&'a self, thread: Thread<'a>) -> Option<(Value<'a>, HookEvents)> {
        let thread = self.posed_as(thread).unwrap_or(thread);
        let events = thread.0.hook.events.get();
        let function = Value::new(self.machine().hook_function(thread.0));
        events.any().then_some((function, events))
    }

    /// Sets a thread's hook, or takes it away. End with [`return_hooked`](Self::return_hooked).
    pub(crate) fn set_script_hook<'a>(
        &'a self,
        thread: Thread<'a>,
        hook: Option<(Function<'a>, HookEvents)>,
    ) -> Result<()> {
        let (function, events) = hook.unzip();
        self.set(self.hook_functions()?, thread, function)?;
        thread.0.hook.events.set(events.unwrap_or_default());
        thread.0.hook.elapsed.set(0);
        Ok(())
    }

    /// Returns nothing from the function that has just set a hook, which may hear of that.
    pub(crate) fn return_hooked(&mut self) -> Result<Return> {
        let function = self.base().sub(1).get();
        let outcome = self.return_none()?;
        // If tracing was on already, this call came by the route that reports returns.
        if self.machine().start_tracing() {
            self.machine().trace_outcome(function, outcome)
        } else {
            Ok(outcome)
        }
    }

    /// Whether the running thread is in the hook that a script has set on it.
    pub fn is_in_script_hook(&self) -> bool {
        self.machine().thread.hook.is_running.get()
    }

    /// The number of the first local that a call or return hook is being shown, and their count.
    pub(crate) fn transferred(&self, activation: Activation) -> (u32, u32) {
        self.hook_stub_above(activation)
            .map_or((0, 0), |stub| (stub.extra.get(), stub.tail_calls.get()))
    }
}
