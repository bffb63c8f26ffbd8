//! The part of a table that holds all keys but those of its list.

use std::cell::Cell;
use std::ptr::NonNull;

use super::index::{Index, NONE, index_size};
use super::{OTHER_KEYS, POSITIVE_KEYS, TableObject};
use crate::engine::error::{Error, Result};
use crate::engine::heap::Heap;
use crate::engine::hints::likely;
use crate::engine::object::{Gc, StringObject, flags};
use crate::engine::value::{Raw, Tag};

/// The most entries that growth leaves without an index.
const MAX_UNINDEXED: usize = 8;
/// The most entries in a table, which then takes 28 GiB.
const MAX_ENTRIES: usize = 1 << 30;

/// A key and its value. One whose key is nil is dead: nothing finds it again.
#[repr(C)]
pub struct Entry {
    value: Cell<u64>,
    key: Cell<u64>,
    value_tag: Cell<Tag>,
    key_tag: Cell<Tag>,
    /// The position of the next entry in the same chain of the index.
    next: Cell<u32>,
}

impl Entry {
    #[inline(always)]
    pub fn key(&self) -> Raw {
        Raw {
            payload: self.key.get(),
            tag: self.key_tag.get(),
        }
    }

    #[inline(always)]
    pub fn value(&self) -> Raw {
        Raw {
            payload: self.value.get(),
            tag: self.value_tag.get(),
        }
    }

    #[inline(always)]
    pub fn set_value(&self, value: Raw) {
        self.value.set(value.payload);
        self.value_tag.set(value.tag);
    }

    /// Kills the entry, and returns its value.
    pub(super) fn take(&self) -> Raw {
        let value = self.value();
        self.set_value(Raw::NIL);
        self.key_tag.set(Tag::Nil);
        value
    }

    #[inline(always)]
    fn fill(&self, key: Raw, value: Raw) {
        self.key.set(key.payload);
        self.key_tag.set(key.tag);
        self.set_value(value);
    }

    #[inline(always)]
    fn has_bits(&self, key: Raw) -> bool {
        likely(self.key.get() == key.payload) && likely(self.key_tag.get() == key.tag)
    }
}

#[inline(always)]
fn field_key(key: Gc<StringObject>) -> Raw {
    debug_assert!(key.is_short());
    Raw {
        payload: key.bits(),
        tag: Tag::ShortString,
    }
}

#[inline(always)]
fn filter_bits(key: Raw) -> u64 {
    match key.as_string() {
        Some(string) if key.tag == Tag::ShortString => 1 << string.filter_bit(),
        _ if key.as_integer().is_some_and(|key| key > 0) => POSITIVE_KEYS,
        _ => OTHER_KEYS,
    }
}

// The references that these return must be dropped before the entries can move.
impl Gc<TableObject> {
    #[inline(always)]
    pub(super) fn entry<'a>(self, position: usize) -> &'a Entry {
        debug_assert!(position < self.entry_capacity());
        // SAFETY: callers stay below the capacity, and entries change only through their cells.
        unsafe { self.entries.get().add(position).as_ref() }
    }

    #[inline(always)]
    pub fn position_of(self, entry: &Entry) -> usize {
        (std::ptr::from_ref(entry).addr() - self.entries.get().as_ptr().addr()) / size_of::<Entry>()
    }

    /// The entries in order, with the cleared and dead ones.
    #[inline(always)]
    pub fn all_entries<'a>(self) -> std::slice::Iter<'a, Entry> {
        // SAFETY: the first `used` entries are filled.
        unsafe { std::slice::from_raw_parts(self.entries.get().as_ptr(), self.used.get() as usize) }
            .iter()
    }

    pub(super) fn live_entries(self) -> usize {
        self.all_entries()
            .filter(|entry| !entry.value().is_nil())
            .count()
    }

    /// How many entries a search for each key in turn looks at.
    #[cfg(test)]
    pub(super) fn probes(self) -> usize {
        let count = Cell::new(0);
        for wanted in self.all_entries() {
            self.search(wanted.key(), |entry| {
                count.set(count.get() + 1);
                std::ptr::eq(entry, wanted)
            });
        }
        count.get()
    }

    #[inline(always)]
    fn entry_capacity(self) -> usize {
        self.index()
            .map_or(self.room.get().into(), |index| index.mask as usize + 1)
    }

    /// The entries' buffer and its size, if they are not in the table's cell.
    #[inline(always)]
    pub fn entry_buffer(self) -> Option<(*mut u8, usize)> {
        self.header.has(flags::SEPARATE_ENTRIES).then(|| {
            let capacity = self.entry_capacity();
            let before = self.index().map_or(0, |_| index_size(capacity));
            let start = self
                .entries
                .get()
                .as_ptr()
                .cast::<u8>()
                .wrapping_sub(before);
            (start, before + capacity * size_of::<Entry>())
        })
    }

    /// Skips the cleared entries at the start, if there may be many.
    #[inline(always)]
    pub(super) fn first_live_position(self) -> usize {
        let Some(index) = self.index() else { return 0 };
        let mut first = index.first.get();
        while first < self.used.get() && self.entry(first as usize).value().is_nil() {
            first += 1;
        }
        index.first.set(first);
        first as usize
    }

    /// Sets the value of an entry that has been cleared.
    #[inline(always)]
    pub fn revive(self, entry: &Entry, value: Raw) {
        entry.set_value(value);
        if let Some(index) = self.index() {
            index
                .first
                .set(index.first.get().min(self.position_of(entry) as u32));
        }
    }

    /// Kills an entry, takes it out of its chain, and returns its value.
    pub(super) fn take_entry(self, entry: &Entry) -> Raw {
        if let Some(index) = self.index() {
            let (chain, position) = (self.chain(index, entry.key()), self.position_of(entry));
            if chain.first() as usize == position {
                chain.set_first(entry.next.get());
            } else {
                let mut link = &self.entry(chain.first() as usize).next;
                while link.get() as usize != position {
                    link = &self.entry(link.get() as usize).next;
                }
                link.set(entry.next.get());
            }
        }
        entry.take()
    }

    /// Whether a short string with this filter bit may be among the keys.
    #[inline(always)]
    pub fn may_have(self, filter_bit: u8) -> bool {
        self.filter.get() & 1u64.wrapping_shl(filter_bit.into()) != 0
    }

    /// The entry at `position`, if there is one and it has this short string as its key.
    #[inline(always)]
    pub fn field_at<'a>(self, position: usize, key: Gc<StringObject>) -> Option<&'a Entry> {
        likely(position < self.used.get() as usize)
            .then(|| self.entry(position))
            .filter(|entry| entry.has_bits(field_key(key)))
    }

    /// The entry of `__index`, whose name is `key`, if it is where it was last found.
    #[inline(always)]
    pub fn hinted_index_entry<'a>(self, key: Gc<StringObject>) -> Option<&'a Entry> {
        self.field_at(self.index_hint.get().into(), key)
    }

    /// The value of `__index`, whose name is `key`.
    #[inline(always)]
    pub fn index_metamethod(self, key: Gc<StringObject>) -> Raw {
        match self.hinted_index_entry(key) {
            Some(entry) => entry.value(),
            None => self.search_field(key, |position| self.index_hint.set(position as u8)),
        }
    }

    #[inline(always)]
    fn search<'a>(self, key: Raw, matches: impl Fn(&Entry) -> bool) -> Option<&'a Entry> {
        if self.filter.get() & filter_bits(key) == 0 {
            return None;
        }
        self.search_entries(key, matches)
    }

    #[inline(always)]
    fn search_entries<'a>(self, key: Raw, matches: impl Fn(&Entry) -> bool) -> Option<&'a Entry> {
        let Some(index) = self.index() else {
            return self.all_entries().find(|entry| matches(entry));
        };
        let chain = self.chain(index, key);
        if !chain.may_have_key() {
            return None;
        }
        let mut position = chain.head.get() & chain.mask;
        while position != NONE {
            let entry = self.entry(position as usize);
            if matches(entry) {
                return Some(entry);
            }
            position = entry.next.get();
        }
        None
    }

    /// The entry of a short string. Its value is nil if the key was cleared.
    #[inline(always)]
    pub fn find_field<'a>(self, key: Gc<StringObject>) -> Option<&'a Entry> {
        let (string, key) = (key, field_key(key));
        if !self.may_have(string.filter_bit()) {
            return None;
        }
        let is_small = self.used.get() <= u8::MAX.into();
        if is_small && let Some(entry) = self.field_at(string.position.get().into(), string) {
            return Some(entry);
        }
        let entry = self.search_entries(key, |entry| entry.has_bits(key))?;
        if is_small {
            string.position.set(self.position_of(entry) as u8);
        }
        Some(entry)
    }

    /// The entry of any other key, which is in the form of [`Raw::as_key`].
    pub(super) fn find_other<'a>(self, key: Raw) -> Option<&'a Entry> {
        match key.tag {
            Tag::Nil => None,
            Tag::LongString => self.find_long_string(key),
            _ => self.search(key, |entry| entry.has_bits(key)),
        }
    }

    /// The entry of a key that [is its own bits](Raw::is_plain_key), with no call.
    #[inline(always)]
    pub fn find_plain<'a>(self, key: Raw) -> Option<&'a Entry> {
        debug_assert!(key.is_plain_key());
        match key.as_string() {
            Some(string) => self.find_field(string),
            None => self.search(key, |entry| entry.has_bits(key)),
        }
    }

    #[inline(never)]
    fn find_long_string<'a>(self, key: Raw) -> Option<&'a Entry> {
        self.search(key, |entry| key.has_same_bytes(entry.key()))
    }

    #[inline(always)]
    pub(super) fn find<'a>(self, key: Raw) -> Option<&'a Entry> {
        match key.as_string() {
            Some(string) if key.tag == Tag::ShortString => self.find_field(string),
            _ => self.find_other(key),
        }
    }

    /// Adds a short string that has no entry to a writable table, if that takes only stores.
    #[inline(always)]
    pub fn try_add_field(self, key: Gc<StringObject>, filter_bit: u8, value: Raw) -> bool {
        let used = self.used.get();
        let fits = likely(used < self.room.get().into());
        if fits {
            self.entry(used as usize).fill(field_key(key), value);
            self.used.set(used + 1);
            self.filter
                .set(self.filter.get() | 1u64.wrapping_shl(filter_bit.into()));
        }
        fits
    }

    /// Adds a key that has no entry, and cannot belong in the list, to a writable table with room.
    #[inline(always)]
    pub fn try_add(self, key: Raw, value: Raw) -> bool {
        let fits = (self.used.get() as usize) < self.entry_capacity();
        if fits {
            self.append_entry(key, value);
        }
        fits
    }

    /// Adds a key that has no entry, where there is room for it.
    #[inline(always)]
    pub(super) fn append_entry(self, key: Raw, value: Raw) {
        let position = self.used.get();
        let entry = self.entry(position as usize);
        entry.fill(key, value);
        if let Some(index) = self.index() {
            let chain = self.chain(index, key);
            entry.next.set(chain.first());
            chain.set_first(position);
        }
        self.used.set(position + 1);
        self.filter.set(self.filter.get() | filter_bits(key));
    }

    /// Sets a key that does not belong in the list.
    #[inline]
    pub(super) fn set_entry(self, heap: &mut Heap, key: Raw, value: Raw) -> Result<()> {
        if let Some(entry) = self.find(key) {
            if entry.value().is_nil() {
                self.revive(entry, value);
            } else {
                entry.set_value(value);
            }
        } else if !value.is_nil() && !self.try_add(key, value) {
            return self.grow_and_add(heap, key, value);
        }
        Ok(())
    }

    #[inline(never)]
    fn grow_and_add(self, heap: &mut Heap, key: Raw, value: Raw) -> Result<()> {
        heap.sites.note_more_fields(self);
        self.gather_dense_keys(heap, key)?;
        if let Some(index) = key
            .as_integer()
            .filter(|index| (1..=self.length() as i64 + 1).contains(index))
        {
            return self.set_integer(heap, index, value);
        }
        self.shrink_list(heap)?;
        // Leaving a third free makes the cost of rebuilding constant for each key added.
        let live = self.live_entries();
        self.rebuild_entries(heap, live + live / 2 + 1)?;
        self.append_entry(key, value);
        Ok(())
    }

    /// Moves the entries that have values to a buffer with room for `needed` or more.
    pub(super) fn rebuild_entries(self, heap: &mut Heap, needed: usize) -> Result<()> {
        if needed > MAX_ENTRIES.min(isize::MAX as usize / 64) {
            return Err(Error::OutOfMemory);
        }
        let capacity = needed.next_power_of_two().max(4);
        let before = if capacity > MAX_UNINDEXED {
            index_size(capacity)
        } else {
            0
        };
        let size = before + capacity * size_of::<Entry>();
        let (old_entries, mut old_buffer) = (self.all_entries(), self.entry_buffer());
        // Entries only move down, so a buffer of the right size can stay.
        let buffer = match old_buffer.take_if(|&mut (_, old_size)| old_size == size) {
            Some((start, _)) => NonNull::new(start).expect("a buffer is not at null"),
            None => heap.pages.allocate(size)?,
        };
        self.adopt_buffer(buffer, before, capacity, heap.seed);
        for entry in old_entries.filter(|entry| !entry.value().is_nil()) {
            self.append_entry(entry.key(), entry.value());
        }
        if let Some((start, size)) = old_buffer {
            heap.pages.release(start, size);
        }
        Ok(())
    }

    /// Starts afresh in `buffer`, whose first `before` bytes, if any, are for an index.
    fn adopt_buffer(self, buffer: NonNull<u8>, before: usize, capacity: usize, seed: u64) {
        let entries = buffer.as_ptr().wrapping_add(before);
        if before == 0 {
            self.header.clear(flags::INDEXED);
            self.room.set(capacity as u8);
        } else {
            // SAFETY: `before` bytes hold the heads, which become empty, and then the index.
            unsafe {
                buffer.cast::<u32>().write_bytes(0, capacity);
                entries.cast::<Index>().sub(1).write(Index {
                    seed,
                    mask: capacity as u32 - 1,
                    first: Cell::new(0),
                });
            }
            self.header.set(flags::INDEXED);
            self.room.set(0);
        }
        self.header.set(flags::SEPARATE_ENTRIES);
        self.entries
            .set(NonNull::new(entries.cast()).expect("a buffer is not at null"));
        self.used.set(0);
        self.filter.set(0);
    }
}
