//! The triggers of watches, each compiled once for a place that writes.

use std::rc::Rc;
use std::sync::{Arc, Weak};

use moonstep_compiler::{InstructionIndex, Proto};
use moonstep_vm::inspect::Paused;

use super::{Request, Trigger};
use crate::BreakpointId;
use crate::stack::frames::Level;

/// The most that are kept. A program can load new writers without end.
const MAX_KEPT: usize = 1000;

/// All that decides what the names in a condition mean.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    proto: *const Proto,
    shown: Option<InstructionIndex>,
    next: Option<InstructionIndex>,
}

/// The weak pointer keeps a place's address from being used for other code.
#[derive(Default)]
pub(crate) struct Writers(foldhash::HashMap<(BreakpointId, Place), (Weak<Proto>, Rc<Trigger>)>);

impl Writers {
    /// That of a watch, for the Lua frame that has written.
    pub fn trigger(
        &mut self,
        id: BreakpointId,
        request: &Request,
        paused: &Paused,
        level: Level,
    ) -> Rc<Trigger> {
        if self.0.len() == MAX_KEPT {
            self.0.clear();
        }
        let code = level.activation.code().expect("the frame is not native");
        let place = Place {
            proto: Arc::as_ptr(code.proto()),
            shown: level.instruction(),
            next: level.activation.instruction(),
        };
        let (_, trigger) = self.0.entry((id, place)).or_insert_with(|| {
            let trigger = Trigger::new(request, paused, level);
            (Arc::downgrade(code.proto()), Rc::new(trigger))
        });
        Rc::clone(trigger)
    }

    /// A watch has been changed or deleted.
    pub fn forget(&mut self, id: BreakpointId) {
        self.0.retain(|&(other, _), _| other != id);
    }
}
