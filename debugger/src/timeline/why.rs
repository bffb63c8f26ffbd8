//! Finding the last write to a variable or field.

use moonstep_vm::inspect::Paused;

use super::{ASKED_WATCH, Arrival, Findings, Question, Sequel, Writer};
use crate::stack::frames::{Level, Marked};
use crate::tracker::{Owner, Sighting};
use crate::values::preview::Limits;
use crate::{Cause, Position, Reason};

impl Question {
    pub fn answer(
        &self,
        paused: &Paused,
        position: Position,
        (old, new): (Option<String>, String),
        writer: Writer,
    ) -> Arrival {
        let cause = Cause {
            expression: self.expression.clone(),
            old,
            new,
            is_users: writer != Writer::Program,
            is_cleared: (self.weak_value)
                .is_some_and(|asked| self.value(paused).is_some_and(|it| it.0 != asked)),
        };
        Arrival {
            writer,
            ..Arrival::new(position, Reason::Cause(cause))
        }
    }

    pub fn arrive(
        &mut self,
        at: &Marked,
        paused: &Paused,
        findings: &mut Findings,
        limit: Position,
    ) {
        let now = Position::of_arrival(paused);
        let limit = self.limit_for(Writer::Program, limit);
        let owner = (self.tracker.as_ref()).and_then(|tracker| tracker.owner_at(at, paused));
        if let Some((tracker, level)) = self.tracker.as_mut().zip(owner)
            && let Some(sighting) = tracker.arrive(at.instruction)
        {
            let old = match sighting {
                Sighting::Born => None,
                Sighting::Written(old) => Some(old),
            };
            let new = tracker.show(paused, level);
            findings.offer(self.answer(paused, now, (old, new), Writer::Program), limit);
        }
        if self.is_unmade && self.object <= Some(paused.last_serial()) {
            self.is_unmade = false;
            self.see_made(owner, paused, findings, limit);
        }
    }

    /// The last instruction has made the table, or the closure that first shares the variable.
    fn see_made(
        &self,
        owner: Option<Level>,
        paused: &Paused,
        findings: &mut Findings,
        limit: Position,
    ) {
        let now = Position::of_arrival(paused);
        let mut earlier = self.clone();
        match (&mut earlier.tracker, owner) {
            (Some(tracker), _) if matches!(tracker.owner, Owner::At(..)) => {}
            (Some(tracker), Some(level)) => {
                tracker.owner = Owner::of(level);
                findings.offer(
                    Arrival::before(now, Sequel::Declarer(earlier.into())),
                    limit,
                );
            }
            _ => {
                findings.is_final = true;
                let value = match &self.field {
                    Some(field) => (field.read(paused, ASKED_WATCH))
                        .and_then(|seen| seen.identity.and(Some(seen.preview))),
                    None => (paused.watched_value(ASKED_WATCH).filter(|it| !it.is_nil()))
                        .map(|value| Limits::BRIEF.show(paused, value)),
                };
                if let Some(new) = value {
                    findings.offer(
                        self.answer(paused, now, (None, new), Writer::Program),
                        limit,
                    );
                }
            }
        }
    }
}
