//! Watches of fields in the global scope, such as `game.player.score`, whose tables need not exist yet.
//!
//! Until its table does, such a watch is on the nearest part of the way there that exists:
//! `game.player`, or else `game`. A write to that stops nothing, and has the watch try again.

use moonstep_vm::inspect::{Binding, FrameAddress, Paused};

use super::{Session, evaluated_field};
use crate::evaluation::{Code, Compiled};
use crate::proxies::watch_field;
use crate::watch_target::WatchTarget;
use crate::watches::watch_id;
use crate::{BreakpointId, Status, Target};

impl Session {
    /// Sets a watch in the global scope, which is armed as soon as it can be.
    #[cfg(feature = "dap")]
    pub(crate) fn await_watch(
        &mut self,
        request: crate::Request,
    ) -> Result<crate::Breakpoint, crate::Error> {
        if let Target::Watch(text) = &request.target
            && let WatchTarget::Field { .. } = WatchTarget::parse(text)?
        {
            request.check()?;
            let id = self.breakpoints.add(request);
            self.awaited_watches.push(id);
            return self.bind_newest(id);
        }
        self.add_breakpoint(request)
    }

    /// A search leaves them as they are, since it ends somewhere else.
    pub(super) fn arm_awaited_watches(&mut self, paused: &mut Paused) {
        if self.timeline.seek.is_none() {
            let mut awaited = std::mem::take(&mut self.awaited_watches);
            awaited.retain(|&id| self.arm_awaited_watch(id, paused).is_none());
            self.awaited_watches = awaited;
        }
    }

    /// Gives nothing if the watch has to wait on.
    fn arm_awaited_watch(&mut self, id: BreakpointId, paused: &mut Paused) -> Option<()> {
        let Target::Watch(text) = self.breakpoint(id).ok()?.request.target.clone() else {
            return None;
        };
        paused.unwatch_writes(watch_id(id));
        let (mut target, mut is_whole) = (WatchTarget::parse(&text).ok()?, true);
        while self.look_in_globals(&target, paused).is_none() {
            let WatchTarget::Field { table, .. } = target else {
                return None;
            };
            (target, is_whole) = (WatchTarget::parse(table).ok()?, false);
        }
        let gap = watch_field(
            paused,
            watch_id(id),
            evaluated_field(paused).ok()?,
            self.budget,
        );
        is_whole.then_some(())?;
        self.warn_of_gap(id, gap);
        self.breakpoints.get_mut(id).ok()?.status = Status::Watching;
        Some(())
    }

    /// Evaluates the target's table and key, if it has them. It needs no frame.
    fn look_in_globals(&self, target: &WatchTarget, paused: &mut Paused) -> Option<()> {
        let text = target.table_and_key();
        let code = Compiled::new(Code::Expression(text.as_bytes()), &[]).ok()?;
        let bindings = Vec::from_iter(code.main.upvalues.iter().map(|_| Binding::Globals));
        let thread = paused.running_thread().id();
        let address = FrameAddress { thread, level: 0 };
        code.look(paused, &bindings, address, self.budget).ok()?;
        evaluated_field(paused).ok().map(drop)
    }
}
