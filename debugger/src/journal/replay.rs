//! Starting a journal late. It catches up by a replay of the run's history.

use std::path::Path;

use moonstep_vm::inspect::Context;

use super::{End, Journal, Request};
use crate::{Error, Frontend, History, Position, Resume, Run, Stopped};

impl Journal {
    /// What has it join a replay at the oldest moment.
    fn joining(&self, history: History) -> Box<dyn FnOnce(&Context)> {
        let (journal, start) = (self.clone(), (!history.is_whole).then_some(history.oldest));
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
        outcome.map(|()| journal.clone()).inspect_err(|error| {
            journal.finish(End {
                outcome: error.to_string(),
                is_failure: false,
            })
        })
    }
}
