//! The hash index of a table with many entries.

use std::cell::Cell;

use super::TableObject;
use crate::engine::hashing::scramble;
use crate::engine::object::{Gc, flags};
use crate::engine::value::{Raw, Tag};

/// Ends a chain of the index.
pub(super) const NONE: u32 = u32::MAX;
/// Is set in the head of a chain that has entries. The head's lowest bits are the position of the
/// first. Eight bits between are a filter of the chain's hashes, as far as the position leaves
/// them free, so that a search for an absent key seldom loads an entry.
const OCCUPIED: u32 = 1 << 31;

/// Stands just before indexed entries. The heads of its chains, one for each entry, stand before
/// it in turn, backwards, so that finding one takes no capacity.
#[repr(C)]
pub(super) struct Index {
    pub seed: u64,
    /// The capacity, which is a power of two, less one.
    pub mask: u32,
    /// No entry before this one has a value. It keeps `next(t)` quick as a queue is drained.
    pub first: Cell<u32>,
}

/// The chain of the index that one key belongs in.
pub(super) struct Chain<'a> {
    pub head: &'a Cell<u32>,
    pub mask: u32,
    /// The bits that the key sets in the head.
    bits: u32,
}

impl Chain<'_> {
    #[inline(always)]
    pub(super) fn may_have_key(&self) -> bool {
        (self.head.get() | self.mask) & self.bits == self.bits
    }

    #[inline(always)]
    pub(super) fn first(&self) -> u32 {
        if self.head.get() & OCCUPIED == 0 {
            NONE
        } else {
            self.head.get() & self.mask
        }
    }

    #[inline(always)]
    pub(super) fn set_first(&self, position: u32) {
        self.head.set(match position {
            NONE => 0,
            _ => (self.head.get() | self.bits) & !self.mask | position,
        });
    }
}

/// No script can see a hash, so an object's address will do for one.
///
/// Integers, or objects, that differ only within the index's size have their heads in a row, from
/// a random start. So they share no chain, and going through them in order misses no cache.
#[inline(always)]
pub(super) fn hash(key: Raw, seed: u64, mask: u32) -> u64 {
    match key.as_string() {
        Some(string) if key.tag == Tag::ShortString => string.short_hash().into(),
        Some(string) => string.long_hash(seed).into(),
        None => {
            let shift = if key.tag == Tag::Integer {
                0
            } else {
                size_of::<TableObject>().ilog2()
            };
            let group = key.payload & !(u64::from(mask) << shift);
            // After one round, keys in some even steps would share chains whatever the seed.
            scramble(scramble(group ^ seed)).wrapping_add(key.payload >> shift)
        }
    }
}

/// How many bytes stand before the first of `capacity` indexed entries.
pub(super) fn index_size(capacity: usize) -> usize {
    capacity * size_of::<u32>() + size_of::<Index>()
}

// The references that these return must be dropped before the entries can move.
impl Gc<TableObject> {
    #[inline(always)]
    pub(super) fn index<'a>(self) -> Option<&'a Index> {
        // SAFETY: the flag says that an index stands before the entries.
        self.header
            .has(flags::INDEXED)
            .then(|| unsafe { &*self.entries.get().as_ptr().cast::<Index>().sub(1) })
    }

    #[inline(always)]
    pub(super) fn chain<'a>(self, index: &Index, key: Raw) -> Chain<'a> {
        let hash = hash(key, index.seed, index.mask) as u32;
        let heads = self
            .entries
            .get()
            .as_ptr()
            .cast::<Index>()
            .wrapping_sub(1)
            .cast::<Cell<u32>>();
        Chain {
            // SAFETY: `mask + 1` heads stand before the index.
            head: unsafe { &*heads.sub((hash & index.mask) as usize + 1) },
            mask: index.mask,
            bits: OCCUPIED | OCCUPIED >> 1 >> (hash >> 29),
        }
    }
}
