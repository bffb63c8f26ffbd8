//! The process that runs a launched program, as a front end that reports to the server.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;

use moonstep_vm::host::HostLog;
use moonstep_vm::runner::ABANDONED;

use super::Refusal;
use super::answer::Finding;
use super::breakpoints::Shown;
use super::configuring::{Configurable, configure};
use super::inbox::{Delivery, Inbox};
use super::looking::{look, refusal};
use super::messages::{Command, Event, Launch, Order};
use super::movement::Course;
use super::staleness::LoadedFile;
use super::stops::StopShown;
use crate::journal::{End, Journal, Remote};
use crate::lock::lock;
use crate::worker::{Cause, Exit, GRACE_TIME, Interpreter, Parent, leave};
use crate::{
    BreakpointId, Catch, Debugger, Error, Frontend, Move, Reason, Resume, Session, Source, Stop,
    Stopped, Travel, Wake, printable,
};

/// The most stops that a run to the end reports, beside its uncaught errors.
const MAX_PASSED: usize = 10;

/// The most files that are looked at for edits.
const MAX_FILES: usize = 5000;

pub const RUNNING: &str = "the program is running; pause it, or wait for a stop";
const ENDED: &str = "the program has ended; go back to a moment of it first";

/// Is the process that a server has started for one run. It returns only if there is no server.
pub fn work(interpreter: &dyn Interpreter) -> io::Error {
    let (reporter, launch) = match Reporter::connect() {
        Ok(connected) => connected,
        Err(error) => return error,
    };
    let debugger = Debugger::new(reporter);
    if let Err(refusal) = debug(&debugger, &launch, interpreter) {
        debugger.frontend().reply(0, Err(refusal));
    }
    leave()
}

fn debug(
    debugger: &Debugger<Reporter>,
    Launch { job, stopping, .. }: &Launch,
    interpreter: &dyn Interpreter,
) -> Result<(), Refusal> {
    let log = HostLog::new();
    let mut lua = job.new_state(interpreter, Box::new(log.record(Box::new(job.host()?))))?;
    debugger.attach_to(&mut lua);
    // Nothing stops in what comes before the script.
    debugger.session().set_catch(Catch::None);
    let (journal, started) = job.start(interpreter, &mut lua, || {
        debugger.session().set_catch(Catch::default());
        if !debugger.frontend().runs_to_end {
            debugger.stop_on_entry();
        }
        configure(&mut *debugger.session(), stopping).map_err(|error| error.to_string())
    })?;
    debugger.frontend().journal = journal.clone();
    *lock(&debugger.frontend().remote) = journal.as_ref().map(Journal::remote);
    if !debugger.frontend().await_beginning(&mut debugger.session()) {
        return Ok(());
    }

    let mut run = debugger.launch(lua, Some(log));
    journal.iter().for_each(|it| run.adopt_journal(it));
    let outcome = started.and_then(|()| run.proceed());
    let mut outcome = run.close().and(outcome);
    let exit = Exit::of(&outcome, interpreter);
    if let Some(journal) = journal {
        journal.finish(exit.as_last_row());
        if exit.cause != Cause::TimedOut
            && let Err(error) = run.mend_journal(&journal)
        {
            debugger.frontend().warned(&error.to_string());
        }
    }
    while outcome != ABANDONED {
        debugger.frontend().report_exit(&exit, &debugger.session());
        outcome = loop {
            let next = debugger.frontend().next_travel(&mut debugger.session());
            let Some((id, travel)) = next else {
                return Ok(());
            };
            // Whether it is refused is not known until it has begun.
            debugger.frontend().begin_travel(id);
            match run.travel(travel) {
                Ok(outcome) => break outcome,
                Err(error) if debugger.frontend().refuse_travel(&error) => {}
                Err(_) => break Ok(()),
            }
        };
    }
    Ok(())
}

/// The program may be stuck in one long step, so this thread sees to the journal's file as well.
fn deliver(delivery: Delivery, inbox: &Inbox, journal: &Mutex<Option<Remote>>) {
    let journal = lock(journal).clone();
    match (&delivery, journal) {
        (Some(order), Some(journal))
            if matches!(order.command, Command::CatchUp | Command::Pause) =>
        {
            journal.flush();
        }
        (None, Some(journal)) => drop(thread::spawn(move || {
            thread::sleep(GRACE_TIME / 2);
            journal.finish(End {
                outcome: "ended in the middle of a long call".to_owned(),
                is_failure: true,
            });
        })),
        _ => {}
    }
    inbox.push(delivery);
}

struct Reporter {
    parent: Parent,
    inbox: Arc<Inbox>,
    journal: Option<Journal>,
    /// The same, for the thread that takes the orders.
    remote: Arc<Mutex<Option<Remote>>>,
    /// The stop to report once the run has been replayed for the journal.
    put_off: Option<StopShown>,
    runs_to_end: bool,
    passed: usize,
    files: HashSet<PathBuf>,
    /// As the server has them.
    breakpoints: Vec<Shown>,
    /// The order to go back from the end, until it is answered.
    travel: Option<u64>,
}

impl Reporter {
    fn connect() -> io::Result<(Self, Launch)> {
        let inbox = Arc::new(Inbox::new()?);
        let remote = Arc::default();
        let shared = (Arc::clone(&inbox), Arc::clone(&remote));
        let (parent, launch): (_, Launch) =
            Parent::connect(move |order| deliver(order, &shared.0, &shared.1))?;
        let reporter = Self {
            parent,
            inbox,
            journal: None,
            remote,
            put_off: None,
            runs_to_end: launch.runs_to_end,
            passed: 0,
            files: HashSet::new(),
            breakpoints: Vec::new(),
            travel: None,
        };
        Ok((reporter, launch))
    }

    fn reply(&self, id: u64, reply: Result<Finding, Refusal>) {
        self.parent.send(&Event::Reply(id, reply));
    }

    /// Says that the program has loaded. It is not to run if the server hangs up first.
    fn await_beginning(&mut self, session: &mut Session) -> bool {
        self.catch_up(session);
        self.reply(0, Ok(Finding::default()));
        while let Some(order) = self.inbox.next() {
            if matches!(order.command, Command::Begin) {
                self.resume(order.id);
                return true;
            }
            self.serve(order, session, RUNNING);
        }
        false
    }

    fn resume(&self, id: u64) {
        self.parent.send(&Event::Resumed);
        self.reply(id, Ok(Finding::default()));
        self.inbox.set_running(true);
    }

    fn catch_up(&mut self, session: &Session) {
        if let Some(id) = self.travel.take() {
            self.resume(id);
        }
        self.journal.iter().for_each(Journal::flush);
        let breakpoints: Vec<_> = session.breakpoints().iter().map(Shown::from).collect();
        if breakpoints != self.breakpoints {
            self.breakpoints.clone_from(&breakpoints);
            self.parent.send(&Event::Breakpoints(breakpoints));
        }
    }

    fn halt(&mut self, event: &Event, session: &Session) {
        self.catch_up(session);
        self.inbox.set_running(false);
        self.runs_to_end = false;
        self.parent.send(event);
    }

    fn report_exit(&mut self, exit: &Exit, session: &Session) {
        if std::mem::take(&mut self.passed) > MAX_PASSED {
            self.warned(&format!(
                "only the first {MAX_PASSED} stops are shown; give a breakpoint a condition or a hitCount to see others"
            ));
        }
        let unreached = session
            .breakpoints()
            .iter()
            .filter(|it| it.hits == 0 && !it.was_reached);
        let unreached: Vec<_> = unreached.map(|it| it.request.target.to_string()).collect();
        if !unreached.is_empty() {
            self.warned(&printable(format!(
                "breakpoints that were never hit: {}",
                unreached.join(", ")
            )));
        }
        self.halt(&Event::Exited(exit.clone()), session);
    }

    /// Serves the orders that need no stop. Others get `excuse`.
    fn serve(&mut self, order: Order, target: &mut impl Configurable, excuse: &str) {
        let outcome = match order.command {
            Command::Configure(stopping) => {
                configure(target, &stopping).map_err(|it| it.to_string())
            }
            Command::Begin | Command::CatchUp | Command::Pause => Ok(()),
            Command::Move(_) | Command::Look(_) => Err(excuse.to_owned()),
        };
        self.catch_up(target.session());
        self.reply(order.id, outcome.map(|()| Finding::default()));
    }

    /// Serves orders after the end, until one goes back or the server hangs up.
    fn next_travel(&mut self, session: &mut Session) -> Option<(u64, Travel)> {
        loop {
            match self.inbox.next()? {
                Order {
                    id,
                    command: Command::Move(movement),
                } => match movement.course(0) {
                    Ok(Course::Travel(travel)) => return Some((id, travel)),
                    Ok(Course::Forward(_)) => self.reply(id, Err(ENDED.to_owned())),
                    Err(error) => self.reply(id, Err(error.to_string())),
                },
                order => self.serve(order, session, ENDED),
            }
        }
    }

    fn begin_travel(&mut self, id: u64) {
        self.travel = Some(id);
        self.inbox.set_running(true);
    }

    /// Says whether it was in time. A long search has been announced as a move, and must end as one.
    fn refuse_travel(&mut self, error: &Error) -> bool {
        self.inbox.set_running(false);
        let Some(id) = self.travel.take() else {
            self.warned(&error.to_string());
            return false;
        };
        self.reply(id, Err(error.to_string()));
        true
    }
}

impl Frontend for Reporter {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        if self.runs_to_end && stop.reason != Reason::Pause && self.put_off.is_none() {
            let is_error = matches!(stop.reason, Reason::Error(_));
            self.passed += usize::from(!is_error);
            if is_error || self.passed <= MAX_PASSED {
                self.parent
                    .send(&Event::Passed(StopShown::new(stop, program)));
            }
            return Resume::Move(Move::Continue);
        }
        let shown = (self.put_off.take()).unwrap_or_else(|| StopShown::new(stop, program));
        if let Some(journal) = self.journal.clone() {
            if let Err(error) = journal.arrive(stop) {
                self.warned(&error.to_string());
            } else if stop.reason != Reason::Pause
                && let Some(resume) = program.mend_journal(&journal)
            {
                self.put_off = Some(shown);
                return resume;
            }
        }
        self.halt(&Event::Stopped(shown), program);
        while let Some(Order { id, command }) = self.inbox.next() {
            match command {
                Command::Move(movement) => match movement.start(program) {
                    Ok(resume) => {
                        self.resume(id);
                        return resume;
                    }
                    Err(error) => self.reply(id, Err(refusal(&error, program))),
                },
                Command::Look(wanted) => {
                    let finding = look(wanted, program).map_err(|error| refusal(&error, program));
                    self.catch_up(program);
                    self.reply(id, finding);
                }
                command => self.serve(Order { id, command }, program, ""),
            }
        }
        Resume::Abandon
    }

    fn woken(&mut self, session: &mut Session) -> Wake {
        let mut wake = Wake::GoOn;
        while let Some(delivery) = self.inbox.try_next() {
            let Some(order) = delivery else {
                return Wake::Abandon;
            };
            if matches!(order.command, Command::Pause) {
                wake = Wake::Pause;
            }
            self.serve(order, session, RUNNING);
        }
        wake
    }

    fn loaded(&mut self, source: &Source) {
        let is_new = |path: &&_| self.files.len() < MAX_FILES && !self.files.contains(*path);
        if let Some(path) = source.path().filter(is_new) {
            self.files.insert(path.to_owned());
            LoadedFile::read(path)
                .map(Event::Loaded)
                .inspect(|it| self.parent.send(it));
        }
    }

    fn logged(&mut self, _: BreakpointId, message: &str) {
        // The server may have gone.
        let _ = writeln!(io::stdout(), "{message}");
    }

    fn warned(&mut self, message: &str) {
        self.parent.send(&Event::Warning(message.to_owned()));
    }
}
