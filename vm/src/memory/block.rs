//! One allocation, of any size and alignment.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

pub const HUGE_PAGE_SIZE: usize = 2 << 20;

/// The system has refused an allocation.
pub struct NoMemory;

/// One allocation. Checkpoints share it with the heap, which keeps its address theirs to restore.
pub struct Block {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a block owns its memory, as a `Box` does.
unsafe impl Send for Block {}

impl Block {
    pub fn new(size: usize, alignment: usize) -> Result<Self, NoMemory> {
        assert!(size > 0);
        let layout = Layout::from_size_align(size, alignment).map_err(|_| NoMemory)?;
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) }).ok_or(NoMemory)?;
        Ok(Self { start, layout })
    }

    /// A block that will soon be written to all over: on huge pages, if it fills whole ones.
    pub fn for_filling(size: usize) -> Result<Self, NoMemory> {
        if !size.is_multiple_of(HUGE_PAGE_SIZE) {
            return Self::new(size, align_of::<u128>());
        }
        Self::new(size, HUGE_PAGE_SIZE).inspect(Self::prefer_huge_pages)
    }

    /// Changes the size, keeping the contents but perhaps not the address.
    pub fn resize(&mut self, size: usize) -> Result<(), NoMemory> {
        assert!(size > 0);
        let layout = Layout::from_size_align(size, self.layout.align()).map_err(|_| NoMemory)?;
        // SAFETY: the block was allocated with `self.layout`, and the new size makes a layout.
        let start = unsafe { alloc::realloc(self.start.as_ptr(), self.layout, size) };
        self.start = NonNull::new(start).ok_or(NoMemory)?;
        self.layout = layout;
        Ok(())
    }

    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub fn size(&self) -> usize {
        self.layout.size()
    }

    /// Asks for huge pages, which spare a large heap most page faults and TLB misses.
    pub fn prefer_huge_pages(&self) {
        #[cfg(all(target_os = "linux", not(miri)))]
        {
            // Advice for only a part of a mapping would split it, and then it could not be moved.
            // SAFETY: the call only reads a setting.
            let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
            let before = self.start().addr() % page_size;
            let start = self.start().wrapping_sub(before);
            // SAFETY: these are the pages that the block is in, and advice changes no contents.
            unsafe { libc::madvise(start.cast(), before + self.size(), libc::MADV_HUGEPAGE) };
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the block was allocated with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}
