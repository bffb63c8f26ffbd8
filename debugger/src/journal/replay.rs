//! What a journal does by a replay of the run: start late, and fill its [gaps](super::gaps).

use std::path::Path;

use moonstep_vm::inspect::Context;

use super::recorder::Recorder;
use super::{End, Journal, Request};
use crate::{Error, Frontend, History, Position, Reason, Resume, Run, Stop, Stopped};

impl Journal {
    /// Promises to [mend](Self::mend) it. It then passes over code that keeps writing the key in
    /// new tables of other classes, which it would otherwise slow down.
    pub fn count_on_replays(&self) {
        self.0.borrow_mut().gaps.counts_on_replays = true;
    }

    /// Whether a table has joined the class after changes to it were dropped or passed over.
    pub fn has_gap(&self) -> bool {
        self.0.borrow().gaps.has_any
    }

    /// Fills its gaps, if it has any. `replay` is to pass the state at the start of the run to its
    /// argument, run it again as far as it has been, and say whether it could.
    pub fn mend(&self, mut replay: impl FnMut(&dyn Fn(&Context)) -> bool) -> Result<(), Error> {
        while self.begin_mending() {
            self.end_mending(replay(&|context| self.attach(context, None)))?;
        }
        Ok(())
    }

    /// Starts over, if a replay would find more than the journal has.
    fn begin_mending(&self) -> bool {
        let recorder = &mut *self.0.borrow_mut();
        let is_worthwhile = recorder.gaps.can_be_filled();
        if is_worthwhile {
            let new = recorder.afresh();
            recorder.earlier = Some(Box::new(std::mem::replace(recorder, new)));
        }
        is_worthwhile
    }

    /// After an error, the journal is as it was.
    fn end_mending(&self, has_caught_up: bool) -> Result<(), Error> {
        let recorder = &mut *self.0.borrow_mut();
        let Some(earlier) = recorder.earlier.take() else {
            return Ok(());
        };
        let take_over = |recorder: &mut Recorder| {
            if !has_caught_up {
                return Err(Error::Invalid(
                    "the journal's replay did not finish".to_owned(),
                ));
            }
            let end = earlier.keeper().end().cloned();
            match end {
                Some(end) => recorder.finish(end),
                None => recorder.flush(),
            }
            earlier.keeper().replace(&mut recorder.keeper())
        };
        let outcome = take_over(recorder);
        match outcome {
            Ok(()) => recorder.keeper = earlier.keeper,
            Err(_) => *recorder = *earlier,
        }
        outcome
    }

    /// Whether a replay of this history would have all that the journal has.
    fn is_within(&self, history: History) -> bool {
        history.is_whole || self.0.borrow().late_start >= Some(history.oldest)
    }

    /// Call it at the stop that follows a [`Stopped::mend_journal`]. It does nothing at any other.
    pub fn arrive(&self, stop: &Stop) -> Result<(), Error> {
        self.end_mending(stop.reason == Reason::Reviewed)
    }

    /// What has it join a replay at the oldest moment.
    fn joining(&self, history: History) -> Box<dyn FnOnce(&Context)> {
        let (journal, start) = (self.clone(), (!history.is_whole).then_some(history.oldest));
        self.count_on_replays();
        Box::new(move |context| journal.attach(context, start))
    }
}

impl Stopped<'_, '_> {
    /// Starts a journal that covers as much of the run as has been recorded.
    ///
    /// If that takes a replay, the stop must end with the [`Resume`] that is given, and comes again
    /// with [`Reason::Reviewed`](crate::Reason::Reviewed). If it comes with any other reason, the
    /// journal has a gap: [finish](Journal::finish) it.
    pub fn journal(
        &mut self,
        request: &Request,
        run: super::Run,
        project: Option<&Path>,
    ) -> Result<(Journal, Option<Resume>), Error> {
        let journal = Journal::new(request, run, self.context().run_seed(), project)?;
        let Some(history) = self.history() else {
            journal.attach(self.context(), Some(Position::of(self.context())));
            return Ok((journal, None));
        };
        let resume = self.review(journal.joining(history))?;
        Ok((journal, Some(resume)))
    }

    /// Begins to fill a journal's gaps, if it has any and the history allows it. The stop must then
    /// end with the [`Resume`], and the journal must [arrive](Journal::arrive) at the next one.
    pub fn mend_journal(&mut self, journal: &Journal) -> Option<Resume> {
        let history = self.history().filter(|&it| journal.is_within(it))?;
        let start = journal.begin_mending().then(|| journal.joining(history))?;
        Some(self.review(start).expect("there is a history"))
    }
}

impl<F: Frontend + 'static> Run<F> {
    /// The journal of a run that is over, which the caller is to [finish](Journal::finish).
    pub fn journal(
        &mut self,
        request: &Request,
        run: super::Run,
        project: Option<&Path>,
    ) -> Result<Journal, Error> {
        let (history, seed) = self.history_and_seed()?;
        let journal = Journal::new(request, run, seed, project)?;
        let outcome = self.review(journal.joining(history));
        let outcome = outcome.and_then(|outcome| outcome.map_err(|_| Error::SearchInterrupted));
        let outcome = outcome.and_then(|()| self.mend_journal(&journal));
        outcome.map(|()| journal.clone()).inspect_err(|error| {
            journal.finish(End {
                outcome: error.to_string(),
                is_failure: false,
            })
        })
    }

    /// Tells a journal that was started in this run's state that it can [count on
    /// replays](Journal::count_on_replays), if the history has all that it has seen.
    pub fn adopt_journal(&mut self, journal: &Journal) {
        let has_seen_nothing = journal.0.borrow().turn == journal.0.borrow().first_turn;
        if has_seen_nothing && self.history().is_some() {
            journal.count_on_replays();
        }
    }

    /// Fills the gaps in the journal of a run that is over, if the history allows it.
    pub fn mend_journal(&mut self, journal: &Journal) -> Result<(), Error> {
        let history = self.history_and_seed().ok().map(|(history, _)| history);
        let Some(history) = history.filter(|&it| journal.is_within(it)) else {
            return Ok(());
        };
        while journal.begin_mending() {
            journal.end_mending(matches!(self.review(journal.joining(history)), Ok(Ok(()))))?;
        }
        Ok(())
    }
}
