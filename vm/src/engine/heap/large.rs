//! Allocations that are too large for a cell.

use std::ptr::NonNull;
use std::rc::Rc;

use super::archive::Span;
use super::marks::GRANULE;
use crate::engine::error::{Error, Result};
use crate::memory::Block;

/// Each block starts with its own position in the list.
const PREFIX: usize = GRANULE;

/// A smaller block would gain little from huge pages, and could waste much of one.
const MIN_HUGE_SIZE: usize = 4 << 20;

#[derive(Clone)]
struct Large {
    block: Rc<Block>,
    is_marked: bool,
    /// How many bytes at the start of its contents can change.
    changing: usize,
}

/// Every address that these methods take came from `allocate` or `resize`, and is live.
#[derive(Clone, Default)]
pub struct LargeBlocks {
    list: Vec<Large>,
}

fn position(address: *mut u8) -> usize {
    // SAFETY: the address is just past a block's prefix (see the type).
    unsafe { address.sub(PREFIX).cast::<usize>().read() }
}

fn set_position(block: &Block, position: usize) {
    // SAFETY: a block is aligned, and larger than its prefix.
    unsafe { block.start().cast::<usize>().write(position) }
}

fn contents(block: &Block) -> NonNull<u8> {
    NonNull::new(block.start().wrapping_add(PREFIX)).expect("a block is not at null")
}

fn advise(block: &Block) {
    if block.size() >= MIN_HUGE_SIZE {
        block.prefer_huge_pages();
    }
}

fn with_prefix(size: usize) -> Result<usize> {
    size.checked_add(PREFIX).ok_or(Error::OutOfMemory)
}

impl LargeBlocks {
    pub fn allocate(&mut self, size: usize, changing: usize) -> Result<NonNull<u8>> {
        self.list.try_reserve(1)?;
        let block = Block::new(with_prefix(size)?, GRANULE)?;
        advise(&block);
        set_position(&block, self.list.len());
        let address = contents(&block);
        self.list.push(Large {
            block: Rc::new(block),
            is_marked: false,
            changing,
        });
        Ok(address)
    }

    /// Resizes a block, which becomes unmarked as a new one would be.
    pub fn resize(&mut self, address: *mut u8, size: usize) -> Result<NonNull<u8>> {
        let large = &mut self.list[position(address)];
        if let Some(block) = Rc::get_mut(&mut large.block) {
            block.resize(with_prefix(size)?)?;
            advise(block);
        } else {
            // A checkpoint needs the old block to stay where it is.
            let (old, new) = (&large.block, Block::new(with_prefix(size)?, GRANULE)?);
            advise(&new);
            // SAFETY: both blocks have this many bytes, and they are not the same one.
            unsafe {
                (new.start()).copy_from_nonoverlapping(old.start(), old.size().min(new.size()))
            };
            large.block = Rc::new(new);
        }
        (large.is_marked, large.changing) = (false, size);
        Ok(contents(&large.block))
    }

    pub fn release(&mut self, address: *mut u8) {
        self.remove(position(address));
    }

    fn remove(&mut self, position: usize) {
        self.list.swap_remove(position);
        if let Some(moved) = self.list.get(position) {
            set_position(&moved.block, position);
        }
    }

    pub fn mark(&mut self, address: *mut u8) {
        self.list[position(address)].is_marked = true;
    }

    pub fn is_marked(&self, address: *mut u8) -> bool {
        self.list[position(address)].is_marked
    }

    pub fn clear_marks(&mut self) {
        self.list
            .iter_mut()
            .for_each(|large| large.is_marked = false);
    }

    /// Frees the unmarked blocks, and returns the size of the rest.
    pub fn sweep(&mut self) -> usize {
        let mut live = 0;
        for position in (0..self.list.len()).rev() {
            if self.list[position].is_marked {
                live += self.list[position].block.size() - PREFIX;
            } else {
                self.remove(position);
            }
        }
        live
    }

    /// Whether any address is that of a block's contents.
    pub fn has(&self, address: *mut u8) -> bool {
        (self.list.iter().rev()).any(|large| contents(&large.block).as_ptr() == address)
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Rc<Block>> {
        self.list.iter().map(|large| &large.block)
    }

    /// All the memory that can change.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.list.iter().map(|large| Span {
            start: large.block.start(),
            size: PREFIX + large.changing,
        })
    }

    pub fn list_bytes(&self) -> usize {
        size_of_val(&*self.list)
    }
}
