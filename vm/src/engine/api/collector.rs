//! Running the collector, and setting its pace.

use super::Context;
use crate::engine::error::Result;
use crate::engine::heap::{Collection, Tuning};

impl Context {
    /// A full collection, and then the finalizers that it finds due.
    pub(crate) fn collect(&mut self) -> Result<()> {
        self.machine().collect(Collection::Major)
    }

    /// The same for the objects that were made since the last collection.
    pub(crate) fn collect_young(&mut self) -> Result<()> {
        self.machine().collect(Collection::Minor)
    }

    /// Brings the next collection as much closer as allocating this many bytes would: for an
    /// object that holds something scarce outside the heap.
    pub(crate) fn hasten_collection(&self, bytes: usize) {
        self.machine().heap.pages.hasten_collection(bytes);
    }

    pub(crate) fn is_collector_stopped(&self) -> bool {
        self.machine().heap.pace.is_stopped()
    }

    pub(crate) fn set_collector_stopped(&self, is_stopped: bool) {
        self.machine().heap.set_stopped(is_stopped);
    }

    /// Whether minor collections are allowed.
    pub(crate) fn is_collector_generational(&self) -> bool {
        self.machine().heap.pace.is_generational
    }

    pub(crate) fn set_collector_generational(&self, is_generational: bool) {
        self.machine().heap.pace.is_generational = is_generational;
    }

    /// Changes the parameters, which count from the next collection on.
    pub(crate) fn tune_collector(&self, change: impl FnOnce(&mut Tuning)) {
        let mut tuning = self.machine().heap.pace.tuning;
        change(&mut tuning);
        self.machine().heap.pace.tuning = tuning;
    }

    pub(crate) fn is_finalizing(&self) -> bool {
        self.machine().is_finalizing
    }

    /// The bytes that the heap and the loaded code take, garbage included.
    pub fn bytes_in_use(&self) -> usize {
        self.machine().heap.pages.bytes_in_use()
    }
}
