//! Tables.
//!
//! A table has a *list*, for the keys from 1 to its length, and *entries*, for all other keys.
//!
//! - The list may have holes, but its last item is never nil, and no entry has a key from 1 to
//!   length + 1. So the length is always a border, and `#` is one load.
//! - Entries stand in the order in which their keys were added, so traversal depends on no hash
//!   or address, and objects built alike keep a field in the same place. Clearing a key leaves
//!   its entry, with a nil value, until the entries are rebuilt.
//! - A few entries are searched one by one. More get a hash index.
//! - The *filter* has a bit set for each key that may be among the entries, which proves most
//!   absent keys absent at once.
//!
//! A small list and a few entries live in the table's own cell.

mod entries;
mod holes;
mod index;
mod list;
mod site;
#[cfg(test)]
mod size_tests;
#[cfg(test)]
mod tests;
mod weak;

use std::cell::Cell;
use std::ptr::NonNull;

pub use entries::Entry;
pub use site::{Shape, SiteId, Sites};

use super::{Gc, Header, Metamethod, StringObject};
use crate::engine::error::Result;
use crate::engine::heap::Heap;
use crate::engine::value::{Raw, Slot, Tag};

/// The filter bit for positive integers, which may have to move to the list.
const POSITIVE_KEYS: u64 = 1 << Metamethod::WITH_OWN_BIT;
/// The filter bit for all other keys that are not short strings.
const OTHER_KEYS: u64 = POSITIVE_KEYS << 1;

#[repr(C)]
pub struct TableObject {
    pub header: Header,
    items: Cell<Slot>,
    entries: Cell<NonNull<Entry>>,
    pub metatable: Cell<Option<Gc<TableObject>>>,
    filter: Cell<u64>,
    length: Cell<u32>,
    /// How many entries are in use, cleared ones included.
    used: Cell<u32>,
    item_capacity: Cell<u32>,
    /// How many entries there is room for, if they have no index; otherwise 0.
    room: Cell<u8>,
    /// Where `__index` was last found among the entries.
    index_hint: Cell<u8>,
    /// The constructor that made it, which learns from its growth.
    pub site: SiteId,
}

/// How far a traversal has come. It stays good while keys are changed or cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor(pub u64);

impl Cursor {
    pub const START: Self = Self(0);
    /// Positions below this are in the list, and the rest among the entries.
    const ENTRIES: u64 = 1 << 32;
}

impl Gc<TableObject> {
    /// The value of `key`, without metamethods.
    #[inline(always)]
    pub fn get(self, key: Raw) -> Raw {
        let entry = match key.tag {
            Tag::ShortString => key.as_string().and_then(|key| self.find_field(key)),
            _ => {
                let key = key.as_key();
                if let Some(item) = key.as_integer().and_then(|index| self.item(index)) {
                    return item.get();
                }
                self.find_other(key)
            }
        };
        entry.map_or(Raw::NIL, Entry::value)
    }

    #[inline(always)]
    pub fn get_integer(self, key: i64) -> Raw {
        match self.item(key) {
            Some(item) => item.get(),
            None => self
                .find_other(Raw::integer(key))
                .map_or(Raw::NIL, Entry::value),
        }
    }

    /// The value of a key that is a short string.
    #[inline(always)]
    pub fn get_field(self, key: Gc<StringObject>) -> Raw {
        self.find_field(key).map_or(Raw::NIL, Entry::value)
    }

    /// The same, and `note` is told where among the entries it was found.
    #[inline(always)]
    pub fn search_field(self, key: Gc<StringObject>, note: impl FnOnce(usize)) -> Raw {
        let Some(entry) = self.find_field(key) else {
            return Raw::NIL;
        };
        note(self.position_of(entry));
        entry.value()
    }

    /// Whether a metamethod that has a filter bit of its own is certainly not in this metatable.
    #[inline(always)]
    pub fn lacks(self, metamethod: Metamethod) -> bool {
        debug_assert!((metamethod as u8) < Metamethod::WITH_OWN_BIT);
        !self.may_have(metamethod as u8)
    }

    /// Whether this table's metatable, if it has one, [`lacks`](Self::lacks) the metamethod.
    #[inline(always)]
    pub fn is_free_of(self, metamethod: Metamethod) -> bool {
        self.metatable
            .get()
            .is_none_or(|metatable| metatable.lacks(metamethod))
    }

    /// The first key and value at or after `cursor`, and the cursor that follows them.
    #[inline(always)]
    pub fn next(self, cursor: Cursor) -> Option<(Raw, Raw, Cursor)> {
        let mut position = cursor.0;
        while position < self.length() as u64 {
            let value = self.items.get().add(position as usize).get();
            position += 1;
            if !value.is_nil() {
                return Some((Raw::integer(position as i64), value, Cursor(position)));
            }
            if position == 1 {
                position = self.skip_first_holes() as u64;
            }
        }
        let mut position = match position.checked_sub(Cursor::ENTRIES) {
            Some(position) => position,
            None => self.first_live_position() as u64,
        };
        while position < u64::from(self.used.get()) {
            let entry = self.entry(position as usize);
            position += 1;
            if !entry.value().is_nil() {
                return Some((
                    entry.key(),
                    entry.value(),
                    Cursor(Cursor::ENTRIES + position),
                ));
            }
        }
        None
    }

    /// The cursor that follows `key`, or nothing if the table cannot have had that key.
    #[inline]
    pub fn cursor_after(self, key: Raw) -> Option<Cursor> {
        let key = key.as_key();
        if key.is_nil() {
            return Some(Cursor::START);
        }
        let index = key.as_integer().unwrap_or(0);
        if self.item(index).is_none()
            && let Some(entry) = self.find(key)
        {
            return Some(Cursor(Cursor::ENTRIES + self.position_of(entry) as u64 + 1));
        }
        // Clearing the last item shortens the list, so its key may now lie past the end.
        (1..=i64::from(self.item_capacity.get()))
            .contains(&index)
            .then_some(Cursor(index as u64))
    }

    /// A key that `cursor` follows with no value between them, or nil if it needs none.
    pub fn key_before(self, cursor: Cursor) -> Raw {
        let Some(passed) = cursor.0.checked_sub(Cursor::ENTRIES) else {
            return Raw::integer(cursor.0 as i64);
        };
        let entries = self.all_entries().take(passed as usize);
        let last_item = (self.length() > 0).then(|| Raw::integer(self.length() as i64));
        let key = entries.map(Entry::key).rfind(|key| !key.is_nil());
        key.or(last_item).unwrap_or(Raw::NIL)
    }

    /// Sets a key that is neither nil nor NaN, without metamethods.
    #[inline]
    pub fn set(self, heap: &mut Heap, key: Raw, value: Raw) -> Result<()> {
        let key = key.as_key();
        if let Some(index) = key.as_integer() {
            return self.set_integer(heap, index, value);
        }
        heap.remember(self);
        self.set_entry(heap, key, value)
    }

    #[inline]
    pub fn set_integer(self, heap: &mut Heap, key: i64, value: Raw) -> Result<()> {
        heap.remember(self);
        if let Some(item) = self.item(key) {
            if item.get().is_nil() {
                self.before_filling(key);
            }
            item.set(value);
            if value.is_nil() {
                self.trim_list();
            }
            Ok(())
        } else if key == self.length() as i64 + 1 {
            if value.is_nil() || self.try_push(value) {
                Ok(())
            } else {
                self.push(heap, key as usize, value)
            }
        } else if !value.is_nil() && self.reaches_back_to(key) {
            self.push(heap, key as usize, value)
        } else {
            self.set_entry(heap, Raw::integer(key), value)
        }
    }
}
