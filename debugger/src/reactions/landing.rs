//! Where a travel would stop, and where it does.

use crate::breakpoints::Attention;
use crate::chunks::stop_points::stop_point_starting;
use crate::session::Flow;
use crate::session::Session;
use crate::stack::frames::{Marked, Standing, innermost_lua};
use crate::step::Step;
use crate::timeline::{ASKED_WATCH, Answer, Arrival, Errand, Goal, Purpose};
use crate::{Error, Frontend, Move, Position, Reason, Stopped};
use moonstep_vm::inspect::{Paused, Phase};

impl Session {
    /// A seek has come to where one of the user's own moves would stop.
    pub(super) fn overhear(
        &mut self,
        reason: Reason,
        standing: Standing,
        paused: &mut Paused,
    ) -> Flow {
        if let Reason::ConditionFailed(_, Error::Interrupted) = reason {
            return self.interrupt_seek();
        }
        let position = standing.position(paused);
        let ending = self.step.ending.take().filter(|_| reason == Reason::Step);
        let mut is_stepping = false;
        if let Some(scan) = self.open_scan().filter(|scan| scan.heeds_stops) {
            is_stepping = matches!(scan.goal, Goal::Step);
            let findings = &mut scan.findings;
            // The first step began in the middle of nowhere, and may have stopped within a line.
            if reason == Reason::Step && findings.doubtful.is_none() && findings.last.is_none() {
                findings.doubtful = Some(position);
            } else if innermost_lua(paused).is_some() {
                let arrival = Arrival::new(position, reason);
                findings.offer(Arrival { ending, ..arrival }, scan.limit);
            }
        }
        if is_stepping || self.step.reason != Reason::Step {
            paused.unwatch_all();
            let kind = if is_stepping {
                Move::Into
            } else {
                Move::Continue
            };
            let step = Stopped::new(self, paused, standing, position).start_step(kind);
            self.replace_step(step);
        }
        Flow::Continue(())
    }

    /// A replay is passing a moment. `standing` is that of frame 0.
    pub(super) fn pass_moment(
        &mut self,
        standing: Standing,
        paused: &mut Paused,
        frontend: &mut dyn Frontend,
    ) -> Flow {
        let now = standing.position(paused);
        self.catch_up(now, paused)?;
        let is_in_order = now.phase() != Some(Phase::Working);
        let Some(seek) = &self.timeline.seek else {
            if is_in_order {
                self.timeline.newest.take_if(|it| it.position < now);
            }
            return Flow::Continue(());
        };
        match &seek.purpose {
            Purpose::Scan(scan) => {
                let is_done = match standing {
                    Standing::After(_) => false,
                    // Each watch hears of a write in turn, and that of a `why` may be the last.
                    _ if now.phase() == Some(Phase::Writing)
                        && matches!(scan.goal, Goal::Write(_)) =>
                    {
                        scan.until < now
                    }
                    _ if is_in_order => scan.until <= now,
                    _ => scan.limit == now || scan.limit.tick() < now.tick(),
                };
                if is_done {
                    self.timeline.errand = Some(Errand::Scanned);
                    return Flow::Break(());
                }
            }
            Purpose::Land(arrival) => {
                if let Some(shown) = self.landing(arrival.position, now, paused) {
                    return self.arrive(shown, standing, paused, frontend);
                }
            }
        }
        Flow::Continue(())
    }

    /// The position to show, if a landing on `target` is to stop `now`.
    fn landing(&self, target: Position, now: Position, paused: &Paused) -> Option<Position> {
        let newest = self.timeline.newest.map(|newest| newest.position);
        innermost_lua(paused)?;
        let is_good = match now.phase() {
            _ if now == target || Some(now) == newest => true,
            _ if now < target => false,
            Some(Phase::Working) => false,
            // Only a watch stops in a store, so any other is shown from the next instruction.
            _ if target.phase() == Some(Phase::Writing) && now.nesting() <= target.nesting() => {
                return Some(target);
            }
            _ if Some(now) > newest => true,
            Some(Phase::Before) => {
                let at = Marked::of(paused);
                let point = stop_point_starting(at.code.proto(), at.instruction);
                point.is_some_and(|it| self.views.of(at.code.chunk()).line_of_point(it).is_some())
            }
            phase => phase == Some(Phase::Failed),
        };
        is_good.then_some(now)
    }

    fn arrive(
        &mut self,
        shown: Position,
        standing: Standing,
        paused: &mut Paused,
        frontend: &mut dyn Frontend,
    ) -> Flow {
        let seek = self.timeline.seek.as_mut().expect("it is landing");
        let Purpose::Land(arrival) = &mut seek.purpose else {
            unreachable!("only a landing arrives")
        };
        if let Some(sequel) = arrival.sequel.take() {
            let newest = self.timeline.newest.map(|newest| newest.position);
            let origin = self.timeline.origin.or(newest).unwrap_or(shown);
            return match Stopped::new(self, paused, standing, shown).plan_sequel(sequel, origin) {
                Ok(plan) => {
                    self.timeline.errand = Some(Errand::Travel(plan));
                    Flow::Break(())
                }
                Err(error) => self.retreat(error),
            };
        }
        let (reason, question) = (arrival.reason.clone(), arrival.question.take());
        let (step, writer) = (Step::ended(arrival.ending.take()), arrival.writer);
        (self.timeline.seek, self.step) = (None, step);
        self.forget_field(ASKED_WATCH);
        self.attend(Attention::All, standing.position(paused), paused);
        let ids = match &reason {
            Reason::Breakpoint(ids) => ids.clone(),
            Reason::Watch(write) => vec![write.id],
            _ => Vec::new(),
        };
        ids.into_iter().for_each(|id| self.delete_if_temporary(id));
        match (&reason, question) {
            (Reason::Cause(cause), Some(question)) => {
                self.timeline.answer = Some(Answer {
                    question,
                    writer,
                    is_first_value: cause.old.is_none(),
                });
            }
            (Reason::Stayed(_) | Reason::Reviewed, _) => {}
            _ => self.timeline.answer = None,
        }
        paused.unwatch_writes(ASKED_WATCH);
        self.serve(reason, standing, shown, paused, frontend)
    }
}
