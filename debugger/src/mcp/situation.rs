//! A run's state as an answer tells it, with what to do about it.

use super::answer::{Answer, RunState, START};
use super::bounds::{LIST_BYTES, last_fitting};
use super::run::{Patience, Run, State};
use super::stops::{Cause, StopShown};

/// How much of the output since the last answer comes with the next.
const NEW_OUTPUT_BYTES: usize = 1000;

/// The most edited files, and warnings, that an answer names.
const MAX_NAMED: usize = 3;

const AT_ERROR: &str = "Call debug_control why with a variable or field whose value is wrong at the error, or debug_inspect variables.";

/// Which stops an answer has.
#[derive(Clone, Copy)]
pub enum Stops {
    /// Those that no answer has had.
    Untold,
    /// Those after a sequence, by default the last answer's, and the one that the program is at.
    Since(Option<u64>),
}

impl Run {
    /// What is new counts as told from here on, unless the call is cancelled, and so gets no answer.
    pub fn situation(&self, wanted: Stops, patience: Patience) -> Answer {
        let mut state = self.state();
        let is_stopped = state.phase == RunState::Stopped;
        let since = match wanted {
            Stops::Untold => state.told.0,
            Stops::Since(since) => {
                let latest = state.sequence - u64::from(is_stopped);
                since.unwrap_or(state.told.0).min(latest)
            }
        };
        let stops = || state.stops.iter().filter(|stop| stop.sequence > since);
        let mut answer = Answer {
            summary: summary(&state),
            next_step: self.next_step(&state),
            run_state: state.phase,
            run_id: Some(self.id.clone()),
            sequence: state.sequence,
            seed: Some(self.seed),
            exit_code: state.exit.as_ref().and_then(|exit| exit.code),
            stops: last_fitting(stops().cloned(), 2 * LIST_BYTES),
            breakpoints: state.breakpoints.clone(),
            ..Answer::default()
        };
        if stops().count() > answer.stops.len() || state.forgotten > since {
            let note = format!(
                "earlier stops are left out: these are the last {}",
                answer.stops.len()
            );
            answer.notes.push(note);
        }
        answer
            .notes
            .extend(state.warnings.iter().take(MAX_NAMED).cloned());
        self.add_edits(&mut state, &mut answer);

        let output = self.worker.output();
        let untold = output.total() - state.told.1;
        if untold > NEW_OUTPUT_BYTES as u64 {
            answer.notes.push(format!(
                "output is the end of {untold} new bytes; debug_inspect output has more"
            ));
        }
        if untold > 0 {
            let text = output.tail(state.told.1, NEW_OUTPUT_BYTES);
            answer.details.insert("output".to_owned(), text.into());
        }
        if !patience.is_cancelled() {
            state.told = (state.sequence, output.total());
            state.warnings.clear();
        }
        answer
    }

    fn add_edits(&self, state: &mut State, answer: &mut Answer) {
        let edited = state.files.iter_mut().filter_map(|file| {
            let is_edited = file.is_edited(self.project.root());
            is_edited.then(|| self.project.name(&file.path()))
        });
        let edited: Vec<_> = edited.take(MAX_NAMED).collect();
        if !edited.is_empty() {
            let edited = edited.join(", ");
            answer.stale = true;
            answer.notes.push(format!(
                "stale: {edited} changed after it was loaded, and this run has the old code"
            ));
            answer.next_step = format!(
                "To run the edited code, call debug_session launch again with seed {}.",
                self.seed
            );
        }
    }

    fn next_step(&self, state: &State) -> String {
        match (state.phase, state.stops.back()) {
            (RunState::Running, _) => format!(
                "Call debug_session wait with since {}, or debug_control pause.",
                state.sequence
            ),
            (RunState::Stopped, Some(stop)) => step_from(stop).to_owned(),
            (RunState::Exited | RunState::Terminated, _) if self.has_journal => {
                "Call debug_inspect leadingTo for the last changes, or report for their counts."
                    .to_owned()
            }
            (RunState::Exited, _) if state.fatal_error().is_some() => AT_ERROR.to_owned(),
            (RunState::Exited, _) => "To look back, call debug_control setBreakpoints and then reverseContinue; or call debug_session terminate.".to_owned(),
            _ => START.to_owned(),
        }
    }
}

fn summary(state: &State) -> String {
    match (state.phase, state.stops.back(), &state.exit) {
        (RunState::Stopped, Some(stop), _) => stop.to_string(),
        (RunState::Exited, _, Some(exit)) => exit.to_string(),
        (RunState::Terminated, ..) => state.farewell(),
        _ => "the program is running".to_owned(),
    }
}

fn step_from(stop: &StopShown) -> &'static str {
    match stop.reason {
        Cause::Entry => "Call debug_control continue, or first setBreakpoints.",
        Cause::Exception => AT_ERROR,
        Cause::Write if stop.before.is_none() => {
            "This is its first value. Call debug_control why with a value that this line used."
        }
        Cause::Write => {
            "Call debug_control why again for the write before, or with a value that this line used."
        }
        _ => "Call debug_control next, step, continue, back or why, or debug_inspect evaluate.",
    }
}
