//! Driving a launched program: running it in slices, and recording it between them.

use std::cell::RefMut;
use std::time::Instant;

use moonstep_vm::Halt;
use moonstep_vm::host::{Host, HostLog};
use moonstep_vm::runner::{Failure, Outcome, Runner};

use super::checkpoints::{Pace, Saved, is_spare, least_useful};
use super::{Errand, History, Newest, Position, Timeline};
use crate::{Debugger, Error, Frontend, Session};

/// The ticks between two pauses.
const SLICE: u64 = 20_000;
/// A checkpoint is due once the log has grown by this share of the budget, so that it can be cut.
const LOG_SHARE: usize = 8;

pub(super) const ABANDONED: Outcome = Err(Failure::Halted(Halt::Abandoned));

/// A program that a debugger has [launched](Debugger::launch), and its history.
///
/// Call [`proceed`](Self::proceed) and then [`close`](Self::close), as for a plain run. The front
/// end can travel from any stop in either, and afterwards the owner can [`travel`](Self::travel).
pub struct Run<F: Frontend + 'static> {
    pub(super) debugger: Debugger<F>,
    pub(super) lua: Runner,
    /// The session's number for it.
    pub(super) number: u64,
    /// The oldest first.
    pub(super) checkpoints: Vec<Saved>,
    pub(super) pace: Pace,
    /// A replay is to leave a checkpoint just after this tick, for the next to start from.
    pub(super) foothold: Option<u64>,
    /// Whether the script has ended, and the finalizers are next.
    pub(super) is_closing: bool,
    /// After all that the script did, once it has ended.
    pub(super) script_end: Option<Position>,
    /// It has been given up, and cannot go anywhere.
    pub(super) is_over: bool,
    /// The log's size at the last checkpoint.
    log_size: usize,
    is_whole: bool,
}

impl<F: Frontend + 'static> Debugger<F> {
    /// Takes over the state that it is attached to, whose script has been started. If the state's
    /// host is recorded in `log`, the run can go back.
    pub fn launch(&self, mut lua: Runner, log: Option<HostLog>) -> Run<F> {
        let is_recorded = log.is_some();
        let number = self.session().run;
        self.session().timeline.log = log;
        self.session().coroutines.keeps_all = is_recorded;
        self.session().timeline.trail.open_since = lua.ticks();
        let mut run = Run {
            debugger: self.share(),
            lua,
            number,
            checkpoints: Vec::new(),
            pace: Pace::new(),
            foothold: None,
            is_closing: false,
            script_end: None,
            is_over: false,
            log_size: 0,
            is_whole: true,
        };
        if is_recorded {
            run.take_checkpoint();
        }
        run
    }
}

impl<F: Frontend + 'static> Run<F> {
    /// Runs the script until it first ends, or is abandoned.
    pub fn proceed(&mut self) -> Outcome {
        if self.script_end.is_some() || self.is_over {
            return Ok(());
        }
        self.drive_or_fail()
    }

    /// Runs the finalizers that are left, and says if one halted.
    pub fn close(&mut self) -> Outcome {
        if self.script_end.is_none() || self.is_over || self.timeline().has_ended {
            return self.lua.finalize();
        }
        self.drive_or_fail()
    }

    /// Lends the state's host, for input and output that are not the program's.
    pub fn with_host<T>(&mut self, action: impl FnOnce(&mut dyn Host) -> T) -> T {
        let _aside = self.timeline().log.as_ref().map(HostLog::aside);
        action(&mut *self.lua.host())
    }

    /// Takes a checkpoint every so many ticks, in place of by what they cost. This is for tests.
    pub fn set_checkpoint_interval(&mut self, ticks: u64) {
        self.pace.fixed_ticks = Some(ticks);
    }

    fn drive_or_fail(&mut self) -> Outcome {
        self.drive()
            .unwrap_or_else(|error| Err(Failure::Error(error.to_string().into_bytes())))
    }

    pub(super) fn session(&self) -> RefMut<'_, Session> {
        self.debugger.session()
    }

    pub(super) fn timeline(&self) -> RefMut<'_, Timeline> {
        RefMut::map(self.session(), |session| &mut session.timeline)
    }

    /// Runs on until the hook abandons the run, the script ends for the first time, or the state
    /// has closed.
    pub(super) fn advance(&mut self) -> Outcome {
        while !self.is_closing {
            let (slice, goal) = self.next_slice();
            let outcome = self.lua.proceed(slice);
            match outcome {
                Err(Failure::Halted(Halt::Paused)) => {
                    if let Err(error) = self.pause(goal) {
                        self.timeline().errand = Some(Errand::Retreat(error));
                        return ABANDONED;
                    }
                }
                Err(Failure::Halted(Halt::Abandoned)) => return outcome,
                _ if self.script_end.is_some() => self.is_closing = true,
                _ => return outcome,
            }
        }
        self.lua.finalize()
    }

    /// The script or its finalizers have ended, in one of the user's own moves.
    pub(super) fn note_end(&mut self, outcome: &Outcome) -> Result<(), Error> {
        let (ticks, mut session) = (self.lua.ticks(), self.debugger.session());
        let (timeline, end) = (&mut session.timeline, Position::start_of(ticks + 1));
        self.lua.inspect(|paused| timeline.verify(None, paused))?;
        if timeline.log.as_ref().is_some_and(HostLog::is_replaying) && self.is_closing {
            return Err(Error::Diverged("the replay ended before the run".into()));
        }
        if *outcome == Err(Failure::Halted(Halt::TimedOut)) {
            timeline.cutoff.get_or_insert(ticks);
        }
        if self.is_closing {
            timeline.has_ended = true;
            timeline.newest = Some(Newest {
                position: end,
                landmark: None,
            });
        } else {
            (self.is_closing, self.script_end) = (true, Some(end));
        }
        session.now = end;
        Ok(())
    }

    /// How many ticks to run for, and the checkpoint that a replay will then be at, if any.
    fn next_slice(&mut self) -> (u64, Option<usize>) {
        if self.timeline().log.is_none() {
            return (u64::MAX, None);
        }
        let (now, slice) = (self.lua.ticks(), self.pace.fixed_ticks.unwrap_or(SLICE));
        let next = self.checkpoints.partition_point(|saved| saved.tick <= now);
        match self.checkpoints.get(next).map(|saved| saved.tick - now - 1) {
            Some(distance) if distance <= slice => (distance, Some(next)),
            _ => (slice, None),
        }
    }

    fn pause(&mut self, goal: Option<usize>) -> Result<(), Error> {
        let (now, mut session) = (self.lua.ticks(), self.debugger.session());
        let (budget, timeline) = (session.history_budget(), &mut session.timeline);
        self.pace.forgive(std::mem::take(&mut timeline.idle_time));
        if timeline.seek.is_none() {
            timeline.newest.take_if(|it| it.position.tick() < now);
        }
        let Some(newest) = timeline.newest else {
            (self.lua).inspect(|paused| timeline.trail.extend(paused, budget));
            let log_size = timeline.log.as_ref().map_or(0, HostLog::size);
            drop(session);
            if self.pace.is_due() || log_size > self.log_size + budget / LOG_SHARE {
                self.take_checkpoint();
            }
            return Ok(());
        };
        if now >= newest.position.tick() {
            return Ok(());
        }
        let known = goal.or_else(|| self.checkpoints.iter().position(|saved| saved.tick == now));
        let expected = known.map(|index| self.checkpoints[index].landmark);
        (self.lua).inspect(|paused| timeline.verify(expected, paused))?;
        if let Some(index) = known {
            self.checkpoints[index].tallies = session.breakpoints.save_tallies(now);
            self.pace.restart();
            return Ok(());
        }
        drop(session);
        let is_at_foothold = self.foothold.take_if(|tick| *tick <= now).is_some();
        if self.pace.is_due() || (is_at_foothold && self.pace.is_worthwhile()) {
            self.take_checkpoint();
        }
        Ok(())
    }

    fn take_checkpoint(&mut self) {
        let (start, tick) = (Instant::now(), self.lua.ticks());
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
        } else {
            self.is_whole &= !self.checkpoints.is_empty();
        }
        self.thin(tick);
        self.pace.pay(start);
    }

    /// Gives up checkpoints, and if need be the oldest history, until the rest fits the budget.
    fn thin(&mut self, now: u64) {
        let (budget, is_present) = {
            let session = self.session();
            (session.history_budget(), session.timeline.newest.is_none())
        };
        let foci = {
            let timeline = self.timeline();
            let others = [timeline.origin, timeline.newest.map(|it| it.position)];
            others.map(|position| position.map_or(now, |position| position.tick()))
        };
        loop {
            let ticks: Vec<_> = self.checkpoints.iter().map(|saved| saved.tick).collect();
            let (size, bytes) = (self.size(), self.lua.checkpoint_bytes());
            let victim = least_useful(&ticks, &[now, foci[0], foci[1]]);
            // Only the present may cut the log, which a replay is reading.
            let can_cut = size > budget && is_present && !ticks.is_empty();
            match victim.filter(|it| size > budget || is_spare(it.1, ticks.len(), bytes)) {
                _ if can_cut && size - bytes > budget / 2 => self.forget(1),
                Some((index, _)) => drop(self.checkpoints.remove(index)),
                None if can_cut => self.forget(1),
                None => break,
            }
        }
        self.forget(0);
        (self.lua).shrink_checkpoint_room(budget.saturating_sub(self.size()));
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

impl<F: Frontend + 'static> Drop for Run<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        if self.session().run == self.number {
            *self.timeline() = Timeline::default();
        }
    }
}
