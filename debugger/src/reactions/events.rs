//! Deciding at each event whether to stop.

use moonstep_vm::Halt;
use moonstep_vm::inspect::{Event, Paused, Verdict};

use crate::session::breakpoint_of;
use crate::session::{Catch, Flow, Notice, Session};
use crate::stack::frames::{Marked, Standing, innermost_lua, levels};
use crate::step::{Progress, Step, Terrain};
use crate::timeline::{ASKED_WATCH, Errand, Seek};
use crate::values::preview::show_message;
use crate::{Frontend, Move, Position, Reason, Wake};

impl Session {
    pub(crate) fn handle(
        &mut self,
        event: &Event,
        paused: &mut Paused,
        frontend: &mut dyn Frontend,
    ) -> Verdict {
        self.event_count += 1;
        let flow = if !self.is_replaying() {
            self.take(event, paused, frontend)
        } else if self.timeline.is_cut_off(paused.ticks()) {
            return Verdict::Halt(Halt::TimedOut);
        } else {
            self.take_in_replay(event, paused, frontend)
        };
        if !self.notices.is_empty() {
            self.tell(frontend);
        }
        if flow.is_break() {
            // The machine drops the writes that it has yet to tell of.
            self.update_fields(|watch| watch.heard = None);
            Verdict::Halt(Halt::Abandoned)
        } else {
            Verdict::GoOn
        }
    }

    fn take(&mut self, event: &Event, paused: &mut Paused, frontend: &mut dyn Frontend) -> Flow {
        match event {
            Event::Mark => self.pass_mark(paused, frontend),
            Event::Woken => {
                if self.timeline.seek.is_none() {
                    self.now = self.now.max(Position::start_of(paused.ticks()));
                }
                self.drop_overgrown_history(paused.ticks());
                let wake = frontend.woken(self);
                if self.timeline.seek.is_none() {
                    self.arm_global_watches(paused);
                }
                match wake {
                    Wake::GoOn => Flow::Continue(()),
                    Wake::Pause => self.take(&Event::Interrupted, paused, frontend),
                    Wake::Abandon => Flow::Break(()),
                }
            }
            Event::Interrupted if self.timeline.seek.is_some() => self.interrupt_seek(),
            _ => match self.reason_to_stop(event, paused) {
                Some(reason) => self.stop(reason, Standing::Within, paused, frontend),
                None => Flow::Continue(()),
            },
        }
    }

    fn take_in_replay(
        &mut self,
        event: &Event,
        paused: &mut Paused,
        frontend: &mut dyn Frontend,
    ) -> Flow {
        if let Err(error) = self.timeline.verify(None, paused) {
            // A scan may overrun the newest moment by an instruction, and find the log closed.
            let newest = self.timeline.newest.map(|it| it.position.tick());
            if newest <= Some(paused.ticks()) && self.open_scan().is_some() {
                self.timeline.errand = Some(Errand::Scanned);
                return Flow::Break(());
            }
            return self.retreat(error);
        }
        self.keep_appointments(paused);
        self.take(event, paused, frontend)?;
        if !matches!(event, Event::Mark) && self.is_replaying() {
            self.pass_moment(Standing::Within, paused, frontend)?;
        }
        self.set_alarm(paused);
        Flow::Continue(())
    }

    /// Tells the front end now of what it would otherwise hear when the program next runs.
    pub fn tell(&mut self, frontend: &mut dyn Frontend) {
        for notice in self.notices.drain(..) {
            match notice {
                Notice::Changed(breakpoint) => frontend.breakpoint_changed(&breakpoint),
                Notice::Loaded(source) => frontend.loaded(&source),
                Notice::Logged(id, message) => frontend.logged(id, &message),
                Notice::Warning(message) => frontend.warned(&message),
            }
        }
    }

    /// One mark may end the last statement's write and start the next statement, and stop for each.
    fn pass_mark(&mut self, paused: &mut Paused, frontend: &mut dyn Frontend) -> Flow {
        let at = Marked::of(paused);
        if !self.local_watches.is_empty() || !self.field_watches.is_empty() {
            self.finish_register_writes(&at, paused, frontend)?;
        }
        if self.is_replaying() {
            if let Some(scan) = self.open_scan() {
                scan.arrive(&at, paused);
            }
            self.pass_moment(Standing::arriving(&at), paused, frontend)?;
        }
        let mut effects = Vec::new();
        if self
            .breakpoints
            .pass(&at, paused, self.budget, &mut effects)
        {
            self.mark(&at.code);
        }
        let reason = if effects.is_empty() {
            None
        } else {
            self.settle(effects)
        };
        if let Some(reason) = reason.or_else(|| self.advance_step(&Event::Mark, paused)) {
            self.pass_local_watches(&at, paused, false);
            self.stop(reason, Standing::Before, paused, frontend)?;
            self.breakpoints.stand_at(&at);
        }
        if self.is_replaying() {
            let scan = self.timeline.seek.as_mut().and_then(Seek::open_scan);
            if scan.is_some_and(|scan| scan.pass(&at, paused, &self.views)) {
                self.mark(&at.code);
            }
            self.pass_moment(Standing::Before, paused, frontend)?;
        }
        self.pass_local_watches(&at, paused, true);
        Flow::Continue(())
    }

    /// Stops for each write to a register that the last instruction made.
    fn finish_register_writes(
        &mut self,
        at: &Marked,
        paused: &mut Paused,
        frontend: &mut dyn Frontend,
    ) -> Flow {
        for (id, values) in self.register_writes(at, paused) {
            let standing = Standing::arriving(at);
            if let Some(reason) = self.judge_write(id, values, standing, paused) {
                self.stop(reason, standing, paused, frontend)?;
            }
        }
        Flow::Continue(())
    }

    fn reason_to_stop(&mut self, event: &Event, paused: &mut Paused) -> Option<Reason> {
        let error = |paused: &Paused| show_message(paused, paused.error());
        match *event {
            Event::Error { is_caught: true } => {
                (self.catch == Catch::All).then(|| Reason::CaughtError(error(paused)))
            }
            Event::Error { is_caught: false } => {
                (self.catch != Catch::None).then(|| Reason::Error(error(paused)))
            }
            Event::Written(watch) => {
                if self.timeline.log.is_some() {
                    self.timeline.written.clear();
                    self.timeline.written.extend(paused.written_place());
                }
                if breakpoint_of(watch).is_some_and(|id| self.breakpoint(id).is_err()) {
                    // It was deleted, perhaps while there was no program to tell.
                    paused.unwatch_writes(watch);
                }
                let news = self.hear_write(watch, paused)?;
                if watch == ASKED_WATCH {
                    self.see_write(news, Standing::Within, paused);
                    return None;
                }
                let id = breakpoint_of(watch)?;
                let mut locals = self.local_watches.iter();
                if locals.any(|it| it.id == id && Position::of(paused) < it.since) {
                    return None;
                }
                self.judge_write(id, news, Standing::Within, paused)
            }
            Event::Loaded(ref chunk) => {
                if !self.is_embedded && levels(paused).nth(1).is_none() {
                    // The host is starting a run, and a step ends with the run that it was made in.
                    self.replace_step(Step::none());
                }
                self.arm_global_watches(paused);
                self.adopt(chunk);
                if !self.timeline.is_past(Position::of(paused)) {
                    let sources = self.views.of(chunk).sources.clone();
                    self.notices.extend(sources.into_iter().map(Notice::Loaded));
                }
                if std::mem::take(&mut self.is_entering) {
                    self.replace_step(Step::entering(chunk, &self.views.of(chunk)));
                }
                None
            }
            // Lua code stops at its next statement, where its variables are in order.
            Event::Interrupted
                if levels(paused).next()?.steppable_code().is_some() || self.is_idle(paused) =>
            {
                paused.unwatch_all();
                self.adopt_unknown(paused);
                self.replace_step(Step::unanchored(Move::Into, Reason::Pause));
                None
            }
            Event::Interrupted => Some(Reason::Pause),
            Event::Requested => {
                let address = levels(paused).next()?.address;
                paused.unwatch_all();
                let mut step = Step::unanchored(Move::Out { frame: 0 }, Reason::Requested);
                step.follow(paused, address, None);
                self.replace_step(step);
                None
            }
            Event::Woken | Event::Alarm => None,
            Event::Returned | Event::Unwound if self.is_idle(paused) => {
                let reason = self.step.reason.clone();
                self.replace_step(Step::unanchored(Move::Into, reason));
                None
            }
            Event::Mark | Event::Returned | Event::Unwound => self.advance_step(event, paused),
        }
    }

    /// Whether an embedded state is between two calls of Lua code.
    fn is_idle(&self, paused: &Paused) -> bool {
        self.is_embedded && innermost_lua(paused).is_none()
    }

    fn advance_step(&mut self, event: &Event, paused: &mut Paused) -> Option<Reason> {
        match self.step.advance(
            event,
            paused,
            Terrain {
                views: &self.views,
                skips: &self.skips,
            },
        ) {
            Progress::Arrived => return Some(self.step.reason.clone()),
            Progress::Remark(code) => self.mark(&code),
            Progress::Unchanged => {}
        }
        None
    }
}
