//! Saving a state and going back to it, and what replaying needs besides.

use std::time::Duration;

use super::{Failure, Phase, Runner, out_of_memory};
use crate::engine::{Checkpoint as Saved, Paused};

/// A saved moment of a state. The host is not part of it: what was written stays written.
pub struct Checkpoint {
    saved: Saved,
    phase: Phase,
}

impl Runner {
    /// Saves the whole state, paused or not.
    pub fn checkpoint(&self) -> Result<Checkpoint, Failure> {
        Ok(Checkpoint {
            saved: self.program.checkpoint().map_err(|_| out_of_memory())?,
            phase: self.phase,
        })
    }

    /// The bytes of Lua values and code, garbage included. A checkpoint takes up to about as many.
    pub fn heap_bytes(&mut self) -> usize {
        self.program.context().bytes_in_use()
    }

    /// The memory that all of this state's checkpoints need together.
    pub fn checkpoint_bytes(&self) -> usize {
        self.program.checkpoint_bytes()
    }

    /// Frees the room that dropped checkpoints have left for later ones, but for about `spare` bytes.
    pub fn shrink_checkpoint_room(&self, spare: usize) {
        self.program.shrink_checkpoint_room(spare);
    }

    /// Puts the state back as it was at a checkpoint, any number of times.
    ///
    /// # Panics
    /// If the checkpoint is another state's.
    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        assert!(
            self.program.restore(&checkpoint.saved),
            "the checkpoint is another state's"
        );
        self.phase = checkpoint.phase;
    }

    /// Shows `look` the state as a hook would see it, while nothing runs.
    pub fn inspect<T>(&mut self, look: impl FnOnce(&mut Paused) -> T) -> T {
        self.program.context().inspect(look)
    }

    /// Lifts the time limit, and returns what was left of it. A hook can put it back.
    pub fn take_time_limit(&mut self) -> Option<Duration> {
        self.program.context().set_timeout(None);
        self.limits.time.take()
    }
}
