//! Running the collector, and setting its pace.

use super::Context;
use crate::engine::error::Result;
use crate::engine::heap::{Collection, Tuning};

impl Context {
    /// A full collection, and then the finalizers that it finds due.
    pub(crate) fn collect(&mut self) -> Result<()> {
        self.machine().collect(Collection::Major)
    }

    /// Does what allocating this many bytes would have the collector do, or else one basic step.
    /// Says whether that ended a cycle.
    pub(crate) fn step_collector(&mut self, bytes: Option<usize>) -> Result<bool> {
        let machine = self.machine();
        let cycles = machine.heap.pace.cycles;
        if let Some(collection) = machine.heap.pay_for_step(bytes) {
            machine.collect(collection)?;
        }
        Ok(machine.heap.pace.cycles != cycles)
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

    pub(crate) fn collector_tuning(&self) -> Tuning {
        self.machine().heap.pace.tuning()
    }

    pub(crate) fn set_collector_tuning(&self, tuning: Tuning) {
        self.machine().heap.set_tuning(tuning);
    }

    pub(crate) fn is_finalizing(&self) -> bool {
        self.machine().is_finalizing
    }

    /// The bytes that the heap and the loaded code take, garbage included.
    pub fn bytes_in_use(&self) -> usize {
        self.machine().heap.pages.bytes_in_use()
    }
}
