//! Following the watched variables that are in registers.

use moonstep_vm::inspect::Paused;

use super::Session;
use crate::breakpoints::Attention;
use crate::fields::News;
use crate::stack::frames::Marked;
use crate::tracker::Tracker;
use crate::watches::LocalWatch;
use crate::{BreakpointId, Position};

pub(super) const LEFT_SCOPE: &str = "the variable has left its scope";

impl Session {
    /// A seek leaves out the watches that it does not heed, unless it might miss their end.
    pub(super) fn follows(&self, watch: &LocalWatch) -> bool {
        let seek = self.timeline.seek.as_ref();
        let is_uncharted =
            watch.died.is_none() && seek.is_some_and(|seek| seek.opens > watch.until.tick());
        !watch.is_dead
            && (self.breakpoints.attention == Attention::All
                || self.breakpoints.heeds(watch.id)
                || seek.is_some_and(|seek| seek.is_open)
                || is_uncharted)
    }

    fn followed_watches(&self) -> Vec<usize> {
        let all = 0..self.local_watches.len();
        all.filter(|&index| self.follows(&self.local_watches[index]))
            .collect()
    }

    /// The writes to registers that the last instruction made.
    pub(crate) fn register_writes(
        &mut self,
        at: &Marked,
        paused: &mut Paused,
    ) -> Vec<(BreakpointId, News)> {
        let mut writes = self.fields_changed_at(at, paused);
        for index in self.followed_watches() {
            let watch = &mut self.local_watches[index];
            writes.extend(watch.finish_write(at, paused).map(|it| (watch.id, it)));
        }
        writes
    }

    /// Ends the watches whose variables have left their registers, or will if the instruction `is_next`.
    pub(crate) fn pass_local_watches(&mut self, at: &Marked, paused: &Paused, is_next: bool) {
        if !self.local_watches.is_empty() {
            let now = Position::of(paused);
            self.end_local_watches(now, paused, |watch| !watch.pass(at, paused, now, is_next));
        }
    }

    pub(super) fn end_lost_locals(&mut self, now: Position, paused: &Paused) {
        self.end_local_watches(now, paused, |watch| {
            watch.until = watch.until.max(now);
            watch.is_lost(paused, now)
        });
    }

    fn end_local_watches(
        &mut self,
        now: Position,
        paused: &Paused,
        mut has_ended: impl FnMut(&mut LocalWatch) -> bool,
    ) {
        for index in self.followed_watches() {
            let watch = &mut self.local_watches[index];
            if has_ended(watch) {
                watch.end(paused, now);
                let (id, is_shared) = (watch.id, watch.is_shared);
                self.mark_all();
                if !is_shared {
                    self.declare_gone(id, LEFT_SCOPE);
                }
            }
        }
    }

    /// The user's code has run, and a closure that it made may have captured a watched variable.
    pub(crate) fn notice_captures(&mut self, now: Position, paused: &Paused) {
        let watches = self.local_watches.iter_mut();
        for watch in watches.filter(|it| it.since <= now && it.died.is_none_or(|died| now < died)) {
            if let Some(level) = watch.tracker.find(paused) {
                watch.notice_capture(paused, level);
            }
        }
    }

    /// Takes up the watches that a replay has not followed so far.
    pub(super) fn resume_local_watches(&mut self, now: Position, paused: &Paused) {
        for watch in &mut self.local_watches {
            watch.resume(paused, now);
        }
    }

    /// A watch that has yet to learn when its variable was born, and a position after that.
    pub(crate) fn watch_without_birth(&self) -> Option<(BreakpointId, Tracker, Position)> {
        let watch = self.local_watches.iter().find(|it| !it.is_birth_known)?;
        Some((watch.id, watch.tracker.clone(), watch.since))
    }

    pub(crate) fn set_birth(&mut self, id: BreakpointId, birth: Position) {
        for watch in self.local_watches.iter_mut().filter(|it| it.id == id) {
            (watch.since, watch.is_birth_known) = (birth, true);
        }
    }
}
