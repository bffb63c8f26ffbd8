//! Keeping a run's history within its budget.

use std::time::Instant;

use moonstep_vm::host::HostLog;

use super::Run;
use super::checkpoints::{Saved, is_spare, least_useful};
use crate::timeline::History;
use crate::{Frontend, Position};

/// A checkpoint is due once the log has grown by this share of the budget, so that it can be cut.
const LOG_SHARE: usize = 8;

impl<F: Frontend + 'static> Run<F> {
    /// The program has paused. Takes a checkpoint if one is due, or `is_wanted`.
    pub(super) fn keep_up(&mut self, is_wanted: bool) {
        let budget = self.session().history_budget();
        let log_size = self.timeline().log.as_ref().map_or(0, HostLog::size);
        let is_urgent = log_size > self.log_size + budget / LOG_SHARE;
        if !(is_urgent || is_wanted || self.pace.is_due()) {
            return;
        }
        let most = if is_urgent {
            budget
        } else {
            budget.min(self.room().saturating_mul(2))
        };
        if self.lua.heap_bytes() <= most {
            self.take_checkpoint();
        } else if is_urgent {
            self.thin(budget, true);
        }
    }

    /// The memory that the history may take by now.
    fn room(&self) -> usize {
        let session = self.session();
        match session.timeline.newest {
            None => session.history_budget().min(self.pace.allowance()),
            Some(_) => session.history_budget(),
        }
    }

    pub(super) fn take_checkpoint(&mut self) {
        let (start, tick, room) = (Instant::now(), self.lua.ticks(), self.room());
        let heap_bytes = self.lua.heap_bytes();
        // Making room first keeps the peak within the budget, and has the same memory used again.
        self.thin(
            room.saturating_sub(self.pace.likely_size(heap_bytes)),
            false,
        );
        let before = self.lua.checkpoint_bytes();
        // With no memory for one, the run only has further to replay.
        if let Ok(state) = self.lua.checkpoint() {
            let mut session = self.debugger.session();
            let saved = Saved {
                tick,
                state,
                landmark: self.lua.inspect(|paused| session.timeline.landmark(paused)),
                tallies: session.breakpoints.save_tallies(tick),
            };
            let index = self.checkpoints.partition_point(|saved| saved.tick < tick);
            self.checkpoints.insert(index, saved);
        }
        self.is_whole &= !self.checkpoints.is_empty();
        let bytes = before..self.lua.checkpoint_bytes();
        let budget = self.session().history_budget();
        self.thin(budget, true);
        self.ready_room();
        self.pace.pay(start, bytes, heap_bytes);
    }

    /// Has memory made ready for the next checkpoint, and frees any that is beyond the room.
    pub(super) fn ready_room(&self) {
        (self.lua).shrink_checkpoint_room(self.room().saturating_sub(self.size()));
    }

    /// Gives up checkpoints until the history fits in `room`. If it `must`, the oldest history too.
    fn thin(&mut self, room: usize, must: bool) {
        let now = self.lua.ticks();
        let (origin, newest) = {
            let timeline = self.timeline();
            (timeline.origin, timeline.newest.map(|it| it.position))
        };
        let foci = [None, origin.filter(|_| newest.is_some()), newest];
        let foci = foci.map(|focus| focus.map_or(now, Position::tick));
        loop {
            let ticks: Vec<_> = self.checkpoints.iter().map(|saved| saved.tick).collect();
            let (size, bytes) = (self.size(), self.lua.checkpoint_bytes());
            let victim = least_useful(&ticks, &foci);
            // Only the present may cut the log, which a replay is reading.
            let can_cut = must && size > room && newest.is_none() && !ticks.is_empty();
            match victim.filter(|it| size > room || is_spare(it.1, ticks.len(), bytes)) {
                _ if can_cut && size - bytes > room / 2 => self.forget(1),
                Some((index, _)) => drop(self.checkpoints.remove(index)),
                None if can_cut => self.forget(1),
                None => break,
            }
        }
        self.forget(0);
    }

    fn size(&self) -> usize {
        let timeline = self.timeline();
        let log_size = timeline.log.as_ref().map_or(0, HostLog::size);
        self.lua.checkpoint_bytes() + log_size + timeline.trail.size()
    }

    /// Drops the oldest checkpoints and all that led on from them, and tells the session what is left.
    pub(super) fn forget(&mut self, count: usize) {
        self.checkpoints.drain(..count);
        let (now, mut session) = (self.lua.ticks(), self.debugger.session());
        let (budget, timeline) = (session.history_budget(), &mut session.timeline);
        let Some(log) = &timeline.log else { return };
        let (tick, cursor) = match self.checkpoints.first() {
            Some(oldest) => (oldest.tick, oldest.landmark.cursor),
            None => (now, log.cursor()),
        };
        log.drop_before(cursor);
        self.log_size = log.size();
        timeline.trail.drop_before(tick);
        timeline.changes.drop_before(tick);
        let oldest = Position::start_of(tick + 1);
        let is_first_loss = count > 0 && std::mem::take(&mut self.is_whole);
        timeline.history = self.checkpoints.first().map(|_| History {
            oldest,
            is_whole: self.is_whole,
            bytes: self.lua.checkpoint_bytes() + self.log_size + timeline.trail.size(),
            budget,
        });
        if is_first_loss && timeline.newest.is_none() {
            self.debugger.frontend().warned(&format!(
                "the history has outgrown its budget of {} MiB, so from now on its oldest part is \
                 dropped; it reaches back to {oldest}",
                budget >> 20
            ));
        }
    }
}
