//! The things that live in the heap. All are plain data with no `Drop`, so that the collector
//! frees them by forgetting them, and a checkpoint saves them by copying bytes.

mod function;
mod packed;
mod string;
mod table;
mod thread;
mod user_data;

use std::cell::Cell;
use std::ops::Deref;
use std::ptr::NonNull;

pub use function::{Closure, Native, Role, Upvalue};
pub use packed::Packed;
pub use string::{MAX_STRING_LENGTH, Metamethod, StringObject};
pub use table::{Cursor, Entry, Shape, SiteId, Sites, TableObject};
pub use thread::{Frame, FramePointer, HookEvents, ResumeStyle, Status, ThreadObject};
pub use user_data::UserDataObject;

/// A pointer to an object.
///
/// It is good until the next collection, and past it only if the object is reachable from the
/// machine. Collections happen only at safe points, where the engine holds no other pointers.
/// Objects change through `Cell`s alone, so pointers to one object may be used side by side.
#[repr(transparent)]
pub struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    /// # Safety
    /// `bits` must come from [`Gc::bits`] of a live `T`, or of an object that starts with one.
    #[inline(always)]
    pub unsafe fn from_bits(bits: u64) -> Self {
        // SAFETY: an object's address is not null. Saying so lets an `Option` of it fold away.
        unsafe { std::hint::assert_unchecked(bits != 0) };
        // SAFETY: as above.
        Self(unsafe {
            NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(bits as usize))
        })
    }

    /// Moves `object` into a cell that the heap has just handed out for it.
    #[inline(always)]
    fn place(cell: NonNull<u8>, object: T) -> Self {
        let pointer = cell.cast();
        // SAFETY: the cell is unused, aligned, and at least as large as the object.
        unsafe { pointer.write(object) };
        Self(pointer)
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0.as_ptr().expose_provenance() as u64
    }

    #[inline(always)]
    pub fn address(self) -> *mut u8 {
        self.0.as_ptr().cast()
    }

    /// The part of the object's cell that follows its fixed fields.
    #[inline(always)]
    fn trailer(self) -> *mut u8 {
        self.0.as_ptr().wrapping_add(1).cast()
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the object is live, and never borrowed mutably (see the type).
        unsafe { self.0.as_ref() }
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

/// Bits of an object's [`Header`].
pub mod flags {
    /// The object has survived a collection and not changed since, so the next minor collection
    /// will not look into it. A write must first pass it to `Heap::remember`.
    pub const UNCHANGED: u8 = 1;
    /// The object is in the list of those with finalizers.
    pub const FINALIZABLE: u8 = 1 << 1;
    /// During a collection: values in weak tables wait for this key to be reached.
    pub const AWAITED: u8 = 1 << 2;
    /// A table's list is in a buffer of its own, not in the table's cell.
    pub const SEPARATE_ITEMS: u8 = 1 << 3;
    /// Every native function has this, which is a table's flag too.
    pub const NATIVE: u8 = SEPARATE_ITEMS;
    /// A table's entries are in a buffer of their own.
    pub const SEPARATE_ENTRIES: u8 = 1 << 4;
    /// A table's entries have a hash index.
    pub const INDEXED: u8 = 1 << 5;
    /// The hook may want to hear of a write to this table or upvalue.
    pub const WATCHED: u8 = 1 << 6;
    /// A read-only evaluation may not change this object, nor call it if it is a native function.
    pub const OF_PROGRAM: u8 = 1 << 7;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
enum Kind {
    Table,
    Closure,
    Native,
    UserData,
    Thread,
    Upvalue,
}

/// An object with a header, by kind.
#[derive(Clone, Copy)]
pub enum Object {
    Table(Gc<TableObject>),
    Closure(Gc<Closure>),
    Native(Gc<Native>),
    UserData(Gc<UserDataObject>),
    Thread(Gc<ThreadObject>),
    Upvalue(Gc<Upvalue>),
}

/// The start of every object but a string: flags, kind and serial number, in one word so that
/// one store writes it.
#[repr(transparent)]
pub struct Header(Cell<u64>);

/// The number of the next object. Scripts see these, and never addresses.
///
/// It is kept as a header would be, with the flags that every new object starts with.
#[derive(Clone, Copy)]
pub struct Serial(u64);

impl Serial {
    const SHIFT: u32 = 16;
    pub const OF_PROGRAM: Self = Self(flags::OF_PROGRAM as u64);
    /// Far from any number that the program will reach.
    pub const OF_EVALUATION: Self = Self(1 << 63);

    /// The number of the newest object.
    pub fn last(self) -> u64 {
        self.0 >> Self::SHIFT
    }

    #[inline(always)]
    fn take(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(1 << Self::SHIFT);
        self.0
    }
}

/// Parts the objects up to some serial from those beyond. It is kept as the least header of those,
/// so that a test takes no shift.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Horizon(u64);

impl Horizon {
    pub const UNREACHABLE: Self = Self(u64::MAX);

    pub fn at(serial: u64) -> Self {
        Self((serial + 1) << Serial::SHIFT)
    }

    pub fn serial(self) -> u64 {
        (self.0 >> Serial::SHIFT) - 1
    }
}

impl Default for Horizon {
    fn default() -> Self {
        Self::at(0)
    }
}

impl Header {
    #[inline(always)]
    fn new(kind: Kind, serial: &mut Serial) -> Self {
        Self(Cell::new(serial.take() | (kind as u64) << 8))
    }

    /// In the kind's byte, since the flags' is full: a table's list has lost holes at its end.
    const TRIMMED: u64 = 1 << 15;
    /// In the same byte: a table's list starts with holes, and the first of them says how many.
    const COUNTS_HOLES: u64 = 1 << 14;

    #[inline(always)]
    fn note_trimmed(&self) {
        self.0.set(self.0.get() | Self::TRIMMED);
    }

    #[inline(always)]
    fn was_trimmed(&self) -> bool {
        self.0.get() & Self::TRIMMED != 0
    }

    #[inline(always)]
    fn counts_holes(&self) -> bool {
        self.0.get() & Self::COUNTS_HOLES != 0
    }

    #[inline(always)]
    fn note_counted_holes(&self) {
        self.0.set(self.0.get() | Self::COUNTS_HOLES);
    }

    /// The word is read afresh, or every store to a list would keep it in a register.
    #[inline(always)]
    fn forget_holes(&self) {
        // SAFETY: this is the cell's own pointer.
        unsafe { *super::hints::opaque(self.0.as_ptr()) &= !Self::COUNTS_HOLES };
    }

    #[inline]
    pub fn serial(&self) -> u64 {
        self.0.get() >> Serial::SHIFT
    }

    #[inline(always)]
    pub fn is_beyond(&self, horizon: Horizon) -> bool {
        self.0.get() >= horizon.0
    }

    /// How many serials lie between the two. It is vast for an object that is not beyond.
    #[inline(always)]
    pub fn distance_beyond(&self, horizon: Horizon) -> u64 {
        self.0.get().wrapping_sub(horizon.0) >> Serial::SHIFT
    }

    #[inline(always)]
    pub fn has(&self, flags: u8) -> bool {
        self.0.get() as u8 & flags != 0
    }

    #[inline(always)]
    pub fn set(&self, flags: u8) {
        self.0.set(self.0.get() | u64::from(flags));
    }

    #[inline(always)]
    pub fn clear(&self, flags: u8) {
        self.0.set(self.0.get() & !u64::from(flags));
    }
}

/// Lets each kind of object be seen as its header, and a header as its object.
macro_rules! objects_with_headers {
    ($($kind:ident $object:ident),*) => {
        $(impl From<Gc<$object>> for Gc<Header> {
            #[inline(always)]
            fn from(object: Gc<$object>) -> Self {
                Gc(object.0.cast())
            }
        })*

        impl Gc<Header> {
            #[inline(always)]
            pub fn object(self) -> Object {
                // SAFETY: the rest of the word's second byte was made from a `Kind`, and never changes.
                let kind = unsafe { std::mem::transmute::<u8, Kind>((((*self).0.get() & !(Header::TRIMMED | Header::COUNTS_HOLES)) >> 8) as u8) };
                match kind {
                    $(Kind::$kind => Object::$kind(Gc(self.0.cast())),)*
                }
            }
        }
    };
}

objects_with_headers!(
    Table TableObject, Closure Closure, Native Native, UserData UserDataObject,
    Thread ThreadObject, Upvalue Upvalue
);

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn objects_stay_small() {
        assert_eq!(size_of::<crate::engine::value::Raw>(), 16);
        assert_eq!(size_of::<StringObject>(), 16);
        assert_eq!(size_of::<TableObject>(), 56);
        assert_eq!(size_of::<Entry>(), 24);
        assert_eq!(size_of::<Closure>(), 16);
        assert_eq!(size_of::<Upvalue>(), 32);
        assert_eq!(size_of::<Frame>(), 32);
    }
}
