//! Handing a stopped program to the front end, and going on as that says.

use std::time::Instant;

use moonstep_vm::inspect::{Paused, Phase};

use crate::session::Flow;
use crate::session::Session;
use crate::stack::frames::{Standing, innermost_lua};
use crate::step::Step;
use crate::timeline::{Errand, Newest, Plan};
use crate::{Frontend, Position, Reason, Resume, Stop, Stopped};

impl Session {
    /// `standing` is that of frame 0.
    pub(super) fn stop(
        &mut self,
        reason: Reason,
        standing: Standing,
        paused: &mut Paused,
        frontend: &mut dyn Frontend,
    ) -> Flow {
        if self.timeline.seek.is_some() {
            return self.overhear(reason, standing, paused);
        }
        let now = standing.position(paused);
        if self.is_replaying() {
            self.catch_up(now, paused)?;
        }
        self.timeline.answer = None;
        self.timeline.trail.has_stop |=
            !matches!(reason, Reason::Entry | Reason::Step | Reason::Pause);
        self.serve(reason, standing, now, paused, frontend)
    }

    /// The stop is shown at `position`.
    pub(super) fn serve(
        &mut self,
        reason: Reason,
        standing: Standing,
        position: Position,
        paused: &mut Paused,
        frontend: &mut dyn Frontend,
    ) -> Flow {
        let Some((frame, _)) = innermost_lua(paused) else {
            return Flow::Continue(());
        };
        let (start, now) = (Instant::now(), standing.position(paused));
        self.now = now;
        if now.phase() == Some(Phase::Writing) {
            self.timeline.note_stop_at_write(now);
        }
        self.timeline.newest.take_if(|it| it.position <= now);
        paused.unwatch_all();
        let ending = self.replace_step(self.step.at_rest()).ending;
        self.adopt_unknown(paused);
        self.arm_global_watches(paused);
        self.review_watches(now, paused);
        self.breakpoints.reach(now);
        self.tell(frontend);

        let coroutine = self.coroutines.number_of(paused, paused.running_thread());
        let mut program = Stopped::new(self, paused, standing, position);
        let innermost = program.frame(frame).expect("the frame was just found");
        let stop = Stop {
            ending: ending.filter(|_| reason == Reason::Step),
            reason,
            coroutine,
            frame,
            location: innermost.location.expect("a Lua frame has a location"),
            function: innermost.function,
            position,
            is_past: program.is_past(),
        };
        match frontend.stopped(&stop, &mut program) {
            Resume::Move(kind) => {
                let step = program.start_step(kind);
                self.replace_step(step);
                self.timeline.idle_time += start.elapsed();
                Flow::Continue(())
            }
            Resume::Travel => {
                let plan = program.take_plan().expect("a travel has been planned");
                self.replace_step(Step::none());
                self.leave(plan, position, now, paused);
                Flow::Break(())
            }
            Resume::Abandon => {
                self.replace_step(Step::none());
                Flow::Break(())
            }
        }
    }

    /// The program is at `now`, and is shown at `position`.
    fn leave(&mut self, plan: Plan, position: Position, now: Position, paused: &Paused) {
        let timeline = &mut self.timeline;
        let is_exact = now.phase() != Some(Phase::Working);
        let here = Newest {
            position: now,
            landmark: is_exact.then(|| timeline.landmark(paused)),
        };
        timeline.newest.get_or_insert(here);
        timeline.origin = Some(position);
        timeline.errand = Some(Errand::Travel(plan));
    }
}
