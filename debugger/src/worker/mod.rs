//! A run in a process of its own, for sweeps and the agent tools.
//!
//! Its folder, environment and streams are its own, so nothing that a program does can harm the
//! process that asked for it. The two exchange lines of JSON, of which the first holds a `Job`.

pub(crate) mod any_path;
mod child;
mod exit;
mod output;
mod parent;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use moonstep_vm::host::{Buffering, FileHandle, Host, SystemHost};
use moonstep_vm::runner::{Failure, Outcome, Runner, Source};
use serde::{Deserialize, Serialize};

pub(crate) use self::child::{GRACE_TIME, Parent, leave};
use self::exit::complaint;
pub(crate) use self::exit::{Cause, Exit};
pub(crate) use self::output::Output;
pub(crate) use self::parent::{Messages, Received, Worker};
use crate::journal::{self, Journal};
use crate::launch::Environment;
use crate::platform::Connection;
use crate::text::printable;

/// No run lasts for this long, and the clock can count that far.
pub(crate) const FOREVER: Duration = Duration::from_secs(1 << 32);

/// How the command line runs a script. A worker runs its program in the same way.
pub trait Interpreter {
    /// A state on `host` in which `arg` is `words`, of which the first is the script. It may run
    /// for `time` at most.
    fn new_state(
        &self,
        host: Box<dyn Host>,
        words: &[&str],
        time: Option<Duration>,
    ) -> Result<Runner, Failure>;

    /// Does what comes before the script.
    fn run_preamble(&self, lua: &mut Runner) -> Outcome;

    /// What to tell the user of a failure.
    fn message<'a>(&self, failure: &'a Failure) -> &'a [u8];
}

/// What a worker is to run. Its paths start from the worker's folder.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub run: journal::Run,
    pub seed: u64,
    /// For the program and its children, and not for the worker, whose loader would obey it.
    pub environment: Environment,
    /// A path, which need not be UTF-8.
    pub stdin: Option<OsString>,
    pub journal: Option<journal::Request>,
    pub time: Option<Duration>,
}

/// A seed that is short to write, and that JavaScript reads exactly.
pub(crate) fn new_seed() -> u64 {
    fastrand::u64(..1_000_000_000)
}

impl Job {
    pub fn host(&self) -> Result<SystemHost, String> {
        let mut host = SystemHost::new().with_seed(self.seed);
        host = host.with_variables(self.environment.clone());
        // The parent has all that was written, however the run stops or ends.
        let _ = host.set_buffering(FileHandle::STDOUT, Buffering::None);
        let Some(path) = &self.stdin else {
            return Ok(host);
        };
        let cannot = |error| printable(format!("cannot read {}: {error}", path.display()));
        Ok(host.with_stdin(File::open(path).map_err(cannot)?))
    }

    pub fn new_state(
        &self,
        interpreter: &dyn Interpreter,
        host: Box<dyn Host>,
    ) -> Result<Runner, String> {
        let words = [&self.run.program].into_iter().chain(&self.run.args);
        let words: Vec<_> = words.map(String::as_str).collect();
        let state = interpreter.new_state(host, &words, self.time);
        state.map_err(|failure| complaint(&failure, interpreter))
    }

    /// Starts the journal, runs what comes before the script, calls `prepare`, and loads the
    /// script. The outcome is a halt if the run is already over. After an error there is no journal.
    pub fn start(
        &self,
        interpreter: &dyn Interpreter,
        lua: &mut Runner,
        prepare: impl FnOnce() -> Result<(), String>,
    ) -> Result<(Option<Journal>, Outcome), String> {
        let (context, here) = (lua.idle_context().expect("nothing runs"), Path::new("."));
        let start = |request| Journal::start(request, self.run.clone(), context, Some(here));
        let journal = self.journal.as_ref().map(start).transpose();
        let journal = journal.map_err(|error| error.to_string())?;

        let preamble = interpreter.run_preamble(lua);
        let script = Source::File(self.run.program.as_bytes());
        let refusal = match prepare().map(|()| preamble.and_then(|()| lua.start_script(script))) {
            Ok(outcome @ (Ok(()) | Err(Failure::Halted(_)))) => return Ok((journal, outcome)),
            Ok(Err(failure)) => complaint(&failure, interpreter),
            Err(refusal) => refusal,
        };
        if let Some(path) = journal.and_then(|journal| journal.path()) {
            let _ = std::fs::remove_file(path);
        }
        Err(refusal)
    }
}

fn send(mut connection: &Connection, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    connection.write_all(&line)
}
