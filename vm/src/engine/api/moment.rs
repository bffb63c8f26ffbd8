//! Where a run is in time.
//!
//! Calls and backward jumps are ticks. So within one tick a run only goes forward in a function, or
//! back out of it, and the tick, the nesting and the instruction put all its moments in order.

use moonstep_compiler::InstructionIndex;

use super::{Context, Event};

/// A moment of a run. No mark or watch changes it, so a replay has the same ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// How many ticks have passed.
    pub tick: u64,
    /// The innermost function's [nesting](super::Activation::nesting).
    pub nesting: usize,
    /// The instruction that it is at, or 0 if it is native.
    pub instruction: InstructionIndex,
    /// How far it has come with that.
    pub phase: Phase,
}

/// The parts of running one instruction, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// It has not begun: [`Event::Mark`].
    Before,
    /// Something else has called the hook, such as Ctrl-C.
    Working,
    /// A call has ended: [`Event::Returned`] or [`Event::Unwound`].
    Returned,
    /// It is storing a value: [`Event::Written`], and any moment outside the hook.
    Writing,
    /// It has failed: [`Event::Error`].
    Failed,
}

impl Event {
    pub(in crate::engine) fn phase(&self) -> Phase {
        match self {
            Self::Mark => Phase::Before,
            Self::Interrupted | Self::Woken | Self::Alarm | Self::Requested | Self::Loaded(_) => {
                Phase::Working
            }
            Self::Returned | Self::Unwound => Phase::Returned,
            Self::Written(_) => Phase::Writing,
            Self::Error { .. } => Phase::Failed,
        }
    }
}

impl Context {
    /// The present moment. Time stands still while the hook evaluates code.
    #[inline]
    pub fn moment(&self) -> Moment {
        let clock = &self.machine().clock;
        clock.evaluating_at.unwrap_or_else(|| {
            let thread = self.running_thread();
            let innermost = self.innermost_activation(thread);
            Moment {
                tick: clock.ticks(),
                nesting: innermost.map_or_else(|| thread.0.frames_beneath(), |it| it.nesting()),
                instruction: innermost.and_then(|it| it.instruction()).unwrap_or(0),
                phase: clock.phase,
            }
        })
    }

    /// The serial number of the newest object. Serial numbers only grow.
    pub fn last_serial(&self) -> u64 {
        self.machine().heap.serial.last()
    }

    /// A few counts, in which two runs that have parted are likely to differ.
    pub fn fingerprint(&self) -> [u64; 4] {
        let (bytes, random) = (self.bytes_in_use() as u64, self.machine().random[0]);
        [self.ticks(), self.last_serial(), bytes, random]
    }
}
