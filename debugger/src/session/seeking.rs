//! Noting what the scan of a travel passes.

use moonstep_vm::inspect::Paused;

use super::Flow;
use super::Session;
use crate::fields::News;
use crate::stack::frames::Standing;
use crate::timeline::{Goal, Scan, Seek, Writer};
use crate::{Error, Position};

/// Which object a value is, if any, and its preview.
type Glimpse = Option<(Option<u64>, String)>;

impl Session {
    pub(crate) fn open_scan(&mut self) -> Option<&mut Scan> {
        self.timeline.seek.as_mut()?.open_scan()
    }

    pub(crate) fn interrupt_seek(&mut self) -> Flow {
        if self.timeline.seek.as_ref().is_some_and(Seek::is_return) {
            return Flow::Continue(());
        }
        self.retreat(Error::SearchInterrupted)
    }

    /// What a `why` is about has been written to, and has these values.
    pub(crate) fn see_write(&mut self, (old, new): News, standing: Standing, paused: &Paused) {
        if let Some(scan) = self.open_scan()
            && let Goal::Write(question) = &scan.goal
        {
            let answer = question.answer(
                paused,
                standing.position(paused),
                (Some(old), new),
                Writer::Program,
            );
            (scan.findings).offer(answer, question.limit_for(Writer::Program, scan.limit));
        }
    }

    pub(super) fn asked_value(&mut self, paused: &Paused) -> Glimpse {
        match &self.open_scan()?.goal {
            Goal::Write(question) => question.value(paused),
            _ => None,
        }
    }

    /// One of the user's changes has been made again, before which a `why` saw `old`.
    pub(super) fn see_change(&mut self, old: Glimpse, position: Position, paused: &Paused) {
        let writer = self.timeline.changes.last_writer();
        if let Some(new) = self.asked_value(paused)
            && let Some(scan) = self.open_scan()
            && let Goal::Write(question) = &scan.goal
            && !(old.as_ref()).is_some_and(|old| old.0 == new.0 && (old.0.is_some() || *old == new))
        {
            let answer = question.answer(paused, position, (old.map(|old| old.1), new.1), writer);
            if position < question.limit_for(writer, scan.limit) {
                scan.findings.last = Some(answer);
            }
        }
    }
}
