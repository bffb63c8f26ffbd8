//! The part of a table that holds the keys from 1 to its length.

use std::ops::RangeInclusive;

use super::{POSITIVE_KEYS, TableObject};
use crate::engine::error::{Error, Result};
use crate::engine::heap::Heap;
use crate::engine::object::{Gc, flags};
use crate::engine::value::{Raw, SLOT_SIZE, Slot};

/// The most items in a list, which then takes 32 GiB.
const MAX_ITEMS: usize = 1 << 31;
/// A shorter list is never worth breaking up, however many holes it has.
const SPARSE_THRESHOLD: usize = 64;
/// The most holes that one store makes, so that setting and clearing a far key stays cheap.
const MAX_GAP: i64 = 64;

impl Gc<TableObject> {
    #[inline(always)]
    pub fn length(self) -> usize {
        self.length.get() as usize
    }

    /// The first slot of the list.
    #[inline(always)]
    pub fn items(self) -> Slot {
        self.items.get()
    }

    /// The slot of `key`, if that is within the list.
    #[inline(always)]
    pub fn item(self, key: i64) -> Option<Slot> {
        let position = (key as u64).wrapping_sub(1);
        (position < u64::from(self.length.get())).then(|| self.items().add(position as usize))
    }

    /// The list's buffer and its size, if it is not in the table's cell.
    #[inline(always)]
    pub fn item_buffer(self) -> Option<(*mut u8, usize)> {
        self.header.has(flags::SEPARATE_ITEMS).then(|| {
            (
                self.items().address(),
                self.item_capacity.get() as usize * SLOT_SIZE,
            )
        })
    }

    /// Appends a value that is not nil to a writable table, if that takes no more than a store.
    #[inline(always)]
    pub fn try_push(self, value: Raw) -> bool {
        let length = self.length.get();
        let fits = length < self.item_capacity.get() && self.filter.get() & POSITIVE_KEYS == 0;
        if fits {
            self.items().add(length as usize).set(value);
            self.length.set(length + 1);
        }
        fits
    }

    /// Drops the holes at the end of the list.
    #[inline(always)]
    pub fn trim_list(self) {
        let mut length = self.length();
        while length > 0 && self.items().add(length - 1).get().is_nil() {
            length -= 1;
            self.header.note_trimmed();
            if length == 0 {
                self.forget_holes();
            }
        }
        self.length.set(length as u32);
    }

    /// Whether a new key past the end belongs in the list all the same. Programs expect a list that
    /// ended in nils, such as `{...}`, to be as long as before once its last item is set.
    #[inline]
    pub(super) fn reaches_back_to(self, key: i64) -> bool {
        self.header.was_trimmed()
            && (self.length() as i64 + 1
                ..=i64::from(self.item_capacity.get()).min(self.length() as i64 + MAX_GAP))
                .contains(&key)
            && self.get_integer(key).is_nil()
    }

    /// Whether a new key certainly belongs among the entries.
    #[inline(always)]
    pub fn is_beyond_list(self, key: i64) -> bool {
        (key as u64).wrapping_sub(1) > self.item_capacity.get().into()
    }

    /// Gives back most of the room of a list that has become short.
    pub(super) fn shrink_list(self, heap: &mut Heap) -> Result<()> {
        let capacity = (self.length() * 2).max(SPARSE_THRESHOLD);
        if self.item_capacity.get() as usize > capacity * 2 {
            self.reserve_items(heap, capacity)
        } else {
            Ok(())
        }
    }

    /// Sets a key past the end of the list to a value that is not nil.
    pub(super) fn push(self, heap: &mut Heap, key: usize, value: Raw) -> Result<()> {
        if key > self.item_capacity.get() as usize && self.is_sparse() {
            return self.break_up_list(heap, value);
        }
        self.extend_list(heap, key)?;
        self.items().add(key - 1).set(value);
        Ok(())
    }

    /// Stores `count` values, which may be nil, from the key `stored + 1` on.
    pub fn set_list(
        self,
        heap: &mut Heap,
        stored: usize,
        values: Slot,
        count: usize,
    ) -> Result<()> {
        heap.remember(self);
        if stored + count > self.length() {
            self.extend_list(heap, stored + count)?;
        }
        self.forget_holes();
        values.copy_to(self.items().add(stored), count);
        self.trim_list();
        Ok(())
    }

    /// [`set_list`](Self::set_list) for a writable table, if that takes no more than stores.
    #[inline(always)]
    pub fn try_set_list(self, stored: usize, values: Slot, count: usize) -> bool {
        let fits = stored == self.length()
            && stored + count <= self.item_capacity.get() as usize
            && self.filter.get() & POSITIVE_KEYS == 0;
        if fits {
            values.copy_to(self.items().add(stored), count);
            self.length.set((stored + count) as u32);
            self.trim_list();
        }
        fits
    }

    /// Lengthens the list to at least `length`, taking over the entries that then belong in it.
    /// The caller sees to it that the last item is not nil.
    pub(super) fn extend_list(self, heap: &mut Heap, mut length: usize) -> Result<()> {
        let may_take_over = self.filter.get() & POSITIVE_KEYS != 0;
        while may_take_over && !self.get_integer(length as i64 + 1).is_nil() {
            length += 1;
        }
        let capacity = self.item_capacity.get() as usize;
        if length > capacity {
            heap.sites.note_more_items(self);
            self.reserve_items(heap, length.max(capacity * 2).max(4))?;
        }
        let (start, end) = (self.items().add(self.length()), self.items().add(length));
        start.clear_until(end);
        let taken = if may_take_over {
            self.take_over_entries(self.length() as i64 + 1..=length as i64)
        } else {
            0
        };
        self.length.set(length as u32);
        if taken > SPARSE_THRESHOLD.max(self.all_entries().len() / 2) {
            // This only saves memory, and a failure here would leave the list without its last item.
            let _ = self.rebuild_entries(heap, self.live_entries() + 1);
        }
        Ok(())
    }

    /// Moves the values of these keys to the list's buffer, which has room, and counts them.
    fn take_over_entries(self, keys: RangeInclusive<i64>) -> usize {
        let place = |key: i64, value| self.items().add(key as usize - 1).set(value);
        // One pass costs much less than a search for each key.
        if (keys.end() - keys.start()) as usize > self.all_entries().len() / 8 {
            let entries = self.all_entries().filter_map(|entry| {
                Some((
                    entry.key().as_integer().filter(|key| keys.contains(key))?,
                    entry,
                ))
            });
            return entries.map(|(key, entry)| place(key, entry.take())).count();
        }
        let entries = keys.filter_map(|key| Some((key, self.find_other(Raw::integer(key))?)));
        entries
            .map(|(key, entry)| place(key, self.take_entry(entry)))
            .count()
    }

    pub(super) fn reserve_items(self, heap: &mut Heap, capacity: usize) -> Result<()> {
        if capacity > MAX_ITEMS {
            return Err(Error::OutOfMemory);
        }
        let size = capacity.checked_mul(SLOT_SIZE).ok_or(Error::OutOfMemory)?;
        let items = match self.item_buffer() {
            Some((old, old_size)) => Slot::at(heap.pages.reallocate(old, old_size, size)?.as_ptr()),
            None => {
                let items = Slot::at(heap.pages.allocate(size)?.as_ptr());
                self.items().copy_to(items, self.length());
                items
            }
        };
        self.items.set(items);
        self.item_capacity.set(capacity as u32);
        self.header.set(flags::SEPARATE_ITEMS);
        Ok(())
    }

    /// Whether the list is mostly holes, as that of a queue is after a while.
    fn is_sparse(self) -> bool {
        let length = self.length();
        length >= SPARSE_THRESHOLD
            && self
                .items()
                .values(length)
                .filter(|item| !item.is_nil())
                .nth(length / 4)
                .is_none()
    }

    /// Appends `value`, and moves all that follows the first hole to the entries.
    fn break_up_list(self, heap: &mut Heap, value: Raw) -> Result<()> {
        let (items, length) = (self.items(), self.length());
        let kept = items
            .values(length)
            .take_while(|item| !item.is_nil())
            .count();
        let moved = items.values(length).filter(|item| !item.is_nil()).count() - kept;
        // A cleared entry may still have the key of the new value.
        self.rebuild_entries(heap, self.live_entries() + moved + 1)?;
        for (key, item) in (1..).zip(items.values(length).chain([value])).skip(kept) {
            if !item.is_nil() {
                self.append_entry(Raw::integer(key), item);
            }
        }
        self.length.set(kept as u32);
        self.forget_holes();
        self.reserve_items(heap, kept.max(4))
    }

    /// Moves integer keys from the entries to the list, as far as it stays a third full or more.
    pub(super) fn gather_dense_keys(self, heap: &mut Heap, new_key: Raw) -> Result<()> {
        if self.filter.get() & POSITIVE_KEYS == 0 {
            return Ok(());
        }
        let length = self.length() as i64;
        let keys = self
            .all_entries()
            .filter(|entry| !entry.value().is_nil())
            .map(|entry| entry.key());
        // For each power of two: how many keys lie about that far past the list, and the farthest.
        let mut bands = [(0, 0); 64];
        for key in keys
            .chain([new_key])
            .filter_map(Raw::as_integer)
            .filter(|&key| key > length)
        {
            let (count, farthest) = &mut bands[(key - length).ilog2() as usize];
            *count += 1;
            *farthest = key.max(*farthest);
        }
        let (mut count, mut new_length) = (0, None);
        for (in_band, farthest) in bands.into_iter().filter(|&(count, _)| count > 0) {
            count += in_band;
            if count > 4 && count * 3 >= farthest - length {
                new_length = Some(farthest as usize);
            }
        }
        new_length.map_or(Ok(()), |length| self.extend_list(heap, length))
    }
}
