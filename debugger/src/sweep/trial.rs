//! One input's run: what its worker does, and how it is judged.

use std::io;
use std::time::{Duration, Instant};

use super::{Failing, Row, Sweep, Verdict};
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
        let (verdict, outcome) = judge(sweep.failing, &exit, report.as_ref());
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

/// The verdict, and what it rests on.
fn judge(
    failing: Option<Failing>,
    exit: &Exit,
    journal: Option<&journal::Report>,
) -> (Verdict, String) {
    let error = || exit.is_error().then(|| exit.to_string());
    let code = || {
        exit.code
            .filter(|&code| code != 0)
            .map(|_| exit.to_string())
    };
    let broken = || Some(journal?.first_broken.as_ref()?.to_string());
    let symptom = || Some(journal?.symptom.as_ref()?.to_string());
    let failure = match failing {
        Some(Failing::Uncaught) => error(),
        Some(Failing::AnySymptom) => error().or_else(symptom),
        Some(Failing::ExitCode) => code(),
        Some(Failing::ChangeCheck) => broken(),
        None => code().or_else(broken),
    };
    match (failure, &exit.cause) {
        (Some(reason), _) => (Verdict::Failed, reason),
        (None, Cause::Finished | Cause::Error(_)) => (Verdict::Passed, exit.to_string()),
        (None, Cause::Halted(_) | Cause::TimedOut) => (Verdict::Unfinished, exit.to_string()),
    }
}
