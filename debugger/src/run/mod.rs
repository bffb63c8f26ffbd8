//! Driving a launched program: running it in slices, and recording it between them.

mod checkpoints;
mod journey;
mod keeping;

use std::cell::RefMut;

use moonstep_vm::Halt;
use moonstep_vm::host::{Host, HostLog};
use moonstep_vm::runner::{ABANDONED, Failure, Outcome, Runner};

use self::checkpoints::{Pace, Saved};
use crate::timeline::{Errand, Newest, SLICE, Timeline};
use crate::{Debugger, Error, Frontend, Position, Session};

/// A program that a debugger has [launched](Debugger::launch), and its history.
///
/// Call [`proceed`](Self::proceed) and then [`close`](Self::close), as for a plain run. The front
/// end can travel from any stop in either, and afterwards the owner can [`travel`](Self::travel).
pub struct Run<F: Frontend + 'static> {
    debugger: Debugger<F>,
    lua: Runner,
    /// The session's number for it.
    number: u64,
    /// The oldest first.
    checkpoints: Vec<Saved>,
    pace: Pace,
    /// A replay is to leave a checkpoint just after this tick, for the next to start from.
    foothold: Option<u64>,
    /// Whether the script has ended, and the finalizers are next.
    is_closing: bool,
    /// After all that the script did, once it has ended.
    script_end: Option<Position>,
    /// It has been given up, and cannot go anywhere.
    is_over: bool,
    /// The log's size at the last checkpoint.
    log_size: usize,
    /// Whether the oldest checkpoint is of the start.
    is_whole: bool,
}

impl<F: Frontend + 'static> Debugger<F> {
    /// Takes over the state that it is attached to, whose script has been started. If the state's
    /// host is recorded in `log`, the run can go back.
    pub fn launch(&self, mut lua: Runner, log: Option<HostLog>) -> Run<F> {
        let is_recorded = log.is_some();
        let number = self.session().run;
        let budget = self.session().history_budget();
        log.iter().for_each(|log| log.wake_above(budget));
        self.session().timeline.log = log;
        self.session().coroutines.keeps_all = is_recorded;
        self.session().timeline.trail.open_since = lua.ticks();
        lua.inspect(|paused| self.session().arm_global_watches(paused));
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

    fn session(&self) -> RefMut<'_, Session> {
        self.debugger.session()
    }

    fn timeline(&self) -> RefMut<'_, Timeline> {
        RefMut::map(self.session(), |session| &mut session.timeline)
    }

    /// Runs on until the hook abandons the run, the script ends for the first time, or the state
    /// has closed.
    fn advance(&mut self) -> Outcome {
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
    fn note_end(&mut self, outcome: &Outcome) -> Result<(), Error> {
        let (ticks, mut session) = (self.lua.ticks(), self.debugger.session());
        let (timeline, end) = (&mut session.timeline, Position::start_of(ticks + 1));
        self.lua.inspect(|paused| timeline.verify(None, paused))?;
        let has_more = timeline.log.as_ref().is_some_and(HostLog::is_replaying);
        if has_more && self.is_closing && !timeline.is_cut_off(ticks) {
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
            // The hook has had to give up the log that the checkpoints lead on to.
            let is_cut = timeline.history.is_none() && !self.checkpoints.is_empty();
            drop(session);
            if is_cut {
                self.checkpoints.clear();
                self.is_whole = false;
            }
            self.keep_up(is_cut);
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
        self.keep_up(is_at_foothold && self.pace.is_worthwhile());
        Ok(())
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
