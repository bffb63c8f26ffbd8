//! Calling the hook when the clock reaches a tick, before anything else happens in that tick.
//!
//! While an alarm is set, native functions are called by the slow path, since the fast one counts
//! its tick without a poll.

use crate::engine::api::Event;
use crate::engine::error::Result;
use crate::engine::machine::Machine;
use crate::engine::object::flags;

impl Machine {
    pub fn set_alarm(&mut self, tick: Option<u64>) {
        self.clock.set_alarm(tick);
        self.choose_call_barrier();
    }

    pub fn choose_call_barrier(&mut self) {
        let is_slow = self.heap.is_traced || self.clock.has_alarm();
        self.call_barrier = self.foreign | if is_slow { flags::NATIVE } else { 0 };
    }

    /// Tells the hook if the alarm is due, at a place where it may look at the program.
    #[inline]
    pub fn sound_alarm(&mut self, is_in_native_work: bool) -> Result<()> {
        if self.clock.is_alarm_due() && !self.is_in_hook {
            self.notify_in(Event::Alarm, is_in_native_work)
        } else {
            Ok(())
        }
    }

    /// The same at a place where it may not.
    pub(super) fn sound_alarm_blindly(&mut self) {
        if self.clock.is_alarm_due()
            && let Some(mut hook) = self.outside.hook.take()
        {
            hook.alarm();
            self.outside.hook.set(Some(hook));
        }
    }
}
