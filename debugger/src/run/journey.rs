//! Carrying out a travel: searching the past, window by window, and landing.

use std::ops::Range;

use moonstep_vm::inspect::Context;
use moonstep_vm::runner::{ABANDONED, Outcome};

use super::Run;
use crate::timeline::{
    Arrival, Back, Errand, Findings, Goal, History, Plan, Purpose, SLICE, Scan, Seek, Travel,
};
use crate::{Error, Frontend, Position, Reason};

/// The ticks in a search's first window, and how many times as many are in each next one.
const FIRST_WINDOW: u64 = 32;
const WIDENING: u64 = 16;
/// Windows that would be longer than this go from checkpoint to checkpoint.
const LONG_WINDOW: u64 = 200_000;
/// The ticks from a foothold to the window that it is for, of which a slice may take half.
const FOOTHOLD_LEAD: u64 = 2 * SLICE;

/// Why a journey has ended before its landing.
enum Setback {
    /// The user has given up the run.
    Abandoned,
    Failed(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl<F: Frontend + 'static> Run<F> {
    /// Goes back from the end of the program, which has been [closed](Self::close). It returns when
    /// the program is at its end again, or has been abandoned. After an error it has not moved.
    pub fn travel(&mut self, travel: Travel) -> Result<Outcome, Error> {
        let (limit, script_end) = self.ends()?;
        let goal = match travel {
            Travel::Goto(target) => {
                let history = self.timeline().history()?;
                return self.leave_end(Plan::goto(target, history, limit)?);
            }
            Travel::Back(Back::Continue) => Goal::Nothing,
            Travel::Back(Back::Into) => Goal::Step,
            Travel::Back(_) => Goal::Instruction(script_end, Travel::Back(Back::Over)),
            Travel::Why { expression, .. } => {
                crate::watch_target::WatchTarget::parse(&expression)?;
                let frame = 0;
                Goal::Instruction(script_end, Travel::Why { frame, expression })
            }
        };
        self.leave_end(Plan::Search { goal, limit })
    }

    /// From the end of the program, shows `start` the oldest moment and replays all since.
    pub(crate) fn review(&mut self, start: Box<dyn FnOnce(&Context)>) -> Result<Outcome, Error> {
        self.ends()?;
        self.leave_end(Plan::Review(start))
    }

    pub(crate) fn history(&self) -> Option<History> {
        self.session().history()
    }

    /// What a review would replay, and the run's seed.
    pub(crate) fn history_and_seed(&mut self) -> Result<(History, u64), Error> {
        self.ends()?;
        let history = self.timeline().history()?;
        Ok((history, self.lua.inspect(|paused| paused.run_seed())))
    }

    /// Where the program ended, and where its script did.
    fn ends(&self) -> Result<(Position, Position), Error> {
        let session = self.session();
        let timeline = &session.timeline;
        if session.run != self.number || self.is_over {
            let refusal = "that run has been given up, and its history with it";
            return Err(Error::Invalid(refusal.to_owned()));
        }
        timeline.history()?;
        let end = timeline.newest.filter(|_| timeline.has_ended);
        let ends = end.map(|end| end.position).zip(self.script_end);
        ends.ok_or_else(|| Error::Invalid("the program has not ended".to_owned()))
    }

    fn leave_end(&mut self, plan: Plan) -> Result<Outcome, Error> {
        let mut timeline = self.timeline();
        (timeline.origin, timeline.errand) = (None, Some(Errand::Travel(plan)));
        timeline.answer = None;
        drop(timeline);
        let outcome = self.drive();
        self.session().stand_at_end();
        outcome.map(|outcome| {
            if outcome == ABANDONED {
                outcome
            } else {
                Ok(())
            }
        })
    }

    /// Runs the program, through all the travels that its stops ask for, to its next end.
    pub(super) fn drive(&mut self) -> Result<Outcome, Error> {
        loop {
            let errand = self.timeline().errand.take();
            let setback = match errand {
                Some(Errand::Travel(plan)) => match self.set_out(plan) {
                    Ok(true) => continue,
                    Ok(false) => return Ok(Ok(())),
                    Err(setback) => setback,
                },
                Some(Errand::Retreat(error)) => Setback::Failed(error),
                Some(Errand::Scanned) | None => {
                    let outcome = self.advance();
                    if self.timeline().errand.is_some() {
                        continue;
                    }
                    match self.conclude(&outcome) {
                        Ok(()) => return Ok(outcome),
                        Err(setback) => setback,
                    }
                }
            };
            match setback {
                Setback::Failed(error) => self.retreat(error)?,
                Setback::Abandoned => {
                    self.is_over = true;
                    return Ok(ABANDONED);
                }
            }
        }
    }

    /// The program has come back with no errand.
    fn conclude(&mut self, outcome: &Outcome) -> Result<(), Setback> {
        if *outcome == ABANDONED {
            return Err(Setback::Abandoned);
        }
        let missed = match &self.timeline().seek {
            Some(Seek {
                purpose: Purpose::Land(arrival),
                ..
            }) => Some((arrival.position, arrival.reason.clone())),
            _ => None,
        };
        Err(Setback::Failed(match missed {
            None => return Ok(self.note_end(outcome)?),
            Some((position, Reason::Goto | Reason::Start)) => {
                Error::Invalid(format!("no statement ran at or after {position}"))
            }
            Some((position, _)) => Error::Diverged(format!("the replay ended before {position}")),
        }))
    }

    /// Readies the landing that a plan ends in. Says whether there is one.
    fn set_out(&mut self, plan: Plan) -> Result<bool, Setback> {
        let history = self.timeline().history()?;
        self.ready_room();
        self.find_births()?;
        let arrival = match plan {
            Plan::Goto(target) => Arrival::new(target, Reason::Goto),
            Plan::Search { goal, limit } => match (self.search(&goal, limit)?, goal) {
                (Some(found), Goal::Write(question)) => Arrival {
                    question: Some(question),
                    ..found
                },
                (Some(found), _) => found,
                (None, Goal::Write(question)) => {
                    return Err(question.unanswered(history.is_whole).into());
                }
                (None, _) => Arrival::new(history.oldest, Reason::Start),
            },
            Plan::Review(start) => {
                self.replay_all(start)?;
                let Some(origin) = self.timeline().origin else {
                    return Ok(false);
                };
                Arrival::new(origin, Reason::Reviewed)
            }
        };
        self.land(arrival);
        Ok(true)
    }

    /// Readies the way back to where the user was, or else fails with the error.
    fn retreat(&mut self, error: Error) -> Result<(), Error> {
        let (seek, origin, newest) = {
            let mut timeline = self.timeline();
            (timeline.seek.take(), timeline.origin, timeline.newest)
        };
        let mut haven = origin;
        if let Error::Diverged(_) = error {
            // Only what leads on from a later checkpoint can still be trusted.
            let tick = self.lua.ticks();
            self.forget(self.checkpoints.partition_point(|saved| saved.tick < tick));
            let history = self.timeline().history;
            let has_ended = self.timeline().has_ended;
            let present = newest.map(|newest| newest.position).filter(|_| !has_ended);
            let mut havens = [origin.filter(|_| seek.is_some()), present]
                .into_iter()
                .flatten();
            haven = havens.find(|position| history.is_some_and(|it| it.oldest <= *position));
            if haven.is_none() && !has_ended {
                self.is_over = true;
                self.lua.set_hook(None);
            }
        }
        let haven = haven.ok_or_else(|| error.clone())?;
        let reason = match error {
            Error::Interrupted => Reason::Pause,
            error => Reason::Stayed(error),
        };
        self.land(Arrival::new(haven, reason));
        Ok(())
    }

    /// A watch on a local must know when its variable was born, before the program goes near that.
    fn find_births(&mut self) -> Result<(), Setback> {
        loop {
            let Some((id, tracker, since)) = self.session().watch_without_birth() else {
                return Ok(());
            };
            let birth = self.search_for(&Goal::Birth(tracker), since.next(), false)?;
            let birth = birth.map_or(Position::START, |birth| birth.position);
            self.session().set_birth(id, birth);
        }
    }

    fn search(&mut self, goal: &Goal, limit: Position) -> Result<Option<Arrival>, Setback> {
        let is_why = matches!(
            goal,
            Goal::Write(_) | Goal::Instruction(_, Travel::Why { .. })
        );
        self.search_for(goal, limit, !is_why)
    }

    fn search_for(
        &mut self,
        goal: &Goal,
        limit: Position,
        heeds_stops: bool,
    ) -> Result<Option<Arrival>, Setback> {
        let oldest = self.timeline().history()?.oldest.tick();
        let (mut end, mut length, mut doubtful) = (limit.tick() + 1, FIRST_WINDOW, None);
        while end > oldest {
            let window = self.window(goal, heeds_stops, end, length);
            if window.end < end {
                length = FIRST_WINDOW * WIDENING;
            }
            let until = doubtful.unwrap_or(limit.min(Position::start_of(window.end)));
            let scan = Scan {
                goal: goal.clone(),
                heeds_stops,
                until,
                limit,
                findings: Findings::default(),
            };
            self.restart(window.start.max(oldest), Purpose::Scan(scan), false);
            let findings = self.finish_scan()?;
            if findings.last.is_some() || findings.is_final {
                return Ok(findings.last);
            }
            doubtful = findings.doubtful.map(|position| position.min(limit));
            (end, length) = (window.start, length.saturating_mul(WIDENING));
        }
        Ok(None)
    }

    /// The next ticks to scan before `end`.
    fn window(&self, goal: &Goal, heeds_stops: bool, end: u64, length: u64) -> Range<u64> {
        let session = self.session();
        let settled_at = session.settled_at();
        let length_before = |edge: u64| {
            let earlier = self.checkpoints.iter().rev().map(|saved| saved.tick + 1);
            match earlier.into_iter().find(|&start| start < edge) {
                _ if edge < end => FIRST_WINDOW * WIDENING,
                Some(start) if length > LONG_WINDOW => edge - start,
                _ => length,
            }
        };
        (session.timeline.trail).last_window(end, length_before, |stretch| {
            let is_quiet = !stretch.has_stop && stretch.ticks.start >= settled_at;
            goal.is_absent_from(stretch) && (is_quiet || !heeds_stops)
        })
    }

    fn replay_all(&mut self, start: Box<dyn FnOnce(&Context)>) -> Result<(), Setback> {
        let newest = self.timeline().newest.expect("it has left the present");
        let limit = newest.position;
        let scan = Scan {
            goal: Goal::Nothing,
            heeds_stops: false,
            until: limit,
            limit,
            findings: Findings::default(),
        };
        self.restart(limit.tick(), Purpose::Scan(scan), true);
        self.lua.inspect(|paused| start(paused));
        self.finish_scan().map(drop)
    }

    fn finish_scan(&mut self) -> Result<Findings, Setback> {
        let outcome = self.advance();
        let mut session = self.debugger.session();
        let timeline = &mut session.timeline;
        match timeline.errand.take() {
            Some(Errand::Retreat(error)) => return Err(error.into()),
            None if outcome == ABANDONED => return Err(Setback::Abandoned),
            None => self.lua.inspect(|paused| timeline.verify(None, paused))?,
            Some(_) => {}
        }
        let scan = timeline.seek.as_mut().and_then(Seek::open_scan);
        Ok(scan.map_or_else(Findings::default, |it| std::mem::take(&mut it.findings)))
    }

    fn land(&mut self, arrival: Arrival) {
        self.restart(arrival.position.armed_from(), Purpose::Land(arrival), false);
    }

    /// Restores a checkpoint from which to replay to the tick at which a seek `opens`.
    fn restart(&mut self, opens: u64, purpose: Purpose, is_from_oldest: bool) {
        let mut session = self.debugger.session();
        let needed = match &purpose {
            Purpose::Land(arrival) => arrival.position,
            Purpose::Scan(_) => Position::start_of(opens),
        };
        let index = self.checkpoints.iter().rposition(|saved| {
            saved.tick < opens && session.can_start((saved.tick, &saved.tallies), needed)
        });
        let index = index.filter(|_| !is_from_oldest).unwrap_or(0);
        let saved = &self.checkpoints[index];
        self.lua.restore(&saved.state);
        let timeline = &mut session.timeline;
        timeline.time_left = self.lua.take_time_limit().or(timeline.time_left);
        (timeline.log.iter()).for_each(|log| log.seek(saved.landmark.cursor));
        timeline.idle_time = Default::default();
        session
            .breakpoints
            .restore_tallies(&saved.tallies, index == 0);
        let seek = Seek {
            opens,
            is_open: false,
            purpose,
        };
        self.lua.inspect(|paused| session.rewind(seek, paused));
        self.foothold = opens
            .checked_sub(FOOTHOLD_LEAD)
            .filter(|&it| it > saved.tick);
        self.is_closing = false;
        self.pace.restart();
    }
}
