//! The tallies of all breakpoints, as a replay saves and restores them.

use super::{Attention, Breakpoint, Breakpoints, SavedTally, Tally};
use crate::{BreakpointId, Position};

impl Breakpoints {
    pub fn heeds(&self, id: BreakpointId) -> bool {
        self.get(id).is_ok_and(|it| self.attention.heeds(it))
    }

    /// The breakpoints that have a hit count.
    fn counted(&mut self) -> impl Iterator<Item = (&mut Breakpoint, &mut Tally)> {
        let all = self.list.iter_mut().zip(&mut self.tallies);
        all.filter(|(breakpoint, _)| Attention::Counts.heeds(breakpoint))
    }

    pub fn reach(&mut self, now: Position) {
        self.counted().for_each(|(it, tally)| tally.reach(it, now));
    }

    /// The counts for a checkpoint at `tick`, where the program is.
    pub fn save_tallies(&mut self, tick: u64) -> Vec<SavedTally> {
        self.reach(Position::start_of(tick));
        let saved = self.counted().filter_map(|(it, tally)| tally.save(it));
        saved.collect()
    }

    pub fn can_start(&mut self, checkpoint: (u64, &[SavedTally]), needed: Position) -> bool {
        (self.counted()).all(|(it, tally)| tally.can_start(it.id, checkpoint, needed))
    }

    pub fn restore_tallies(&mut self, saved: &[SavedTally], is_oldest: bool) {
        (self.counted()).for_each(|(it, tally)| tally.restore(it, saved, is_oldest));
    }

    /// After this tick, the program has stopped wherever today's breakpoints would stop it.
    pub fn settled_at(&self) -> u64 {
        let all = self.list.iter().zip(&self.tallies);
        let stopping = all.filter(|(breakpoint, _)| Attention::Stops.heeds(breakpoint));
        let ticks = stopping.map(|(_, tally)| tally.settled_at);
        ticks.max().unwrap_or(0)
    }
}
