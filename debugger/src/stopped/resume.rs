//! The end of a stop.

use crate::Move;

/// How a stop ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    /// The program runs on.
    Move(Move),
    /// It makes the travel that [`Stopped::travel`](crate::Stopped::travel) has planned. Only that may give this answer.
    Travel,
    /// The run fails with [`Halt::Abandoned`](moonstep_vm::Halt::Abandoned), and no more Lua code
    /// runs. To restart, make a new state and [`attach_to`](crate::Debugger::attach_to) it.
    Abandon,
}
