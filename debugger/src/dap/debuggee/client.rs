//! All that the debuggee knows of one client.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;

use super::references::References;
use crate::dap::dialect::Dialect;
use crate::dap::inbox::Arrival;
use crate::dap::outbox::Outbox;
use crate::dap::payload::{self, BreakpointNumber, Wish};
use crate::dap::threads::Threads;
use crate::{BreakpointId, Catch, Session, Source};

pub struct Client {
    pub outbox: Arc<Outbox>,
    pub dialect: Dialect,
    pub is_configured: bool,
    /// False under `noDebug`.
    pub is_debugging: bool,
    pub(super) is_launched: bool,
    /// Whether the last stop was.
    pub(super) is_in_past: bool,
    /// Whether the program is on its way from a `stepBack`.
    pub(super) is_stepping_back: bool,
    /// The area that an evaluation has changed, until the client has been told.
    pub(super) invalidated: Option<&'static str>,
    pub(super) threads: Threads,
    pub(super) announced: Announced,
    pub(super) lists: Lists,
    pub(super) references: References,
}

impl Client {
    pub fn arrive(arrival: Arrival, session: &mut Session) -> Self {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Settings {
            skip_files: Option<Vec<String>>,
        }
        let complain = |problem: &str| arrival.outbox.say(&format!("skipFiles: {problem}"));
        match arrival.start.decode() {
            Ok(Settings { skip_files }) => {
                let globs = skip_files.iter().flatten();
                let errors = globs.filter_map(|glob| session.add_skip(glob).err());
                errors.for_each(|error| complain(&error.to_string()));
            }
            Err(failure) => complain(failure.explanation()),
        }
        Self {
            is_launched: arrival.start.command() == "launch",
            outbox: arrival.outbox,
            dialect: arrival.dialect,
            is_configured: false,
            is_debugging: true,
            is_in_past: false,
            is_stepping_back: false,
            invalidated: None,
            threads: arrival.threads,
            announced: Announced::default(),
            lists: Lists::default(),
            references: References::default(),
        }
    }

    /// Leaves the session as the client found it.
    pub fn depart(self, session: &mut Session) {
        self.lists.delete_all(session);
        for glob in session.skips() {
            let _ = session.remove_skip(&glob);
        }
        session.set_catch(Catch::default());
    }
}

/// What a client has been told is loaded.
#[derive(Default)]
pub struct Announced {
    /// Each as it was spelled then.
    pub sources: HashMap<Source, payload::Source>,
    /// That of the chunks when these were last compared with them, which is too slow for each step.
    pub census: Option<(u64, usize)>,
}

/// Which of a client's lists a request replaces.
#[derive(Clone, PartialEq)]
pub enum List {
    Lines(Source),
    /// The lines of the source with this reference, which after a restart may be yet to load.
    Referenced(u32),
    Functions,
    Data,
}

pub struct Entry {
    pub list: List,
    pub wish: Wish,
    pub number: Option<BreakpointNumber>,
    /// The client's column for where it stops, if one was asked for.
    pub column: Option<u32>,
}

/// The breakpoints that a client has set.
#[derive(Default)]
pub struct Lists(pub HashMap<BreakpointId, Entry>);

impl Lists {
    pub fn number_of(&self, id: BreakpointId) -> Option<BreakpointNumber> {
        self.0.get(&id)?.number
    }

    pub fn delete_all(self, session: &mut Session) {
        for id in self.0.into_keys() {
            let _ = session.delete_breakpoint(id);
        }
    }
}
