//! A record of every change to a field.
//!
//! A [`Journal`] follows a field in a running state, and never stops or changes the program. It
//! builds a [`Record`], and writes the same rows to a file, from which another process can
//! [read](Record::read) an equal one. A record answers with a [`Report`], with the changes
//! [leading to](Record::leading_to) a failure, and with where it parts from other runs ([`compare`]).
//!
//! ```
//! use moonstep_debugger::journal::{Journal, Request, Run};
//! use moonstep_vm::host::SystemHost;
//! use moonstep_vm::runner::{Options, Runner, Source};
//!
//! let mut lua = Runner::new(Box::new(SystemHost::new()), Options::default()).unwrap();
//! let (request, context) = (Request::new("count"), lua.idle_context().unwrap());
//! let journal = Journal::start(&request, Run::default(), context, None).unwrap();
//! let text = b"local shelf = { count = 1 } rawset(shelf, 'count', 2)";
//! lua.run(Source::Text { name: b"=demo", text }, &[]).unwrap();
//! assert_eq!(journal.record().changes[1].after.to_string(), "2");
//! ```

mod check;
mod class;
mod compare;
mod digest;
mod diversions;
mod encoder;
mod field;
mod file;
mod gaps;
mod held;
mod keeper;
mod kept;
mod labels;
mod lead;
mod record;
mod recorder;
mod replay;
mod report;
mod request;
mod row;
mod sites;
mod spelling;
mod trail;
mod value;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use moonstep_vm::inspect::{Context, Follower, Sighting};

pub use compare::{Comparison, Difference, HiddenParting, Parting, compare};
pub use file::{check_run_id, make_folder, new_run_id, path};
pub use keeper::DEFAULT_SITE_CAP;
pub use lead::{Goal, Lead};
pub use record::Record;
pub use report::Report;
pub use request::{Request, Run};
pub(crate) use row::is_zero;
pub use row::{Change, End, Header, MAX_BYTES, MAX_ROWS, Site, SiteCount, Symptom, VERSION};
pub use value::{Described, Value};

use crate::lock::lock;
use crate::{Error, Position};
use keeper::Keeper;
use recorder::Recorder;

/// A journal that is being kept. Clones are handles to the same one.
#[derive(Clone)]
pub struct Journal(Rc<RefCell<Recorder>>);

/// Brings a journal's file up to date from another thread, wherever the program is.
#[derive(Clone)]
pub struct Remote(Arc<Mutex<Keeper>>);

impl Remote {
    /// See [`Journal::flush`].
    pub fn flush(&self) {
        lock(&self.0).flush_again();
    }

    /// See [`Journal::finish`].
    pub fn finish(&self, end: End) {
        lock(&self.0).cut_short(end);
    }
}

impl Journal {
    /// Starts a journal in a state, in place of any other. It covers what the state runs from now
    /// on, and passes over what is replayed from a checkpoint. With a `project`, it is also written
    /// to its [`path`] there.
    pub fn start(
        request: &Request,
        run: Run,
        context: &Context,
        project: Option<&Path>,
    ) -> Result<Self, Error> {
        Self::new(request, run, context.run_seed(), project)
            .inspect(|journal| journal.attach(context, None))
    }

    fn new(request: &Request, run: Run, seed: u64, project: Option<&Path>) -> Result<Self, Error> {
        let recorder = Recorder::new(request, run, seed, project)?;
        Ok(Self(Rc::new(RefCell::new(recorder))))
    }

    /// `late_start` is where the program is, unless that is the start of its run.
    fn attach(&self, context: &Context, late_start: Option<Position>) {
        self.0.borrow_mut().late_start = late_start;
        let interest = self.0.borrow().interest();
        context.follow(interest, Box::new(self.clone()));
        let recorder = &mut *self.0.borrow_mut();
        recorder.first_turn = recorder.turn;
    }

    /// Brings the file up to date with the counts, and with the newest changes that a cap has left
    /// out. Rows get there by themselves.
    pub fn flush(&self) {
        self.0.borrow_mut().flush();
    }

    /// Writes the last row. Nothing is recorded afterwards.
    pub fn finish(&self, end: End) {
        self.0.borrow_mut().finish(end);
    }

    /// A handle for another thread.
    pub fn remote(&self) -> Remote {
        Remote(Arc::clone(&self.0.borrow().keeper))
    }

    /// All that it has so far.
    pub fn record(&self) -> Record {
        self.0.borrow().record()
    }

    /// Its file, if it has one.
    pub fn path(&self) -> Option<PathBuf> {
        self.0.borrow().path()
    }
}

impl Follower for Journal {
    fn see<'a>(&mut self, sighting: Sighting<'a>, context: &'a Context) {
        if self.0.borrow().has_ended {
            context.unfollow();
        } else {
            self.0.borrow_mut().see(sighting, context);
        }
    }
}
