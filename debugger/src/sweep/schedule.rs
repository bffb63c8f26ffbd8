//! Sharing the cores and the time among the inputs.
//!
//! There is one run for each core. A run that has used up its share of the time goes on, but gives
//! up its place, so an input that never ends does not keep the later ones from their turn.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use super::trial::{OUTPUT_BYTES, Trial};
use super::{Progress, Sweep, Until, Verdict};
use crate::journal;
use crate::worker::{FOREVER, Job, Worker};

/// The most runs that go on after giving up their places. Each holds memory and open files.
const MAX_OVERDUE: usize = 16;

/// The most rows of journals that are kept to be compared, beside the first run of each verdict.
const MAX_ROWS: usize = 200_000;

/// Once an input has failed, those before it may take this many times as long as it did, or else
/// [`MIN_WAIT`].
const MAX_SLOWNESS: u32 = 4;
const MIN_WAIT: Duration = Duration::from_secs(1);

const GLANCE_TIME: Duration = Duration::from_millis(20);

struct Running {
    worker: Arc<Worker>,
    start: Instant,
    share: Duration,
}

struct Schedule<'a> {
    sweep: &'a Sweep,
    seed: u64,
    /// Each run's id is this and the number of its input.
    id: String,
    deadline: Instant,
    cores: usize,
    /// The inputs from here on have not been started.
    next: usize,
    /// The inputs from here on are not wanted.
    end: usize,
    /// A run that lasts longer is ended.
    patience: Duration,
    running: BTreeMap<usize, Running>,
    trials: BTreeMap<usize, Trial>,
    progress: Progress,
    rows: usize,
}

type Ended = (usize, Result<Trial, String>);

/// The trials of the inputs that were run, by their places in the list.
pub(super) fn run_all(
    sweep: &Sweep,
    seed: u64,
    goes_on: &mut dyn FnMut(Progress) -> bool,
) -> Result<BTreeMap<usize, Trial>, String> {
    thread::scope(|scope| {
        let mut schedule = Schedule {
            sweep,
            seed,
            id: journal::new_run_id(),
            deadline: Instant::now() + sweep.time.min(FOREVER),
            cores: thread::available_parallelism().map_or(1, usize::from),
            next: 0,
            end: sweep.inputs.len(),
            patience: Duration::MAX,
            running: BTreeMap::new(),
            trials: BTreeMap::new(),
            progress: Progress::default(),
            rows: 0,
        };
        let (sender, receiver) = mpsc::channel();
        loop {
            if !goes_on(schedule.progress) {
                (schedule.deadline, schedule.patience) = (Instant::now(), Duration::ZERO);
            }
            schedule.end_unwanted();
            while schedule.has_room() {
                schedule.start_next(scope, sender.clone())?;
            }
            if schedule.running.is_empty() {
                return Ok(schedule.finish());
            }
            if let Ok((index, trial)) = receiver.recv_timeout(GLANCE_TIME) {
                schedule.take(index, trial?);
            }
        }
    })
}

impl<'a> Schedule<'a> {
    fn has_room(&self) -> bool {
        let in_place = (self.running.values()).filter(|run| run.start.elapsed() < run.share);
        self.next < self.end
            && Instant::now() < self.deadline
            && in_place.count() < self.cores
            && self.running.len() < self.cores + MAX_OVERDUE
    }

    fn run_id(&self, index: usize) -> String {
        format!("{}-{}", self.id, index + 1)
    }

    fn start_next(&mut self, scope: &'a Scope<'a, '_>, ended: Sender<Ended>) -> Result<(), String> {
        let (sweep, index, start) = (self.sweep, self.next, Instant::now());
        let left = self.deadline.saturating_duration_since(start);
        let job = Job {
            run: journal::Run {
                id: self.run_id(index),
                program: sweep.program.clone(),
                args: [&*sweep.shared_arguments, &sweep.inputs[index]].concat(),
                env_names: sweep.environment.keys().cloned().collect(),
            },
            seed: self.seed,
            environment: sweep.environment.clone(),
            stdin: sweep.stdin.clone(),
            journal: Some(sweep.journal.clone()),
            time: Some(left),
        };
        let started = Worker::start(&sweep.worker, &sweep.project, OUTPUT_BYTES);
        let (worker, messages) = started.map_err(|error| format!("cannot start a run: {error}"))?;
        let worker = Arc::new(worker);
        let rounds = (self.end - index).div_ceil(self.cores) + 1;
        let run = Running {
            worker: Arc::clone(&worker),
            start,
            share: left / rounds as u32,
        };
        self.running.insert(index, run);
        self.next += 1;
        scope.spawn(move || {
            worker.send(&job);
            let trial = Trial::await_end(sweep, index, &job, (&worker, messages));
            // The sweep may have failed meanwhile.
            let _ = ended.send((index, trial));
        });
        Ok(())
    }

    fn take(&mut self, index: usize, mut trial: Trial) {
        self.running.remove(&index);
        let (verdict, rows) = (trial.row.verdict, trial.rows());
        self.progress.done += 1;
        self.progress.failed += usize::from(verdict == Verdict::Failed);
        if verdict == Verdict::Failed && self.sweep.until == Until::FirstFailure && index < self.end
        {
            self.end = index + 1;
            self.patience = MIN_WAIT.max(trial.duration * MAX_SLOWNESS);
        }
        let is_first = || (self.trials.range(..index)).all(|(_, it)| it.row.verdict != verdict);
        if self.rows + rows <= MAX_ROWS || is_first() {
            self.rows += rows;
        } else {
            trial.record = None;
        }
        self.trials.insert(index, trial);
    }

    fn end_unwanted(&self) {
        for (&index, run) in &self.running {
            if index >= self.end || run.start.elapsed() >= self.patience {
                run.worker.end();
            }
        }
    }

    /// Drops the runs after the first failure, so that the number of cores makes no difference.
    fn finish(&mut self) -> BTreeMap<usize, Trial> {
        for index in self.trials.split_off(&self.end).into_keys() {
            // It may have been ended before it had a journal.
            let _ = std::fs::remove_file(journal::path(&self.sweep.project, &self.run_id(index)));
        }
        std::mem::take(&mut self.trials)
    }
}

/// After an error, the threads that wait for runs must not be waited for themselves.
impl Drop for Schedule<'_> {
    fn drop(&mut self) {
        self.patience = Duration::ZERO;
        self.end_unwanted();
    }
}

impl Trial {
    fn rows(&self) -> usize {
        let record = self.record.as_ref();
        record.map_or(0, |record| record.changes.len() + record.symptoms.len())
    }
}
