//! An instruction as the dispatch loop sees it.

use super::dispatch::{Handler, handler_of};
use super::opcodes::Opcode;
use crate::engine::object::{Gc, StringObject};

/// Registers are byte offsets from the frame's base, and jumps byte offsets from the op itself.
/// The constant stands in the op, so no opcode needs a wide form or a table of constants.
#[repr(C)]
pub struct Op {
    pub handler: Handler,
    /// A constant's payload, or a pointer.
    pub constant: u64,
    pub a: u16,
    pub b: u16,
    /// A third register, a count or a jump. For a field: where its entry was last found, and in
    /// the upper half its filter bit.
    pub c: i32,
}

/// A count of results that stands for all of them.
pub const ALL_RESULTS: i32 = -1;

/// A count that asks for all results where they are, with the stub's base moved to them.
pub const RESULTS_IN_PLACE: i32 = i32::MAX;

impl Op {
    #[inline]
    pub const fn new(opcode: Opcode, c: i32) -> Self {
        Self {
            handler: handler_of(opcode),
            constant: 0,
            a: 0,
            b: 0,
            c,
        }
    }
}

/// The address of an op, in a stub or in the code of a function that is alive.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Pc(pub(super) *mut Op);

/// Defines a method that loads each field.
macro_rules! fields {
    ($($name:ident: $type:ty),*) => {$(
        #[inline(always)]
        pub fn $name(self) -> $type {
            // SAFETY: the pointer is to an op (see the type), and none is ever borrowed.
            unsafe { (*self.0).$name }.into()
        }
    )*};
}

impl Pc {
    fields!(handler: Handler, constant: u64, a: usize, b: usize, c: i32);

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.addr()
    }

    #[inline(always)]
    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }

    /// Where this op's jump goes.
    #[inline(always)]
    pub fn target(self) -> Self {
        Self(self.0.wrapping_byte_offset(self.c() as isize))
    }

    /// The field that this op names.
    #[inline(always)]
    pub fn key(self) -> Gc<StringObject> {
        // SAFETY: lowering gave this op a string, which the chunk's anchor keeps alive.
        unsafe { Gc::from_bits(self.constant()) }
    }

    /// The place of `c`'s lower or upper half.
    #[inline(always)]
    fn half_of_c(self, is_upper: bool) -> *mut u16 {
        let half = usize::from(is_upper == cfg!(target_endian = "little"));
        self.0
            .wrapping_byte_add(std::mem::offset_of!(Op, c))
            .cast::<u16>()
            .wrapping_add(half)
    }

    #[inline(always)]
    pub fn hint(self) -> usize {
        // SAFETY: the place is within the op.
        unsafe { self.half_of_c(false).read() }.into()
    }

    #[inline(always)]
    pub fn filter_bit(self) -> u8 {
        // SAFETY: the place is within the op.
        unsafe { self.half_of_c(true).read() as u8 }
    }

    /// Notes where the field was found. A position too large to keep only makes a poor hint.
    #[inline(always)]
    pub fn set_hint(self, position: usize) {
        // SAFETY: only lowered code names fields, and its ops are in `UnsafeCell`s.
        unsafe { self.half_of_c(false).write(position as u16) }
    }

    /// For an op of lowered code whose instruction has no constant.
    #[inline(always)]
    pub(super) fn set_constant(self, constant: u64) {
        // SAFETY: the ops of lowered code are in `UnsafeCell`s.
        unsafe { (*self.0).constant = constant }
    }

    /// Notes where a call went.
    #[inline(always)]
    pub fn set_prediction(self, entry: Pc) {
        self.set_constant(entry.0.expose_provenance() as u64);
    }

    /// Where the call last went. It may be gone, so use it only if it equals a live address.
    #[inline(always)]
    pub fn prediction(self) -> Pc {
        Self(std::ptr::with_exposed_provenance_mut(
            self.constant() as usize
        ))
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
#[test]
fn an_op_is_three_words() {
    assert_eq!(size_of::<Op>(), 24);
}
