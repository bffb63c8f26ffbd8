//! Running the collector, and the finalizers that it finds due.
//!
//! At a safe point, all that the running thread needs is below the top of its stack.

use super::MAX_NESTING;
use crate::engine::error::Result;
use crate::engine::heap::Collection;
use crate::engine::hints::unlikely;
use crate::engine::interpreter::Stub;
use crate::engine::machine::Machine;
use crate::engine::object::{Metamethod, flags};
use crate::engine::value::Raw;
use crate::host::FileHandle;
use crate::ticks::COPIED_PER_TICK;

impl Machine {
    #[inline(always)]
    pub fn collect_if_due(&mut self) -> Result<()> {
        if unlikely(self.heap.pages.is_collection_due) {
            self.collect_as_due()
        } else {
            Ok(())
        }
    }

    #[cold]
    #[inline(never)]
    fn collect_as_due(&mut self) -> Result<()> {
        (self.heap.due_collection()).map_or(Ok(()), |collection| self.collect(collection))
    }

    #[cold]
    pub fn collect(&mut self, collection: Collection) -> Result<()> {
        if !self.heap.can_collect() {
            return Ok(());
        }
        if self.heap.starts_afresh(collection) {
            for index in 0..self.heap.threads.all().len() {
                self.shrink_stack(self.heap.threads.all()[index]);
            }
        }
        self.free_garbage(collection)?;
        self.drop_orphans()?;
        self.run_finalizers()
    }

    /// Collects, but moves no stack and runs no finalizer.
    pub(super) fn free_garbage(&mut self, collection: Collection) -> Result<()> {
        let starts_afresh = self.heap.starts_afresh(collection);
        let bytes = match collection {
            _ if starts_afresh => self.heap.pages.bytes_in_use(),
            Collection::Minor => self.heap.young_bytes(),
            // The first step has counted for the whole cycle.
            _ => 0,
        };
        self.clock.count(bytes / COPIED_PER_TICK);
        self.save_thread();
        let tables = [
            Some(self.names.anchor),
            Some(self.globals),
            Some(self.registry),
            self.tracing.functions,
        ];
        let roots = tables
            .into_iter()
            .chain(self.type_metatables)
            .flatten()
            .map(Raw::from);
        let roots = roots.chain([
            self.main_thread.into(),
            self.thread.into(),
            self.error_in_hook,
        ]);
        let roots = roots.chain(self.writes.iter().flat_map(|write| [write.old, write.new]));
        let roots = roots.chain(self.pinned.iter().copied());
        let roots = roots.chain(self.outside.roots.to_mark(starts_afresh));
        self.heap
            .collect(collection, self.names.metamethod(Metamethod::Mode), roots);
        self.age_sieve();
        self.heap.remember(self.thread);
        self.error = Raw::NIL;
        self.check_limits()
    }

    pub fn run_finalizers(&mut self) -> Result<()> {
        if self.is_finalizing || self.native_depth >= MAX_NESTING {
            return Ok(());
        }
        self.is_finalizing = true;
        let mut outcome = Ok(());
        // Those that the finalizers themselves queue wait, or one that renews itself would never end.
        for _ in 0..self.heap.to_finalize.len() {
            outcome = self.finalize_next();
            if outcome.is_err() {
                break;
            }
        }
        self.is_finalizing = false;
        outcome
    }

    fn finalize_next(&mut self) -> Result<()> {
        let start = self.offset_of(self.top);
        self.reserve_few(3)?;
        let Some(object) = self.heap.to_finalize.pop_front() else {
            return Ok(());
        };
        object.clear(flags::FINALIZABLE);
        let object = Raw::from(object);
        let finalizer = self.metamethod(object, Metamethod::Finalizer);
        if finalizer.is_nil() {
            return Ok(());
        }
        [Raw::NIL, finalizer, object]
            .into_iter()
            .try_for_each(|value| self.push(value))?;
        self.reenter(self.slot_at(start), Some(Stub::Finalizer))?;
        self.top = self.slot_at(start);
        if !self.top.get().is_truthy() {
            let message = self.top.add(1).get().as_string();
            let message = message.map_or(&b"error object is not a string"[..], |message| {
                message.bytes()
            });
            self.warn(&[b"error in __gc (", message, b")"].concat());
        }
        Ok(())
    }

    pub fn warn(&self, message: &[u8]) {
        if self.are_warnings_on {
            let line = [b"Lua warning: ", message, b"\n"].concat();
            // There is nowhere left to report a failure to.
            let _ = self
                .outside
                .host
                .borrow_mut()
                .write(FileHandle::STDERR, &line);
        }
    }
}
