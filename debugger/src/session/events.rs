//! Deciding at each event whether to stop, and going on from a stop.

use std::ops::ControlFlow;

use moonstep_vm::Halt;
use moonstep_vm::inspect::{Event, Paused, Verdict};

use super::{Catch, Notice, Session};
use crate::breakpoints::Effect;
use crate::frames::{Marked, Standing, innermost_lua, levels};
use crate::preview::{Limits, show_message};
use crate::step::{Progress, Step, Terrain};
use crate::{BreakpointId, Frontend, Move, Position, Reason, Resume, Stop, Stopped, Wake};

/// It breaks if the user gives up the run.
pub(super) type Flow = ControlFlow<()>;

impl Session {
    pub(crate) fn handle(
        &mut self,
        event: &Event,
        paused: &mut Paused,
        frontend: &mut dyn Frontend,
    ) -> Verdict {
        self.event_count += 1;
        let flow = match event {
            Event::Mark => self.pass_mark(paused, frontend),
            Event::Woken => match frontend.woken(self) {
                Wake::GoOn => Flow::Continue(()),
                Wake::Pause => return self.handle(&Event::Interrupted, paused, frontend),
                Wake::Abandon => Flow::Break(()),
            },
            _ => match self.reason_to_stop(event, paused) {
                Some(reason) => self.stop(reason, Standing::Within, paused, frontend),
                None => Flow::Continue(()),
            },
        };
        if !self.notices.is_empty() {
            self.tell(frontend);
        }
        if flow.is_break() {
            Verdict::Halt(Halt::Abandoned)
        } else {
            Verdict::GoOn
        }
    }

    fn tell(&mut self, frontend: &mut dyn Frontend) {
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
        if !self.local_watches.is_empty() {
            self.finish_local_writes(&at, paused, frontend)?;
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
        self.pass_local_watches(&at, paused, true);
        Flow::Continue(())
    }

    /// Logs, deletes what was temporary, and says why to stop.
    pub(super) fn settle(&mut self, effects: Vec<(BreakpointId, Effect)>) -> Option<Reason> {
        let (mut hit, mut failure) = (Vec::new(), None);
        for (id, effect) in effects {
            match effect {
                Effect::Nothing => continue,
                Effect::Fail(error) => {
                    failure.get_or_insert(Reason::ConditionFailed(id, error));
                    continue;
                }
                Effect::Log(message) => self.notices.push(Notice::Logged(id, message)),
                Effect::Stop => hit.push(id),
            }
            if self
                .breakpoint(id)
                .is_ok_and(|breakpoint| breakpoint.request.is_temporary)
            {
                self.delete_breakpoint(id).expect("it was just found");
            }
        }
        failure.or((!hit.is_empty()).then_some(Reason::Breakpoint(hit)))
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
                let (old, new) = paused.written()?;
                let [old, new] = [old, new].map(|value| Limits::BRIEF.show(paused, value));
                self.judge_write(
                    watch.0 as BreakpointId,
                    (old, new),
                    Standing::Within,
                    paused,
                )
            }
            Event::Loaded(ref chunk) => {
                if !self.is_embedded && levels(paused).nth(1).is_none() {
                    // The host is starting a run, and a step ends with the run that it was made in.
                    self.replace_step(Step::none());
                }
                self.arm_global_watches(paused);
                self.adopt(chunk);
                let sources = self.views.of(chunk).sources.clone();
                self.notices.extend(sources.into_iter().map(Notice::Loaded));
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
            Event::Woken => None,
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

    /// `standing` is that of frame 0.
    pub(super) fn stop(
        &mut self,
        reason: Reason,
        standing: Standing,
        paused: &mut Paused,
        frontend: &mut dyn Frontend,
    ) -> Flow {
        let Some((frame, _)) = innermost_lua(paused) else {
            return Flow::Continue(());
        };
        paused.unwatch_all();
        let ending = self
            .replace_step(Step::none())
            .ending
            .filter(|_| reason == Reason::Step);
        self.adopt_unknown(paused);
        self.arm_global_watches(paused);
        self.end_lost_watches(paused);
        self.tell(frontend);

        let coroutine = self.coroutines.number_of(paused, paused.running_thread());
        let position = match standing {
            Standing::After(_) => Position::of_arrival(paused),
            _ => Position::of(paused),
        };
        let mut program = Stopped::new(self, paused, standing);
        let innermost = program.frame(frame).expect("the frame was just found");
        let location = innermost.location.expect("a Lua frame has a location");
        let stop = Stop {
            reason,
            coroutine,
            frame,
            location,
            function: innermost.function,
            ending,
            position,
            is_past: false,
        };
        let Resume::Move(kind) = frontend.stopped(&stop, &mut program) else {
            return Flow::Break(());
        };
        let step = program.start_step(kind);
        self.replace_step(step);
        Flow::Continue(())
    }
}
