//! Keeping runs that go on side by side from meeting in the files that they share.
//!
//! A run claims each path before it uses it, and holds the claim to its end. It waits while another
//! run's is in the way, so the runs see what they would one after the other. Of runs that wait for
//! each other, one gives way and starts again.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::lock::lock;

/// What a run wants to do. Each takes in those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Use {
    /// Read Lua code. Every run does, so if a process had to wait for that, none could be beside it.
    Load,
    Read,
    Write,
    /// Start a process, which may read or write anything. Its path is empty.
    Start,
}

impl Use {
    fn excludes(self, other: Self) -> bool {
        match (self.max(other), self.min(other)) {
            (Self::Start, lesser) => lesser != Self::Load,
            (greater, _) => greater == Self::Write,
        }
    }
}

/// A use of a path, and of all that is beneath it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Claim(pub PathBuf, pub Use);

#[derive(Default)]
struct Paths(BTreeMap<PathBuf, Use>);

impl Paths {
    fn add(&mut self, Claim(path, wanted): Claim) {
        let known = self.0.entry(path).or_insert(wanted);
        *known = wanted.max(*known);
    }

    /// Those that are in the way of a claim.
    fn against<'a>(&'a self, Claim(path, wanted): &'a Claim) -> impl Iterator<Item = Claim> {
        let above = path.ancestors().chain([Path::new("")]);
        let beneath = (self.0).range::<Path, _>((Bound::Excluded(&**path), Bound::Unbounded));
        (above.filter_map(|it| self.0.get_key_value(it)))
            .chain(beneath.take_while(move |(other, _)| other.starts_with(path)))
            .filter(|(_, held)| held.excludes(*wanted))
            .map(|(path, &held)| Claim(path.clone(), held))
    }
}

#[derive(Default)]
struct Claimant {
    held: Paths,
    awaited: Option<Claim>,
    has_written: bool,
}

#[derive(Default)]
struct State {
    /// By the places of their inputs.
    runs: BTreeMap<usize, Claimant>,
    /// What runs have had to give way for. It is claimed in full from the first read on.
    contested: Paths,
}

impl State {
    fn blockers(&self, run: usize) -> impl Iterator<Item = usize> {
        let awaited = self.runs.get(&run).and_then(|it| it.awaited.as_ref());
        let blocks = move |other: &Claimant| {
            awaited.is_some_and(|claim| other.held.against(claim).next().is_some())
        };
        let others = self.runs.iter().filter(move |(other, _)| **other != run);
        others.filter_map(move |(&index, other)| blocks(other).then_some(index))
    }

    /// The runs that one waits for, directly or not.
    fn all_blockers(&self, run: usize) -> Vec<usize> {
        let (mut found, mut pending) = (Vec::new(), vec![run]);
        while let Some(next) = pending.pop() {
            for blocker in self.blockers(next) {
                if !found.contains(&blocker) {
                    found.push(blocker);
                    pending.push(blocker);
                }
            }
        }
        found
    }

    /// Of the runs that wait for each other, it is the last of those that have changed least.
    fn must_give_way(&self, run: usize) -> bool {
        let blockers = self.all_blockers(run).into_iter();
        let circle = blockers.filter(|&other| self.all_blockers(other).contains(&run));
        circle.max_by_key(|other| (!self.runs[other].has_written, *other)) == Some(run)
    }
}

pub(super) enum Answer {
    Granted,
    NotYet,
    GiveWay,
}

/// The claims of all the runs that are going on.
#[derive(Default)]
pub(super) struct Claims {
    state: Mutex<State>,
    changed: Condvar,
}

impl Claims {
    /// Waits for `time` at most.
    pub fn ask(&self, run: usize, claim: &Claim, time: Duration) -> Answer {
        let mut state = lock(&self.state);
        let contested = state.contested.against(claim).filter(|it| it.1 > claim.1);
        let wanted = Vec::from_iter(contested.chain([claim.clone()]));
        for wanted in wanted {
            state.runs.entry(run).or_default().awaited = Some(wanted.clone());
            if state.must_give_way(run) {
                state.contested.add(wanted);
                return Answer::GiveWay;
            } else if state.blockers(run).next().is_some() {
                drop(
                    (self.changed.wait_timeout(state, time))
                        .unwrap_or_else(PoisonError::into_inner),
                );
                return Answer::NotYet;
            }
            state.runs.entry(run).or_default().held.add(wanted);
        }
        let claimant = state.runs.entry(run).or_default();
        claimant.awaited = None;
        claimant.has_written |= claim.1 >= Use::Write;
        Answer::Granted
    }

    pub fn is_waited_for(&self, run: usize) -> bool {
        let state = lock(&self.state);
        (state.runs.keys()).any(|&other| state.blockers(other).any(|it| it == run))
    }

    /// Call it once the run's processes are gone.
    pub fn release(&self, run: usize) {
        lock(&self.state).runs.remove(&run);
        self.changed.notify_all();
    }
}
