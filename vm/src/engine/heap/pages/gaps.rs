//! Allocating in the middle of a cycle.
//!
//! An unmarked cell may then be live, so the free ones are told by a copy of the marks from before.

use std::ptr::NonNull;

use super::{CLASS_COUNT, PAGE_SIZE, Page, Pages, Run, SizeClass};
use crate::engine::error::Result;
use crate::engine::heap::marks::PageMarks;

/// The free cells that are left in one page.
#[derive(Clone)]
pub struct Gaps {
    cells: Run,
    taken: PageMarks,
}

pub type GapsByClass = [Vec<Gaps>; CLASS_COUNT];

impl Gaps {
    fn of(page: &Page) -> Self {
        let end = (page.start).wrapping_add(PAGE_SIZE - PAGE_SIZE % page.class.size());
        Self {
            cells: Run {
                next: page.start,
                end,
            },
            taken: PageMarks::copy_of(page.start),
        }
    }

    /// Takes up to `most` bytes of cells that lie side by side.
    fn take(&mut self, size: usize, most: usize) -> Option<Run> {
        let Run { mut next, end } = self.cells;
        while next < end && self.taken.has(next) {
            next = next.wrapping_add(size);
        }
        (next < end).then(|| {
            let end = self.taken.next_marked(next, end);
            let end = end.min(next.wrapping_add(most));
            self.cells.next = end;
            Run { next, end }
        })
    }
}

impl Pages {
    /// Call it before clearing the marks, if there will be requests before the collection ends.
    pub fn note_gaps(&mut self) {
        self.leave_pages();
        self.gaps = Some(Box::new(self.partial.each_ref().map(|pages| {
            let mut gaps = Vec::new();
            // Otherwise these pages go unused until the cycle ends.
            if gaps.try_reserve_exact(pages.len()).is_ok() {
                gaps.extend(pages.iter().map(Gaps::of));
            }
            gaps
        })));
    }

    /// Keeps each class from looking past its run, where the marks no longer show what is free.
    pub(super) fn leave_pages(&mut self) {
        self.page_ends = self.runs.map(|run| run.end);
    }

    fn gaps_of(&mut self, class: SizeClass) -> &mut Vec<Gaps> {
        &mut self.gaps.as_mut().expect("a cycle is under way")[class.index()]
    }

    /// What [`start_run`](Self::start_run) does at other times.
    #[cold]
    pub(super) fn start_run_in_gap(&mut self, class: SizeClass) -> Result<NonNull<u8>> {
        let size = class.size();
        // A run is charged at once, so one that went far past the allowance would put off the step.
        let most = match self.needs_single_cells() {
            true => size,
            false => (self.allowance.clamp(0, PAGE_SIZE as isize) as usize / size + 1) * size,
        };
        loop {
            let gaps = self.gaps_of(class);
            match gaps.last_mut().map(|gaps| gaps.take(size, most)) {
                Some(Some(Run { next, end })) => {
                    self.page_ends[class.index()] = end;
                    return Ok(self.take_run(class, next, end));
                }
                Some(None) => drop(gaps.pop()),
                None => {
                    gaps.try_reserve(1)?;
                    let page = self.empty_page(class)?;
                    self.touched.push(page);
                    self.gaps_of(class).push(Gaps::of(&page));
                }
            }
        }
    }
}
