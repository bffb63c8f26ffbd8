//! What a front end is told, and what it may answer.

use crate::{Breakpoint, BreakpointId, Resume, Session, Source, Stop, Stopped};

/// Presents the debugger to a user or a client.
pub trait Frontend {
    /// Serves commands for as long as the program stays stopped.
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume;

    /// A breakpoint's status has changed: a chunk has loaded, or a watched variable has gone.
    fn breakpoint_changed(&mut self, _breakpoint: &Breakpoint) {}

    /// A chunk from this source has loaded, or one that was generated from it.
    fn loaded(&mut self, _source: &Source) {}

    /// The program has passed a log point.
    fn logged(&mut self, _id: BreakpointId, _message: &str) {}

    /// Something is amiss that stops nothing, such as a source map that cannot be used.
    fn warned(&mut self, _message: &str) {}

    /// Another thread has used a [`Waker`](moonstep_vm::host::Waker) while the program runs.
    fn woken(&mut self, _session: &mut Session) -> Wake {
        Wake::GoOn
    }
}

/// What a running program does after its front end has been woken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wake {
    /// It runs on, and so does any step.
    GoOn,
    /// It stops, as for Ctrl-C.
    Pause,
    /// As for [`Resume::Abandon`].
    Abandon,
}
