//! The set of all short strings.

use std::ptr::NonNull;

use hashbrown::HashTable;

use super::marks;
use crate::engine::error::{Error, Result};
use crate::engine::hashing::widen_hash;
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

fn wide_hash(string: &Gc<StringObject>) -> u64 {
    widen_hash(string.short_hash())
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
    /// The string with this hash that `is_wanted`: one of the program's too, in an evaluation.
    #[inline(always)]
    pub fn find(
        &self,
        hash: u32,
        is_wanted: impl Fn(Gc<StringObject>) -> bool,
    ) -> Option<Gc<StringObject>> {
        let mut layer = self;
        loop {
            let found = (layer
                .old
                .find(widen_hash(hash), |&string| is_wanted(string)))
            .or_else(|| {
                layer
                    .young
                    .find(widen_hash(hash), |&string| is_wanted(string))
            });
            match found {
                Some(&string) => return Some(string),
                None => layer = layer.outer()?,
            }
        }
    }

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

    #[inline(always)]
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
