//! Memory that is filled once, from start to end.

use super::block::{Block, HUGE_PAGE_SIZE};

/// Like a `Vec<u8>` that never grows, but on a huge page if it is large enough. Faults on small
/// pages cost many times more than the bytes that are copied into them.
pub struct AppendBuffer {
    block: Block,
    /// This many bytes at the start of the block are initialised.
    length: usize,
}

impl AppendBuffer {
    /// The capacity from which a buffer is at its fastest.
    pub const BEST_CAPACITY: usize = HUGE_PAGE_SIZE;

    /// None if there is no memory for it.
    pub fn new(capacity: usize) -> Option<Self> {
        let block = Block::for_filling(capacity).ok()?;
        Some(Self { block, length: 0 })
    }

    pub fn capacity(&self) -> usize {
        self.block.size()
    }

    #[inline(always)]
    pub fn room(&self) -> usize {
        self.block.size() - self.length
    }

    /// Appends all of `bytes`, or none if they do not fit.
    #[inline(always)]
    pub fn try_append(&mut self, bytes: &[u8]) -> bool {
        let (length, fits) = (self.length, bytes.len() <= self.room());
        if fits {
            self.length += bytes.len();
            // SAFETY: the block has that much room, and no borrow of it can be alive.
            unsafe {
                let end = self.block.start().add(length);
                end.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            }
        }
        fits
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: these are initialised, and change only through `&mut self`.
        unsafe { std::slice::from_raw_parts(self.block.start(), self.length) }
    }
}
