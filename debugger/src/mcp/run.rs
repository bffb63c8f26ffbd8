//! A launched run, as the server knows it.
//!
//! A thread of its own takes the worker's events, so the state is up to date between calls. Each
//! stop, and the end, adds one to the *sequence*, which goes on from one run to the next.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::answer::{Finding, RunState};
use super::breakpoints::Shown;
use super::messages::{Command, Event, Launch, Order};
use super::project::Project;
use super::staleness::LoadedFile;
use super::stops::{Cause, StopShown};
use super::{Refusal, Settings};
use crate::Position;
use crate::lock::lock;
use crate::worker::{Exit, FOREVER, GRACE_TIME, Messages, Received, Worker};

/// How much of the end of a program's output is kept.
const OUTPUT_BYTES: usize = 1 << 20;

/// How many of the last stops are kept, and of the warnings that have yet to be told.
const MAX_KEPT: usize = 32;

/// How often a call that waits looks whether it has been cancelled.
const GLANCE_TIME: Duration = Duration::from_millis(50);

/// How long a call may wait.
#[derive(Clone, Copy)]
pub struct Patience<'a> {
    pub deadline: Instant,
    pub is_cancelled: &'a dyn Fn() -> bool,
}

impl Patience<'_> {
    pub fn is_cancelled(self) -> bool {
        (self.is_cancelled)()
    }

    /// The same call's, for `time` from now.
    pub fn for_time(self, time: Duration) -> Self {
        Self {
            deadline: Instant::now() + time,
            ..self
        }
    }
}

pub struct Run {
    pub id: String,
    pub seed: u64,
    pub project: Project,
    pub program: PathBuf,
    pub has_journal: bool,
    pub worker: Worker,
    state: Mutex<State>,
    changed: Condvar,
}

pub struct State {
    pub phase: RunState,
    pub sequence: u64,
    /// The sequence, and the bytes of output, that the last answer reached.
    pub told: (u64, u64),
    pub stops: VecDeque<StopShown>,
    /// The sequence of the newest stop that is no longer kept.
    pub forgotten: u64,
    pub breakpoints: Vec<Shown>,
    pub exit: Option<Exit>,
    /// Why the server has ended the run, as the end of a sentence.
    pub dismissal: Option<String>,
    pub warnings: Vec<String>,
    pub files: Vec<LoadedFile>,
    /// A reply that nobody waits for any more is dropped.
    awaited: BTreeMap<u64, Option<Result<Finding, Refusal>>>,
    last_order: u64,
    last_error: Option<Position>,
    last_call: Instant,
}

impl Run {
    /// Starts a worker, and waits until it has loaded the program, none of which runs yet.
    pub fn load(
        settings: &Settings,
        project: Project,
        launch: &Launch,
        patience: Patience,
    ) -> Result<Arc<Self>, Refusal> {
        let started = Worker::start(&settings.debuggee, project.root(), OUTPUT_BYTES);
        let (worker, messages) = started.map_err(|error| format!("cannot start a run: {error}"))?;
        worker.send(launch);
        let run = Arc::new(Self {
            id: launch.job.run.id.clone(),
            seed: launch.job.seed,
            project,
            program: launch.job.run.program.clone().into(),
            has_journal: launch.job.journal.is_some(),
            worker,
            state: Mutex::new(State {
                phase: RunState::Running,
                sequence: 0,
                told: (0, 0),
                stops: VecDeque::new(),
                forgotten: 0,
                breakpoints: Vec::new(),
                exit: None,
                dismissal: None,
                warnings: Vec::new(),
                files: Vec::new(),
                awaited: [(0, None)].into(),
                last_order: 0,
                last_error: None,
                last_call: Instant::now(),
            }),
            changed: Condvar::new(),
        });
        let (listener, idle_time) = (Arc::clone(&run), settings.idle_time);
        thread::spawn(move || listener.listen(messages, idle_time));

        let loaded = run.reply_to(0, patience);
        let loaded = loaded.unwrap_or_else(|| Err("the program did not load in time".to_owned()));
        loaded.inspect_err(|_| run.end("since it did not load"))?;
        Ok(run)
    }

    /// Lets the program start, with a sequence that goes on from the last run's.
    pub fn begin(&self, sequence: u64, patience: Patience) -> Result<(), Refusal> {
        let mut state = self.state();
        (state.sequence, state.told.0) = (state.sequence + sequence, sequence);
        drop(state);
        self.ask(Command::Begin, patience).transpose().map(drop)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Puts off the end of a run that nobody uses.
    pub fn touch(&self) {
        self.state().last_call = Instant::now();
    }

    /// Gives the worker a command. There is no reply if it is busy for longer than the call waits.
    pub fn ask(&self, command: Command, patience: Patience) -> Option<Result<Finding, Refusal>> {
        let mut state = self.state();
        state.last_order += 1;
        let id = state.last_order;
        state.awaited.insert(id, None);
        drop(state);
        self.worker.send(&Order { id, command });
        self.reply_to(id, patience)
    }

    fn reply_to(&self, id: u64, patience: Patience) -> Option<Result<Finding, Refusal>> {
        let mut state = self.wait_until(patience, |state| state.awaited[&id].is_some());
        let is_gone = state.phase == RunState::Terminated;
        let reply = state.awaited.remove(&id).flatten();
        reply.or_else(|| is_gone.then(|| Err(state.farewell())))
    }

    /// Waits until something holds, the worker has gone, or the call's patience ends.
    pub fn wait_until(
        &self,
        patience: Patience,
        holds: impl Fn(&State) -> bool,
    ) -> MutexGuard<'_, State> {
        let mut state = self.state();
        loop {
            state.last_call = Instant::now();
            let left = patience.deadline.saturating_duration_since(state.last_call);
            let is_over = left.is_zero() || patience.is_cancelled();
            if is_over || holds(&state) || state.phase == RunState::Terminated {
                return state;
            }
            let waited = self.changed.wait_timeout(state, left.min(GLANCE_TIME));
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// Lets the program write out its files, and then ends it and all that it has started.
    pub fn end(&self, reason: &str) {
        self.dismiss(reason);
        let patience = Patience {
            deadline: Instant::now(),
            is_cancelled: &|| false,
        };
        drop(self.wait_until(patience.for_time(GRACE_TIME * 2), |_| false));
        self.worker.end();
        drop(self.wait_until(patience.for_time(GRACE_TIME * 5), |_| false));
    }

    fn dismiss(&self, reason: &str) {
        let mut state = self.state();
        if state.phase != RunState::Terminated {
            state.dismissal.get_or_insert_with(|| reason.to_owned());
        }
        drop(state);
        self.worker.hang_up();
    }

    fn listen(&self, mut messages: Messages, idle_time: Duration) {
        let mut last_moment = None;
        loop {
            let deadline = last_moment.unwrap_or(self.state().last_call + idle_time.min(FOREVER));
            match messages.receive(deadline) {
                Received::Message(event) => self.state().take(event),
                Received::TimedOut if last_moment.is_some() => break,
                Received::TimedOut if self.state().last_call.elapsed() < idle_time => {}
                Received::TimedOut => {
                    self.dismiss(&format!("after {idle_time:?} with no call"));
                    last_moment = Some(Instant::now() + GRACE_TIME * 2);
                }
                Received::Closed => break,
            }
            self.changed.notify_all();
        }
        let status = self.worker.end();
        let mut state = self.state();
        if state.dismissal.is_none() {
            state.exit = Some(Exit::of_process(status));
        }
        state.phase = RunState::Terminated;
        state.sequence += 1;
        self.changed.notify_all();
    }
}

impl State {
    fn take(&mut self, event: Event) {
        match event {
            Event::Reply(id, reply) => {
                self.awaited.entry(id).and_modify(|it| *it = Some(reply));
            }
            Event::Loaded(file) => self.files.push(file),
            Event::Breakpoints(breakpoints) => self.breakpoints = breakpoints,
            Event::Warning(_) if self.warnings.len() >= MAX_KEPT => {}
            Event::Warning(message) => self.warnings.push(message),
            Event::Resumed => (self.phase, self.exit) = (RunState::Running, None),
            Event::Passed(stop) => self.add(stop),
            Event::Stopped(stop) => {
                self.add(stop);
                self.phase = RunState::Stopped;
            }
            Event::Exited(exit) => {
                self.sequence += 1;
                (self.phase, self.exit) = (RunState::Exited, Some(exit));
            }
        }
    }

    fn add(&mut self, mut stop: StopShown) {
        self.sequence += 1;
        stop.sequence = self.sequence;
        if stop.reason == Cause::Exception {
            self.last_error = self.last_error.max(Some(stop.position));
        }
        if self.stops.len() == MAX_KEPT {
            self.forgotten = self.stops.pop_front().map_or(0, |stop| stop.sequence);
        }
        self.stops.push_back(stop);
    }

    pub fn moment(&self) -> (RunState, u64) {
        (self.phase, self.sequence)
    }

    /// Where the error was raised that has ended the program, while the run is at its end.
    pub fn fatal_error(&self) -> Option<Position> {
        let has_failed = self.phase == RunState::Exited && self.exit.as_ref()?.is_error();
        self.last_error.filter(|_| has_failed)
    }

    /// What became of a run whose worker has gone.
    pub fn farewell(&self) -> String {
        match (&self.dismissal, &self.exit) {
            (Some(reason), _) => format!("the run was ended {reason}"),
            (None, Some(exit)) => exit.to_string(),
            (None, None) => "the run has ended".to_owned(),
        }
    }
}
