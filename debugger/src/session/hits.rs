//! What comes of the breakpoints that were hit.

use super::{Notice, Session};
use crate::breakpoints::Effect;
use crate::{BreakpointId, Reason};

impl Session {
    /// Logs, deletes what was temporary, and says why to stop.
    pub(crate) fn settle(&mut self, effects: Vec<(BreakpointId, Effect)>) -> Option<Reason> {
        let (mut hit, mut failure) = (Vec::new(), None);
        for (id, effect) in effects {
            match effect {
                Effect::Nothing => continue,
                Effect::Fail(error) => {
                    failure.get_or_insert(Reason::ConditionFailed(id, error));
                    continue;
                }
                Effect::Log(message) => self.notices.push(Notice::Logged(id, message)),
                Effect::Stop => hit.push(id),
            }
            if self.timeline.seek.is_none() {
                self.delete_if_temporary(id);
            }
        }
        failure.or((!hit.is_empty()).then_some(Reason::Breakpoint(hit)))
    }

    pub(crate) fn delete_if_temporary(&mut self, id: BreakpointId) {
        if self.breakpoint(id).is_ok_and(|it| it.request.is_temporary) {
            self.delete_breakpoint(id).expect("it was just found");
        }
    }
}
