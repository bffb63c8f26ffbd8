//! What the worker of one input does, and what it and the sweep say to each other.

use std::io;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;

use moonstep_vm::Halt;
use moonstep_vm::host::{Host, HostLog, SystemHost};
use moonstep_vm::inspect::Context;
use moonstep_vm::runner::{Failure, Outcome, Runner};
use serde::{Deserialize, Serialize};

use super::claiming::ClaimingHost;
use super::claims::{Claim, Use};
use crate::DEFAULT_HISTORY_BUDGET;
use crate::journal::{End, Remote, Request};
use crate::lock::lock;
use crate::worker::{Exit, Interpreter, Job, Parent, leave};

/// The ticks between two looks at the size of the log.
const SLICE: u64 = 100_000;

/// What a worker says.
#[derive(Serialize, Deserialize)]
pub(super) enum Word {
    /// It waits until this is granted.
    Claim(Claim),
    /// Why its program could not start.
    Refusal(String),
    /// Its program has ended, and is being replayed to fill the journal's gaps.
    Mending(Exit),
    Ended(Exit),
}

/// What it is told after its job.
#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    Granted,
    /// It is to give its journal this last row, write out its files, and end.
    Stop(End),
}

/// Finishes the journal, once there is one.
type Finisher = Arc<Mutex<Option<Remote>>>;

/// Is the process that a [`Sweep`](super::Sweep) has started for one input. It returns only if there
/// is no sweep.
pub fn work(interpreter: &dyn Interpreter) -> io::Error {
    let (finisher, (grant, grants)) = (Finisher::default(), mpsc::channel());
    let shared = Arc::clone(&finisher);
    // The program's own thread may be stuck in one long step.
    let obey = move |order| {
        let end = match order {
            Some(Order::Granted) => return grant.send(()).unwrap_or(()),
            Some(Order::Stop(end)) => end,
            None => Exit::abandoned().as_last_row(),
        };
        lock(&shared).take().inspect(|journal| journal.finish(end));
        leave()
    };
    let (parent, job): (_, Job) = match Parent::connect(obey) {
        Ok(connected) => connected,
        Err(error) => return error,
    };
    let parent = Arc::new(parent);
    let asked = Arc::clone(&parent);
    let ask = move |claim| {
        asked.send(&Word::Claim(claim));
        grants.recv().unwrap_or_else(|_| leave());
    };
    if let Some(path) = &job.stdin {
        ask(Claim(path.into(), Use::Load));
    }
    let host = job.host().map(|system| ClaimingHost::new(system, ask));
    let word = host.and_then(|host| run(&job, host, interpreter, (&parent, &finisher)));
    parent.send(&word.unwrap_or_else(Word::Refusal));
    leave()
}

fn run(
    job: &Job,
    host: ClaimingHost,
    interpreter: &dyn Interpreter,
    (parent, finisher): (&Parent, &Finisher),
) -> Result<Word, String> {
    let (start, log) = (Instant::now(), HostLog::new());
    let (first_call, is_logged) = (log.cursor(), job.journal.iter().any(Request::is_of_class));
    let host: Box<dyn Host> = match is_logged {
        true => Box::new(log.record(host)),
        false => Box::new(host),
    };
    let mut lua = job.new_state(interpreter, host)?;
    let (journal, started) = job.start(interpreter, &mut lua, || Ok(()))?;
    let journal = journal.expect("each run of a sweep has one");
    journal.count_on_replays();
    *lock(finisher) = Some(journal.remote());

    // A log that has outgrown its budget takes no more calls, and then there is no replay.
    let mut aside = None;
    let exit = finish(lua, started, interpreter, || {
        if aside.is_none() && log.size() > DEFAULT_HISTORY_BUDGET {
            aside = Some(log.aside());
        }
    });
    journal.finish(exit.as_last_row());
    if journal.has_gap() && aside.is_none() && exit.code.is_some() {
        parent.send(&Word::Mending(exit.clone()));
        log.set_sealed(true);
        // The journal says so if it still has a gap.
        let _ = journal.mend(|attach| {
            log.seek(first_call);
            let job = Job {
                journal: None,
                time: job.time.map(|time| time.saturating_sub(start.elapsed())),
                ..job.clone()
            };
            let again = replay(&job, &log, interpreter, attach);
            again.is_ok_and(|again| again.as_last_row() == exit.as_last_row())
                && log.departure().is_none()
        });
    }
    Ok(Word::Ended(exit))
}

fn replay(
    job: &Job,
    log: &HostLog,
    interpreter: &dyn Interpreter,
    attach: &dyn Fn(&Context),
) -> Result<Exit, String> {
    let mut lua = job.new_state(interpreter, Box::new(log.record(SystemHost::new())))?;
    attach(lua.idle_context().expect("nothing runs"));
    let (_, started) = job.start(interpreter, &mut lua, || Ok(()))?;
    Ok(finish(lua, started, interpreter, || ()))
}

/// Runs a script to its end, with a `pause` now and then.
fn finish(
    mut lua: Runner,
    started: Outcome,
    interpreter: &dyn Interpreter,
    mut pause: impl FnMut(),
) -> Exit {
    let mut outcome = started.and_then(|()| lua.proceed(SLICE));
    while outcome == Err(Failure::Halted(Halt::Paused)) {
        pause();
        outcome = lua.proceed(SLICE);
    }
    Exit::of(&lua.close().and(outcome), interpreter)
}
