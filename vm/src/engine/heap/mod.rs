//! The heap: a non-moving allocator and a generational collector.
//!
//! Marks are sticky. An object that survives one collection stays marked, and is *old*. A minor
//! collection traces only from the roots and from the old objects that were written to since; a
//! major one clears all marks first, and in the incremental mode is spread over steps. Allocating
//! never collects: it only notes that a collection is due, and the interpreter runs it at its next
//! safe point.

mod archive;
mod collector;
mod cycle;
mod interner;
mod large;
mod marks;
mod owners;
mod pace;
mod pages;
mod size_class;
mod tracer;
mod warming;

use std::collections::VecDeque;
use std::rc::Rc;

pub use archive::{Archive, SavedHeap};
pub use collector::Collection;
pub use pace::{Mode, Pace, Tuning};
pub use size_class::SizeClass;

use super::error::Result;
use super::hashing::StringHasher;
use super::hints::unlikely;
use super::interpreter::{Chunk, RetiredChunks};
use super::object::{Gc, Header, Serial, Sites, ThreadObject, flags};
use super::value::Raw;

/// A clone shares the memory of the objects, and is of use only with a [`SavedHeap`].
#[derive(Clone)]
pub struct Heap {
    pub pages: pages::Pages,
    pub serial: Serial,
    pub sites: Sites,
    /// Keys every hash.
    pub seed: u64,
    pub string_hasher: StringHasher,
    pub string_serial: u64,
    pub interner: interner::Interner,
    pub threads: Generations<Gc<ThreadObject>>,
    /// The code that closures point to. A chunk stays while its anchor is reachable.
    pub chunks: Generations<Rc<Chunk>>,
    pub retired: RetiredChunks,
    /// Whether that code is linked for the hooks that scripts set.
    pub is_traced: bool,
    /// The objects whose writes the hook watches. This does not keep them alive.
    pub watched: Vec<Gc<Header>>,
    /// The objects that own a Rust value.
    owners: Generations<owners::Owner>,
    /// The values of those that the last collection freed.
    pub orphans: Vec<Rc<dyn std::any::Any>>,
    /// The bytes that `chunks` and `owners` take.
    chunk_bytes: usize,
    /// The objects with finalizers, in the order in which they got them.
    pub finalizable: Generations<Gc<Header>>,
    /// The unreachable objects whose finalizers have yet to run.
    pub to_finalize: VecDeque<Gc<Header>>,
    pub pace: Pace,
    /// The incremental collection that is under way.
    cycle: Option<Box<cycle::Cycle>>,
    /// The most instructions in any function that has been loaded.
    pub longest_function: usize,
}

impl Heap {
    pub fn new(seed: u64, pace: Pace) -> Self {
        let mut heap = Self {
            pages: pages::Pages::default(),
            serial: Serial::OF_PROGRAM,
            sites: Sites::default(),
            seed,
            string_hasher: StringHasher::new(seed),
            string_serial: 0,
            interner: interner::Interner::default(),
            threads: Generations::default(),
            chunks: Generations::default(),
            retired: RetiredChunks::default(),
            is_traced: false,
            watched: Vec::new(),
            owners: Generations::default(),
            orphans: Vec::new(),
            chunk_bytes: 0,
            finalizable: Generations::default(),
            to_finalize: VecDeque::new(),
            longest_function: 0,
            pace,
            cycle: None,
        };
        heap.schedule(0);
        heap
    }

    /// Forgets all that this heap has, and readies it for objects that may point into `outer`,
    /// which must not change while they are in use. It will never collect.
    pub fn empty_and_layer_over(&mut self, outer: &Self, limit: usize) {
        self.pages.reclaim(0);
        self.pages.release_segments(1 << 20);
        self.pages.limit = limit;
        self.interner.empty_and_layer_over(&outer.interner);
        self.sites.clone_from(&outer.sites);
        self.serial = Serial::OF_EVALUATION;
        self.string_serial = 1 << 47;
        self.threads = Generations::default();
        self.chunks = Generations::default();
        self.finalizable = Generations::default();
        self.pages.set_allowance(isize::MAX);
    }

    /// The collector's part of the write barrier: call it when an object is given a value, or a new buffer.
    #[inline(always)]
    pub fn remember(&mut self, object: impl Into<Gc<Header>>) {
        let object = object.into();
        if unlikely(object.has(flags::UNCHANGED)) {
            self.add_remembered(object);
        }
    }

    #[inline(never)]
    fn add_remembered(&mut self, object: Gc<Header>) {
        object.clear(flags::UNCHANGED);
        self.pages.worklist.push(object);
    }

    pub fn add_chunk(&mut self, chunk: Rc<Chunk>) -> Result<()> {
        let size = chunk.byte_size;
        self.pages.check_limit(size)?;
        self.chunks.push(chunk)?;
        self.chunk_bytes += size;
        self.pages.charge(size);
        Ok(())
    }

    /// Has a table or userdata finalized once it is unreachable.
    pub fn add_finalizable(&mut self, value: Raw) -> Result<()> {
        if let Some(object) = value
            .as_object()
            .filter(|object| !object.has(flags::FINALIZABLE))
        {
            // The collector cannot fail, so the room to queue it is found now.
            self.to_finalize
                .try_reserve(self.finalizable.all().len() + 1)?;
            self.finalizable.push(object)?;
            object.set(flags::FINALIZABLE);
        }
        Ok(())
    }

    /// The bytes that a clone allocates.
    fn list_bytes(&self) -> usize {
        self.pages.list_bytes()
            + self.cycle.as_ref().map_or(0, |cycle| cycle.list_bytes())
            + self.sites.byte_size()
            + size_of_val(self.threads.all())
            + size_of_val(self.chunks.all())
            + size_of_val(&*self.watched)
            + (self.finalizable.all().len() + self.to_finalize.len()) * size_of::<Gc<Header>>()
    }

    /// Queues every finalizer, reachable or not, as the program ends.
    pub fn finalize_everything(&mut self) {
        self.finalizable
            .queue_newest_first(&mut self.to_finalize, true, |_| true);
    }
}

/// A list of things that the collector must check, the oldest first.
#[derive(Clone)]
pub struct Generations<T> {
    list: Vec<T>,
    /// How many have survived a collection.
    old: usize,
}

impl<T> Default for Generations<T> {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            old: 0,
        }
    }
}

impl<T> Generations<T> {
    pub fn push(&mut self, item: T) -> Result<()> {
        self.list.try_reserve(1)?;
        self.list.push(item);
        Ok(())
    }

    pub fn all(&self) -> &[T] {
        &self.list
    }

    /// Hands each of the dead to `bury`, looking at the old only in a major collection.
    fn remove(&mut self, is_major: bool, mut is_dead: impl FnMut(&T) -> bool, bury: impl FnMut(T)) {
        let start = if is_major { 0 } else { self.old };
        self.list
            .extract_if(start.., |item| is_dead(item))
            .for_each(bury);
        self.old = self.list.len();
    }

    /// Moves the dead to the back of `queue`.
    fn queue_newest_first(
        &mut self,
        queue: &mut VecDeque<T>,
        is_major: bool,
        is_dead: impl FnMut(&T) -> bool,
    ) {
        let queued = queue.len();
        self.remove(is_major, is_dead, |item| queue.push_back(item));
        queue.make_contiguous()[queued..].reverse();
    }
}
