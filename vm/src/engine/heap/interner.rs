//! The set of all short strings.

use std::cell::RefCell;
use std::ptr::NonNull;
use std::rc::{Rc, Weak};

use hashbrown::HashTable;

use super::marks;
use crate::engine::error::{Error, Result};
use crate::engine::object::{Gc, StringObject};
use crate::text::widen_hash;

/// Strings made since the last collection are kept apart, so that a minor collection looks at
/// no others, and most strings live and die in a table that fits the cache.
#[derive(Default)]
pub struct Interner {
    young: Strings,
    old: Strings,
    /// Between major collections `old` only grows, so checkpoints can share one copy of it.
    since_copy: RefCell<Option<Growth>>,
    /// For a read-only evaluation, the program's strings.
    outer: Option<NonNull<Interner>>,
}

type Strings = HashTable<Gc<StringObject>>;

/// How the old strings differ from a copy of them.
struct Growth {
    copy: Weak<Strings>,
    added: Vec<Gc<StringObject>>,
}

/// A new copy is made once the old strings have grown by one part in this many.
const GROWTH_PER_COPY: usize = 8;

/// The strings at a checkpoint.
pub struct SavedStrings {
    copy: Rc<Strings>,
    added: Vec<Gc<StringObject>>,
    young: Vec<Gc<StringObject>>,
}

impl SavedStrings {
    /// What it may share with others, and the size of that.
    pub fn shared(&self) -> (&Rc<Strings>, usize) {
        (&self.copy, self.copy.allocation_size())
    }

    pub fn own_bytes(&self) -> usize {
        size_of_val(&*self.added) + size_of_val(&*self.young)
    }
}

/// A clone is empty, since the tables are large. [`Interner::save`] is what keeps the strings.
impl Clone for Interner {
    fn clone(&self) -> Self {
        Self::default()
    }
}

fn add(table: &mut Strings, string: Gc<StringObject>) {
    table.insert_unique(wide_hash(&string), string, wide_hash);
}

fn wide_hash(string: &Gc<StringObject>) -> u64 {
    widen_hash(string.short_hash())
}

/// Like `shrink_to`, which would abort if there were no memory for the smaller table.
fn shrink(table: &mut Strings, room: usize) {
    let mut smaller = HashTable::new();
    if room < table.capacity() / 2 && smaller.try_reserve(room, wide_hash).is_ok() {
        table.drain().for_each(|string| add(&mut smaller, string));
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
        let growth = self.since_copy.get_mut();
        growth.take_if(|growth| {
            is_major
                || growth.added.len() > self.old.len() / GROWTH_PER_COPY
                || growth.added.try_reserve(made).is_err()
        });
        for string in self
            .young
            .drain()
            .filter(|string| marks::is_marked(string.address()))
        {
            self.old
                .insert_unique(wide_hash(&string), string, wide_hash);
            if let Some(growth) = growth {
                growth.added.push(string);
            }
        }
        shrink(&mut self.young, made * 4);
    }

    pub fn save(&self) -> SavedStrings {
        let known = (self.since_copy.take())
            .and_then(|growth| Some((growth.copy.upgrade()?, growth.added)));
        let (copy, added) = known.unwrap_or_else(|| (Rc::new(self.old.clone()), Vec::new()));
        let young = self.young.iter().copied().collect();
        let saved = SavedStrings { copy, added, young };
        self.grow_from(&saved);
        saved
    }

    /// The heap's memory must be as it was when the strings were saved.
    pub fn restore(&mut self, saved: &SavedStrings) {
        self.old.clone_from(&saved.copy);
        (self.old).reserve(saved.added.len() + saved.young.len(), wide_hash);
        (saved.added.iter()).for_each(|&string| add(&mut self.old, string));
        self.young.clear();
        (saved.young.iter()).for_each(|&string| add(&mut self.young, string));
        self.grow_from(saved);
    }

    fn grow_from(&self, saved: &SavedStrings) {
        self.since_copy.replace(Some(Growth {
            copy: Rc::downgrade(&saved.copy),
            added: saved.added.clone(),
        }));
    }
}
