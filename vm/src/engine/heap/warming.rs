//! Having another core take the page faults of memory that will soon be needed.
//!
//! The first write to a page can cost ten times what filling it does, above all in a virtual machine.

use std::thread::{Builder, JoinHandle};

use crate::memory::{Block, HUGE_PAGE_SIZE};

/// No system's pages are smaller.
const SMALLEST_PAGE: usize = 4 << 10;
const STACK_SIZE: usize = 64 << 10;

/// A source of blocks of [`HUGE_PAGE_SIZE`] bytes. It has a thread only while it has work for one.
#[derive(Default)]
pub struct Warmer(Option<JoinHandle<Vec<Block>>>);

impl Warmer {
    /// Starts on `count` blocks, or on as many as there is memory for, unless it has some already.
    pub fn order(&mut self, count: usize) {
        if count == 0 || self.0.is_some() {
            return;
        }
        let blocks = (0..count).map_while(|_| Block::for_filling(HUGE_PAGE_SIZE).ok());
        let blocks: Vec<_> = blocks.collect();
        let thread = Builder::new().stack_size(STACK_SIZE).spawn(move || {
            blocks.iter().for_each(touch);
            blocks
        });
        self.0 = thread.ok();
    }

    /// The blocks of the last order, once they are ready. There may be none.
    pub fn collect(&mut self) -> Vec<Block> {
        let blocks = self.0.take().and_then(|thread| thread.join().ok());
        blocks.unwrap_or_default()
    }
}

fn touch(block: &Block) {
    for offset in (0..block.size()).step_by(SMALLEST_PAGE) {
        // SAFETY: the byte is within the block, which is new and holds nothing.
        unsafe { block.start().add(offset).write_volatile(0) };
    }
}
