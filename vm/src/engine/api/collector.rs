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

    /// Does the part of a cycle that allocating this many bytes pays for, or else one step's worth.
    /// Says whether that ended the cycle.
    pub(crate) fn step_collector(&mut self, bytes: Option<usize>) -> Result<bool> {
        let machine = self.machine();
        let bytes = bytes.unwrap_or(machine.heap.pace.tuning.step_bytes);
        let collections = machine.heap.pace.collections;
        machine.collect(Collection::Step(bytes))?;
        Ok(machine.heap.pace.collections != collections)
    }

    /// How many bytes steps must pay for before they start a cycle.
    pub(crate) fn collector_pause(&self) -> usize {
        match self.is_collector_generational() {
            true => self.bytes_in_use(),
            false => self.machine().heap.pause_left(),
        }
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

    /// Changes the parameters, which count from the next collection or step on.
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
