//! When the next collection happens, and of what kind.

use super::{Collection, Heap};

/// The fewest bytes allocated between two collections: about what a core's own cache holds.
const MIN_NURSERY: usize = 1 << 20;
/// The bytes allocated for each value that the last minor collection looked at. This bounds the
/// share of time that goes to rescanning deep stacks and large tables.
const NURSERY_PER_WORK: usize = 64;
/// The manual's default step size.
const STEP_BYTES: usize = 8 << 10;
/// What a step of size 0 counts as towards a major collection.
const BASIC_STEP_BYTES: usize = 64 << 10;
/// The most of a memory limit that is kept back until an allocation has been refused.
const MAX_RESERVE: usize = 256 << 10;
/// The most of that which is kept back even then. It holds the largest stack that is in a cell.
const MAX_LOAN: usize = 8 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Generational, at the collector's own pace. It lasts until a script chooses a mode.
    Adaptive,
    Generational,
    Incremental,
}

/// The manual's parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tuning {
    pub mode: Mode,
    /// The size at which a cycle starts, as a percentage of what the last one left.
    pub pause: u16,
    /// How many objects a step marks for each kilobyte that it pays for.
    pub step_multiplier: u16,
    /// The bytes allocated between two steps.
    pub step_bytes: usize,
    /// How much the heap may grow before a minor collection, as a percentage of what the last
    /// major one left.
    pub minor_multiplier: u16,
    /// The same before a major one.
    pub major_multiplier: u16,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            mode: Mode::Adaptive,
            pause: 200,
            step_multiplier: 100,
            step_bytes: STEP_BYTES,
            minor_multiplier: 20,
            major_multiplier: 100,
        }
    }
}

/// Decides when to collect, from the bytes charged alone, so that runs repeat.
#[derive(Clone)]
pub struct Pace {
    /// Collect at every safe point, to find missing roots and barriers.
    is_stressed: bool,
    is_stopped: bool,
    /// An allocation has failed since the last major collection.
    is_starved: bool,
    tuning: Tuning,
    /// What the last major collection left.
    major_bytes: usize,
    /// A major collection comes before the heap is much larger than this.
    pub(super) major_threshold: usize,
    is_last_before_threshold: bool,
    old_bytes: usize,
    /// How many bytes may be allocated between the last collection and the next.
    nursery: usize,
    /// The bytes that a script's steps have counted as allocated since the last collection.
    credit: usize,
    /// The same since the last major one.
    major_credit: usize,
    /// The bytes allocated between collections since the last major one.
    turnover: usize,
    /// How many have ended.
    collections: u64,
    /// How many of those were major.
    pub cycles: u64,
}

impl Pace {
    pub fn new(is_stressed: bool) -> Self {
        Self {
            is_stressed,
            is_stopped: false,
            is_starved: false,
            tuning: Tuning::default(),
            major_bytes: 0,
            major_threshold: 2 * MIN_NURSERY,
            is_last_before_threshold: false,
            old_bytes: 0,
            nursery: 0,
            credit: 0,
            major_credit: 0,
            turnover: 0,
            cycles: 0,
            collections: 0,
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    /// Whether minor collections are allowed.
    fn is_generational(&self) -> bool {
        self.tuning.mode != Mode::Incremental
    }

    /// How much the heap may grow between major collections, if a script has chosen a mode.
    fn tuned_growth(&self) -> Option<usize> {
        match self.tuning.mode {
            Mode::Adaptive => None,
            Mode::Generational => Some(self.share(self.tuning.major_multiplier)),
            Mode::Incremental => Some(self.share(self.tuning.pause.saturating_sub(100))),
        }
    }

    fn share(&self, percent: u16) -> usize {
        (self.major_bytes / 100).saturating_mul(percent.into())
    }

    fn is_major_due(&self) -> bool {
        if self.is_stressed {
            self.collections.is_multiple_of(7)
        } else {
            // Old garbage must go some time, for its finalizers, even if no more piles up.
            self.is_last_before_threshold || self.turnover / 32 >= self.major_threshold
        }
    }
}

impl Heap {
    /// The collection that the spent allowance calls for.
    pub fn due_collection(&mut self) -> Option<Collection> {
        if self.is_early() {
            self.pages.is_collection_due = false;
            return None;
        }
        let pace = &self.pace;
        Some(match pace.is_generational() {
            _ if pace.is_starved || pace.is_stopped => Collection::Major,
            true if !pace.is_major_due() => Collection::Minor,
            false if self.room_for_cycle() > 0 => Collection::Step(self.due_bytes()),
            _ => Collection::Major,
        })
    }

    /// Whether only cells that are charged and not yet handed out have spent the allowance. A few
    /// runs of those can be more than the share of a small heap that a script has chosen.
    fn is_early(&self) -> bool {
        let pace = &self.pace;
        pace.tuning.mode != Mode::Adaptive
            && !(pace.is_starved || pace.is_stopped || self.is_in_cycle())
            && self.pages.has_allowance_in_runs()
            && self.room_for_cycle() > 0
    }

    /// Counts bytes as allocated, or else one basic step, and gives the work that this pays for.
    /// Saving up keeps a step for each frame of a game as cheap, on average, as its author expects.
    pub fn pay_for_step(&mut self, size: Option<usize>) -> Option<Collection> {
        let (young, in_use) = (self.young_bytes(), self.pages.bytes_in_use());
        let (is_in_cycle, pace) = (self.is_in_cycle(), &mut self.pace);
        let bytes = size.unwrap_or(BASIC_STEP_BYTES);
        pace.credit = pace.credit.saturating_add(bytes);
        pace.major_credit = pace.major_credit.saturating_add(bytes);
        let is_due = pace.credit >= pace.nursery.saturating_sub(young);
        let is_major = pace.major_credit >= pace.tuned_growth().unwrap_or(in_use)
            || (is_due && pace.is_major_due());
        let is_paid = is_due || is_in_cycle || size.is_none();
        match pace.is_generational() {
            true if is_major => Some(Collection::Major),
            true if is_paid => Some(Collection::Minor),
            false if is_paid => Some(Collection::Step(size.unwrap_or(pace.tuning.step_bytes))),
            _ => {
                self.pages.hasten_collection(bytes);
                None
            }
        }
    }

    /// Changes the mode or its parameters, from now on.
    pub fn set_tuning(&mut self, tuning: Tuning) {
        if std::mem::replace(&mut self.pace.tuning, tuning) != tuning {
            self.set_major_threshold();
            self.reschedule();
        }
    }

    /// Works out when the next is due, after a collection that looked at `work` values.
    pub(super) fn note_collection(&mut self, is_major: bool, work: usize) {
        self.pace.collections += 1;
        self.pace.old_bytes = self.pages.bytes_in_use();
        self.pace.credit = 0;
        if is_major {
            self.pace.cycles += 1;
            self.renew_reserve();
            self.pace.major_bytes = self.pace.old_bytes;
            self.set_major_threshold();
            (self.pace.turnover, self.pace.major_credit) = (0, 0);
            let is_starved = std::mem::take(&mut self.pace.is_starved);
            self.pages.release_segments(if is_starved {
                0
            } else {
                self.pace.major_threshold + 8 * MIN_NURSERY
            });
        }
        self.schedule(if is_major { 0 } else { work });
    }

    fn set_major_threshold(&mut self) {
        // Code is not traced, so it makes no collection dearer.
        let traced = self.pace.major_bytes.saturating_sub(self.chunk_bytes);
        let growth = (self.pace.tuned_growth()).unwrap_or((traced * 2 / 5).max(2 * MIN_NURSERY));
        self.pace.major_threshold = self.pace.major_bytes + growth.min(self.pages.room() / 2);
    }

    /// Sets the allowance, after a minor collection that looked at `work` values.
    pub(super) fn schedule(&mut self, work: usize) {
        let pace = &mut self.pace;
        let limit = (pace.old_bytes / 4).max(4 * MIN_NURSERY);
        let (nursery, least) = match pace.tuning.mode {
            Mode::Adaptive => {
                let wanted = (work * NURSERY_PER_WORK).max(pace.old_bytes / 16);
                (wanted.clamp(MIN_NURSERY, limit), MIN_NURSERY)
            }
            Mode::Generational => (pace.share(pace.tuning.minor_multiplier), 0),
            // A cycle that does not wait still starts with a step, which has to be paid for.
            Mode::Incremental => (usize::MAX, pace.tuning.step_bytes.min(STEP_BYTES)),
        };
        let headroom = pace.major_threshold.saturating_sub(pace.old_bytes);
        pace.is_last_before_threshold = headroom <= nursery;
        let nursery = nursery.min(headroom).max(least);
        pace.nursery = nursery;
        pace.turnover += nursery;
        self.pages.single_cells = pace.is_stressed;
        let room = self.pages.room();
        self.allow(nursery, room - self.margin(room));
    }

    /// Has the collector run after `bytes` more, or after `most` even if it is stopped.
    pub(super) fn allow(&mut self, bytes: usize, most: usize) {
        let most = most.min(isize::MAX as usize);
        self.pages
            .set_allowance(match (self.pace.is_stopped, self.pace.is_stressed) {
                (true, _) => most as isize,
                (_, true) => -1,
                _ => bytes.min(most) as isize,
            });
    }

    /// How much of the `room` that one collection leaves must still be there at the next, so that
    /// small requests always find some.
    fn margin(&self, room: usize) -> usize {
        (room / 2).min(self.pages.limit / 8)
    }

    /// How many more bytes may be charged before the limit leaves no time for steps.
    pub(super) fn room_for_cycle(&self) -> usize {
        let room = self.pages.room();
        room.saturating_sub(self.margin(room.saturating_add(self.young_bytes())))
    }

    /// Refuses to hold more than this many bytes.
    pub fn set_limit(&mut self, limit: usize) {
        self.pages.limit = limit;
        self.pages.reserve = self.loan();
        self.renew_reserve();
        let halfway = self.pace.old_bytes.saturating_add(self.pages.room() / 2);
        self.pace.major_threshold = self.pace.major_threshold.min(halfway);
        self.reschedule();
    }

    /// The part of the reserve that is for small requests which cannot wait for a collection.
    pub fn loan(&self) -> usize {
        (self.pages.limit / 64).min(MAX_LOAN)
    }

    /// Keeps the reserve back again, once there is room to spare.
    fn renew_reserve(&mut self) {
        let reserve = (self.pages.limit / 16).min(MAX_RESERVE);
        if self.pages.room() >= 2 * reserve {
            self.pages.reserve = reserve;
        }
    }

    /// Whether this is not the heap of a read-only evaluation.
    pub fn can_collect(&self) -> bool {
        self.interner.outer().is_none()
    }

    /// Has the next safe point free all that it can, after an allocation has failed.
    pub fn note_starvation(&mut self) {
        if self.can_collect() {
            self.pace.is_starved = true;
            self.pages.reserve = self.pages.reserve.min(self.loan());
            self.pages.set_allowance(-1);
        }
    }

    /// Stops or restarts automatic collection.
    pub fn set_stopped(&mut self, is_stopped: bool) {
        if std::mem::replace(&mut self.pace.is_stopped, is_stopped) != is_stopped {
            self.reschedule();
        }
    }

    fn reschedule(&mut self) {
        if self.is_in_cycle() {
            return self.schedule_step();
        }
        // What piled up meanwhile is not forgiven, or frequent stops would starve the collector.
        let young = self.young_bytes();
        self.schedule(0);
        self.pages
            .hasten_collection(young.saturating_add(self.pace.credit));
    }

    /// The bytes that were allocated since the last collection.
    pub fn young_bytes(&self) -> usize {
        self.pages
            .bytes_in_use()
            .saturating_sub(self.pace.old_bytes)
    }
}
