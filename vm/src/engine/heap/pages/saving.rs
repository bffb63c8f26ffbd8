//! What a checkpoint needs to know of the allocator.

use std::rc::Rc;

use super::{Block, PAGE_SIZE, Page, Pages};
use crate::engine::heap::archive::Span;

impl Pages {
    fn pages_in_use(&self) -> impl Iterator<Item = &Page> {
        let partial = self.partial.iter().flatten();
        self.touched.iter().chain(&self.full).chain(partial)
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Rc<Block>> {
        self.segments.iter().chain(self.large.blocks())
    }

    /// All the memory that is in use and can change. It lies within the [`blocks`](Self::blocks).
    pub fn spans(&self) -> Vec<Span> {
        let marks = self.segments.iter().map(|segment| segment.start());
        let pages = marks.chain(self.pages_in_use().map(|page| page.start));
        let size = PAGE_SIZE;
        let pages = pages.map(|start| Span { start, size });
        pages.chain(self.large.spans()).collect()
    }

    /// The bytes that a clone allocates.
    pub fn list_bytes(&self) -> usize {
        let gaps = self.gaps.iter().flat_map(|gaps| gaps.iter());
        self.pages_in_use().count() * size_of::<Page>()
            + gaps.map(|gaps| size_of_val(&**gaps)).sum::<usize>()
            + size_of_val(&*self.free)
            + size_of_val(&*self.segments)
            + size_of_val(&*self.worklist)
            + self.large.list_bytes()
    }

    /// A clone's lists lack the room that the collector counts on.
    pub fn regain_room(&mut self) {
        // Without it they grow as they are used.
        let _ = self.reserve_for_collector(self.segments.len());
    }
}
