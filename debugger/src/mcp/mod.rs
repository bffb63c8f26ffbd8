//! The debugger as tools for a coding agent, over the Model Context Protocol.
//!
//! The server runs no Lua. It checks a call's arguments, starts a [worker](crate::worker) for each
//! run, and words the answers. The worker is a [`Frontend`](crate::Frontend) like any other.
//! Journals are read from their files, so they outlast their runs.

mod actions;
mod answer;
mod arguments;
mod batches;
mod bounds;
mod breakpoints;
mod configuring;
mod control;
mod debuggee;
mod inbox;
mod journals;
mod log;
mod looking;
mod messages;
mod movement;
mod project;
mod reading;
mod run;
mod schema;
mod server;
mod situation;
mod staleness;
mod starting;
mod stops;
mod sweeping;
mod tools;
mod transport;
mod wide_ids;

use std::time::Duration;

pub use self::debuggee::work;
pub use self::server::serve;
use crate::launch::ChildCommand;

/// How long a run lasts with no call, unless the server is told otherwise.
pub const DEFAULT_IDLE_TIME: Duration = Duration::from_secs(15 * 60);

/// How a server runs programs.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The command that runs [`work`].
    pub debuggee: ChildCommand,
    /// The command that runs [`sweep::work`](crate::sweep::work).
    pub sweeper: ChildCommand,
    /// The seed of the runs that are given none; by default, a random one for each.
    pub seed: Option<u64>,
    /// How long a run lasts with no call.
    pub idle_time: Duration,
}

/// Why a call was not carried out, and what would fit.
type Refusal = String;
