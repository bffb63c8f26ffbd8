//! One input's run: what its worker does, and how it is judged.

use std::io;
use std::time::{Duration, Instant};

use super::{Failing, Moment, Row, Sweep, Verdict};
use crate::journal::{self, Record};
use crate::worker::{
    Cause, Exit, GRACE_TIME, Interpreter, Job, Messages, Parent, Received, Worker, leave,
};

/// How much of the end of a run's output its row has.
pub(super) const OUTPUT_BYTES: usize = 200;

/// All that a worker says: how its program ended, or why that could not start.
type Word = Result<Exit, String>;

/// Is the process that a [`Sweep`] has started for one input. It returns only if there is no sweep.
pub fn work(interpreter: &dyn Interpreter) -> io::Error {
    match Parent::connect(|_: Option<()>| ()) {
        Ok((parent, job)) => {
            parent.send(&run(&job, interpreter));
            leave()
        }
        Err(error) => error,
    }
}

fn run(job: &Job, interpreter: &dyn Interpreter) -> Word {
    let mut lua = job.new_state(interpreter, Box::new(job.host()?))?;
    let (journal, started) = job.start(interpreter, &mut lua, || Ok(()))?;
    let outcome = started.and_then(|()| lua.proceed(u64::MAX));
    let exit = Exit::of(&lua.close().and(outcome), interpreter);
    journal.inspect(|journal| journal.finish(exit.as_last_row()));
    Ok(exit)
}

/// A run that has ended.
pub(super) struct Trial {
    pub row: Row,
    pub moment: Moment,
    /// For how many of its changes the check could not be evaluated.
    pub unchecked: u64,
    /// Nothing if it cannot be read, or there is no room for it.
    pub record: Option<Record>,
    /// What its journal warns of.
    pub notes: Vec<String>,
    pub duration: Duration,
    pub is_out_of_time: bool,
}

impl Trial {
    /// Waits for a worker that has been given `job`, for the input at `index`.
    pub fn await_end(
        sweep: &Sweep,
        index: usize,
        job: &Job,
        (worker, mut messages): (&Worker, Messages),
    ) -> Result<Self, String> {
        let start = Instant::now();
        let time = job.time.unwrap_or_default() + GRACE_TIME;
        let received = messages.receive::<Word>(start + time);
        let status = worker.end();
        let exit = match received {
            Received::Message(word) => word?,
            Received::TimedOut => Exit::TIMED_OUT,
            // The sweep itself has ended it.
            Received::Closed if status.is_none() => Exit {
                code: None,
                cause: Cause::Halted("still running when the sweep ended".to_owned()),
            },
            Received::Closed => Exit::of_process(status),
        };
        let record = Record::read(journal::path(&sweep.project, &job.run.id));
        let report = record.as_ref().ok().map(Record::report);
        let failure = judge(sweep.failing, &exit, record.as_ref().ok());
        let doubt = doubt(sweep, record.as_ref().ok(), report.as_ref());
        let verdict = match (&failure, &exit.cause) {
            (Some(_), _) => Verdict::Failed,
            _ if doubt.is_some() => Verdict::Unfinished,
            (None, Cause::Finished | Cause::Error(_)) => Verdict::Passed,
            (None, Cause::Halted(_) | Cause::TimedOut) => Verdict::Unfinished,
        };
        let (outcome, moment) = failure.unwrap_or_else(|| match exit.code.and(doubt) {
            Some(doubt) => (format!("{exit}, {doubt}"), Moment::End),
            None => (exit.to_string(), Moment::End),
        });
        let row = Row {
            input: sweep.inputs[index].clone(),
            run_id: job.run.id.clone(),
            verdict,
            outcome,
            exit_code: exit.code,
            changes: report.as_ref().map_or(0, |report| report.changes),
            output: worker.output().tail(0, OUTPUT_BYTES),
        };
        Ok(Self {
            row,
            moment,
            unchecked: report.as_ref().map_or(0, |report| report.check_errors),
            notes: match (&record, report) {
                (Err(error), _) if exit.code.is_some() => vec![error.to_string()],
                (_, report) => report.map_or_else(Vec::new, |report| report.notes),
            },
            record: record.ok(),
            duration: start.elapsed(),
            is_out_of_time: exit.cause == Cause::TimedOut,
        })
    }
}

/// Why a run that has not failed cannot be said to have passed, if that is so.
fn doubt(
    sweep: &Sweep,
    record: Option<&Record>,
    report: Option<&journal::Report>,
) -> Option<&'static str> {
    let is_whole = record.is_some_and(|record| record.end.is_some());
    let is_unchecked = report.is_some_and(|it| it.changes > 0 && it.check_errors == it.changes);
    if !sweep.judges_by_journal() {
        None
    } else if !is_whole {
        Some("with no whole journal to judge it by")
    } else {
        let judges_by_check = sweep.failing != Some(Failing::AnySymptom);
        (judges_by_check && is_unchecked).then_some("with no change that the check could judge")
    }
}

/// What makes a run fail, if anything does, and when.
fn judge(
    failing: Option<Failing>,
    exit: &Exit,
    record: Option<&Record>,
) -> Option<(String, Moment)> {
    // A finalizer may keep a run from ending after its error.
    let error = || match record.and_then(Record::uncaught) {
        _ if exit.is_error() => Some((exit.to_string(), Moment::UncaughtError)),
        Some(error) if exit.cause != Cause::Finished => {
            Some((error.to_string(), Moment::UncaughtError))
        }
        _ => None,
    };
    let code = || {
        error().or(exit
            .code
            .filter(|&code| code != 0)
            .map(|_| (exit.to_string(), Moment::End)))
    };
    let broken = || Some((record?.first_broken()?.to_string(), Moment::BrokenCheck));
    let symptom = || Some((record?.symptoms.first()?.to_string(), Moment::FirstError));
    match failing {
        Some(Failing::Uncaught) => error(),
        Some(Failing::AnySymptom) => error().or_else(symptom),
        Some(Failing::ExitCode) => code(),
        Some(Failing::ChangeCheck) => broken(),
        None => match (code(), broken()) {
            (Some((reason, _)), Some((_, earlier))) => Some((reason, earlier)),
            (code, broken) => code.or(broken),
        },
    }
}
