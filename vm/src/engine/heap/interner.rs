//! The set of all short strings.

use std::ptr::NonNull;

use hashbrown::HashTable;

use super::marks;
use crate::engine::error::{Error, Result};
use crate::engine::object::{Gc, StringObject};

/// Strings made since the last collection are kept apart, so that a minor collection looks at
/// no others, and most strings live and die in a table that fits the cache.
#[derive(Clone, Default)]
pub struct Interner {
    young: HashTable<Gc<StringObject>>,
    old: HashTable<Gc<StringObject>>,
    /// For a read-only evaluation, the program's strings.
    outer: Option<NonNull<Interner>>,
}

/// The table takes bits from both ends of a hash.
#[inline(always)]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn wide_hash(string: &Gc<StringObject>) -> u64 {
    widen(string.short_hash())
}

/// Like `shrink_to`, which would abort if there were no memory for the smaller table.
fn shrink(table: &mut HashTable<Gc<StringObject>>, room: usize) {
    let mut smaller = HashTable::new();
    if room < table.capacity() / 2 && smaller.try_reserve(room, wide_hash).is_ok() {
        for string in table.drain() {
            smaller.insert_unique(wide_hash(&string), string, wide_hash);
        }
        *table = smaller;
    }
}

impl Interner {
    #[inline(always)]
    pub fn find(&self, hash: u32, bytes: &[u8]) -> Option<Gc<StringObject>> {
        let matches = |string: &Gc<StringObject>| string.bytes() == bytes;
        self.old
            .find(widen(hash), matches)
            .or_else(|| self.young.find(widen(hash), matches))
            .copied()
    }

    /// Where to look once [`find`](Self::find) has failed.
    #[inline(always)]
    pub fn outer(&self) -> Option<&Self> {
        // SAFETY: the program's heap stays as it is while an evaluation's is in use.
        self.outer.map(|outer| unsafe { outer.as_ref() })
    }

    pub fn empty_and_layer_over(&mut self, outer: &Self) {
        *self = Self {
            outer: Some(NonNull::from(outer)),
            ..Self::default()
        };
    }

    #[inline]
    pub fn insert(&mut self, string: Gc<StringObject>) -> Result<()> {
        self.young
            .try_reserve(1, wide_hash)
            .map_err(|_| Error::OutOfMemory)?;
        // The collector cannot fail, so the room for survivors is found now.
        self.old
            .try_reserve(self.young.len() + 1, wide_hash)
            .map_err(|_| Error::OutOfMemory)?;
        self.young
            .insert_unique(wide_hash(&string), string, wide_hash);
        Ok(())
    }

    /// Forgets the unmarked strings.
    pub fn sweep(&mut self, is_major: bool) {
        if is_major {
            self.old.retain(|string| marks::is_marked(string.address()));
            let room = self.old.len() * 4 + self.young.len();
            shrink(&mut self.old, room);
        }
        let made = self.young.len();
        for string in self
            .young
            .drain()
            .filter(|string| marks::is_marked(string.address()))
        {
            self.old
                .insert_unique(wide_hash(&string), string, wide_hash);
        }
        shrink(&mut self.young, made * 4);
    }
}
