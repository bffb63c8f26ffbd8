//! Counting hits in a run that can go back.
//!
//! A hit has the same number whichever way the program comes to it. Hits are numbered from where
//! their breakpoint was last set or changed, and those before that from the start of the history.
//! Each checkpoint keeps the counts that are known for its moment.

use super::Breakpoint;
use crate::{BreakpointId, Position};

/// Which breakpoints and watches the program is to heed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Attention {
    /// Only those with a hit count, which must not miss a hit.
    Counts,
    /// Those, and all that can stop it.
    Stops,
    #[default]
    All,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    /// Before the origin, at a count that nobody knows.
    Unknown,
    Before,
    After,
}

pub(crate) struct Tally {
    /// Where the breakpoint was last set or changed, and its hits then.
    origin: (Position, u64),
    /// Tells its counts from those that it had before that.
    revision: u64,
    side: Side,
    /// The newest hit that the user's own moves have passed.
    last: Position,
    /// All that the program has run after this tick, it ran with the breakpoint as it is now.
    pub settled_at: u64,
}

/// One breakpoint's count at a checkpoint.
pub(crate) struct SavedTally {
    id: BreakpointId,
    revision: u64,
    hits: u64,
    side: Side,
}

impl Attention {
    pub fn heeds(self, breakpoint: &Breakpoint) -> bool {
        let request = &breakpoint.request;
        request.is_enabled
            && match self {
                _ if request.hit_count.is_some() => true,
                Self::Counts => false,
                Self::Stops => request.log_message.is_none(),
                Self::All => true,
            }
    }
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            origin: (Position::START, 0),
            revision: 0,
            side: Side::After,
            last: Position::START,
            settled_at: 0,
        }
    }
}

impl Tally {
    /// The breakpoint has been set or changed `now`, when the run has been as far as `newest`.
    pub fn restart(&mut self, breakpoint: &Breakpoint, now: Position, newest: u64) {
        *self = Self {
            origin: (now, breakpoint.hits),
            revision: self.revision + 1,
            side: Side::After,
            last: self.last.max(now),
            settled_at: newest,
        };
    }

    pub fn count(&mut self, breakpoint: &mut Breakpoint, now: Position, attention: Attention) {
        let is_news = attention == Attention::All && now > self.last;
        if now > self.origin.0 {
            self.reach(breakpoint, now);
        }
        if is_news {
            self.last = now;
        }
        breakpoint.hits += u64::from(is_news || breakpoint.request.hit_count.is_some());
    }

    /// The program has come this far.
    pub fn reach(&mut self, breakpoint: &mut Breakpoint, now: Position) {
        if self.side != Side::After && now >= self.origin.0 {
            (breakpoint.hits, self.side) = (self.origin.1, Side::After);
        }
    }

    pub fn save(&self, breakpoint: &Breakpoint) -> Option<SavedTally> {
        (self.side != Side::Unknown).then_some(SavedTally {
            id: breakpoint.id,
            revision: self.revision,
            hits: breakpoint.hits,
            side: self.side,
        })
    }

    fn find<'a>(&self, id: BreakpointId, saved: &'a [SavedTally]) -> Option<&'a SavedTally> {
        (saved.iter()).find(|saved| (saved.id, saved.revision) == (id, self.revision))
    }

    /// Whether a replay from the checkpoint at `tick` knows the count by the time it is at `needed`.
    pub fn can_start(
        &self,
        id: BreakpointId,
        (tick, saved): (u64, &[SavedTally]),
        needed: Position,
    ) -> bool {
        self.find(id, saved).is_some() || (tick <= self.origin.0.tick() && self.origin.0 <= needed)
    }

    pub fn restore(&mut self, breakpoint: &mut Breakpoint, saved: &[SavedTally], is_oldest: bool) {
        (breakpoint.hits, self.side) = match self.find(breakpoint.id, saved) {
            Some(saved) => (saved.hits, saved.side),
            None if is_oldest => (0, Side::Before),
            None => (0, Side::Unknown),
        };
    }
}
