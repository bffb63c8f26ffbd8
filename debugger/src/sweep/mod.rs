//! One run of a program for each input, to find where the failing ones part from the others.
//!
//! A [`Sweep`] starts a [worker] for each input, judges each run by its exit and its
//! [journal], and compares the journals.

mod attendance;
mod claiming;
mod claims;
mod diagnosis;
mod moment;
mod notes;
mod report;
mod reserve;
mod schedule;
mod sources;
mod stdin;
mod trial;
mod uncapping;
mod work;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Deserialize;

pub use self::diagnosis::{Diagnosis, Evidence, Suspect};
pub use self::moment::Moment;
pub use self::report::{Failure, Findings, Report};
use self::stdin::Stdin;
use self::trial::Trial;
pub use self::trial::{Row, Verdict, quoted};
pub use self::work::work;
use crate::launch::{ChildCommand, Environment};
use crate::{Error, journal, worker};

/// The most inputs in one sweep.
pub const MAX_INPUTS: usize = 10_000;

/// The time for a whole sweep, unless it is given another.
pub const DEFAULT_TIME: Duration = Duration::from_secs(30);

/// What makes a run fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Failing {
    /// An error that nothing caught.
    Uncaught,
    /// Any error.
    AnySymptom,
    /// An exit code other than 0.
    ExitCode,
    /// A change that breaks the journal's check.
    ChangeCheck,
}

/// When a sweep ends, if it is not out of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Until {
    /// After the last input.
    #[default]
    All,
    /// After the first input that fails, in the order given.
    FirstFailure,
}

/// What to run, and how to judge it.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// The command that runs [`work`].
    pub worker: ChildCommand,
    /// The folder that the runs are in, and that holds their journals.
    pub project: PathBuf,
    /// The script, from that folder.
    pub program: String,
    /// The arguments of each run.
    pub inputs: Vec<Vec<String>>,
    /// Arguments that come before each input's own.
    pub shared_arguments: Vec<String>,
    /// Changes to the environment.
    pub environment: Environment,
    /// The file or pipe that each run reads as its input, which is otherwise empty.
    pub stdin: Option<PathBuf>,
    /// The one seed of all the runs; by default, a random one.
    pub seed: Option<u64>,
    /// What each run journals.
    pub journal: journal::Request,
    /// By default a run fails by a broken check, or by an exit code other than 0.
    pub failing: Option<Failing>,
    /// When to end.
    pub until: Until,
    /// The limit for all the runs together.
    pub time: Duration,
}

/// How far a sweep has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// How many runs have ended.
    pub done: usize,
    /// How many of those have failed.
    pub failed: usize,
}

impl Sweep {
    /// Runs it, and leaves no process behind. `goes_on` is called many times a second, and ends the
    /// sweep early by returning false. It is an error if the program cannot be loaded.
    pub fn run(&self, mut goes_on: impl FnMut(Progress) -> bool) -> Result<Report, Error> {
        self.check()?;
        let seed = self.seed.unwrap_or_else(worker::new_seed);
        let deadline = Instant::now() + self.time.min(worker::FOREVER);
        let has_time = || goes_on(Progress::default()) && Instant::now() < deadline;
        let stdin = (self.stdin.as_ref()).map(|path| Stdin::new(&self.project, path, has_time));
        let stdin = stdin.transpose().map_err(Error::Invalid)?;
        let sweep = Self {
            stdin: stdin.as_ref().map(|stdin| stdin.path().to_owned()),
            ..self.clone()
        };
        let trials = schedule::run_all(&sweep, seed, deadline, true, &mut goes_on);
        let mut trials = trials.map_err(Error::Invalid)?;
        trial::doubt_if_unwritten(self, &mut trials);
        let report = Report::new(self, seed, &trials);

        let has_failed = |trial: &&Trial| trial.row.verdict == Verdict::Failed;
        let progress = Progress {
            done: trials.len(),
            failed: trials.values().filter(has_failed).count(),
        };
        let run = |again: &Self| {
            schedule::run_all(again, seed, deadline, false, &mut |_| goes_on(progress)).ok()
        };
        let failure = report.findings.failure.as_ref();
        let Some(note) = failure.and_then(|it| uncapping::repeat(&sweep, it, &mut trials, run))
        else {
            return Ok(report);
        };
        let mut report = Report::new(self, seed, &trials);
        report.notes.push(note);
        Ok(report)
    }

    /// A run may have been ended before it had one.
    fn remove_journal(&self, run_id: &str) {
        let _ = std::fs::remove_file(journal::path(&self.project, run_id));
    }

    fn judges_by_check(&self) -> bool {
        self.journal.check.is_some() && matches!(self.failing, None | Some(Failing::ChangeCheck))
    }

    fn check(&self) -> Result<(), Error> {
        if !(1..=MAX_INPUTS).contains(&self.inputs.len()) {
            let count = self.inputs.len();
            return Err(Error::Invalid(format!(
                "a sweep takes from 1 to {MAX_INPUTS} inputs, not {count}"
            )));
        }
        if self.failing == Some(Failing::ChangeCheck) && self.journal.check.is_none() {
            return Err(Error::Invalid(
                "to judge runs by changeCheck, give the journal a check, such as `after >= 0`"
                    .to_owned(),
            ));
        }
        self.journal.validate()
    }
}
