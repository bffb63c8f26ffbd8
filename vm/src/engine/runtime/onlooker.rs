//! The second machine, on which read-only evaluations run.

use std::rc::Rc;

use super::Clock;
use crate::engine::error::Result;
use crate::engine::heap::{Heap, Pace};
use crate::engine::machine::Machine;
use crate::engine::object::flags;

/// The most that one evaluation may allocate.
pub const EVALUATION_MEMORY: usize = 256 << 20;

impl Machine {
    /// A machine that shares this one's globals and strings, and can change none of its objects.
    /// It must be dropped before this one runs again.
    pub fn onlooker(&mut self) -> Result<Box<Self>> {
        self.save_thread();
        let mut heap = self
            .outside
            .spare_heap
            .take()
            .map_or_else(|| Heap::new(self.heap.seed, Pace::new(false)), |heap| *heap);
        heap.empty_and_layer_over(&self.heap, EVALUATION_MEMORY);
        let thread = Self::new_main_thread(&mut heap)?;
        let mut onlooker = Box::new(Self {
            thread,
            main_thread: thread,
            stands_for: Some(self.thread),
            clock: Clock::default(),
            barrier: flags::OF_PROGRAM,
            key_barrier: flags::OF_PROGRAM,
            foreign: flags::OF_PROGRAM,
            call_barrier: flags::OF_PROGRAM,
            has_writes: false,
            writes: Vec::new(),
            sieve: self.sieve_for_onlooker(),
            names: self.names.clone(),
            heap,
            native_depth: self.native_depth.min(super::MAX_NESTING - 20),
            is_in_hook: false,
            is_finalizing: false,
            scratch: Vec::new(),
            held_bytes: 0,
            pinned: Vec::new(),
            unmade_message: None,
            outside: Rc::clone(&self.outside),
            ..*self
        });
        onlooker.load_thread(thread);
        Ok(onlooker)
    }
}
