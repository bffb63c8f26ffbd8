//! Watches of fields in the global scope, such as `game.player.score`, whose tables need not exist yet.
//!
//! Until its table does, such a watch is on the nearest part of the way there that exists:
//! `game.player`, or else `game`. A write to that stops nothing, and has the watch try again.

use moonstep_vm::inspect::{Binding, FrameAddress, Paused};

use super::{Session, evaluated_field};
use crate::evaluation::{Code, Compiled};
use crate::fields::Field;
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

    /// One that has a write to hear of waits for that, which it would otherwise take for its own field's.
    pub(super) fn arm_awaited_watches(&mut self, paused: &mut Paused) {
        for id in self.awaited_watches.clone() {
            if !paused.pending_writes().any(|it| it.id == watch_id(id)) {
                self.arm_awaited_watch(id, paused);
            }
        }
    }

    /// Gives nothing if the watch has to wait on. A search leaves it so, since it ends somewhere else.
    pub(super) fn arm_awaited_watch(
        &mut self,
        id: BreakpointId,
        paused: &mut Paused,
    ) -> Option<()> {
        let watch = self
            .breakpoint(id)
            .ok()
            .filter(|_| self.timeline.seek.is_none())?;
        let Target::Watch(text) = watch.request.target.clone() else {
            return None;
        };
        let (mut target, mut is_whole) = (WatchTarget::parse(&text).ok()?, true);
        let field = loop {
            if let Some(field) = self.look_in_globals(&target, paused) {
                break field;
            }
            let WatchTarget::Field { table, .. } = target else {
                return None;
            };
            (target, is_whole) = (WatchTarget::parse(table).ok()?, false);
        };
        self.follow_field(watch_id(id), field, paused);
        is_whole.then_some(())?;
        self.awaited_watches.retain(|&other| other != id);
        self.breakpoints.get_mut(id).ok()?.status = Status::Watching;
        Some(())
    }

    /// The field that the target names, if there is one to follow. It needs no frame.
    fn look_in_globals(&self, target: &WatchTarget, paused: &mut Paused) -> Option<Field> {
        let text = target.table_and_key();
        let code = Compiled::new(Code::Expression(text.as_bytes()), &[]).ok()?;
        let bindings = Vec::from_iter(code.main.upvalues.iter().map(|_| Binding::Globals));
        let thread = paused.running_thread().id();
        let address = FrameAddress { thread, level: 0 };
        code.look(paused, &bindings, address, self.budget).ok()?;
        Some(
            evaluated_field(paused, self.budget, target.lookup())
                .ok()?
                .0,
        )
    }
}
