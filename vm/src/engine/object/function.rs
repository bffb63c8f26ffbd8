//! Lua closures, their upvalues, and native functions.

use std::cell::{Cell, UnsafeCell};
use std::ptr::NonNull;

use super::{Gc, Header, Kind, flags};
use crate::engine::api::NativeFunction;
use crate::engine::error::Result;
use crate::engine::heap::Heap;
use crate::engine::interpreter::Code;
use crate::engine::value::{Raw, SLOT_SIZE, Slot};

/// A Lua function. Pointers to its upvalues follow in the same cell.
#[repr(C)]
pub struct Closure {
    pub header: Header,
    code: NonNull<Code>,
}

/// A variable that closures share. While it is open, it stands for a slot of a thread's stack.
#[repr(C)]
pub struct Upvalue {
    pub header: Header,
    location: Cell<Slot>,
    /// The value once closed. While open, the payload links to the thread's next lower upvalue.
    storage: UnsafeCell<Raw>,
}

/// A function written in Rust. The values that it keeps follow in the same cell.
#[repr(C, align(16))]
pub struct Native {
    pub header: Header,
    pub function: NativeFunction,
    /// The Rust closure that `function` calls, which the heap holds for it.
    pub owned: Cell<Option<NonNull<()>>>,
    pub role: Role,
    upvalue_count: u8,
}

/// Marks the iterators that a generic `for` runs without a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Ordinary,
    /// `next`.
    Next,
    /// The iterator of `ipairs`.
    NextItem,
}

impl Heap {
    /// A closure of `code`, with `upvalue(index)` for each of its upvalues.
    #[inline(always)]
    pub fn closure(
        &mut self,
        code: &Code,
        mut upvalue: impl FnMut(&mut Self, usize) -> Result<Gc<Upvalue>>,
    ) -> Result<Gc<Closure>> {
        let count = code.upvalue_count();
        let cell = self.pages.allocate(Closure::upvalue_offset(count))?;
        let header = Header::new(Kind::Closure, &mut self.serial);
        let closure = Gc::place(
            cell,
            Closure {
                header,
                code: NonNull::from(code),
            },
        );
        for index in 0..count {
            // A failure leaves the closure unfinished, but nothing can reach it.
            let upvalue = upvalue(self, index)?;
            // SAFETY: the cell has room for `count` pointers.
            unsafe {
                closure
                    .trailer()
                    .cast::<Gc<Upvalue>>()
                    .add(index)
                    .write(upvalue)
            };
        }
        Ok(closure)
    }

    /// An upvalue that stands for `slot`, to go in a thread's list before `next`.
    #[inline]
    pub fn open_upvalue(&mut self, slot: Slot, next: Option<Gc<Upvalue>>) -> Result<Gc<Upvalue>> {
        let cell = self.pages.allocate(size_of::<Upvalue>())?;
        let header = Header::new(Kind::Upvalue, &mut self.serial);
        let storage = UnsafeCell::new(Raw::NIL);
        let upvalue = Gc::place(
            cell,
            Upvalue {
                header,
                location: Cell::new(slot),
                storage,
            },
        );
        upvalue.link(next);
        Ok(upvalue)
    }

    pub fn closed_upvalue(&mut self, value: Raw) -> Result<Gc<Upvalue>> {
        let upvalue = self.open_upvalue(Slot::NOWHERE, None)?;
        upvalue.close_with(value);
        Ok(upvalue)
    }

    pub fn native(
        &mut self,
        function: NativeFunction,
        role: Role,
        upvalues: impl ExactSizeIterator<Item = Raw>,
    ) -> Result<Gc<Native>> {
        let upvalue_count = upvalues
            .len()
            .try_into()
            .expect("a library keeps few values");
        let cell = self
            .pages
            .allocate(size_of::<Native>() + upvalues.len() * SLOT_SIZE)?;
        let header = Header::new(Kind::Native, &mut self.serial);
        header.set(flags::NATIVE);
        let native = Gc::place(
            cell,
            Native {
                header,
                function,
                owned: Cell::new(None),
                role,
                upvalue_count,
            },
        );
        for (slot, value) in native.upvalues().zip(upvalues) {
            slot.set(value);
        }
        Ok(native)
    }
}

impl Closure {
    /// Where in a closure's cell the upvalue with this index is.
    pub const fn upvalue_offset(index: usize) -> usize {
        size_of::<Self>() + index * size_of::<Gc<Upvalue>>()
    }
}

impl Gc<Closure> {
    /// The code, which the caller must not keep longer than it could keep this pointer.
    #[inline(always)]
    pub fn code<'a>(self) -> &'a Code {
        // SAFETY: a closure keeps its chunk's anchor alive, and the anchor keeps the code.
        unsafe { self.code.as_ref() }
    }

    #[inline(always)]
    pub fn upvalue_at_offset(self, offset: usize) -> Gc<Upvalue> {
        debug_assert!(offset < Closure::upvalue_offset(self.code().upvalue_count()));
        // SAFETY: offsets come from the indices in this closure's own code.
        unsafe { self.address().add(offset).cast::<Gc<Upvalue>>().read() }
    }

    #[inline(always)]
    pub fn upvalue(self, index: usize) -> Gc<Upvalue> {
        self.upvalue_at_offset(Closure::upvalue_offset(index))
    }

    /// Makes an upvalue stand for another variable. The closure must have passed the barrier.
    pub fn replace_upvalue(self, index: usize, upvalue: Gc<Upvalue>) {
        assert!(index < self.code().upvalue_count());
        // SAFETY: the cell has that many pointers, and nothing borrows them.
        unsafe {
            self.trailer()
                .cast::<Gc<Upvalue>>()
                .add(index)
                .write(upvalue)
        }
    }

    #[inline(always)]
    pub fn upvalues(self) -> impl Iterator<Item = Gc<Upvalue>> {
        (0..self.code().upvalue_count()).map(move |index| self.upvalue(index))
    }
}

impl Gc<Upvalue> {
    /// Where the variable's value is now.
    #[inline(always)]
    pub fn slot(self) -> Slot {
        self.location.get()
    }

    #[inline(always)]
    fn own_slot(self) -> Slot {
        Slot::at(
            self.address()
                .wrapping_add(std::mem::offset_of!(Upvalue, storage)),
        )
    }

    /// Whether the variable is still in a register.
    pub fn is_open(self) -> bool {
        self.slot() != self.own_slot()
    }

    /// Follows the stack when it moves.
    pub fn relocate(self, slot: Slot) {
        self.location.set(slot);
    }

    /// The thread's next lower open upvalue.
    #[inline(always)]
    pub fn next_open(self) -> Option<Self> {
        debug_assert!(self.slot() != self.own_slot());
        let bits = self.own_slot().payload();
        // SAFETY: `link` wrote the payload, and a thread keeps its open upvalues alive.
        (bits != 0).then(|| unsafe { Gc::from_bits(bits) })
    }

    #[inline(always)]
    pub fn link(self, next: Option<Self>) {
        self.own_slot().set(Raw {
            payload: next.map_or(0, Gc::bits),
            ..Raw::NIL
        });
    }

    #[inline(always)]
    pub fn close_with(self, value: Raw) {
        self.own_slot().set(value);
        self.location.set(self.own_slot());
    }
}

impl Gc<Native> {
    #[inline(always)]
    pub fn upvalues(self) -> impl Iterator<Item = Slot> {
        (0..usize::from(self.upvalue_count)).map(move |index| Slot::at(self.trailer()).add(index))
    }

    #[inline(always)]
    pub fn upvalue(self, index: usize) -> Slot {
        assert!(index < usize::from(self.upvalue_count));
        Slot::at(self.trailer()).add(index)
    }
}
