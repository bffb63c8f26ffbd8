//! What the server and a run's worker say to each other.

use serde::{Deserialize, Serialize};

use super::Refusal;
use super::answer::Finding;
use super::arguments::{Exceptions, Window};
use super::breakpoints::{Shown, Wanted};
use super::movement::Movement;
use super::staleness::LoadedFile;
use super::stops::StopShown;
use crate::worker::{Exit, Job};

/// The first message to a worker. It is answered as the order 0, once the program has loaded.
#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub job: Job,
    pub stopping: Stopping,
    /// Stops are only reported, until a pause or the program's end.
    pub runs_to_end: bool,
}

/// A change to where the program stops.
#[derive(Serialize, Deserialize)]
pub struct Stopping {
    pub breakpoints: Option<Vec<Wanted>>,
    pub exceptions: Option<Exceptions>,
    pub frame: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub id: u64,
    pub command: Command,
}

#[derive(Serialize, Deserialize)]
pub enum Command {
    /// Follows the launch, once the last run has ended.
    Begin,
    Move(Movement),
    Pause,
    Configure(Stopping),
    /// Brings the hit counts and the journal's file up to date.
    CatchUp,
    Look(Look),
}

#[derive(Serialize, Deserialize)]
pub enum Look {
    Stack(Window),
    Variables {
        frame: Option<usize>,
        table: Option<String>,
        window: Window,
    },
    Evaluate {
        frame: Option<usize>,
        code: String,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Reply(u64, Result<Finding, Refusal>),
    Loaded(LoadedFile),
    Breakpoints(Vec<Shown>),
    Warning(String),
    Resumed,
    Stopped(StopShown),
    /// A stop from which the program has gone on by itself.
    Passed(StopShown),
    Exited(Exit),
}
