//! Sharing the cores and the time among the inputs.
//!
//! There is one run for each core. A run that has used up its share of the time goes on, but gives
//! up its place, so an input that never ends does not keep the later ones from their turn. So does
//! one that is kept waiting.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use super::attendance::{Attendance, Commons, GLANCE_TIME, Lapse, Wishes};
use super::claims::{Claims, Writers};
use super::reserve::Reserve;
use super::trial::Trial;
use super::{Progress, Sweep, Until, Verdict};
use crate::journal;
use crate::lock::lock;
use crate::worker::{Job, Worker};

/// How much of the end of a run's output its row has.
const OUTPUT_BYTES: usize = 200;

/// The most runs that go on after giving up their places. Each holds memory and open files.
const MAX_OVERDUE: usize = 16;

/// The most rows of journals that are kept to be compared, beside the first run of each verdict.
const MAX_ROWS: usize = 200_000;

struct Running {
    start: Instant,
    share: Duration,
}

struct Schedule<'a> {
    sweep: &'a Sweep,
    seed: u64,
    allows_effects: bool,
    /// Each run's id is this and the number of its input.
    id: String,
    commons: &'a Commons,
    cores: usize,
    /// The inputs that are yet to be started.
    pending: BTreeSet<usize>,
    running: BTreeMap<usize, Running>,
    trials: BTreeMap<usize, Trial>,
    progress: Progress,
    rows: usize,
}

type Ended = (usize, Result<Trial, Lapse>);

/// The trials of the inputs that were run, by their places in the list.
pub(super) fn run_all(
    sweep: &Sweep,
    seed: u64,
    deadline: Instant,
    allows_effects: bool,
    goes_on: &mut dyn FnMut(Progress) -> bool,
) -> Result<BTreeMap<usize, Trial>, String> {
    let commons = Commons {
        wishes: Mutex::new(Wishes {
            deadline,
            end: sweep.inputs.len(),
            is_over: false,
        }),
        claims: Claims::default(),
        reserve: (sweep.until == Until::All).then(|| Mutex::new(Reserve::new(sweep.time))),
    };
    thread::scope(|scope| {
        let mut schedule = Schedule {
            sweep,
            seed,
            allows_effects,
            id: journal::new_run_id(),
            commons: &commons,
            cores: thread::available_parallelism().map_or(1, usize::from),
            pending: (0..sweep.inputs.len()).collect(),
            running: BTreeMap::new(),
            trials: BTreeMap::new(),
            progress: Progress::default(),
            rows: 0,
        };
        let (sender, receiver) = mpsc::channel();
        loop {
            if !goes_on(schedule.progress) {
                schedule.end_all();
            }
            commons.claims.allow(schedule.writers());
            while schedule.has_room() {
                schedule.start_next(scope, sender.clone())?;
            }
            if let Some(reserve) = &commons.reserve {
                lock(reserve).unstarted = schedule.pending.len();
            }
            if schedule.running.is_empty() {
                return Ok(schedule.finish());
            }
            let Ok((index, trial)) = receiver.recv_timeout(GLANCE_TIME) else {
                continue;
            };
            schedule.running.remove(&index);
            match trial {
                Ok(trial) => schedule.take(index, trial),
                Err(Lapse::Refused(why)) => return Err(why),
                Err(Lapse::KeptWaiting) => schedule.remove_journal(index),
                Err(Lapse::GaveWay) => {
                    schedule.remove_journal(index);
                    schedule.pending.insert(index);
                }
            }
        }
    })
}

impl<'a> Schedule<'a> {
    fn wishes(&self) -> MutexGuard<'_, Wishes> {
        lock(&self.commons.wishes)
    }

    /// An input that comes after the first failure is reported as not run, so it must have no effect.
    fn writers(&self) -> Writers {
        let first = self.running.keys().chain(self.pending.first()).min();
        match (self.sweep.until, first) {
            _ if !self.allows_effects => Writers::None,
            (Until::All, _) => Writers::Any,
            (_, Some(&first)) if first < self.wishes().end => Writers::Only(first),
            _ => Writers::None,
        }
    }

    fn has_room(&self) -> bool {
        let Wishes { deadline, end, .. } = *self.wishes();
        let in_place = self.running.iter().filter(|&(&index, run)| {
            run.start.elapsed() < run.share && !self.commons.claims.has_waited(index, GLANCE_TIME)
        });
        self.pending.first().is_some_and(|&next| next < end)
            && Instant::now() < deadline
            && in_place.count() < self.cores
            && self.running.len() < self.cores + MAX_OVERDUE
    }

    fn run_id(&self, index: usize) -> String {
        format!("{}-{}", self.id, index + 1)
    }

    fn start_next(&mut self, scope: &'a Scope<'a, '_>, ended: Sender<Ended>) -> Result<(), String> {
        let index = self.pending.pop_first().expect("there is room for one");
        let (sweep, wishes, start) = (self.sweep, *self.wishes(), Instant::now());
        let left = wishes.deadline.saturating_duration_since(start);
        let job = Job {
            run: journal::Run {
                id: self.run_id(index),
                program: sweep.program.clone(),
                args: [&*sweep.shared_arguments, &sweep.inputs[index]].concat(),
                env_names: sweep.environment.keys().cloned().collect(),
            },
            seed: self.seed,
            environment: sweep.environment.clone(),
            stdin: sweep.stdin.clone().map(Into::into),
            journal: Some(sweep.journal.clone()),
            time: Some(left),
        };
        let started = Worker::start(&sweep.worker, &sweep.project, OUTPUT_BYTES);
        let started = started.map_err(|error| format!("cannot start a run: {error}"))?;
        let mut attendance = Attendance::new(self.commons, index, started);
        let rounds = wishes.end.saturating_sub(index).div_ceil(self.cores) + 1;
        let share = left / rounds as u32;
        self.running.insert(index, Running { start, share });
        scope.spawn(move || {
            attendance.worker().send(&job);
            let trial = attendance.await_end().map(|ending| {
                let output = attendance.worker().output().tail(0, OUTPUT_BYTES);
                Trial::new(sweep, index, job.run.id, ending, output)
            });
            // The sweep may have failed meanwhile.
            let _ = ended.send((index, trial));
        });
        Ok(())
    }

    fn take(&mut self, index: usize, mut trial: Trial) {
        let (verdict, rows) = (trial.row.verdict, trial.rows());
        self.progress.done += 1;
        self.progress.failed += usize::from(verdict == Verdict::Failed);
        if let Some(reserve) = (self.commons.reserve.as_ref()).filter(|_| !trial.is_out_of_time) {
            lock(reserve).learn(trial.duration);
        }
        let mut wishes = self.wishes();
        if verdict == Verdict::Failed
            && self.sweep.until == Until::FirstFailure
            && index < wishes.end
        {
            wishes.end = index + 1;
        }
        drop(wishes);
        let is_first = || (self.trials.range(..index)).all(|(_, it)| it.row.verdict != verdict);
        if self.rows + rows <= MAX_ROWS || is_first() {
            self.rows += rows;
        } else {
            trial.record = None;
        }
        self.trials.insert(index, trial);
    }

    fn end_all(&self) {
        let mut wishes = self.wishes();
        (wishes.deadline, wishes.is_over) = (Instant::now(), true);
    }

    fn remove_journal(&self, index: usize) {
        self.sweep.remove_journal(&self.run_id(index));
    }

    /// Drops the runs after the first failure, so that the number of cores makes no difference.
    fn finish(&mut self) -> BTreeMap<usize, Trial> {
        let end = self.wishes().end;
        (self.trials.split_off(&end).into_keys()).for_each(|index| self.remove_journal(index));
        std::mem::take(&mut self.trials)
    }
}

/// After an error, the threads that wait for runs must not be waited for themselves.
impl Drop for Schedule<'_> {
    fn drop(&mut self) {
        self.end_all();
    }
}

impl Trial {
    fn rows(&self) -> usize {
        let record = self.record.as_ref();
        record.map_or(0, |record| record.changes.len() + record.symptoms.len())
    }
}
