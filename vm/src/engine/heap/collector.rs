//! One collection from start to end.

use super::tracer::{Tracer, is_unmarked};
use super::{Heap, marks};
use crate::engine::object::{Gc, StringObject};
use crate::engine::value::Raw;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Minor,
    Major,
    /// As much of a major one as allocating this many bytes pays for.
    Step(usize),
}

impl Heap {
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
        self.note_collection(is_major, work);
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
