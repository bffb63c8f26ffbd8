//! A copy of the heap's memory, which shares with an earlier one all that is still the same.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use super::pool::{PART_SIZE, PartId, Pool};
use crate::engine::error::Result;
use crate::engine::hints::{CAN_HIDE, opaque};

/// A span of at most this many bytes is kept in the image itself, and not in a part.
const MAX_SCRAP_SIZE: usize = 32;

/// Some bytes of one block.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: *mut u8,
    pub size: usize,
}

impl Span {
    fn divide(self) -> impl Iterator<Item = Self> {
        (0..self.size).step_by(PART_SIZE).map(move |offset| Self {
            start: self.start.wrapping_add(offset),
            size: PART_SIZE.min(self.size - offset),
        })
    }

    /// False if that cannot be told soundly.
    ///
    /// # Safety
    /// The span, and as many bytes at `copy`, must be allocated.
    unsafe fn is_same_as(self, copy: *const u8) -> bool {
        type Compare = unsafe extern "C" fn(*const c_void, *const c_void, usize) -> c_int;
        // Padding and unused cells are not initialised, so Rust may not look at them. The callee
        // comes out of assembly, which makes it foreign code that sees plain bytes.
        let compare = opaque(libc::memcmp as Compare as *mut ());
        // SAFETY: it is still that function's address; and see above, and the caller's promise.
        CAN_HIDE
            && unsafe {
                let compare = std::mem::transmute::<*mut (), Compare>(compare);
                compare(self.start.cast(), copy.cast(), self.size) == 0
            }
    }
}

#[derive(Default)]
pub struct Image {
    /// In order of address.
    spans: Vec<Span>,
    /// One for each division of each of `spans`.
    parts: Vec<PartId>,
    scraps: Vec<(Span, [MaybeUninit<u8>; MAX_SCRAP_SIZE])>,
}

impl Image {
    /// The new image must be [released](Self::release) to the same pool.
    ///
    /// # Safety
    /// Each span must be allocated, and `earlier` must be of this pool.
    pub unsafe fn copy_of(mut spans: Vec<Span>, earlier: &Self, pool: &mut Pool) -> Result<Self> {
        let scraps = spans.extract_if(.., |span| span.size <= MAX_SCRAP_SIZE);
        let scraps = scraps.map(|span| {
            let mut bytes = [MaybeUninit::uninit(); MAX_SCRAP_SIZE];
            // SAFETY: the span is allocated, and no larger than the array.
            unsafe { (bytes.as_mut_ptr()).copy_from_nonoverlapping(span.start.cast(), span.size) };
            (span, bytes)
        });
        let mut image = Self {
            scraps: scraps.collect(),
            ..Self::default()
        };
        spans.sort_unstable_by_key(|span| span.start);
        spans.shrink_to_fit();
        let count = spans.iter().map(|span| span.size.div_ceil(PART_SIZE));
        image.parts.try_reserve_exact(count.sum())?;

        let mut candidates = earlier.divisions().peekable();
        for span in spans.iter().flat_map(|span| span.divide()) {
            while candidates
                .next_if(|(old, _)| old.start < span.start)
                .is_some()
            {}
            let same = candidates.peek().filter(|(old, id)| {
                // SAFETY: the span is allocated, and no larger than a part.
                (old.start, old.size) == (span.start, span.size)
                    && unsafe { span.is_same_as(pool.address(*id)) }
            });
            if let Some(&(_, id)) = same {
                pool.share(id);
                image.parts.push(id);
            } else {
                let id = pool.add().inspect_err(|_| image.release(pool))?;
                // SAFETY: as above, and the new part is in no block of the heap.
                unsafe { (pool.address(id)).copy_from_nonoverlapping(span.start, span.size) };
                image.parts.push(id);
            }
        }
        image.spans = spans;
        Ok(image)
    }

    fn divisions(&self) -> impl Iterator<Item = (Span, PartId)> {
        let divisions = self.spans.iter().flat_map(|span| span.divide());
        divisions.zip(self.parts.iter().copied())
    }

    /// Puts every byte back where it was.
    ///
    /// # Safety
    /// Each span must still be allocated, and no object in it borrowed.
    pub unsafe fn write_back(&self, pool: &Pool) {
        let parts = (self.divisions()).map(|(span, id)| (span, pool.address(id).cast_const()));
        let scraps = (self.scraps.iter()).map(|(span, bytes)| (*span, bytes.as_ptr().cast()));
        for (span, copy) in parts.chain(scraps) {
            // SAFETY: the copy has this many bytes, and is in no block of the heap.
            unsafe {
                // Most is usually the same, and reading memory is faster than writing it.
                if !span.is_same_as(copy) {
                    span.start.copy_from_nonoverlapping(copy, span.size);
                }
            }
        }
    }

    pub fn release(&self, pool: &mut Pool) {
        // The pool hands out last what it got first, so a later image runs forward in memory too.
        self.parts.iter().rev().for_each(|&id| pool.release(id));
    }

    /// The bytes that it takes outside the pool.
    pub fn own_bytes(&self) -> usize {
        size_of_val(&*self.spans) + size_of_val(&*self.parts) + size_of_val(&*self.scraps)
    }
}
