//! Numbering and listing coroutines.

use std::collections::BTreeMap;

use moonstep_vm::inspect::{Paused, Status, Thread, ThreadId};

use crate::{CoroutineNumber, Frame};

/// A thread of the program's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coroutine {
    /// Its number.
    pub number: CoroutineNumber,
    /// How a variable that holds it is shown, such as `thread: 0x0000002a (suspended)`.
    pub value: String,
    /// What it is doing. A dead one is listed only while it has the frames of its error.
    pub status: Status,
    /// Its innermost Lua frame. It has none before it starts.
    pub frame: Option<Frame>,
    /// Whether frame numbers are now those of this coroutine.
    pub is_selected: bool,
}

#[derive(Default)]
pub(crate) struct Numbers {
    known: BTreeMap<ThreadId, CoroutineNumber>,
    last: CoroutineNumber,
    /// How many were left when the collected were last dropped.
    survivors: usize,
    /// In a run that can go back, a coroutine that is gone may be seen again.
    pub keeps_all: bool,
}

impl Numbers {
    pub fn number_of(&mut self, paused: &Paused, thread: Thread) -> CoroutineNumber {
        if thread.id() == paused.main_thread().id() {
            return 0;
        }
        if self.known.len() > 2 * self.survivors && !self.keeps_all {
            self.known.retain(|&id, _| paused.thread(id).is_some());
            self.survivors = self.known.len();
        }
        *self.known.entry(thread.id()).or_insert_with(|| {
            self.last += 1;
            self.last
        })
    }
}

/// The threads that are worth showing, the oldest first.
pub(crate) fn listed<'a>(paused: &'a Paused) -> impl Iterator<Item = Thread<'a>> {
    paused.threads().filter(|&thread| {
        thread.status() != Status::Dead || paused.activations(thread).next().is_some()
    })
}
