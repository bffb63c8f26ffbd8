//! One collection from start to end, and when the next one happens.

use super::tracer::{Tracer, is_unmarked};
use super::{Heap, marks};
use crate::engine::object::{Gc, StringObject};
use crate::engine::value::Raw;

/// The fewest bytes allocated between two collections: about what a core's own cache holds.
const MIN_NURSERY: usize = 1 << 20;
/// The bytes allocated for each value that the last minor collection looked at. This bounds the
/// share of time that goes to rescanning deep stacks and large tables.
const NURSERY_PER_WORK: usize = 64;
/// What stands for [`MIN_NURSERY`] once a script has chosen the pace.
const MIN_TUNED_NURSERY: usize = 32 << 10;
/// The least major multiplier. Collections that never waited would leave the script no time.
const MIN_GROWTH_PERCENT: u16 = 10;
/// The most of a memory limit that is kept back until an allocation has been refused.
const MAX_RESERVE: usize = 256 << 10;
/// The most of that which is kept back even then. It holds the largest stack that is in a cell.
const MAX_LOAN: usize = 8 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Minor,
    Major,
    /// As much of a major one as allocating this many bytes pays for.
    Step(usize),
}

/// The manual's parameters. Where there is none, the collector paces itself.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// For the incremental mode, as a percentage.
    pub pause: Option<u16>,
    /// How many objects a step marks for each kilobyte that it pays for.
    pub step_multiplier: u16,
    /// The bytes allocated between two steps.
    pub step_bytes: usize,
    /// For the generational mode.
    pub multipliers: Option<Multipliers>,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            pause: None,
            step_multiplier: 100,
            step_bytes: 8 << 10,
            multipliers: None,
        }
    }
}

/// How much the heap may grow before each kind of collection, by its size after a major one.
#[derive(Clone, Copy)]
pub struct Multipliers {
    pub minor: u16,
    pub major: u16,
}

/// Decides when to collect, from the bytes charged alone, so that runs repeat.
#[derive(Clone)]
pub struct Pace {
    /// Collect at every safe point, to find missing roots and barriers.
    is_stressed: bool,
    is_stopped: bool,
    /// An allocation has failed since the last major collection.
    is_starved: bool,
    /// Whether minor collections are allowed.
    pub is_generational: bool,
    pub tuning: Tuning,
    /// What the last major collection left.
    major_bytes: usize,
    /// A major collection comes before the heap is much larger than this.
    pub(super) major_threshold: usize,
    is_last_before_threshold: bool,
    old_bytes: usize,
    /// The bytes allocated between collections since the last major one.
    turnover: usize,
    /// How many have ended.
    pub collections: u64,
}

impl Pace {
    pub fn new(is_stressed: bool) -> Self {
        Self {
            is_stressed,
            is_stopped: false,
            is_starved: false,
            is_generational: true,
            tuning: Tuning::default(),
            major_bytes: 0,
            major_threshold: 2 * MIN_NURSERY,
            is_last_before_threshold: false,
            old_bytes: 0,
            turnover: 0,
            collections: 0,
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// How much the heap may grow between major collections, if a script has said.
    fn tuned_growth(&self) -> Option<usize> {
        let percent = match self.is_generational {
            true => self.tuning.multipliers?.major.max(MIN_GROWTH_PERCENT),
            false => self.tuning.pause?.saturating_sub(100),
        };
        Some(self.share(percent))
    }

    /// The same between minor ones.
    fn tuned_nursery(&self) -> Option<usize> {
        let multipliers = self.tuning.multipliers.filter(|_| self.is_generational)?;
        Some(self.share(multipliers.minor))
    }

    fn share(&self, percent: u16) -> usize {
        let bytes = (self.major_bytes / 100).saturating_mul(percent.into());
        bytes.max(MIN_TUNED_NURSERY)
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
    /// The kind of collection that is due next.
    pub fn next_collection(&self) -> Collection {
        let pace = &self.pace;
        match pace.is_generational {
            _ if pace.is_starved || pace.is_stopped => Collection::Major,
            true if !pace.is_major_due() => Collection::Minor,
            false if self.room_for_cycle() > 0 => Collection::Step(self.due_bytes()),
            _ => Collection::Major,
        }
    }

    /// Whether it would start by clearing the marks.
    pub fn starts_afresh(&self, collection: Collection) -> bool {
        match collection {
            Collection::Minor => false,
            Collection::Major => true,
            Collection::Step(_) => !self.is_in_cycle(),
        }
    }

    /// Frees what `roots` cannot reach, and queues its finalizers. The running thread's `top` and
    /// `frame` must be saved, and the thread remembered.
    pub fn collect(
        &mut self,
        collection: Collection,
        mode_key: Gc<StringObject>,
        roots: impl Iterator<Item = Raw>,
    ) {
        debug_assert!(self.can_collect());
        match collection {
            Collection::Step(bytes) => return self.step(bytes, mode_key, roots),
            // The mode has changed, and the marks do not yet tell the old from the young.
            Collection::Minor if self.is_in_cycle() => {
                return self.step(usize::MAX, mode_key, roots);
            }
            Collection::Minor => {}
            Collection::Major => {
                self.cycle = None;
                self.pages.clear_marks();
            }
        }
        self.complete(collection == Collection::Major, mode_key, roots);
    }

    /// Marks all that is left to mark, from the worklist and `roots`, and frees the rest.
    pub(super) fn complete(
        &mut self,
        is_major: bool,
        mode_key: Gc<StringObject>,
        roots: impl Iterator<Item = Raw>,
    ) {
        let mut tracer = Tracer::new(&mut self.pages, mode_key);
        roots
            .chain(self.to_finalize.iter().map(|&object| object.into()))
            .for_each(|root| tracer.mark(root));
        tracer.finish();

        // An object that awaits its finalizer leaves weak values now, but weak keys only later.
        clear_weak_values(&mut tracer);
        let queued = self.to_finalize.len();
        self.finalizable
            .queue_newest_first(&mut self.to_finalize, is_major, |object| {
                !marks::is_marked(object.address())
            });
        self.to_finalize
            .range(queued..)
            .for_each(|&object| tracer.mark(object.into()));
        tracer.finish();
        clear_weak_values(&mut tracer);
        for table in &tracer.weak_keyed {
            table.clear_dead_keys(|key| is_unmarked(tracer.pages, key));
        }
        let work = tracer.end();

        self.forget_unmarked(is_major);
        self.pages.reclaim(self.chunk_bytes);
        self.pace.collections += 1;
        self.pace.old_bytes = self.pages.bytes_in_use();
        if is_major {
            self.renew_reserve();
            // Code is not traced, so it makes no collection dearer.
            let traced = self.pace.old_bytes.saturating_sub(self.chunk_bytes);
            self.pace.major_bytes = self.pace.old_bytes;
            let growth =
                (self.pace.tuned_growth()).unwrap_or((traced * 2 / 5).max(2 * MIN_NURSERY));
            self.pace.major_threshold = self.pace.old_bytes + growth.min(self.pages.room() / 2);
            self.pace.turnover = 0;
            let is_starved = std::mem::take(&mut self.pace.is_starved);
            self.pages.release_segments(if is_starved {
                0
            } else {
                self.pace.major_threshold + 8 * MIN_NURSERY
            });
        }
        self.schedule(if is_major { 0 } else { work });
    }

    /// Drops the dead from the lists that do not keep things alive.
    fn forget_unmarked(&mut self, is_major: bool) {
        self.threads.remove(
            is_major,
            |thread| !marks::is_marked(thread.address()),
            |thread| {
                // Closures outlive an abandoned coroutine, and must not point into its stack.
                for upvalue in thread.all_open_upvalues() {
                    upvalue.close_with(upvalue.slot().get());
                }
            },
        );
        self.chunks.remove(
            is_major,
            |chunk| !marks::is_marked(chunk.anchor.address()),
            |chunk| {
                self.chunk_bytes -= chunk.byte_size;
                chunk.sites().for_each(|site| self.sites.remove(site));
                self.retired.add(chunk);
            },
        );
        self.retired.free_all_if(is_major);
        self.forget_unmarked_owners(is_major);
        self.watched
            .retain(|object| marks::is_marked(object.address()));
        self.interner.sweep(is_major);
    }

    /// Sets the allowance, after a minor collection that looked at `work` values.
    pub(super) fn schedule(&mut self, work: usize) {
        let pace = &mut self.pace;
        let limit = (pace.old_bytes / 4).max(4 * MIN_NURSERY);
        let nursery = (work * NURSERY_PER_WORK)
            .max(pace.old_bytes / 16)
            .clamp(MIN_NURSERY, limit);
        let nursery = pace.tuned_nursery().unwrap_or(nursery);
        let headroom = pace.major_threshold.saturating_sub(pace.old_bytes);
        pace.is_last_before_threshold = headroom < nursery || !pace.is_generational;
        let nursery = if pace.is_last_before_threshold {
            let least = (pace.tuned_growth()).map_or(MIN_NURSERY, |_| MIN_TUNED_NURSERY);
            headroom.max(least)
        } else {
            nursery
        };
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

    /// How many more bytes may be allocated before the incremental mode starts a cycle. The
    /// manual's default is that the heap doubles.
    pub fn pause_left(&self) -> usize {
        let pause = self.pace.tuned_growth().unwrap_or(self.pace.major_bytes);
        match self.is_in_cycle() {
            true => 0,
            false => pause.saturating_sub(self.young_bytes()),
        }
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
        self.pages.hasten_collection(young);
    }

    /// The bytes that were allocated since the last collection.
    pub fn young_bytes(&self) -> usize {
        self.pages
            .bytes_in_use()
            .saturating_sub(self.pace.old_bytes)
    }
}

fn clear_weak_values(tracer: &mut Tracer) {
    for table in std::mem::take(&mut tracer.weak_valued) {
        // A string that is still unmarked waits for its key, and goes with it.
        table.clear_dead_values(|value| {
            value.as_object().is_some() && is_unmarked(tracer.pages, value)
        });
        let keys = table
            .all_entries()
            .filter(|entry| !entry.value().is_nil())
            .map(|entry| entry.key());
        keys.filter(|key| key.as_string().is_some())
            .for_each(|key| tracer.mark(key));
    }
}
