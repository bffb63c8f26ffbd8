//! Counts the holes at the start of a list, so that `next(t)` stays quick while the list is drained.
//!
//! A nil has no use for its payload, so the first hole keeps the count, and a bit of the header says
//! that it does. The count may be too low, but never too high. No script can tell what it is.

use super::TableObject;
use crate::engine::object::Gc;
use crate::engine::value::{Raw, Tag};

impl Gc<TableObject> {
    #[inline(always)]
    fn counted_holes(self) -> usize {
        if !self.header.counts_holes() {
            return 0;
        }
        let first = self.items().get();
        debug_assert!(first.is_nil() && (first.payload as usize) < self.length());
        first.payload as usize
    }

    #[inline(always)]
    fn set_counted_holes(self, count: usize) {
        if count > 0 {
            self.header.note_counted_holes();
        } else {
            self.forget_holes();
        }
        self.items().set(Raw {
            payload: count as u64,
            tag: Tag::Nil,
        });
    }

    /// The position of the first value in a list that starts with a hole.
    #[inline(always)]
    pub(super) fn skip_first_holes(self) -> usize {
        let mut position = self.counted_holes();
        while position < self.length() && self.items().add(position).get().is_nil() {
            position += 1;
        }
        self.set_counted_holes(position);
        position
    }

    /// Call it before a store to a hole of the list.
    #[inline(always)]
    pub(super) fn before_filling(self, key: i64) {
        if key as usize <= self.counted_holes() {
            self.set_counted_holes(key as usize - 1);
        }
    }

    /// Call it before filling holes in any other way.
    #[inline(always)]
    pub fn forget_holes(self) {
        self.header.forget_holes();
    }
}
