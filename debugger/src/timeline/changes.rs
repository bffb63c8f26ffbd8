//! What the user has changed at stops, which every replay must change again.

use moonstep_vm::inspect::{Allowance, Paused, WatchId, WatchedPlace};

use super::{Landmark, Writer};
use crate::evaluation::Bound;
use crate::{Error, Position};

/// The machine's name for the watch that has a replay stop where a change was made. No breakpoint
/// has this number.
pub(crate) const REPLAYED_WATCH: WatchId = WatchId(usize::MAX - 1);

pub(crate) struct Change {
    pub position: Position,
    pub code: Bound,
    /// If Ctrl-C ended it, this ends it in the same place.
    pub allowance: Allowance,
    /// Whether its results were kept alive for the rest of the stop.
    pub is_kept: bool,
    /// If the stop was for a write: what was watched, and a tick before that write began.
    pub watched: Option<(Vec<WatchedPlace>, u64)>,
    /// How it left the program.
    pub landmark: Landmark,
}

#[derive(Default)]
pub(crate) struct Changes {
    oldest_first: Vec<Change>,
    /// How many the program has had.
    made: usize,
    /// Whether the next one's watch has been set.
    pub is_watching: bool,
}

impl Changes {
    pub fn push(&mut self, change: Change) {
        self.oldest_first.push(change);
        self.made = self.oldest_first.len();
    }

    pub fn keep_last(&mut self) {
        if let Some(last) = self.oldest_first.last_mut() {
            last.is_kept = true;
        }
    }

    /// The program is at the checkpoint of this tick.
    pub fn rewind(&mut self, tick: u64) {
        self.made = self.count_before(tick);
        self.is_watching = false;
    }

    pub fn drop_before(&mut self, tick: u64) {
        let count = self.count_before(tick);
        self.oldest_first.drain(..count);
        self.made = self.made.saturating_sub(count);
    }

    fn count_before(&self, tick: u64) -> usize {
        (self.oldest_first).partition_point(|change| change.position.tick() < tick)
    }

    /// Who has made the last change that the program has had.
    pub fn last_writer(&self) -> Writer {
        Writer::User(self.made - 1)
    }

    pub fn next(&self) -> Option<&Change> {
        self.oldest_first.get(self.made)
    }

    /// Makes the next change, and says how it should have left the program.
    pub fn make_next(&mut self, paused: &mut Paused) -> Result<Landmark, Error> {
        let change = &self.oldest_first[self.made];
        // Any other failure is one that it had the first time too.
        if change.code.change(paused, change.allowance) == Err(Error::Interrupted) {
            return Err(Error::SearchInterrupted);
        }
        if change.is_kept {
            paused.keep_evaluated();
        }
        paused.unwatch_writes(REPLAYED_WATCH);
        (self.made, self.is_watching) = (self.made + 1, false);
        Ok(change.landmark)
    }
}
