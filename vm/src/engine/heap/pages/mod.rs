//! The allocator.
//!
//! A page holds cells of one size. A cell is free if it is unmarked and has not been handed out
//! since the last collection, so there is no sweep: each size class walks its pages once between
//! collections, and bumps a pointer through each run of unmarked cells. Bytes are charged a run at
//! a time, which keeps all accounting out of the fast path.

mod gaps;
mod saving;

use std::collections::HashMap;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::rc::Rc;

use super::large::LargeBlocks;
use super::marks::{self, GRANULE, PAGE_SIZE, SEGMENT_SIZE};
use super::size_class::{CLASS_COUNT, MAX_CELL_SIZE, SizeClass};
use crate::engine::error::{Error, Result};
use crate::engine::hints::likely;
use crate::engine::object::{Gc, Header};
use crate::memory::Block;

/// The first page of a segment holds its mark bits.
const USABLE_PAGES: usize = SEGMENT_SIZE / PAGE_SIZE - 1;
/// A page with fewer free bytes is not worth walking.
const MIN_REUSED_BYTES: usize = PAGE_SIZE / 8;

/// Under a memory limit, segments may take twice that limit, and this many more.
const SPARE_SEGMENTS: usize = 2;

#[derive(Clone, Copy)]
struct Page {
    start: *mut u8,
    class: SizeClass,
    /// The bytes that were marked in the last collection.
    live: u32,
}

/// Free cells of one size that lie side by side.
#[derive(Clone, Copy)]
struct Run {
    next: *mut u8,
    end: *mut u8,
}

const NO_RUN: Run = Run {
    next: ptr::null_mut(),
    end: ptr::null_mut(),
};

#[derive(Clone)]
pub struct Pages {
    runs: [Run; CLASS_COUNT],
    /// Whether the allowance has been spent.
    pub is_collection_due: bool,
    /// For each class, the end of the last cell in the page of its run.
    page_ends: [*mut u8; CLASS_COUNT],
    /// Pages with cells to spare, by class.
    partial: [Vec<Page>; CLASS_COUNT],
    full: Vec<Page>,
    /// Pages whose marks the next collection may change.
    touched: Vec<Page>,
    /// Pages with no marks, the most recently used last.
    free: Vec<*mut u8>,
    /// What stands for `partial` in the middle of a cycle.
    gaps: Option<Box<gaps::GapsByClass>>,
    segments: Vec<Rc<Block>>,
    large: LargeBlocks,
    /// The objects that the collector has yet to look into. Between collections, those are the old
    /// ones that were written to. It has room for every cell, since the collector cannot fail.
    pub worklist: Vec<Gc<Header>>,
    /// The sum of all pages' `live`.
    live_in_pages: usize,
    /// What survived the last collection, and all that has been charged since.
    charged: usize,
    /// How many more bytes may be charged before a collection is due.
    allowance: isize,
    /// No more bytes than this are ever charged.
    pub limit: usize,
    /// The part of the limit that is kept back, for a script that has been refused to go on with.
    pub reserve: usize,
    /// For tests: the requests to refuse, counted from now.
    pub refused: Range<u64>,
    /// Makes each run one cell, so that every allocation takes the path with the safe point.
    pub single_cells: bool,
}

impl Default for Pages {
    fn default() -> Self {
        Self {
            runs: [NO_RUN; CLASS_COUNT],
            is_collection_due: false,
            page_ends: [ptr::null_mut(); CLASS_COUNT],
            partial: std::array::from_fn(|_| Vec::new()),
            full: Vec::new(),
            touched: Vec::new(),
            free: Vec::new(),
            gaps: None,
            segments: Vec::new(),
            large: LargeBlocks::default(),
            worklist: Vec::new(),
            live_in_pages: 0,
            charged: 0,
            allowance: isize::MAX,
            limit: usize::MAX,
            reserve: 0,
            refused: 0..0,
            single_cells: false,
        }
    }
}

impl Pages {
    /// A cell, if the class's run has one left.
    #[inline(always)]
    pub fn try_cell(&mut self, class: SizeClass) -> Option<NonNull<u8>> {
        let run = &mut self.runs[class.index()];
        let cell = run.next;
        likely(cell != run.end).then(|| {
            run.next = cell.wrapping_add(class.size());
            // SAFETY: a run that is not empty lies within a page.
            unsafe { NonNull::new_unchecked(cell) }
        })
    }

    #[inline(always)]
    pub fn cell(&mut self, class: SizeClass) -> Result<NonNull<u8>> {
        self.try_cell(class)
            .map_or_else(|| self.start_run(class), Ok)
    }

    /// Uninitialised memory, which the next collection frees unless it is marked.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> Result<NonNull<u8>> {
        self.allocate_changing(size, size)
    }

    /// The same for a `T` and `room` more bytes, which never change once they are filled in. A
    /// checkpoint need not copy those.
    #[inline(always)]
    pub fn allocate_constant<T>(&mut self, room: usize) -> Result<NonNull<u8>> {
        self.allocate_changing(size_of::<T>() + room, size_of::<T>())
    }

    #[inline(always)]
    fn allocate_changing(&mut self, size: usize, changing: usize) -> Result<NonNull<u8>> {
        if likely(size <= MAX_CELL_SIZE) {
            return self.cell(SizeClass::of(size));
        }
        self.check_limit(size)?;
        let address = self.large.allocate(size, changing)?;
        self.charge(size);
        Ok(address)
    }

    /// Gives up a buffer that has one owner. A cell waits for the collector.
    #[inline]
    pub fn release(&mut self, address: *mut u8, size: usize) {
        if size > MAX_CELL_SIZE {
            self.large.release(address);
            self.charged -= size;
        }
    }

    /// Moves a buffer that has one owner to one of another size.
    pub fn reallocate(
        &mut self,
        old: *mut u8,
        old_size: usize,
        size: usize,
    ) -> Result<NonNull<u8>> {
        self.check_limit(size.saturating_sub(old_size))?;
        if old_size.min(size) > MAX_CELL_SIZE {
            let new = self.large.resize(old, size)?;
            self.charge(size);
            self.charged -= old_size;
            return Ok(new);
        }
        let new = self.allocate(size)?;
        // SAFETY: both buffers have this many bytes, and they are not the same one.
        unsafe {
            new.as_ptr()
                .copy_from_nonoverlapping(old, old_size.min(size))
        };
        self.release(old, old_size);
        Ok(new)
    }

    /// Finds the class its next run, and takes the first cell.
    #[inline(never)]
    fn start_run(&mut self, class: SizeClass) -> Result<NonNull<u8>> {
        let (index, size) = (class.index(), class.size());
        self.check_limit(size)?;
        let mut start = self.runs[index].end;
        loop {
            let page_end = self.page_ends[index];
            while start < page_end && marks::is_marked(start) {
                start = start.wrapping_add(size);
            }
            if start < page_end {
                let next = start.wrapping_add(size);
                let end = if self.needs_single_cells() {
                    next
                } else {
                    marks::next_marked(next, page_end)
                };
                return Ok(self.take_run(class, start, end));
            }
            let page = match self.partial[index].pop() {
                Some(page) => page,
                None if self.gaps.is_some() => return self.start_run_in_gap(class),
                None => self.empty_page(class)?,
            };
            self.touched.push(page);
            start = page.start;
            self.page_ends[index] = start.wrapping_add(PAGE_SIZE - PAGE_SIZE % size);
        }
    }

    #[inline(always)]
    fn needs_single_cells(&self) -> bool {
        self.single_cells || self.room() < PAGE_SIZE
    }

    /// Makes these free cells the class's run, and takes the first.
    #[inline(always)]
    fn take_run(&mut self, class: SizeClass, start: *mut u8, end: *mut u8) -> NonNull<u8> {
        let next = start.wrapping_add(class.size());
        self.runs[class.index()] = Run { next, end };
        self.charge(end.addr() - start.addr());
        NonNull::new(start).expect("a page is not at null")
    }

    #[inline(always)]
    fn empty_page(&mut self, class: SizeClass) -> Result<Page> {
        if self.free.is_empty() {
            // Only live cells are charged, so a few in each page could hold far more than the limit.
            if self.segments.len().saturating_sub(SPARE_SEGMENTS) * (SEGMENT_SIZE / 2) > self.limit
            {
                return Err(Error::OutOfMemory);
            }
            self.reserve_for_collector(self.segments.len() + 1)?;
            let segment = Block::new(SEGMENT_SIZE, SEGMENT_SIZE)?;
            // A small script should not pay for clearing a huge page.
            if !self.segments.is_empty() {
                segment.prefer_huge_pages();
            }
            let pages =
                (1..=USABLE_PAGES).map(|page| segment.start().wrapping_add(page * PAGE_SIZE));
            self.free.extend(pages.rev());
            self.segments.push(Rc::new(segment));
        }
        let start = self.free.pop().expect("a new segment has pages");
        marks::clear_page(start);
        Ok(Page {
            start,
            class,
            live: 0,
        })
    }

    /// Finds the room in its lists that a collection of this many segments can need.
    fn reserve_for_collector(&mut self, segments: usize) -> Result<()> {
        let (cells, pages) = (segments * (SEGMENT_SIZE / GRANULE), segments * USABLE_PAGES);
        self.worklist
            .try_reserve_exact(cells - self.worklist.len())?;
        self.touched.try_reserve(pages - self.touched.len())?;
        self.full.try_reserve(pages - self.full.len())?;
        self.free.try_reserve(pages)?;
        Ok(self.segments.try_reserve(1)?)
    }

    /// How many more bytes may be charged.
    pub fn room(&self) -> usize {
        self.limit.saturating_sub(self.charged + self.reserve)
    }

    #[inline]
    pub fn check_limit(&mut self, more: usize) -> Result<()> {
        if (more > self.room() && !self.finds_room(more))
            || (self.refused.end > 0 && self.refuses_next())
        {
            Err(Error::OutOfMemory)
        } else {
            Ok(())
        }
    }

    /// Takes back the cells that were charged and not yet handed out, and says whether that helped.
    #[cold]
    fn finds_room(&mut self, more: usize) -> bool {
        self.charged = self.bytes_in_use();
        self.runs.iter_mut().for_each(|run| run.end = run.next);
        if self.gaps.is_some() {
            self.leave_pages();
        }
        more <= self.room()
    }

    #[cold]
    fn refuses_next(&mut self) -> bool {
        let Range { start, end } = self.refused;
        self.refused = start.saturating_sub(1)..end - 1;
        start == 0
    }

    /// Counts bytes as in use until the next collection.
    pub fn charge(&mut self, bytes: usize) {
        self.charged += bytes;
        self.hasten_collection(bytes);
    }

    /// Brings the next collection as much closer as allocating `bytes` would.
    pub fn hasten_collection(&mut self, bytes: usize) {
        self.set_allowance(self.allowance.saturating_sub_unsigned(bytes));
    }

    pub fn set_allowance(&mut self, bytes: isize) {
        self.allowance = bytes;
        self.is_collection_due = bytes < 0;
    }

    /// Whether the allowance would be unspent if cells were charged only as they are handed out.
    pub fn has_allowance_in_runs(&self) -> bool {
        (self.allowance).saturating_add_unsigned(self.charged - self.bytes_in_use()) >= 0
    }

    pub fn bytes_in_use(&self) -> usize {
        self.charged
            - self
                .runs
                .iter()
                .map(|run| run.end.addr() - run.next.addr())
                .sum::<usize>()
    }

    #[inline(always)]
    pub fn mark(&mut self, address: *mut u8, size: usize) {
        if likely(size <= MAX_CELL_SIZE) {
            marks::mark(address);
        } else {
            self.large.mark(address);
        }
    }

    pub fn is_marked(&self, address: *mut u8, size: usize) -> bool {
        if size <= MAX_CELL_SIZE {
            marks::is_marked(address)
        } else {
            self.large.is_marked(address)
        }
    }

    /// Whether a live allocation, of any heap, is one of this one's. It takes a search.
    pub fn owns(&self, address: *mut u8) -> bool {
        let start = address.addr() - address.addr() % SEGMENT_SIZE;
        (self.segments.iter()).any(|segment| segment.start().addr() == start)
            || self.large.has(address)
    }

    /// Starts a major collection.
    pub fn clear_marks(&mut self) {
        // The pages used last stay last, as they are the likeliest to be in the cache.
        self.partial
            .iter_mut()
            .for_each(|pages| self.full.append(pages));
        self.full.append(&mut self.touched);
        std::mem::swap(&mut self.full, &mut self.touched);
        self.touched
            .iter()
            .for_each(|page| marks::clear_page(page.start));
        self.large.clear_marks();
        self.worklist.clear();
    }

    /// Ends a collection: all that is unmarked is free. `elsewhere` counts the live bytes that
    /// are not in the heap's own memory.
    pub fn reclaim(&mut self, elsewhere: usize) {
        self.gaps = None;
        self.runs = [NO_RUN; CLASS_COUNT];
        self.page_ends = [ptr::null_mut(); CLASS_COUNT];
        for mut page in self.touched.drain(..) {
            let size = page.class.size();
            let live = marks::count_in_page(page.start) * size;
            self.live_in_pages = self.live_in_pages + live - page.live as usize;
            page.live = live as u32;
            if cfg!(debug_assertions) && self.single_cells {
                poison_free_cells(page);
            }
            if live == 0 {
                self.free.push(page.start);
            } else if PAGE_SIZE - live >= MIN_REUSED_BYTES.max(size)
                && self.partial[page.class.index()].try_reserve(1).is_ok()
            {
                self.partial[page.class.index()].push(page);
            } else {
                self.full.push(page);
            }
        }
        self.charged = self.live_in_pages + self.large.sweep() + elsewhere;
    }

    /// Gives empty segments back to the system, but keeps `spare` bytes of free pages.
    pub fn release_segments(&mut self, spare: usize) {
        let mut surplus = (self.free.len() * PAGE_SIZE).saturating_sub(spare) / SEGMENT_SIZE;
        let mut free_pages = HashMap::<usize, usize>::new();
        if surplus == 0 || free_pages.try_reserve(self.segments.len()).is_err() {
            return;
        }
        let segment_of = |page: *mut u8| page.addr() / SEGMENT_SIZE;
        for &page in &self.free {
            *free_pages.entry(segment_of(page)).or_default() += 1;
        }
        self.segments.retain(|segment| {
            let key = segment_of(segment.start());
            let goes = surplus > 0 && free_pages.get(&key) == Some(&USABLE_PAGES);
            if goes {
                surplus -= 1;
                free_pages.remove(&key);
            }
            !goes
        });
        self.worklist
            .shrink_to(self.segments.len() * (SEGMENT_SIZE / GRANULE));
        self.free
            .retain(|&page| free_pages.contains_key(&segment_of(page)));
    }
}

/// Makes the use of a freed object fail soon, in tests.
fn poison_free_cells(page: Page) {
    let size = page.class.size();
    let cells = (0..PAGE_SIZE / size).map(|index| page.start.wrapping_add(index * size));
    for cell in cells.filter(|&cell| !marks::is_marked(cell)) {
        // SAFETY: the cell is within the page, and nothing that is live points to it.
        unsafe { cell.write_bytes(0xdb, size) };
    }
}
