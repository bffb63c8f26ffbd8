//! Keeping runs that go on side by side from meeting in the files that they share.
//!
//! A run claims each path before it uses it, and holds the claim to its end. It waits while another
//! run's is in the way, so the runs see what they would one after the other.
//!
//! Two runs that had both changed something could come to wait for each other, and neither could be
//! undone. So only one at a time, the *writer*, may change anything. The others wait only for the
//! writer. One that it waits for in turn has done nothing yet, and gives way to start again.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::sources::Sources;
use crate::lock::lock;
use crate::worker::any_path;

/// What a run wants to do. Each takes in those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Use {
    /// Read one of the [`Sources`].
    Load,
    Read,
    Write,
    /// Start a process, which may read or write anything. Its path is empty.
    Start,
}

impl Use {
    pub fn has_effect(self) -> bool {
        self >= Self::Write
    }

    fn excludes(self, other: Self) -> bool {
        match (self.max(other), self.min(other)) {
            (Self::Start, lesser) => lesser != Self::Load,
            (greater, _) => greater == Self::Write,
        }
    }
}

/// A use of a path, and of all that is beneath it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Claim(#[serde(with = "any_path")] pub PathBuf, pub Use);

impl Claim {
    fn meets(&self, Self(path, wanted): &Self) -> bool {
        self.1.excludes(*wanted) && (self.0.starts_with(path) || path.starts_with(&self.0))
    }
}

#[derive(Default)]
struct Paths(BTreeMap<PathBuf, Use>);

impl Paths {
    fn add(&mut self, Claim(path, wanted): Claim) {
        let known = self.0.entry(path).or_insert(wanted);
        *known = wanted.max(*known);
    }

    fn exclude(&self, Claim(path, wanted): &Claim) -> bool {
        let above = path.ancestors().chain([Path::new("")]);
        let beneath = (self.0).range::<Path, _>((Bound::Excluded(&**path), Bound::Unbounded));
        (above.filter_map(|it| self.0.get_key_value(it)))
            .chain(beneath.take_while(|(other, _)| other.starts_with(path)))
            .any(|(_, held)| held.excludes(*wanted))
    }
}

struct Wait {
    claim: Claim,
    since: Instant,
}

#[derive(Default)]
struct Claimant {
    held: Paths,
    loaded: BTreeSet<PathBuf>,
    wait: Option<Wait>,
}

/// Which runs may become the writer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Writers {
    #[default]
    Any,
    /// This one, which no other may keep waiting.
    Only(usize),
    None,
}

#[derive(Default)]
struct State {
    /// By the places of their inputs.
    runs: BTreeMap<usize, Claimant>,
    writer: Option<usize>,
    writers: Writers,
    /// The runs that have asked to be the writer. One that starts again becomes it before it reads.
    candidates: BTreeSet<usize>,
    sources: Sources,
}

impl State {
    fn awaited(&self, run: usize) -> Option<&Claim> {
        Some(&self.runs.get(&run)?.wait.as_ref()?.claim)
    }

    fn holds_against(&self, run: usize, claim: &Claim) -> bool {
        (self.runs.get(&run)).is_some_and(|it| it.held.exclude(claim))
    }

    fn blocks_writer(&self, run: usize) -> bool {
        let awaited = (self.writer).and_then(|it| self.awaited(it).filter(|_| it != run));
        awaited.is_some_and(|claim| self.holds_against(run, claim))
    }

    fn is_next_writer(&self, run: usize) -> bool {
        let is_waiting = |&other: &usize| self.awaited(other).is_some();
        let first = || self.candidates.iter().copied().find(is_waiting);
        self.writer.is_none()
            && match self.writers {
                Writers::Any => first() == Some(run),
                writers => writers == Writers::Only(run),
            }
    }

    fn must_wait(&self, run: usize, claim: &Claim) -> bool {
        match self.writer {
            Some(writer) if writer == run => self.runs.keys().any(|&it| self.blocks_writer(it)),
            _ if self.candidates.contains(&run) => true,
            // New readers must not keep the writer waiting for ever.
            Some(writer) => {
                self.holds_against(writer, claim)
                    || (self.awaited(writer).is_some_and(|it| it.meets(claim))
                        && !self.blocks_writer(run))
            }
            None => false,
        }
    }

    /// Whether a process of the writer's has changed a source under it.
    fn is_stale(&self, run: usize) -> bool {
        let claimant = self.runs.get(&run).filter(|_| self.writer != Some(run));
        claimant.is_some_and(|it| self.sources.has_any_changed(&it.loaded))
    }
}

pub(super) enum Answer {
    Granted,
    NotYet,
    GiveWay,
    Never,
}

/// The claims of all the runs that are going on.
#[derive(Default)]
pub(super) struct Claims {
    state: Mutex<State>,
    changed: Condvar,
}

impl Claims {
    pub fn allow(&self, writers: Writers) {
        if std::mem::replace(&mut lock(&self.state).writers, writers) != writers {
            self.changed.notify_all();
        }
    }

    /// Waits for `time` at most.
    pub fn ask(&self, run: usize, Claim(path, wanted): &Claim, time: Duration) -> Answer {
        let mut state = lock(&self.state);
        let wanted = match *wanted {
            Use::Load if !state.sources.admit(path) => Use::Read,
            wanted => wanted,
        };
        // Some file systems take two cases for one.
        let claim = Claim(path.to_string_lossy().to_lowercase().into(), wanted);
        let wait = &mut state.runs.entry(run).or_default().wait;
        *wait = Some(Wait {
            claim: claim.clone(),
            since: wait.as_ref().map_or_else(Instant::now, |it| it.since),
        });
        if wanted.has_effect() {
            if state.writers == Writers::None {
                return Answer::Never;
            }
            state.candidates.insert(run);
        }
        if state.candidates.contains(&run) && state.is_next_writer(run) {
            if state.is_stale(run) {
                return Answer::GiveWay;
            }
            state.writer = Some(run);
        }
        if state.must_wait(run, &claim) {
            if state.blocks_writer(run) {
                return Answer::GiveWay;
            } else if state.writer == Some(run) {
                self.changed.notify_all();
            }
            drop((self.changed.wait_timeout(state, time)).unwrap_or_else(PoisonError::into_inner));
            return Answer::NotYet;
        }
        state.sources.may_change |= wanted == Use::Start;
        let claimant = state.runs.entry(run).or_default();
        claimant.wait = None;
        claimant.held.add(claim);
        (claimant.loaded).extend((wanted == Use::Load).then(|| path.clone()));
        Answer::Granted
    }

    pub fn has_waited(&self, run: usize, time: Duration) -> bool {
        let state = lock(&self.state);
        let wait = state.runs.get(&run).and_then(|it| it.wait.as_ref());
        wait.is_some_and(|wait| wait.since.elapsed() > time)
    }

    /// How many runs wait for this one, or for a writer that does.
    pub fn waiting_for(&self, run: usize) -> usize {
        let state = lock(&self.state);
        match state.writer == Some(run) || state.blocks_writer(run) {
            true => state.runs.values().filter(|it| it.wait.is_some()).count(),
            false => 0,
        }
    }

    pub fn blocks_writer(&self, run: usize) -> bool {
        lock(&self.state).blocks_writer(run)
    }

    /// Call it once the run's processes are gone. Says whether what the run has seen stands. If not,
    /// it has changed nothing.
    pub fn release(&self, run: usize, may_return: bool) -> bool {
        let mut state = lock(&self.state);
        let is_stale = state.is_stale(run);
        state.runs.remove(&run);
        if !may_return {
            state.candidates.remove(&run);
        }
        if state.writer.take_if(|it| *it == run).is_some() {
            state.sources.drop_changed();
        }
        self.changed.notify_all();
        !is_stale
    }
}
