//! The hook's part in a replay: keeping its appointments, and making the user's changes again.
//!
//! A replay has a few moments that it must not miss, such as its target. An alarm calls the hook at
//! the start of that tick, and from there every instruction is marked until the moment has come.

use moonstep_vm::inspect::{Paused, Phase, WatchId};

use super::Flow;
use super::{Notice, Session};
use crate::breakpoints::{Attention, SavedTally};
use crate::stack::frames::levels;
use crate::step::Step;
use crate::timeline::{ASKED_WATCH, Errand, Goal, Purpose, REPLAYED_WATCH, SLICE, Seek};
use crate::{BreakpointId, Error, Move, Position, Reason};

impl Session {
    /// Whether the program is anywhere but in the present, or has only just come back there.
    pub(crate) fn is_replaying(&self) -> bool {
        self.timeline.newest.is_some() || self.timeline.is_close
    }

    /// Whether a replay from a checkpoint knows all that it has to by the time it is at `needed`.
    pub(crate) fn can_start(&mut self, checkpoint: (u64, &[SavedTally]), needed: Position) -> bool {
        let mut watches = self.local_watches.iter();
        watches.all(|watch| watch.died.is_some() || checkpoint.0 <= watch.until.tick())
            && self.breakpoints.can_start(checkpoint, needed)
    }

    /// From this tick on, the program has stopped wherever today's settings would stop it.
    pub(crate) fn settled_at(&self) -> u64 {
        self.breakpoints.settled_at().max(self.catch_settled_at)
    }

    /// The driver trims the history between slices, but one lasts for as long as a native function
    /// waits for its callbacks. With no checkpoint to cut the log at, all of it has to go.
    pub(crate) fn drop_overgrown_history(&mut self, tick: u64) {
        let (timeline, budget) = (&mut self.timeline, self.history_budget);
        let is_overdue = timeline.newest.is_none() && tick > timeline.trail.open_since + 2 * SLICE;
        let log = timeline.log.as_ref().filter(|_| is_overdue);
        let Some(log) = log.filter(|log| log.size() > budget) else {
            return;
        };
        log.drop_before(log.cursor());
        if timeline.history.take().is_some_and(|it| it.is_whole) {
            self.notices.push(Notice::Warning(format!(
                "the history has outgrown its budget of {} MiB, so all of it up to here is dropped",
                budget >> 20
            )));
        }
    }

    /// A checkpoint has just been restored, and has brought back what was armed in its day.
    pub(crate) fn rewind(&mut self, seek: Seek, paused: &mut Paused) {
        paused.unwatch_all();
        let exists = |id: WatchId| breakpoint_of(id).is_some_and(|id| self.breakpoint(id).is_ok());
        paused.retain_write_watches(exists);
        self.forget_field(ASKED_WATCH);
        self.update_fields(|watch| watch.rewind(paused));
        self.step = Step::none();
        let timeline = &mut self.timeline;
        (timeline.seek, timeline.is_close) = (Some(seek), false);
        timeline.changes.rewind(paused.ticks());
        timeline.set_sealed(true);
        self.adopt_unknown(paused);
        self.attend(
            Attention::Counts,
            Position::start_of(paused.ticks()),
            paused,
        );
        self.keep_appointments(paused);
        self.set_alarm(paused);
    }

    /// A travel from the end has come back there, or has failed.
    pub(crate) fn stand_at_end(&mut self) {
        (self.timeline.seek, self.breakpoints.attention) = (None, Attention::All);
        if let Some(end) = self.timeline.newest {
            self.now = end.position;
        }
    }

    /// Changes which breakpoints and watches are heeded from `now` on.
    pub(crate) fn attend(&mut self, attention: Attention, now: Position, paused: &Paused) {
        self.breakpoints.attention = attention;
        self.resume_local_watches(now, paused);
        self.arm_watches(paused);
        self.mark_all();
    }

    pub(super) fn arm_watches(&mut self, paused: &Paused) {
        // A landing may be on any watch's write.
        let seek = self.timeline.seek.as_ref();
        let is_landing =
            seek.is_some_and(|it| it.is_open && matches!(it.purpose, Purpose::Land(_)));
        let is_wanted =
            |id| is_landing || breakpoint_of(id).is_none_or(|id| self.breakpoints.heeds(id));
        self.timeline.awaited = paused.arm_write_watches(is_wanted);
        let blind = self.field_watches.iter().filter(|it| it.seen().is_none());
        let blind: Vec<_> = blind.map(|it| it.id).filter(|&id| is_wanted(id)).collect();
        self.update_fields(|watch| {
            if blind.contains(&watch.id) {
                watch.refresh(paused);
            }
        });
    }

    /// Does what is due by this tick. Call it as each event begins.
    pub(crate) fn keep_appointments(&mut self, paused: &mut Paused) {
        let (tick, timeline) = (paused.ticks(), &mut self.timeline);
        let watched = timeline.changes.next().and_then(|it| it.watched.as_ref());
        let mut must_arm = (timeline.awaited).is_some_and(|serial| serial <= paused.last_serial());
        if let Some((places, _)) =
            watched.filter(|it| it.1 <= tick && !timeline.changes.is_watching)
        {
            paused.watch_places(REPLAYED_WATCH, places);
            (timeline.changes.is_watching, must_arm) = (true, true);
        }
        if self.release_tick().is_some_and(|release| release <= tick) {
            self.timeline.set_sealed(false);
            if let Some(time) = self.timeline.time_left.take() {
                paused.limit_time(time);
            }
        }
        match &mut self.timeline.seek {
            Some(seek) if !seek.is_open && seek.opens <= tick => self.open_seek(paused),
            _ if must_arm => self.arm_watches(paused),
            _ => {}
        }
    }

    fn open_seek(&mut self, paused: &Paused) {
        let seek = self.timeline.seek.as_mut().expect("there is one to open");
        seek.is_open = true;
        let (mut attention, mut field) = (Attention::Counts, None);
        match &mut seek.purpose {
            Purpose::Scan(scan) => {
                scan.goal.open(paused, &self.views);
                if let Goal::Write(question) = &scan.goal {
                    field = question.field.clone();
                }
                if scan.heeds_stops {
                    attention = Attention::Stops;
                }
                if let Goal::Step = scan.goal {
                    self.step = Step::unanchored(Move::Into, Reason::Step);
                }
            }
            Purpose::Land(arrival) => {
                if let Some(question) = &mut arrival.question {
                    question.open(paused);
                    field = question.field.clone();
                } else if let Some(places) = self.timeline.stopped_writes.get(&arrival.position) {
                    paused.watch_places(ASKED_WATCH, places);
                }
            }
        }
        if let Some(field) = field {
            self.follow_field(ASKED_WATCH, field, paused);
        }
        self.attend(attention, Position::start_of(paused.ticks()), paused);
    }

    /// The tick from which the program may reach the world again, if it is to.
    fn release_tick(&self) -> Option<u64> {
        let timeline = &self.timeline;
        let is_scan =
            (timeline.seek.as_ref()).is_some_and(|it| matches!(it.purpose, Purpose::Scan(_)));
        let newest = timeline
            .newest
            .filter(|_| timeline.is_sealed && !timeline.has_ended && !is_scan);
        newest.map(|newest| newest.position.tick())
    }

    /// The moments that the replay must stand at exactly.
    fn sought_positions(&self) -> impl Iterator<Item = Position> + use<> {
        let timeline = &self.timeline;
        let sought = match timeline.seek.as_ref().map(|seek| &seek.purpose) {
            Some(Purpose::Scan(scan)) => [Some(scan.until), None],
            Some(Purpose::Land(arrival)) => [
                Some(arrival.position),
                timeline.newest.map(|it| it.position),
            ],
            None => [None, None],
        };
        let change = timeline.changes.next().map(|change| change.position);
        sought.into_iter().chain([change]).flatten()
    }

    /// Asks to be called for the next appointment. Call it as each event ends.
    pub(crate) fn set_alarm(&mut self, paused: &mut Paused) {
        let asked = match self.open_scan().map(|scan| &scan.goal) {
            Some(Goal::Write(question)) => question.unmade(),
            _ => None,
        };
        let (tick, timeline) = (paused.ticks(), &self.timeline);
        let unmade = timeline.awaited.into_iter().chain(asked).min();
        let birth = unmade.map(|serial| timeline.trail.tick_before(serial));
        let close = self
            .sought_positions()
            .map(|it| it.lead())
            .chain(birth)
            .min();
        let is_close = close.is_some_and(|close| close <= tick);
        let opens = timeline.seek.as_ref().filter(|seek| !seek.is_open);
        let watched = timeline.changes.next().and_then(|it| it.watched.as_ref());
        let alarms = [
            close,
            opens.map(|seek| seek.opens),
            watched
                .filter(|_| !timeline.changes.is_watching)
                .map(|it| it.1),
            self.release_tick(),
            timeline.cutoff,
        ];
        paused.set_alarm(alarms.into_iter().flatten().min());
        for position in self.sought_positions().filter(|it| it.lead() <= tick) {
            if let Some(nesting) = position.returns_to().filter(|_| tick <= position.tick()) {
                self.watch_return_to(nesting, paused);
            }
        }
        self.set_close(is_close);
    }

    pub(crate) fn set_close(&mut self, is_close: bool) {
        if std::mem::replace(&mut self.timeline.is_close, is_close) != is_close {
            self.mark_all();
        }
    }

    fn watch_return_to(&mut self, nesting: usize, paused: &mut Paused) {
        let deeper = levels(paused).take_while(|level| level.activation.nesting() > nesting);
        let Some(callee) = deeper.last().map(|level| level.address) else {
            return;
        };
        if !paused.watch(callee) {
            // A step has taken all the watches that a thread can have, and can do with one.
            paused.unwatch_all();
            paused.watch(callee);
            self.step.watch_again(paused);
            self.mark_all();
        }
    }

    /// Gives up the replay, and has the driver take the user back.
    pub(crate) fn retreat(&mut self, error: Error) -> Flow {
        self.timeline.errand = Some(Errand::Retreat(error));
        Flow::Break(())
    }

    /// Makes the changes that the user made at this position, and checks what can be checked there.
    pub(crate) fn catch_up(&mut self, now: Position, paused: &mut Paused) -> Flow {
        match self.try_to_catch_up(now, paused) {
            Ok(()) => Flow::Continue(()),
            Err(Error::SearchInterrupted) if self.timeline.seek.is_none() => {
                self.timeline.origin = Some(now);
                self.retreat(Error::Interrupted)
            }
            Err(error) => self.retreat(error),
        }
    }

    fn try_to_catch_up(&mut self, now: Position, paused: &mut Paused) -> Result<(), Error> {
        while let Some(position) = self.timeline.changes.next().map(|it| it.position) {
            // A call of the hook in the middle of some work is in no order with the rest of its tick.
            if position < now && now.phase() != Some(Phase::Working) {
                let difference = format!("the replay did not pass {position}, as the run did");
                return Err(Error::Diverged(difference));
            } else if position != now {
                break;
            }
            let old = self.asked_value(paused);
            let landmark = self.timeline.changes.make_next(paused)?;
            self.timeline.verify(Some(landmark), paused)?;
            self.adopt_unknown(paused);
            self.notice_captures(now, paused);
            self.refresh_fields(paused);
            self.arm_watches(paused);
            self.see_change(old, now, paused);
        }
        let newest = self.timeline.newest.filter(|it| it.position == now);
        match newest {
            Some(newest) => self.timeline.verify(newest.landmark, paused),
            None => Ok(()),
        }
    }
}

/// The breakpoint that a watch of the machine's is for, unless it is the replay's own.
pub(crate) fn breakpoint_of(id: WatchId) -> Option<BreakpointId> {
    (![ASKED_WATCH, REPLAYED_WATCH].contains(&id)).then_some(id.0 as BreakpointId)
}
